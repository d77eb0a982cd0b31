"""The hosts that fix a function's types when it is registered."""

from decimal import Decimal

import datafusion
import pyarrow as pa
import pytest
import specimen

import hosts


def answer(context, sql):
    return context.sql(sql).to_arrow_table()[0].to_pylist()


def test_datafusion_names_what_it_leaves_out():
    with pytest.warns(UserWarning, match="not registered") as warnings:
        names = specimen.register(datafusion.SessionContext())
    assert "vat" in names
    assert "bounded" not in names
    assert any("bounded" in str(each.message) and "signatures" in str(each.message) for each in warnings)


def test_datafusion_keeps_its_own_functions():
    context = datafusion.SessionContext()
    context.register_udf(datafusion.udf(lambda column: column, [pa.int64()], pa.int64(), "stable", "or_zero"))
    with pytest.raises(ValueError, match="already has or_zero"):
        specimen.register(context)
    assert "vat" not in context.udfs()
    assert answer(hosts.register(context, prefix="my_"), "SELECT my_or_zero(NULL)") == [0]
    assert answer(hosts.register(context, replace=True), "SELECT or_zero(NULL)") == [0]
    with pytest.raises(ValueError, match="no_such"):
        specimen.register(context, signatures={"no_such": []})


def test_datafusion_rounds_no_argument():
    context = hosts.register(datafusion.SessionContext())
    assert answer(context, "SELECT vat(CAST(100 AS DECIMAL(13, 2)), 0.19)") == [Decimal("19.00")]
    for call in ["vat(100.001, 0.19)", "vat(CAST(1.005 AS DECIMAL(6, 3)), 1)", "or_zero(1.5)"]:
        with pytest.raises(Exception, match=r"100\.001|1\.005|Float64"):
            answer(context, f"SELECT {call}")


def test_datafusion_rounds_no_element():
    context = hosts.register(datafusion.SessionContext())
    (greatest,) = answer(context, "SELECT greatest_of([1.25, 0.5], [1, 7], [0.5, 2])")
    assert list(greatest.values()) == [Decimal("1.25"), 7, 2.0]
    for arguments in [
        "[1.005], [1], [1]",
        "[CAST(1.005 AS DECIMAL(6, 3))], [1], [1]",
        "[1], [1.005], [1]",
        "[1], [1], [1.005]",
    ]:
        with pytest.raises(Exception, match=r"1\.005"):
            answer(context, f"SELECT greatest_of({arguments})")
    with pytest.raises(Exception, match=r"1\.005"):
        answer(context, "SELECT greatest_of([1], n, [1]) FROM (VALUES ([1.005]), ([2.0]), (NULL)) t(n)")


def test_datafusion_takes_its_own_timestamps_and_intervals():
    context = hosts.register(datafusion.SessionContext())
    assert answer(context, "SELECT months_in(INTERVAL '1 year 2 months')") == [14]
    assert answer(context, "SELECT hour_of(TIMESTAMP '2027-01-04 10:30:00.000001')") == [10]
    with pytest.raises(Exception, match=r"00\.000000001"):
        answer(context, "SELECT hour_of(TIMESTAMP '2027-01-04 10:30:00.000000001')")


def test_datafusion_windows():
    context = hosts.register(datafusion.SessionContext())
    rows = "FROM (VALUES (1, 10.0), (2, 5.0), (3, 21.0)) t(id, price) ORDER BY id"
    assert answer(context, f"SELECT drawdown(price) OVER (ORDER BY id) {rows}") == [0.0, 0.5, 0.0]
    assert answer(context, f"SELECT weighted_mean(price, 1) OVER (ORDER BY id) {rows}") == [10.0, 7.5, 12.0]


def test_spark_keeps_its_own_functions(spark):
    with pytest.raises(ValueError, match=r"already has .*vat"):
        specimen.register(spark)
    with pytest.warns(UserWarning, match="not registered"):
        names = specimen.register(spark, replace=True)
    assert "vat" in names
    assert "next_day" not in names


def test_spark_refuses_a_result_of_another_type(spark):
    with pytest.raises(Exception, match="registered as returning bigint, and for these arguments returns double"):
        spark.sql("SELECT bounded(1.5D, 0, 2)").collect()


def test_spark_windows_rows_and_names(spark):
    sql = """SELECT weighted_mean(id, 1) OVER (ORDER BY id ROWS 1 PRECEDING), scaled(id, factor => 3),
        amortize(1200, 0.12, 2)[1].interest FROM range(2)"""
    assert [tuple(row) for row in spark.sql(sql).collect()] == [(0.0, 0, Decimal("6.00")), (0.5, 3, Decimal("6.00"))]
