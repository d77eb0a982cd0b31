"""PySpark's Arrow UDFs. The package must be installed on every worker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from .function import Settings, arguments_of
from .typed import NEEDS_ARGUMENT, NEEDS_TYPES, LeftOut, Portable, Registration


def register(session: Any, registration: Registration, settings: Settings) -> list[str]:
    """Spark passes arguments in their own types, so only the result's type has to be known."""
    from pyspark.sql.pandas.functions import arrow_udf

    built_in = {name for (name,) in session.sql("SHOW SYSTEM FUNCTIONS").collect()}

    def prepare(name: str, portable: Portable, sql_types: Sequence[str] | None) -> Callable[[], object]:
        function = portable.function
        if registration.replace and name in built_in:
            raise LeftOut("Spark always calls its built-in function of that name; use `prefix`")
        if function.kind == "window":
            raise LeftOut("Spark has no window functions in Python other than aggregates")
        if not any(overload["parameters"] for overload in function.overloads):
            raise LeftOut(NEEDS_ARGUMENT)
        declared = _spark_type(_result_type(portable, sql_types))
        udf = arrow_udf(_body(portable, declared), declared)  # type: ignore[call-overload]  # Its stubs want a kind.
        return lambda: session.udf.register(name, udf.asNondeterministic() if function.volatile else udf)

    zone = session.conf.get("spark.sql.session.timeZone")
    return registration.run({"time_zone": zone, **settings}, session.catalog.functionExists, prepare)


def _result_type(portable: Portable, sql_types: Sequence[str] | None) -> pa.DataType:
    if sql_types is not None:
        return portable.step("result_type", portable.examples(sql_types)).type
    returns = {overload["returns"] for overload in portable.function.overloads}
    if len(returns) > 1 or (sql_type := returns.pop()) is None:
        raise LeftOut(NEEDS_TYPES)
    return portable.function.empty(sql_type).type


def _spark_type(arrow_type: pa.DataType) -> Any:
    from pyspark.sql.pandas.types import from_arrow_type

    try:
        return from_arrow_type(getattr(arrow_type, "storage_type", arrow_type), prefer_timestamp_ntz=True)
    except TypeError as cause:
        raise LeftOut("Spark has no type for the result") from cause


def _body(portable: Portable, declared: Any) -> Callable[..., Any]:
    def body(*args: pa.Array, **kwargs: pa.Array) -> Any:
        from pyspark.sql.pandas.types import to_arrow_type

        result = portable.step("run", portable.with_constants(arguments_of(args, kwargs)))
        if (found := _spark_type(result.type)).simpleString() != declared.simpleString():
            raise TypeError(
                f"{portable.name} was registered as returning {declared.simpleString()},"
                f" and for these arguments returns {found.simpleString()}"
            )
        result = result.cast(to_arrow_type(declared, timezone="UTC"))
        return result[0] if portable.function.kind == "aggregate" else result

    # Spark tells the two kinds apart by the result's annotation.
    returns = Any if portable.function.kind == "aggregate" else pa.Array
    body.__annotations__ = {"args": pa.Array, "kwargs": pa.Array, "return": returns}
    return body
