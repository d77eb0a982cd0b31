"""Plain Python values, in the form that the shared library reads as SQL literals."""

from __future__ import annotations

import datetime as dt
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from uuid import UUID

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def literal(value: Any) -> object:
    """The value, exactly. A list is an array, and a dict is a row or a map."""
    if value is None:
        return "null"
    if isinstance(value, float):
        return {"double": float.__repr__(value)}
    if isinstance(value, bool):
        return {"boolean": value}
    if isinstance(value, int):
        return {"integer": int(value)} if -(2**63) <= value < 2**63 else {"decimal": str(value)}
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, Decimal):
        return {"decimal": str(value)}
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"bytes": list(bytes(value))}
    if isinstance(value, UUID):
        return {"uuid": str(value)}
    if isinstance(value, (dt.date, dt.time, dt.timedelta)):
        return _time(value)
    if isinstance(value, (list, tuple)):
        return {"list": [literal(item) for item in value]}
    if isinstance(value, Mapping):
        return {"dict": [(literal(key), literal(item)) for key, item in value.items()]}
    if getattr(getattr(value, "dtype", None), "kind", "?") in "biuf" and value.ndim == 0:
        return literal(value.item())
    raise TypeError(f"an object of type {type(value).__name__} is not a SQL value")


def _time(value: dt.date | dt.time | dt.timedelta) -> object:
    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
        raise ValueError(f"{value} has nanoseconds; pass it in an Arrow array")
    if isinstance(value, dt.timedelta):
        return {"interval": value // _MICROSECOND}
    if isinstance(value, dt.time):
        if value.tzinfo is not None:
            raise TypeError("a time of day with a zone is not a SQL value")
        return {"time": (dt.datetime.combine(_EPOCH, value) - _EPOCH) // _MICROSECOND}
    if not isinstance(value, dt.datetime):
        return {"date": (value - _EPOCH.date()).days}
    local, offset = value.replace(tzinfo=None) - _EPOCH, value.utcoffset()
    if offset is None:
        return {"timestamp": (local // _MICROSECOND, None)}
    digits = value.strftime("%z")
    zone = getattr(value.tzinfo, "key", None) or (f"{digits[:3]}:{digits[3:5]}" if offset else "UTC")
    return {"timestamp": ((local - offset) // _MICROSECOND, zone)}
