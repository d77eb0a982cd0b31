"""Times an expression, and gets its answers, in the `velox` command and in PyVelox."""

import json
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.ipc as ipc


class Refused(Exception):
    """The engine cannot run the expression."""


@dataclass
class Command:
    """Our engine: the whole query on one thread, less what it takes on one row."""

    path: str
    folder: Path

    def run(self, *arguments: str) -> str:
        done = subprocess.run([self.path, *arguments], capture_output=True, text=True, check=False)
        if done.returncode:
            raise Refused(done.stderr.splitlines()[0])
        return done.stdout

    def store(self, table: pa.Table) -> str:
        with ipc.new_file(self.folder / "t.arrow", table.schema) as writer:
            writer.write(table)
        return f"t={self.folder / 't.arrow'}"

    def select(self, table: pa.Table, expressions: list[str]) -> pa.Table:
        result = self.folder / "result.arrow"
        self.run("sql", "-t", self.store(table), "-o", str(result), f"SELECT {', '.join(expressions)} FROM t")
        return ipc.open_file(pa.py_buffer(result.read_bytes())).read_all()

    def nanoseconds(self, table: pa.Table, sql: str, runs: int) -> float:
        def best(rows: pa.Table) -> float:
            options = ["-t", self.store(rows), "--threads", "1", "--runs", str(runs)]
            return float(json.loads(self.run("bench", *options, f"SELECT {sql} FROM t"))["best_ms"])

        return max(best(table) - best(table.slice(0, 1)), 0) * 1e6 / int(table.num_rows)


def batches(table: pa.Table) -> list[pa.RecordBatch]:
    """Batches of the size that our engine uses. They are copies, because PyVelox takes no slices."""
    return [pa.concat_batches([batch]) for batch in table.to_batches(max_chunksize=4096)]


@dataclass
class Velox:
    """Velox: the CPU time of the projection alone, less what it takes on one row.

    `conversions` make the columns, in a projection before it.
    """

    # PyVelox can crash when it frees a result, so those that were exported are kept.
    kept: list[object] = field(default_factory=list)

    def execute(self, rows: list[pa.RecordBatch], conversions: list[str], sql: str, count: bool) -> tuple[Any, Any]:
        """The runner and its results."""
        from pyvelox import arrow, plan_builder, runner

        try:
            plan = plan_builder.PlanBuilder().values([arrow.to_velox(batch) for batch in rows])
            plan = plan.project(conversions).project([f"{sql} AS r"])
            local = runner.LocalRunner((plan.aggregate([], ["count(1)"]) if count else plan).get_plan_node())
            return local, list(local.execute())
        except RuntimeError as error:
            raise Refused(str(error)) from error

    def answers(self, table: pa.Table, conversions: list[str], sql: str) -> pa.Array:
        from pyvelox import arrow

        local, results = self.execute(batches(table), conversions, sql, count=False)
        self.kept += [local, results, answers := arrow.to_arrow(results[0])]
        return answers.field(0)

    def nanoseconds(self, table: pa.Table, conversions: list[str], sql: str, runs: int) -> float:
        def once(rows: list[pa.RecordBatch]) -> float:
            statistics = self.execute(rows, conversions, sql, count=True)[0].print_plan_with_stats()
            found = re.search(r"-- Project.*?Cpu time: ([\d.]+)(\w+)", statistics, re.DOTALL)
            assert found
            return float(found[1]) * {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}[found[2]]

        whole, one = (min(map(once, [batches(rows)] * runs)) for rows in (table, table.slice(0, 1)))
        return max(whole - one, 0) / int(table.num_rows)
