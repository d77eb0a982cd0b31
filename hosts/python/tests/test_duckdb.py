"""What only DuckDB does."""

import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
import specimen

import hosts

TAKEN_NAMES = Path(__file__).parents[2] / "plugin/src/duckdb/taken_names.txt"


def one(connection, sql, *parameters):
    return connection.execute(sql, parameters).fetchone()


@pytest.mark.parametrize(
    "value",
    [
        "i % 2 = 0",
        *(f"(i % 100)::{name}" for name in ["TINYINT", "UTINYINT", "SMALLINT", "UINTEGER", "UBIGINT", "FLOAT"]),
        *(f"(i % 100 / 8)::DECIMAL({precision}, 2)" for precision in [4, 9, 18, 38]),
        "i::HUGEINT * 10000000000000000000000",
        "repeat('é', i % 15)",
        "repeat('x', i % 20)::BLOB",
        "md5(i::VARCHAR)::UUID",
        "DATE '2000-01-01' + i::INTEGER",
        "TIME '00:00:00' + to_microseconds(i)",
        *(f"make_timestamp(i * 1000000)::{name}" for name in ["TIMESTAMP_S", "TIMESTAMP_NS", "TIMESTAMPTZ"]),
        "to_hours(i) + to_microseconds(i)",
        "(['low', 'high'][i % 2 + 1])::ENUM('low', 'high')",
        "range(i % 4)",
        "[i, NULL]::BIGINT[2]",
        "[[repeat('long', i % 5), NULL], NULL]",
        """{'a': nullif(i % 3, 0), 'odd "name"': {'b': [i::VARCHAR]}}""",
        "MAP {i: [{'a': i}], -1: NULL}",
    ],
)
def test_values_come_back_unchanged(duck, value):
    duck.execute(f"CREATE TABLE t AS SELECT i, CASE WHEN i % 7 > 0 THEN {value} END AS v FROM range(5000) t(i)")
    # Flat, behind a filter, repeated by a join, and constant.
    for rows in ["t", "t WHERE i % 3 = 0", "t, range(3)", f"(SELECT {value} AS v FROM (SELECT 3::BIGINT AS i))"]:
        assert one(duck, f"SELECT bool_and(echo(v) IS NOT DISTINCT FROM v) FROM {rows}") == (True,), rows


@pytest.mark.parametrize("stored", [False, True], ids=["in memory", "compressed"])
@pytest.mark.parametrize(
    "text",
    [
        "repeat('é', i % 5) || '@' || repeat('x', i % 70)",
        "i || '@' || md5(i::VARCHAR)",
        "i || '@' || repeat(md5(i::VARCHAR), i % 3 * 50)",
        "repeat('ü', i % 11) || '@' || repeat('long', i % 11)",
    ],
    ids=["mixed", "long", "huge", "repeated"],
)
def test_strings_are_read_where_they_lie(tmp_path, text, stored):
    with duckdb.connect(tmp_path / "t.db" if stored else "", config={"allow_unsigned_extensions": "true"}) as duck:
        hosts.register(duck).execute(
            f"CREATE TABLE t AS SELECT i, CASE WHEN i % 7 > 0 THEN {text} END AS v FROM range(5000) t(i); CHECKPOINT"
        )
        computed, joined = "(SELECT v || 'and some more' AS v FROM t)", "range(5000) r(n) JOIN t ON i = n % 20"
        for rows in ["t", "t WHERE i % 3 = 0", "t WHERE i % 50 > 0", computed, joined]:
            sql = f"""SELECT bool_and(domain(v) IS NOT DISTINCT FROM split_part(v, '@', 2)),
                bool_and(text_length(v) IS NOT DISTINCT FROM length(v)),
                bool_and(glued(v, '|', v) IS NOT DISTINCT FROM v || '|' || v),
                sorted_words(v, '') = array_to_string(list_sort(list(v)), '') FROM {rows}"""
            assert one(duck, sql) == (True,) * 4, rows


