"""What is timed, in each engine's own words."""

from dataclasses import dataclass

from orders import OTHER, Shape


@dataclass(frozen=True)
class Case:
    """An expression, or a whole query if it starts with SELECT. An empty spelling leaves that peer out."""

    presto: str
    polars: str = ""
    duckdb: str | None = None
    datafusion: str | None = None

    @property
    def is_query(self) -> bool:
        """Whether this is more than a projection."""
        return self.presto.startswith("SELECT")

    def spelling(self, dialect: str) -> str:
        """DataFusion spells as DuckDB does, and DuckDB as Presto, unless told."""
        if dialect == "datafusion" and self.datafusion is not None:
            return self.datafusion
        return self.presto if dialect == "presto" or self.duckdb is None else self.duckdb

    def sql(self, dialect: str = "presto") -> str:
        """The statement, or nothing."""
        text = self.spelling(dialect)
        return text if self.is_query or not text else f"SELECT {text} AS answer FROM orders"

    def in_one_row_of_100(self, otherwise: str) -> "Case":
        """The same expression under a condition that few rows meet."""
        presto, duckdb, datafusion = (
            f"CASE WHEN units <= 2 THEN {self.spelling(dialect)} ELSE {otherwise} END"
            for dialect in ("presto", "duckdb", "datafusion")
        )
        polars = f"pl.when(c.units <= 2).then({self.polars}).otherwise(pl.sql_expr({otherwise!r}))"
        return Case(presto, polars, duckdb, datafusion)


CASES = {
    "arithmetic": Case("cents * units - id", "c.cents * c.units - c.id"),
    "remainder": Case("mod(id, 12)", "c.id % 12", "id % 12"),
    "distance": Case("sqrt(east * east + north * north)", "(c.east * c.east + c.north * c.north).sqrt()"),
    "case": Case(
        "CASE WHEN units < 20 THEN cents WHEN units < 100 THEN cents - units ELSE 0 END",
        "pl.when(c.units < 20).then(c.cents).when(c.units < 100).then(c.cents - c.units).otherwise(0)",
    ),
    "condition": Case("units > 50 AND east < north", "(c.units > 50) & (c.east < c.north)"),
    "decimal sum": Case("net + tax", "c.net + c.tax"),
    "decimal rounding": Case("round(tax)", "c.tax.round(0, mode='half_away_from_zero')"),
    "long decimal": Case("balance - net", "c.balance - c.net"),
    "month": Case("month(due)", "c.due.dt.month()", datafusion="date_part('month', due)"),
    "start of quarter": Case("date_trunc('quarter', due)", "c.due.dt.truncate('1q')"),
    "add years": Case("date_add('year', 2, due)", "c.due.dt.offset_by('2y')", "due + INTERVAL '2 years'"),
    "print time": Case(
        "date_format(placed, '%d.%m.%Y %H:%i')",
        "c.placed.dt.strftime('%d.%m.%Y %H:%M')",
        "strftime(placed, '%d.%m.%Y %H:%M')",
        "to_char(placed, '%d.%m.%Y %H:%M')",
    ),
    "length": Case("length(remark)", "c.remark.str.len_chars()"),
    "lower": Case("lower(note)", "c.note.str.to_lowercase()"),
    "upper, mixed scripts": Case("upper(remark)", "c.remark.str.to_uppercase()"),
    "substring": Case("substr(note, 5, 20)", "c.note.str.slice(4, 20)"),
    "concat": Case("concat(code, ': ', note)", "pl.concat_str(c.code, pl.lit(': '), c.note)", "code || ': ' || note"),
    "like": Case("note LIKE '%refund%'", "c.note.str.contains('refund', literal=True)"),
    "split": Case("split_part(email, '@', 2)", "c.email.str.split('@').list.get(1)"),
    "regexp": Case(
        "regexp_extract(email, '[.]([0-9]+)@', 1)",
        "c.email.str.extract('[.]([0-9]+)@', 1)",
        datafusion="regexp_match(email, '[.]([0-9]+)@')[1]",
    ),
    "parse": Case("try_cast(code AS bigint)", "c.code.cast(pl.Int64, strict=False)"),
    "print": Case("cast(cents AS varchar)", "c.cents.cast(pl.String)"),
    "json": Case(
        "json_extract_scalar(payload, '$.ship.to')",
        "c.payload.str.json_path_match('$.ship.to')",
        "json_extract_string(payload, '$.ship.to')",
        "",
    ),
    "dictionary": Case("lower(store)", "c.store.cast(pl.String).str.to_lowercase()"),
    "array minimum": Case("array_min(sizes)", "c.sizes.list.min()", "list_min(sizes)", "array_min(sizes)"),
    "array sort": Case("array_sort(sizes)", "c.sizes.list.sort()", "list_sort(sizes)", "array_sort(sizes)"),
    "lambda": Case(
        "filter(sizes, v -> v > 5000)",
        "c.sizes.list.filter(pl.element() > 5000)",
        "list_filter(sizes, lambda v: v > 5000)",
        "",
    ),
    "filter and sum": Case("SELECT sum(net * tax) FROM orders WHERE due < DATE '2010-06-01' AND units > 150"),
    "one row in 100": Case("SELECT max(upper(note)), sum(cents * units) FROM orders WHERE units <= 2"),
    "few groups": Case("SELECT units, sum(net), min(east), count(*) FROM orders GROUP BY units"),
    "many groups": Case(
        "SELECT customer, sum(cents) AS s FROM orders GROUP BY 1 ORDER BY s DESC NULLS LAST, 1 LIMIT 5"
    ),
    "text groups": Case("SELECT max(n) FROM (SELECT count(*) AS n FROM orders GROUP BY email) t"),
    "join": Case("SELECT sum(a.units * b.units) FROM orders a JOIN orders b ON a.customer = b.id WHERE b.east > 0"),
    "top": Case("SELECT id, cents FROM orders ORDER BY cents DESC NULLS LAST, id LIMIT 20"),
    "window": Case(
        "SELECT sum(m) FROM"
        " (SELECT max(cents) OVER (PARTITION BY units ORDER BY id ROWS 30 PRECEDING) AS m FROM orders) t"
    ),
}

PLAIN = list(CASES)
OTHERWISE = {"arithmetic": "0", "month": "0", "substring": "''", "lower": "''", "like": "false", "parse": "0"}
RARE = {f"{name}, if": CASES[name].in_one_row_of_100(otherwise) for name, otherwise in OTHERWISE.items()}
CASES |= RARE
CASES["try"] = Case("try(id / mod(units, 10))", "c.id // (c.units % 10)", "TRY(id // (units % 10))", "")

SAMPLE = ["arithmetic", "case", "month", "substring", "lower", "parse", "array minimum", "few groups"]
TEXT = ["length", "lower", "substring", "concat", "like", "json"]

SHAPES = {
    "plain": (Shape(), PLAIN),
    "1% selected": (Shape(), list(RARE)),
    "50% null": (Shape(null_share=0.5), SAMPLE),
    "99% null": (Shape(null_share=0.99), SAMPLE),
    "long text": (Shape(most_words=120, size=0.1), TEXT),
    "non-Latin text": (Shape(words=tuple(OTHER)), TEXT),
    "large dictionary": (Shape(stores=200_000), ["dictionary"]),
    "a tenth failing": (Shape(bad_code_share=0.1), ["parse", "try"]),
    "batches of 100": (Shape(batch_rows=100, size=0.1), SAMPLE),
    "batches of 1": (Shape(batch_rows=1, size=0.005), SAMPLE),
    "ten times the rows": (Shape(size=10), ["arithmetic", "month", "many groups", "join"]),
}
