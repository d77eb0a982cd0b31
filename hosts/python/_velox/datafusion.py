"""datafusion-python's callables, which have one list of argument types for each name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from .function import Argument, Settings
from .typed import NEEDS_ARGUMENT, NEEDS_TYPES, LeftOut, Portable, Registration

#: How many partial states an accumulator holds before it merges them.
_MOST_PARTIALS = 32


@dataclass(frozen=True)
class _Call:
    portable: Portable
    #: What the arguments are cast to before the function is given them.
    types: list[pa.DataType]
    result: pa.DataType

    def arguments(self, columns: Sequence[pa.Array]) -> list[Argument]:
        pairs = zip(columns, self.types, strict=True)
        return self.portable.with_constants((None, self.exactly(column, wanted)) for column, wanted in pairs)

    def exactly(self, column: pa.Array, wanted: pa.DataType) -> pa.Array:
        """pyarrow refuses to round, but does not say which value it would have to."""
        if column.type == wanted:
            return column
        try:
            return column.cast(wanted)
        except pa.ArrowInvalid:
            if len(column) == 1:
                raise ValueError(f"{self.portable.name}: {column[0]} is not a value of {wanted}") from None
        half = len(column) // 2
        # A cast of nested slices would look at the other rows too, so each half is copied.
        return pa.concat_arrays(
            [self.exactly(pa.concat_arrays([part]), wanted) for part in (column[:half], column[half:])]
        )

    def __call__(self, *columns: pa.Array) -> pa.Array:
        return self.portable.step("run", self.arguments(columns)).cast(self.result)


def register(context: Any, registration: Registration, settings: Settings) -> list[str]:
    """Registers every function whose types are known."""
    from datafusion import udaf, udf, udwf

    def prepare(name: str, portable: Portable, sql_types: Sequence[str] | None) -> Callable[[], object]:
        function = portable.function
        chosen = _own_types(portable) if sql_types is None else sql_types
        if not chosen:
            raise LeftOut(NEEDS_ARGUMENT)
        examples = portable.examples(chosen)
        types = [example.type for _, example in examples]
        accepted = types
        if sql_types is None:
            accepted, types = ([_lossless(wanted, as_text) for wanted in types] for as_text in (True, False))
        call = _Call(portable, types, portable.step("result_type", examples).type)
        volatility = "volatile" if function.volatile else "stable"
        if function.kind == "aggregate":
            constants = [example.type for _, example in examples if isinstance(example, pa.Scalar)]
            state = [portable.step("merge", examples).type, *constants]
            made = udaf(_accumulator(call, examples), accepted, call.result, state, volatility, name)
            return lambda: context.register_udaf(made)
        if function.kind == "window":
            return lambda: context.register_udwf(udwf(_evaluator(call), accepted, call.result, volatility, name))
        return lambda: context.register_udf(udf(call, accepted, call.result, volatility, name))

    taken = {*context.udfs(), *context.udafs(), *context.udwfs()}
    return registration.run(settings, taken.__contains__, prepare)


def _own_types(portable: Portable) -> list[str]:
    overload, *others = portable.function.overloads
    types = [parameter["type"] for parameter in overload["parameters"] if not parameter["variadic"]]
    if others or None in types or len(types) < len(overload["parameters"]):
        raise LeftOut(NEEDS_TYPES)
    return [sql_type for sql_type in types if sql_type is not None]


def _lossless(wanted: pa.DataType, as_text: bool, in_list: bool = False) -> pa.DataType:
    """What DataFusion can cast any fitting argument to without rounding. The exact conversion is then ours.

    It casts anything to a decimal, and anything inside a list to any type, so those come `as_text`.
    """
    kinds = pa.types
    if kinds.is_list(wanted):
        return pa.list_(_lossless(wanted.value_type, as_text, in_list=True))
    if in_list and kinds.is_struct(wanted):
        return pa.struct([field.with_type(_lossless(field.type, as_text, in_list)) for field in wanted])
    if in_list and kinds.is_map(wanted):
        return pa.map_(_lossless(wanted.key_type, as_text, in_list), _lossless(wanted.item_type, as_text, in_list))
    is_local_time = kinds.is_timestamp(wanted) and wanted.tz is None
    is_whole = kinds.is_boolean(wanted) or kinds.is_integer(wanted) or kinds.is_date(wanted) or is_local_time
    if kinds.is_decimal(wanted) or (in_list and is_whole):
        return pa.string() if as_text else wanted
    if kinds.is_integer(wanted):
        return pa.int64()
    if is_local_time:
        return pa.timestamp("ns")
    if kinds.is_duration(wanted) or wanted.id == pa.lib.Type_INTERVAL_MONTHS:
        return pa.month_day_nano_interval()
    return pa.float64() if kinds.is_floating(wanted) else wanted


def _evaluator(call: _Call) -> Callable[[], Any]:
    from datafusion.user_defined import WindowEvaluator

    class Evaluator(WindowEvaluator):
        def evaluate_all(self, values: list[pa.Array], num_rows: int) -> pa.Array:
            return call(*values)

    return Evaluator


def _accumulator(call: _Call, examples: list[Argument]) -> Callable[[], Any]:
    from datafusion import Accumulator

    step = call.portable.step
    constants = [position for position, (_, example) in enumerate(examples) if isinstance(example, pa.Scalar)]

    class Partials(Accumulator):
        """The constants travel with the state, since the last stage of a plan never sees a row."""

        def __init__(self) -> None:
            self.arguments = list(examples)
            self.partials: list[pa.Array] = []

        def update(self, *values: pa.Array) -> None:
            arguments = call.arguments(values)
            self.add(step("partial", arguments), [[arguments[position][1]] for position in constants])

        def merge(self, states: list[pa.Array]) -> None:
            self.add(states[0], states[1:])

        def add(self, partial: pa.Array, seen: Sequence[Any]) -> None:
            for position, values in zip(constants, seen, strict=True):
                for value in (value for value in values if value.is_valid):
                    if (known := self.arguments[position][1]).is_valid and not known.equals(value):
                        raise TypeError(f"argument {position + 1} of {call.portable.name} must be a constant")
                    self.arguments[position] = (None, value)
            self.partials.append(partial)
            if len(self.partials) > _MOST_PARTIALS:
                self.partials = [self.reduce("merge")]

        def reduce(self, how: str) -> pa.Array:
            return step(how, self.arguments, *self.partials)

        def state(self) -> list[pa.Scalar]:
            return [self.reduce("merge")[0], *(self.arguments[position][1] for position in constants)]

        def evaluate(self) -> pa.Scalar:
            return self.reduce("finish").cast(call.result)[0]

    return Partials