@pytest.mark.parametrize("is_null", ["i % 7 = 6", "i < 1100", "i <> 2500", "true"])
def test_the_simd_loop_never_sees_what_is_behind_a_null(duck, is_null):
    # An expression leaves its value behind a NULL, and a table an extreme one.
    duck.execute(f"""CREATE TABLE t AS SELECT i, CASE WHEN NOT ({is_null}) THEN -i END AS n,
        nullif(i % 5, 0)::TINYINT AS small, DATE '2000-01-01' + n::INTEGER AS day FROM range(5000) t(i)""")
    for rows in ["t", "t WHERE i % 3 = 1"]:
        sql = f"""SELECT bool_and(checked_sum(n, small) IS NOT DISTINCT FROM n + small),
            bool_and(panic_13(13 + n - 1) IS NOT DISTINCT FROM 12 + n),
            bool_and(panic_13(nullif(i, 13)) IS NOT DISTINCT FROM nullif(i, 13)),
            bool_and(is_weekend(day) IS NOT DISTINCT FROM isodow(day) >= 6),
            bool_and(try(refuse_13(-n)) IS NOT DISTINCT FROM nullif(-n, 13)) FROM {rows}"""
        assert one(duck, sql) == (True,) * 5, rows


def test_result_types_follow_the_arguments(duck):
    sql = """SELECT typeof(exchange(1::DECIMAL(10, 2), 1.125)), typeof(bounded(1.5::DOUBLE, 0, 1)),
        typeof(last_of([today()]))"""
    assert one(duck, sql) == ("DECIMAL(11,2)", "DOUBLE", "DATE")


def test_named_arguments_parameters_and_nulls(duck):
    assert one(duck, "SELECT scaled(4), scaled(4, factor := 3), or_zero(NULL), vat(NULL, 0.19)") == (8, 12, 0, None)
    assert one(duck, "SELECT vat(?, ?), scaled(?, ?)", 100, 0.19, 2, 5) == (Decimal("19.00"), 10)
    duck.execute("PREPARE twice AS SELECT scaled(?)")
    assert [one(duck, f"EXECUTE twice({n})") for n in (1, 2)] == [(2,), (4,)]


def test_types_that_duckdb_spells_differently(duck):
    identifier = "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"
    sql = f"""SELECT uuid_text('{identifier}'::UUID), months_in(to_months(i::INTEGER)), unwrap(wrap('a'))
        FROM range(14, 15) t(i)"""
    assert one(duck, sql) == (identifier, 14, "a")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT year_of(d) FROM (VALUES (DATE '2000-01-01'), ('infinity')) t(d)", "infinity"),
        ("SELECT year_of('-infinity'::DATE)", "infinity"),
        ("SELECT echo('1'::BIT)", "BIT cannot be read"),
        ("SELECT echo(INTERVAL '1 month 1 day')", "not a value"),
        ("SELECT echo(170141183460469231731687303715884105727)", "not a value"),
        ("SELECT scaled(1, i) FROM range(2) t(i)", "constant"),
        ("SELECT try(panic_13(i)) FROM range(20) t(i)", "very unlucky"),
        ("FROM panic_rows(20)", "very unlucky"),
    ],
)
def test_refusals(duck, sql, message):
    with pytest.raises(duckdb.Error, match=message):
        duck.execute(sql).fetchall()
    assert one(duck, "SELECT or_zero(1)") == (1,)


def test_conditions_and_try(duck):
    sql = "SELECT count(try(refuse_13(i))), count(CASE WHEN i <> 13 THEN panic_13(i) END) FROM range(5000) t(i)"
    assert one(duck, sql) == (4999, 4999)
    assert one(duck, "SELECT try(anonymize('no address')), try(vat(1, 0.08875))") == (None, None)
    assert one(duck, "SELECT count(DISTINCT ticket()) FROM range(5000)") == (5000,)


def test_compressed_storage(tmp_path):
    with duckdb.connect(tmp_path / "stored.db", config={"allow_unsigned_extensions": "true"}) as connection:
        hosts.register(connection).execute(
            "CREATE TABLE t AS SELECT 'somebody@' || md5(i::VARCHAR) AS email, 'kind@' || i % 5 AS kind, 7 AS n"
            " FROM range(50000) t(i); CHECKPOINT"
        )
        sql = "SELECT bool_and(domain(email) = email[10:] AND domain(kind) = kind[6:]), sum(scaled(n)) FROM t"
        assert one(connection, sql) == (True, 700000)


@pytest.mark.parametrize("groups", [1, 7, 100000])
def test_aggregates_on_several_threads(duck, groups):
    duck.execute("CREATE TABLE t AS SELECT i, i % 100 AS x, nullif(i % 9, 0) AS w FROM range(400000) t(i)")
    sql = f"SELECT weighted_mean(x, w) AS ours, sum(x * w) / sum(w) AS theirs FROM t GROUP BY i % {groups}"
    assert one(duck, f"SELECT count(*) FILTER (ours IS NOT DISTINCT FROM theirs) FROM ({sql})") == (groups,)


