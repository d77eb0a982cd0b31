"""Generated columns of every SQL type, with short or long values."""

import functools
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa

DISTINCT = 2048
PHRASE = "the quick brown fox jumps over a lazy dog while special requests sleep among pending final deposits"
WORDS = PHRASE.split()
ARROW = {
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "integer": pa.int32(),
    "bigint": pa.int64(),
    "real": pa.float32(),
    "double": pa.float64(),
    "varchar": pa.string(),
    "varbinary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us"),
}

# Types that SQL makes from a column of another type, before anything is timed.
DERIVED = {
    "json": ("varchar", "json_parse({})"),
    "time": ("timestamp", "CAST({} AS time)"),
    "timestamp(9)": ("timestamp", "CAST({} AS timestamp(9))"),
    "timestamp with time zone": ("timestamp", "from_unixtime(to_unixtime({}), 'America/New_York')"),
    "timestamp(9) with time zone": ("timestamp", "with_timezone(CAST({} AS timestamp(9)), 'America/New_York')"),
    "interval day to second": ("bigint", "parse_duration('1d') * {}"),
    "interval year to month": ("integer", "INTERVAL '1' MONTH * {}"),
}


@dataclass(frozen=True)
class Column:
    """What a column holds. Columns at different positions have different values."""

    type: str
    content: str
    position: int

    def has_length(self) -> bool:
        return self.type.startswith(("var", "json", "array", "map"))

    def stored_type(self) -> str:
        return DERIVED.get(self.type, (self.type,))[0]

    def conversion(self, name: str) -> str:
        return DERIVED.get(self.type, ("", "{}"))[1].format(name)


class Values:
    """Makes values. Short ones have about 4 words or elements, and long ones about 60."""

    def __init__(self, seed: int, long: bool) -> None:
        self.random = random.Random(seed)
        self.long = long
        self.width = 400 if long else 8

    def count(self) -> int:
        return self.random.randint(40, 80) if self.long else self.random.randint(2, 6)

    def phrase(self) -> str:
        return " ".join(self.random.choices(WORDS, k=self.count()))

    def moment(self) -> datetime:
        return datetime(1990, 1, 1) + timedelta(seconds=self.random.randrange(10**9))

    def text(self, content: str) -> str:
        number, pick = self.random.randrange(10**6), self.random.choice
        texts: dict[str, Callable[[], str]] = {
            "json_object": lambda: f'{{"tags":["a","b"],"id":{number},"user":{{"name":"{self.phrase()}"}}}}',
            "json_array": lambda: (
                "[" + ",".join(pick(["1", "2.5", '"fox"', "true"]) for _ in range(self.count())) + "]"
            ),
            "url": lambda: (
                f"https://{pick(WORDS)}.example.com:80/{self.phrase().replace(' ', '/')}?q=a%20b&id={number}#top"
            ),
            "entries": lambda: ",".join(f"k{key}={pick(WORDS)}" for key in range(self.count())),
            "timestamp_text": lambda: str(self.moment()),
            "date_text": lambda: str(self.moment().date()),
            "duration": lambda: f"{number % 100}.5{pick('smhd')}",
            "size": lambda: f"{number % 100}.5{pick('kMG')}B",
            "word": lambda: pick(WORDS),
            "letter": lambda: pick("abcé"),
            "hex": lambda: self.random.randbytes(self.width // 2).hex(),
            "capitals": lambda: "".join(self.random.choices("ABCDEFGH", k=self.width)),
            "four_bytes": lambda: f"{number % 10**4:04}",
            "eight_bytes": lambda: f"{number:08}",
        }
        return texts.get(content, self.phrase)()

    def maker(self, ty: str, content: str) -> tuple[pa.DataType, Callable[[], object]]:
        """The Arrow type of a SQL type, and a maker of its values."""
        if found := re.fullmatch(r"(map|array\(row)\((\w+), (\w+)\)+", ty):
            (key_type, keys), (value_type, value) = (
                self.maker(f"array({found[2]})", "keys"),
                self.maker(found[3], "any"),
            )
            entries = pa.map_(key_type.value_type, value_type)
            rows = pa.list_(pa.struct([("k", key_type.value_type), ("v", value_type)]))
            return entries if found[1] == "map" else rows, lambda: [(key, value()) for key in list_of(keys())]
        if found := re.fullmatch(r"array\((.*)\)", ty):
            return self.array_maker(found[1], content)
        if found := re.fullmatch(r"decimal\((\d+),(\d+)\)", ty):
            precision, scale = int(found[1]), int(found[2])
            return pa.decimal128(precision, scale), lambda: Decimal(self.random.randint(1, 10**7)).scaleb(-scale)
        return ARROW[ty], lambda: self.scalar(ty, content)

    def keys(self, content: str) -> list[int]:
        count = self.count() if content == "keys" else 4 if not self.long else 12 if content == "few" else 60
        keys = self.random.sample(range(1, 2 * count), count)
        return sorted(keys) if content == "ascending" else keys

    def array_maker(self, element: str, content: str) -> tuple[pa.DataType, Callable[[], object]]:
        is_text = element == "varchar"
        if content in ("keys", "equally_long", "ascending", "few"):
            return pa.list_(ARROW[element]), lambda: [f"k{key}" if is_text else key for key in self.keys(content)]
        arrow, make = Values(self.random.randrange(10**6), False).maker(element, "word" if is_text else "element")
        return pa.list_(arrow), lambda: [make() for _ in range(self.count())]

    def scalar(self, ty: str, content: str) -> object:
        if ty.startswith("var"):
            return self.text(content) if ty == "varchar" else self.text(content).encode()
        if ty == "boolean":
            return self.random.random() < 0.5
        low, high = {"first": (1, 2), "last": (11, 14), "element": (0, 1) if ty == "tinyint" else (1, 99)}.get(
            content, (1, 10)
        )
        number = self.random.randint(low, high)
        if ty in ("date", "timestamp"):
            moment = datetime(2020, 1, 1) + timedelta(number) if content in ("first", "last") else self.moment()
            return moment if ty == "timestamp" else date(moment.year, moment.month, moment.day)
        if ty in ("real", "double"):
            return self.random.uniform(0.05, 0.95) + (0 if content == "fraction" else number)
        return number


def list_of(value: object) -> list[object]:
    assert isinstance(value, list)
    return value


@functools.cache
def distinct_values(column: Column, long: bool) -> pa.Array:
    arrow, make = Values(column.position, long).maker(column.stored_type(), column.content)
    return pa.array([make() for _ in range(DISTINCT // 8 if long else DISTINCT)], arrow)


@functools.lru_cache(maxsize=64)
def generate(column: Column, rows: int, long: bool, nulls: bool) -> pa.Array:
    """A column of the stored type. With `nulls`, a tenth of the rows are NULL."""
    values, chance = distinct_values(column, long), np.random.default_rng(column.position)
    return values.take(pa.array(chance.integers(0, len(values), rows), mask=(chance.random(rows) < 0.1) & nulls))
