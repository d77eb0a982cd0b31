"""Turns each scalar signature of the registry into a SQL expression over generated columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from columns import Column

UNITS = "date_(add|diff|trunc)"
CDF = ".*_cdf|wilson.*"

# A function, a position (or any), a type, and what stands there: a SQL constant, or the content of a column.
ARGUMENTS: list[tuple[str, int | None, str, str]] = [
    ("json_array_.*", 0, "varchar|json", "json_array"),
    ("json_.*|is_json_scalar", 0, "varchar|json", "json_object"),
    ("json_(extract.*|size)", 1, "varchar", "'$.user.name'"),
    ("url_extract_parameter", 1, "varchar", "'id'"),
    ("url_(extract.*|decode)", 0, "varchar", "url"),
    ("regexp_.*", 1, "varchar", "'o([a-z]+)'"),
    ("regexp_replace", 2, "varchar", "'<$1>'"),
    ("regexp_extract.*", 2, "bigint", "1"),
    ("like", 1, "constant varchar", "'%special%'"),
    ("like", 1, "varchar", "'%o_e%'"),
    ("like", 2, "varchar", "'!'"),
    (UNITS, 0, "varchar", "'day'"),
    ("date_(format|parse)", 1, "varchar", "'%Y-%m-%d %H:%i:%s'"),
    ("(format|parse)_datetime", 1, "varchar", "'yyyy-MM-dd HH:mm:ss'"),
    ("date_parse|parse_datetime", 0, "varchar", "timestamp_text"),
    ("date|from_iso8601_.*", 0, "varchar", "date_text"),
    ("from_unixtime|at_timezone|with_timezone", 1, "varchar", "'Europe/Berlin'"),
    ("at_timezone|with_timezone", 1, "interval day to second", "INTERVAL '2' HOUR"),
    ("parse_duration", 0, "varchar", "duration"),
    ("parse_presto_data_size", 0, "varchar", "size"),
    ("split_to_.*map", 0, "varchar", "entries"),
    ("split_to_.*map", 1, "varchar", "','"),
    ("split_to_.*map", 2, "varchar", "'='"),
    ("split.*|array_join", 1, "varchar", "' '"),
    ("strr?pos|replace.*|(starts|ends)_with|.?trim|translate", 1, "varchar", "'the'"),
    ("replace.*|translate|.pad|array_join", 2, "varchar", "'ab'"),
    ("concat_ws", 0, "varchar", "', '"),
    (".pad", 1, "bigint", "40"),
    ("normalize", 1, "varchar", "'NFD'"),
    ("from_utf8", 1, "varchar", "'?'"),
    ("word_stem", 0, "varchar", "word"),
    ("word_stem", 1, "varchar", "'en'"),
    ("format", 0, "varchar", "'%8.2f'"),
    ("luhn_check", 0, "varchar", "eight_bytes"),
    ("codepoint", 0, "varchar", "letter"),
    ("hamming_distance", None, "varchar", "hex"),
    ("from_hex|from_base", 0, "varchar|varbinary", "hex"),
    ("from_base64.*|from_base32", 0, "varchar|varbinary", "capitals"),
    ("from_.*_32", 0, "varbinary", "four_bytes"),
    ("from_.*_64", 0, "varbinary", "eight_bytes"),
    ("hmac_.*", 1, "varbinary", "to_utf8('key')"),
    ("(from|to)_base", 1, "bigint", "16"),
    ("bit_count", 1, "bigint", "64"),
    ("bitwise_.*", 2, "bigint", "64"),
    ("sequence", 0, "(?!interval).*", "first"),
    ("sequence", 1, "(?!interval).*", "last"),
    ("sequence", 2, "interval day to second", "INTERVAL '1' DAY"),
    ("sequence", 2, "interval year to month", "INTERVAL '1' MONTH"),
    ("(secure_)?random|clamp", 0, ".*", "first"),
    ("(secure_)?random|clamp", 1, ".*", "last"),
    ("clamp", 2, ".*", "last"),
    ("from_utf8", 1, "bigint", "63"),
    ("combinations", 0, "array.*", "few"),
    ("subscript|trim_array|array_top_n|combinations|ngrams", 1, "bigint|integer", "2"),
    ("width_bucket", 1, "array.*", "ascending"),
    ("width_bucket", 2, "double", "last"),
    ("map|cosine_similarity|dot_product|l2_squared", None, "array.*", "equally_long"),
    ("wilson.*", 1, "bigint", "last"),
    (CDF + "|a(sin|cos)", None, "double", "fraction"),
]

LAMBDAS = {
    "function(T1, boolean)": "x -> x > x - x",
    "function(T2, boolean)": "x -> x > x - x",
    "function(T1, T2)": "x -> x + x",
    "function(T2, T3)": "x -> x",
    "function(T1, T2, boolean)": "(x, y) -> x > y",
    "function(T1, T2, T3)": "(x, y) -> x + x",
    "function(T2, T1, T2)": "(x, y) -> x + y",
    "function(T2, T2, T2)": "(x, y) -> x + y",
    "function(T1, T1, bigint)": "(x, y) -> if(x < y, -1, if(x = y, 0, 1))",
    "function(T1, T2, T3, T4)": "(k, x, y) -> coalesce(x, y)",
    "function(array(varchar), varchar)": "g -> upper(g[1])",
    "function(varchar, varchar, varchar, varchar)": "(k, x, y) -> y",
}

# Functions that Velox's parser knows only as operators.
OPERATORS = {"like": "{} LIKE {}", "subscript": "{}[{}]", "not": "NOT {}"}


@dataclass(frozen=True)
class Case:
    """One call, over the columns c0, c1 and so on."""

    name: str
    sql: str
    columns: tuple[Column, ...]
    returns_nested: bool

    def __str__(self) -> str:
        return re.sub(r"\bc(\d)\b", lambda found: self.columns[int(found[1])].type, self.sql)


def split_types(text: str) -> list[str]:
    """The types between the commas that are outside parentheses."""
    types, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            types.append("")
        else:
            types[-1] += character
    return [declared.strip() for declared in types if declared]


def argument(name: str, position: int, declared: str, columns: list[Column]) -> str:
    """The SQL of one argument. A column that it needs is added."""
    if declared.startswith("function("):
        return LAMBDAS[declared]
    plain = declared.removeprefix("constant ")
    content = next(
        (
            content
            for names, at, types, content in ARGUMENTS
            if re.fullmatch(names, name)
            and at in (None, position)
            and (re.fullmatch(types, declared) or re.fullmatch(types, plain))
        ),
        "any" if plain == declared else "2",
    )
    if not re.fullmatch("[a-z_]+", content):
        return f"CAST({content} AS {plain})" if content.isdigit() else content
    columns.append(Column(plain, content, len(columns)))
    return f"c{len(columns) - 1}"


def cases(signature: str) -> Iterator[Case]:
    """A signature with type variables is tried with bigint and double, and one with decimals short and long."""
    name, _, rest = re.sub(":(comparable|orderable)", "", signature).partition("(")
    parameters, _, returns = rest.partition(") -> ")
    declared = [re.sub(r" = .*|\.\.\.$", "", parameter) for parameter in split_types(parameters)]
    for variable, decimal in ("bigint", "12,2"), ("double", "30,6"):
        columns: list[Column] = []
        concrete = [
            ty if ty.startswith("function(") else re.sub(r"P\d,S\d", decimal, re.sub(r"\b(T\d|any)\b", variable, ty))
            for ty in declared
        ]
        arguments = [argument(name, position, ty, columns) for position, ty in enumerate(concrete)]
        if name in OPERATORS:
            sql = OPERATORS[name].format(*arguments) + "".join(f" ESCAPE {escape}" for escape in arguments[2:])
        else:
            sql = f"{name}({', '.join(arguments)})"
        if "time" in concrete:
            sql = sql.replace("'day'", "'hour'")
        yield Case(name, sql, tuple(columns), returns.startswith(("array", "map")))
