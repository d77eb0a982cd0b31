"""Calls from Python."""

import datetime as dt
import inspect
import pickle
import subprocess
import sys
import threading
import uuid
import zoneinfo
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import specimen

VALUES = [
    None,
    True,
    -(2**63),
    2**70,
    float("inf"),
    "nul \0 and é",
    b"\x00\xff",
    Decimal("1234567890123456789.0123456789"),
    Decimal("1E+3"),
    uuid.UUID(int=2**127 + 5),
    dt.date(1, 1, 1),
    dt.time(23, 59, 59, 999999),
    dt.datetime(9999, 12, 31, 23, 59, 59, 999999),
    dt.datetime(2024, 10, 27, 2, 30, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo")),
    dt.datetime(2024, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=-3, minutes=-30))),
    dt.timedelta(-1, 2, 3),
    {"a": [1, None, 2**40], "b": {"c": "text"}},
]


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_plain_values_come_back_unchanged(value):
    assert specimen.echo(value) == value


def test_a_dict_is_a_map_where_one_is_wanted():
    assert specimen.stock_of({"nut": 5, "bolt": None}, "nut") is None
    assert specimen.stock_of({"nut": 5, "bolt": 7}, ["bolt", "pin"]).to_pylist() == [7, None]
    assert specimen.stock_of(item="nut", stock={}) is None
    assert pl.select(specimen.polars.stock_of({"nut": 5}, pl.lit("nut"))).item() == 5
    assert specimen.echo({1: "a", 2**40: None}) == [(1, "a"), (2**40, None)]
    for keys in [[None, 1], [0.1, Decimal("0.1")]]:
        with pytest.raises(ValueError, match="distinct and not NULL"):
            specimen.echo(dict.fromkeys(keys, 1))


@pytest.mark.parametrize(
    "make", [list, np.array, pd.Series, pl.Series, pa.array, lambda values: pa.chunked_array([values[:1], values[1:]])]
)
def test_any_column_is_taken(make):
    assert specimen.checked_sum(make([1, 2, 3]), np.int8(1)).to_pylist() == [2, 3, 4]


def test_chunks_need_not_line_up():
    a, b = pa.chunked_array([[1], [], [2, 3, 4]]), pa.chunked_array([[10, 20, 30], [40]])
    assert specimen.checked_sum(a, b).to_pylist() == [11, 22, 33, 44]
    assert specimen.checked_sum(pa.chunked_array([], pa.int64()), 1) == pa.chunked_array([], pa.int64())


@pytest.mark.parametrize("layout", [pa.string(), pa.large_string(), pa.string_view()])
def test_results_take_the_layout_of_the_arguments(layout):
    assert specimen.domain(pa.array(["a@b", None, "c"], layout)) == pa.array(["b", None, None], layout)


def test_decimals_that_fail_or_do_not_fit_are_found_in_a_long_column():
    net = pa.array([Decimal("1.00"), None] * 700 + [Decimal("9999999999.99")], pa.decimal128(12, 2))
    assert specimen.vat(net[1:], rate=0.5).to_pylist() == [None, Decimal("0.50")] * 699 + [None, Decimal(5 * 10**9)]
    with pytest.raises(ValueError, match=r"vat\(9999999999\.99, 2\.000\)"):
        specimen.vat(net, 2)
    with pytest.raises(ValueError, match=r"not a value of decimal\(12,2\)"):
        specimen.vat(pa.array([1, 10**10], pa.decimal128(13, 2)).view(net.type), 0.5)


def test_encoded_arrays_compute_only_what_they_use():
    assert specimen.panic_13(pa.DictionaryArray.from_arrays([1, None, 1], [13, 7])).to_pylist() == [7, None, 7]
    assert specimen.panic_13(pa.RunEndEncodedArray.from_arrays([1, 3], [13, 7])[1:]).to_pylist() == [7, 7]


def test_a_view_behind_a_null_may_point_anywhere():
    views = pa.array([1 | ord("a") << 32, 0, 1000, 77 | 99999 << 32], pa.uint64()).buffers()[1]
    wild = pa.Array.from_buffers(pa.string_view(), 2, [pa.py_buffer(b"\x01"), views])
    assert specimen.character_count(wild).to_pylist() == [1, None]
    assert specimen.echo(pa.ListArray.from_arrays([0, 2], wild)).to_pylist() == [["a", None]]


ROWS = [{"a": {"b": n, "c": [{"d": "text" * n}]}} if n % 3 else None for n in range(12)]