@pytest.mark.parametrize(
    "window",
    [
        "",
        "PARTITION BY i % 3",
        "PARTITION BY i // 100 ORDER BY i",
        "ORDER BY i ROWS BETWEEN 40 PRECEDING AND 3 FOLLOWING",
        "ORDER BY i ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW",
        "ORDER BY i ROWS BETWEEN 3 FOLLOWING AND 5 FOLLOWING",
    ],
)
def test_aggregates_under_over(duck, window):
    sql = f"""
        SELECT weighted_mean(i, 2) OVER w IS NOT DISTINCT FROM avg(i) OVER w AS mean,
            sorted_words(word, '-') OVER w
                IS NOT DISTINCT FROM array_to_string(list_sort(list(word) OVER w), '-') AS words
        FROM (SELECT i, 'word ' || i % 11 AS word FROM range({1000 if "ORDER" not in window else 5000}) t(i))
        WINDOW w AS ({window})"""
    assert one(duck, f"SELECT bool_and(mean), bool_and(words) FROM ({sql})") == (True, True)


def test_aggregate_clauses(duck):
    sql = (
        "SELECT sorted_words(DISTINCT w, '-'), sorted_words(w, '' ORDER BY w) FILTER (w > 'a') FROM words('b a b') t(w)"
    )
    assert one(duck, sql) == ("a-b", "bb")
    assert one(duck, "SELECT weighted_mean(i, 1) FROM range(0) t(i)") == (None,)


def test_table_functions(duck):
    assert one(duck, "SELECT count(*), max(numbers_below) FROM numbers_below(5000)") == (5000, 4999)
    assert one(duck, "SELECT count(*) FROM amortize(1200, 0.12, months := 3)") == (3,)
    assert one(duck, "SELECT sum(principal) FROM amortize(1200, 0.12, 7)") == (1200,)
    assert one(duck, "SELECT count(*) FROM (FROM numbers_below(9000000000000000000) LIMIT 3)") == (3,)
    assert one(duck, "SELECT count(*) FROM words(NULL)") == (0,)
    assert one(duck, "SELECT count(*) FROM range(100) t(i), unnest(numbers_below(i))") == (4950,)


def test_settings(duck):
    duck.execute("""SET TimeZone = 'Asia/Tokyo'; SET specimen_settings = '{"holidays": "2027-01-05"}'""")
    assert one(duck, "SELECT session_zone(), settlement_date(DATE '2027-01-04', 1)::VARCHAR") == (
        "Asia/Tokyo",
        "2027-01-06",
    )


def test_a_built_in_is_never_replaced():
    connection = hosts.connect()
    with pytest.warns(UserWarning, match="even is specimen_even"):
        assert "specimen_even" in specimen.register(connection)
    assert one(connection, "SELECT even(2.5::DOUBLE), typeof(even(3)), specimen_even(3)") == (4.0, "DOUBLE", 4)
    assert specimen.register(connection)


def test_the_list_of_taken_names_is_whole():
    names = {name for (name,) in duckdb.connect().execute("SELECT function_name FROM duckdb_functions()").fetchall()}
    assert {name.lower() for name in names if name.isidentifier()} <= set(TAKEN_NAMES.read_text().split())


def test_a_name_of_the_database_is_refused():
    connection = hosts.connect().execute("CREATE MACRO vat(a) AS a")
    with pytest.raises(ValueError, match="already has vat"):
        specimen.register(connection)


def test_an_unsigned_extension_needs_consent():
    with pytest.raises(RuntimeError, match="allow_unsigned_extensions"):
        specimen.register(duckdb.connect())


def test_it_loads_without_python_and_in_one_release(tmp_path):
    copy = Path(shutil.copy(specimen.path, tmp_path))
    assert one(hosts.connect().execute(f"LOAD '{copy}'"), "SELECT domain('a@b')") == ("b",)
    other = tmp_path / "other" / copy.name
    other.parent.mkdir()
    content = copy.read_bytes()
    other.write_bytes(content[:-512] + content[-512:].replace(b"v2.0.1", b"v2.0.0"))
    with pytest.raises(duckdb.Error, match=r"v2\.0\.0"):
        hosts.connect().execute(f"LOAD '{other}'")
