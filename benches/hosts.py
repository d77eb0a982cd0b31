"""One packaged library through each interface, on one thread, on generated data. Every answer is checked.

cargo build --release
target/release/velox package hosts/plugin/fixture --library target/release/libspecimen.so --output target/dist
pip install target/dist/*.whl -r hosts/python/requirements.txt
python benches/hosts.py
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from pathlib import Path
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"

import datafusion
import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import specimen

RATE, CENT = Decimal("0.19"), Decimal("0.01")
SMALL, PYTHON_UDF_ROWS = 100, 100_000


@dataclass(frozen=True)
class Case:
    """A function of the library, what DuckDB has built in for the job, and the same job in Python."""

    name: str
    arguments: tuple[str | float, ...]
    built_in: str
    python: Callable[..., object] | None

    @property
    def sql(self) -> str:
        return f"{self.name}({', '.join(map(str, self.arguments))})"

    def values(self, column: Callable[[str], Any]) -> list[Any]:
        return [column(each) if isinstance(each, str) else each for each in self.arguments]


CASES = [
    Case("checked_sum", ("a", "b"), "a + b", lambda a, b: a + b),
    Case("checked_sum", ("a", "gaps"), "a + gaps", lambda a, b: a + b),
    Case("norm", ("x", "y"), "sqrt(x * x + y * y)", lambda x, y: math.sqrt(x * x + y * y)),
    Case("year_of", ("day",), "year(day)", lambda day: day.year),
    Case("vat", ("net", 0.19), "round(net * 0.19, 2)", lambda net, _: (net * RATE).quantize(CENT, ROUND_HALF_UP)),
    Case("character_count", ("email",), "length(email)", lambda email: len(email)),
    Case("text_length", ("email",), "length(email)", lambda email: len(email)),
    Case("has_prefix", ("url", "site"), "starts_with(url, site)", lambda url, site: url.startswith(site)),
    Case("domain", ("email",), "split_part(email, '@', 2)", lambda email: email.partition("@")[2]),
    Case("weighted_mean", ("x", "y"), "weighted_avg(x, y)", None),
]


def generate(rows: int) -> pa.Table:
    chance = np.random.default_rng(1)

    def integers(end: int) -> Any:
        return pa.array(chance.integers(0, end, rows))

    hosts = pa.array(["mail.example", "x.org", "a-rather-long-company.example"]).take(integers(3))
    cents = integers(10**8).cast(pa.decimal128(19, 0))
    emails = pc.binary_join_element_wise(integers(10**6).cast(pa.string()), hosts, "@")
    pages = pc.binary_repeat("/some/page", pc.add(integers(8), 2))
    return pa.table(
        {
            "a": integers(10**12),
            "b": integers(10**12),
            "gaps": pa.array(chance.integers(0, 10**12, rows), mask=chance.random(rows) < 0.1),
            "x": chance.integers(1, 1000, rows) / 8,
            "y": chance.integers(1, 1000, rows) / 8,
            "day": integers(30000).cast(pa.int32()).cast(pa.date32()),
            "net": pc.multiply(cents, CENT).cast(pa.decimal128(12, 2)),
            "email": emails.cast(pa.string_view()),
            "url": pc.binary_join_element_wise(hosts, pages, "").cast(pa.string_view()),
            "site": pa.array(["mail.example", "x.org"]).take(integers(2)).cast(pa.string_view()),
        }
    )


def best(run: Callable[[], object], runs: int) -> float:
    """Seconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


class Hosts:
    """One table in every host."""

    def __init__(self, table: pa.Table, velox: str, folder: str) -> None:
        self.table, self.frame, self.velox, self.file = table, pl.DataFrame(table), velox, Path(folder, "t.arrow")
        with pa.ipc.new_file(self.file, table.schema) as writer:
            writer.write_table(table)
        self.duck = duckdb.connect(config={"allow_unsigned_extensions": "true", "threads": "1"})
        self.duck.register("source", table).execute("CREATE TABLE t AS FROM source")
        self.context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
        self.context.register_record_batches("t", [table.to_batches(8192)])
        with warnings.catch_warnings(action="ignore"):
            specimen.register(self.duck)
            specimen.register(self.context, signatures={"vat": ["decimal(12,2)", "double"]})

    def engine(self, case: Case, runs: int) -> float:
        options = [f"--plugin={specimen.path}", "-t", f"t={self.file}", "--threads", "1", "--runs", str(runs)]
        report = json.loads(subprocess.check_output([self.velox, "bench", *options, f"SELECT {case.sql} FROM t"]))
        return float(report["best_ms"]) / 1000

    def in_duckdb(self, call: str, case: Case, runs: int, rows: str = "t") -> float:
        sql = f"SELECT {f'max({call})' if case.python else call} FROM {rows}"
        return best(lambda: self.duck.execute(sql).fetchall(), runs)

    def python_udf(self, case: Case) -> float:
        """Seconds for each row, from the first rows alone."""
        rows = min(PYTHON_UDF_ROWS, len(self.table))
        types = self.duck.sql(f"SELECT {', '.join(map(str, case.arguments))}, {case.sql} FROM t").types
        name = "python_" + "_".join(filter(str.isalpha, case.sql))
        self.duck.create_function(name, case.python, types[:-1], types[-1])  # type: ignore[arg-type]
        call, first = case.sql.replace(case.name, name), f"(FROM t LIMIT {rows})"
        assert self.duck.sql(f"SELECT bool_and({call} = {case.sql}) FROM {first}").fetchall() == [(True,)]
        return self.in_duckdb(call, case, 1, first) / rows

    def measure(self, case: Case, runs: int) -> dict[str, float]:
        direct = partial(getattr(specimen, case.name), *case.values(lambda name: self.table[name].chunk(0)))
        polars = partial(self.frame.select, getattr(specimen.polars, case.name)(*case.values(pl.col)))

        def in_datafusion() -> Any:
            return self.context.sql(f"SELECT {case.sql} FROM t").to_arrow_table()[0]

        wanted, ours = self.duck.sql(f"SELECT {case.built_in}, {case.sql} FROM t").to_arrow_table().columns
        for found in [ours, polars().to_arrow()[0], in_datafusion(), [direct() if case.python else [direct()]]]:
            assert pa.chunked_array(found).cast(wanted.type).equals(wanted), case.sql
        # They take turns, since whichever runs second finds more of the table in cache.
        turns = [[self.in_duckdb(call, case, runs // 3) for call in (case.sql, case.built_in)] for _ in range(5)]
        return {
            "engine": self.engine(case, runs),
            "pyarrow": best(direct, runs),
            "Polars": best(polars, runs),
            "DataFusion": best(in_datafusion, runs // 3),
            "DuckDB": min(ours for ours, _ in turns),
            "DuckDB built-in": min(theirs for _, theirs in turns),
            "DuckDB Python UDF": self.python_udf(case) * len(self.table) if case.python else math.nan,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description="Times one packaged library through each interface.")
    parser.add_argument("--velox", default="target/release/velox")
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    for rows, runs, unit, scale in [(options.rows, 15, "ms", 1e3), (SMALL, 150, "µs", 1e6)]:
        with tempfile.TemporaryDirectory() as folder:
            hosts = Hosts(generate(rows), options.velox, folder)
            results = {case.sql: hosts.measure(case, runs) for case in CASES}
        names = list(results[CASES[0].sql])
        print(f"\n| {rows:,} rows, {unit} | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
        for sql, times in results.items():
            print(f"| `{sql}` | {' | '.join(f'{seconds * scale:.2f}' for seconds in times.values())} |")


if __name__ == "__main__":
    main()
