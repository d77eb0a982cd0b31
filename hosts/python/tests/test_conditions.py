"""What the table in `docs/hosts.md` says of conditions, `try()` and volatile functions is what each host does."""

import re
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest
from specimen import polars as lib

import hosts

PAGE = Path(__file__).parents[3] / "docs/hosts.md"
COLUMNS = {
    hosts.Engine: "our engine",
    hosts.DuckDb: "DuckDB",
    hosts.Polars: "Polars",
    hosts.DataFusion: "datafusion-python",
    hosts.Spark: "PySpark",
}
TABLE = pa.table({"id": range(100), "same": [1] * 100})
ID = pl.col("id")

#: Each in SQL and in Polars. It fails on 13, unless the host spares the function that row or hides the error.
CASE = "CASE WHEN id <> 13 THEN panic_13(id) END", pl.when(ID != 13).then(lib.panic_13(ID))
AND = "id <> 13 AND panic_13(id) >= 0", (ID != 13) & (lib.panic_13(ID) >= 0)
CANCELLED = [
    ("refuse_13(id) >= 0 AND id <> 13", (lib.refuse_13(ID) >= 0) & (ID != 13)),
    ("refuse_13(id) < 0 OR id = 13", (lib.refuse_13(ID) < 0) | (ID == 13)),
    ("checked_sum(refuse_13(id), nullif(id, 13))", lib.checked_sum(lib.refuse_13(ID), pl.when(ID != 13).then(ID))),
]


@pytest.fixture
def promise(host):
    if type(host) not in COLUMNS:
        pytest.skip("a direct call has no conditions")
    lines = [re.sub(r"\[(.*?)\]\(.*?\)", r"\1", line) for line in PAGE.read_text().splitlines() if line.startswith("|")]
    header, *rows = ([cell.strip() for cell in line.split("|")[1:]] for line in lines)
    return lambda start: next(row for row in rows if row[0].startswith(start))[header.index(COLUMNS[type(host)])]


def results(host, sql, expression):
    if isinstance(host, hosts.Polars):
        return host.collect(host.frame(TABLE).select(result=expression))
    return host.query(TABLE, f"SELECT {sql} AS result FROM t")


def survives(host, sql, expression, failure="unlucky"):
    try:
        return len(results(host, sql, expression)) == len(TABLE)
    except Exception as error:
        if not re.search(failure, str(error)):
            raise
        return False


def test_rows_that_a_condition_has_decided(host, promise):
    verdicts = {(True, True): "yes", (True, False): "under `CASE`", (False, False): "no"}
    assert verdicts[survives(host, *CASE), survives(host, *AND)] == promise("It sees no row that a condition")


def test_try(host, promise):
    has_try = isinstance(host, hosts.Sql) and survives(host, "try(refuse_13(id))", None, failure="['`]try['`]")
    assert promise("`try()`") == ("yes" if has_try else "no")


def test_errors_that_are_cancelled(host, promise):
    assert {survives(host, *each) for each in CANCELLED} == {promise("`AND`, `OR`") == "yes"}


def test_a_volatile_function_runs_once_for_each_row(host, promise):
    assert promise("A volatile function") != "no"
    tickets = results(host, "ticket_for(same)", lib.ticket_for(pl.col("same")))
    assert sorted(tickets) == list(range(min(tickets), min(tickets) + len(TABLE)))
    assert len(set(results(host, "ticket_for(1)", lib.ticket_for(1)))) == len(TABLE)