@pytest.mark.parametrize(
    "array",
    [
        pa.array(ROWS),
        pa.FixedSizeListArray.from_arrays(pa.array(ROWS)[2:], 2),
        pa.ListArray.from_arrays([0, 1, 4, 9], pa.array(ROWS)[3:]),
        pa.StructArray.from_arrays([pa.array(ROWS)[1:]], ["outer"]),
    ],
    ids=["struct", "fixed-size list", "list", "struct of a slice"],
)
def test_slices_of_nested_rows(array):
    assert specimen.echo(array[1:]).to_pylist() == array[1:].to_pylist()


def test_nothing_is_copied_where_the_layout_matches():
    emails = pa.array(["somebody@a-long-domain.example"] * 3, pa.string_view())
    assert emails.buffers()[2].address in [buffer.address for buffer in specimen.domain(emails).buffers()[2:]]


def test_names_defaults_and_constants():
    assert specimen.scaled([4]).to_pylist() == [8]
    assert specimen.scaled(factor=pa.scalar(3), x=[4]).to_pylist() == [12]
    with pytest.raises(TypeError, match="constant"):
        specimen.scaled([4], [3])


def test_the_other_kinds():
    assert specimen.weighted_mean([1.0, 3.0], 2) == 2.0
    assert specimen.weighted_mean(pa.array([], pa.float64()), 2) is None
    assert specimen.drawdown(pa.chunked_array([[10.0], [5.0, 20.0]])).to_pylist() == [0.0, 0.5, 0.0]
    assert specimen.words("a b") == pa.table({"words": ["a", "b"]})
    assert specimen.amortize(1200, 0.12, 2)["interest"].to_pylist() == [Decimal("12.00"), Decimal("6.00")]
    assert [len(rows) for rows in specimen.numbers_below([20000, None, 1]).to_pylist()] == [20000, 0, 1]
    with pytest.raises(TypeError, match="peers"):
        specimen.tie_count()


def test_types_of_the_library():
    assert specimen.tag_length(specimen.to_tag(["four"])).to_pylist() == [4]
    assert specimen.unwrap(specimen.wrap(["text", None])).to_pylist() == ["text", None]
    assert specimen.in_subnet(["10.0.0.1", "11.0.0.1"], "10.0.0.0/8").to_pylist() == [True, False]
    assert specimen.months_in(pa.array([pa.MonthDayNano([14, 0, 0])])).to_pylist() == [14]


def test_settings_last_for_a_block():
    with specimen.settings(time_zone="Asia/Tokyo", holidays="2027-01-05"):
        assert specimen.session_zone() == "Asia/Tokyo"
        assert specimen.settlement_date(dt.date(2027, 1, 4), 1) == dt.date(2027, 1, 6)
    assert specimen.session_zone() == "UTC"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: specimen.vat("1", 2), TypeError, r"no signature of `vat` accepts \(varchar, integer\)"),
        (lambda: specimen.echo(object()), TypeError, "not a SQL value"),
        (lambda: specimen.refuse_13(13), ValueError, "unlucky"),
        (lambda: specimen.checked_sum([1], [1, 2]), ValueError, "1 and 2 rows"),
        (lambda: specimen.echo(10**38), ValueError, "decimal"),
        (lambda: specimen.echo(pd.Timestamp(1)), ValueError, "nanoseconds"),
        (lambda: specimen.panic_13(13), RuntimeError, "very unlucky"),
        (lambda: specimen.panic_rows(20), RuntimeError, "very unlucky"),
        (lambda: specimen.panic_window([13]), RuntimeError, "very unlucky"),
        (lambda: specimen.register(3), TypeError, "DuckDB connection"),
    ],
)
def test_exceptions_are_ordinary(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_stream_that_fails():
    def batches():
        yield pa.record_batch({"a": [1]})
        raise OSError("the disk is gone")

    with pytest.raises(ValueError, match="the disk is gone"):
        specimen.echo(pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches()))


def test_functions_are_documented_and_pickle():
    assert "times a constant" in specimen.scaled.__doc__
    assert list(inspect.signature(specimen.scaled).parameters) == ["x", "factor"]
    for function in [specimen.vat, specimen.polars.vat]:
        assert pickle.loads(pickle.dumps(function)) is function


def test_the_gil_is_released():
    """Each of two calls waits inside the library for the other to arrive."""
    results = []
    threads = [threading.Thread(target=lambda: results.append(specimen.meet())) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [True, True]


def test_the_stubs_catch_a_wrong_call(tmp_path):
    source = "import polars as pl, specimen\nspecimen.vat([1], 0.19)\nspecimen.polars.scaled(pl.col('a')).alias('b')\n"
    (tmp_path / "user.py").write_text(source + "specimen.vat(1)\n")
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    assert report.startswith('user.py:4: error: Missing positional argument "rate"'), report
    assert "Found 1 error" in report
