"""Times and decimals as the integers that columns hold. Nothing is rounded."""

import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from ._errors import InputError

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_SECOND = 10**6
_DAY = 86_400 * _SECOND
# For NumPy's units, how many microseconds one is, and how many of them make a microsecond.
_MICROSECONDS = {"W": 7 * _DAY, "D": _DAY, "h": 3600 * _SECOND, "m": 60 * _SECOND, "s": _SECOND, "ms": 1000, "us": 1}
_PARTS = {"ns": 10**3, "ps": 10**6, "fs": 10**9, "as": 10**12}
_DATE_UNITS = ("Y", "M", "W", "D")
_LARGEST = 2**63 - 1
_MOST_DIGITS = 20


@dataclass(frozen=True, slots=True)
class Nanoseconds:
    """A time from an array that would drop its last digits in giving Python's own type."""

    count: int


def is_missing(value: object) -> bool:
    """Whether it is NA or NaT."""
    pandas, numpy = sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return True
    return bool(numpy and isinstance(value, numpy.datetime64 | numpy.timedelta64) and numpy.isnat(value))


def count_time(value: Any) -> tuple[int, str] | None:
    """A time as an integer, and what that counts. None for anything else."""
    if isinstance(value, datetime):
        span = datetime.__sub__(value, _EPOCH if value.utcoffset() is None else _EPOCH.replace(tzinfo=UTC))
        return _microseconds(span // _MICROSECOND, getattr(value, "nanosecond", 0))
    if isinstance(value, date):
        return value.toordinal() - _EPOCH.toordinal(), "a date"
    if isinstance(value, timedelta):
        if hasattr(value, "to_timedelta64"):
            return count_time(value.to_timedelta64())
        return _microseconds(value // _MICROSECOND)
    if isinstance(value, time):
        if value.tzinfo is not None:
            raise InputError("a time of day cannot have a time zone")
        return count_time(datetime.combine(_EPOCH, value))
    if isinstance(value, Nanoseconds):
        return _microseconds(*divmod(value.count, _PARTS["ns"]))
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.datetime64 | numpy.timedelta64):
        return _count_scalar(value)
    return None


def count_decimal(value: object) -> tuple[int, str] | None:
    """A Decimal's digits without the point, and what they count. None for anything else."""
    if not isinstance(value, Decimal):
        return None
    sign, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):
        raise InputError(f"the decimal {value} is not finite")
    if value and len(digits) + max(exponent, 0) > _MOST_DIGITS:
        raise InputError("the decimal's unscaled value does not fit in 64 bits")
    unscaled = int(Decimal((sign, digits, max(exponent, 0))))
    return unscaled, f"a decimal of scale {-exponent}" if exponent < 0 else "an integer"


def count_array(times: Any) -> Any | None:
    """A NumPy array of times as one of integers. None if a value is NaT or needs a message."""
    numpy = sys.modules["numpy"]
    unit, step = numpy.datetime_data(times.dtype)
    if step != 1 or numpy.isnat(times).any():
        return None
    counts = times.astype("int64")
    if times.dtype.kind == "M" and unit in _DATE_UNITS:
        return counts if unit == "D" else None
    if unit in _PARTS:
        return None if (counts % _PARTS[unit]).any() else counts // _PARTS[unit]
    if unit in _MICROSECONDS and (abs(counts) <= _LARGEST // _MICROSECONDS[unit]).all():
        return counts * _MICROSECONDS[unit]
    return None


def _count_scalar(value: Any) -> tuple[int, str]:
    unit, step = sys.modules["numpy"].datetime_data(value.dtype)
    if value.dtype.kind == "M" and unit in _DATE_UNITS:
        return int(value.astype("datetime64[D]").astype("int64")), "a date"
    count = int(value.astype("int64")) * step
    if unit in _PARTS:
        return _microseconds(*divmod(count, _PARTS[unit]))
    if unit not in _MICROSECONDS:
        raise InputError(f"a duration of {value.dtype} has no fixed length")
    return _microseconds(count * _MICROSECONDS[unit])


def _microseconds(microseconds: int, rest: int = 0) -> tuple[int, str]:
    if rest:
        raise InputError("the time is not a whole number of microseconds; round it first")
    if abs(microseconds) > _LARGEST:
        raise InputError("the time's microseconds do not fit in 64 bits")
    return microseconds, "a time in microseconds"
