#!/usr/bin/env python3
"""Times every scalar overload through SQL, and prints nanoseconds per row, slowest first.

It needs pyarrow and numpy. With --peer it needs PyVelox too: it then times Velox, checks our answers against it,
and exits with 1 if any differ.
"""

import argparse
import json
import math
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from cases import Case, cases
from columns import DERIVED, generate
from engines import Command, Refused, Velox

SLOWER = 1.2
# Ratios take times below this, in nanoseconds per row, as equal to it.
RESOLUTION = 0.25
# Names for the same code as another name, and a function that cannot succeed.
SKIPPED = "ceiling|day_of_month|dow|doy|fail|pow|rand|secure_rand|substring|week_of_year|yow"
# Calls whose answers are random, differ as docs/velox-differences.md says, or cannot leave PyVelox.
UNCHECKED = (
    r"((secure_)?random|shuffle|uuid|now|(current|local).*|(inverse_)?binomial_cdf|inverse_poisson_cdf|to_base)\(.*"
    r"|(multiply|divide)\((interval day to second, double|double, interval day to second)\)|map\(\)"
)
UNORDERED = "array_(intersect|except)"
# Short values take the most rows, so that they are timed for long enough.
ROWS = {"fixed": 32768, "short": 8192, "long": 512}
RUNS = 3
# A timing in which we are not the faster is taken again in both engines, with more runs, and with more rows if it
# lasted less than this many nanoseconds: that is near the noise of starting a query, and so few rows let the CPU
# learn every branch. The second timing stands.
CAREFUL_RUNS = 12
BRIEF = 150_000


@dataclass
class Timing:
    case: Case
    values: str
    ours: float
    theirs: float | None


def same(ours: object, theirs: object) -> bool:
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-6, abs_tol=1e-12) or (math.isnan(ours) and math.isnan(theirs))
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key]) for key in ours)
    return ours == theirs


def table_of(case: Case, long: bool, nulls: bool, scale: int = 1) -> pa.Table:
    is_costly = long or case.name.endswith("_cdf")
    rows = ROWS["long" if is_costly else "short" if any(column.has_length() for column in case.columns) else "fixed"]
    rows *= scale
    columns = {f"c{column.position}": generate(column, rows, long, nulls) for column in case.columns}
    return pa.table(columns or {"c0": pa.array(range(rows))})


def conversions(case: Case) -> list[str]:
    return [f"{column.conversion(f'c{column.position}')} AS c{column.position}" for column in case.columns] or ["c0"]


def converted(case: Case, table: pa.Table, command: Command) -> pa.Table:
    is_stored = all(column.type not in DERIVED for column in case.columns)
    return table if is_stored else command.select(table, conversions(case))


def agrees(case: Case, command: Command, velox: Velox) -> bool:
    """Whether the engines give the same for the first rows. PyVelox exports only plain types, so others are cast."""
    table = table_of(case, long=False, nulls=True).slice(0, 200)
    rows = converted(case, table, command)
    sql = f"CAST({case.sql} AS json)" if case.returns_nested else case.sql
    ours = command.select(rows, [sql]).column(0)
    if pa.types.is_struct(ours.type) or (pa.types.is_temporal(ours.type) and not pa.types.is_date(ours.type)):
        sql = f"CAST({sql} AS varchar)"
        ours = command.select(rows, [sql]).column(0)
    answers = [ours.to_pylist(), velox.answers(table, conversions(case), sql).to_pylist()]
    if case.returns_nested:
        order = sorted if re.fullmatch(UNORDERED, case.name) else lambda items: items
        answers = [[text and order(json.loads(text)) for text in texts] for texts in answers]
    return same(*answers)


def timing(case: Case, values: str, command: Command, velox: Velox | None, runs: int, scale: int = 1) -> Timing:
    table = table_of(case, values == "long", values == "nulls", scale)
    ours = command.nanoseconds(converted(case, table, command), case.sql, runs)
    try:
        theirs = velox.nanoseconds(table, conversions(case), case.sql, runs) if velox else None
    except Refused:
        theirs = None
    if theirs is not None and ours > theirs and runs == RUNS:
        return timing(case, values, command, velox, CAREFUL_RUNS, 8 if ours * table.num_rows < BRIEF else 1)
    return Timing(case, values, ours, theirs)


def timings(case: Case, command: Command, velox: Velox | None) -> Iterator[Timing]:
    has_length = any(column.has_length() for column in case.columns) and case.name != "from_base"
    for values in ["short"] + ["nulls"] * bool(case.columns) + ["long"] * has_length:
        yield (result := timing(case, values, command, velox, RUNS))
        velox = None if result.theirs is None else velox


def report(results: list[Timing]) -> None:
    print(f"{'ns/row':>9} {'Velox':>9} {'ratio':>6}  values  call")
    ratios = []
    for result in sorted(results, key=lambda result: -result.ours):
        peer = " " * 17
        if result.theirs is not None:
            ratios.append(max(result.ours, RESOLUTION) / max(result.theirs, RESOLUTION))
            peer = f"{result.theirs:9.1f} {ratios[-1]:6.2f}{'!' if ratios[-1] > SLOWER else ' '}"
        print(f"{result.ours:9.1f} {peer} {result.values:6}  {result.case}")
    print(f"{len(results)} timings of {len({result.case for result in results})} calls")
    if ratios:
        print(
            f"{len(ratios)} beside Velox: {1 / statistics.geometric_mean(ratios):.1f}x its speed (geometric mean);",
            f"{sum(ratio > SLOWER for ratio in ratios)} take more than {SLOWER}x its time (!)",
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="?", default=".*", help="a regular expression for whole function names")
    parser.add_argument("--velox", default="target/release/velox", help="our command")
    parser.add_argument("--peer", action="store_true", help="compare with PyVelox")
    options = parser.parse_args()

    results: list[Timing] = []
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        command, velox = Command(options.velox, Path(folder)), Velox() if options.peer else None
        functions = map(json.loads, command.run("functions", "--format", "jsonl").splitlines())
        signatures = [function["signature"] for function in functions if function["kind"] == "scalar"]
        for case in dict.fromkeys(case for signature in signatures for case in cases(signature)):
            if re.fullmatch(SKIPPED, case.name) or not re.fullmatch(options.names, case.name):
                continue
            try:
                results += timings(case, command, velox)
                is_checked = results[-1].theirs is not None and not re.fullmatch(UNCHECKED, str(case))
                if velox and is_checked and not agrees(case, command, velox):
                    faults.append(f"{case}: the answers differ")
            except Refused as error:
                faults.append(f"{case}: {str(error)[:200]}")
    report(results)
    print(*faults, sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    # PyVelox crashes in its destructors.
    os._exit(status)
