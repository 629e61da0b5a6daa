"""Times, decimals, nulls and the choice of columns, by each way that facts come in."""

from collections import namedtuple
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import stored, table

from warplog import InputError

DAYS = 18_262  # From 1970 to 2020.
MICROSECONDS = DAYS * 86_400 * 10**6

ARRAYS = {
    "array": lambda times: times,
    "matrix": lambda times: times.reshape(-1, 1),
    "dict": lambda times: {"at": times},
    "masked": np.ma.masked_array,
    "big-endian": lambda times: times.astype(times.dtype.newbyteorder(">")),
    "structured array": lambda times: np.rec.fromarrays([times], names="at"),
    "scalars": list,
    "objects": lambda times: np.array(list(times), object),
    "pandas": lambda times: pd.DataFrame({"at": times}),
    "pandas with floats": lambda times: pd.DataFrame({"at": times, "other": 0.5}),
    "pandas' scalars": lambda times: list(pd.Series(times)),
    "pandas on Arrow": lambda times: {"at": pd.Series(pd.arrays.ArrowExtensionArray(pa.array(times)))},
    "arrow": lambda times: pa.table({"at": times}),
    "arrow's arrays": lambda times: {"at": pa.array(times)},
    "polars": lambda times: pl.DataFrame({"at": times}),
    "polars' series": lambda times: {"at": pl.Series(times)},
}


def kept(columns, facts, /, **options):
    database = table(columns)
    database.insert("t", facts, **options)
    return list(database["t"])


@pytest.mark.parametrize("form", ARRAYS)
@pytest.mark.parametrize("kind", ["M8", "m8"])
@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_a_time_is_microseconds_in_any_unit(form, kind, unit):
    times = np.array([-3, 5], f"{kind}[s]").astype(f"{kind}[{unit}]")
    assert stored("at: number", ARRAYS[form](times)) == [(-3_000_000,), (5_000_000,)]
    with pytest.raises(InputError, match=r"time|duration"):
        stored("at: float", ARRAYS[form](times))


@pytest.mark.parametrize("form", ARRAYS)
@pytest.mark.parametrize("kind", ["M8", "m8"])
def test_a_time_is_never_rounded(form, kind):
    with pytest.raises(InputError, match=r"t: row 2: column 1 \(at\): .* whole number of microseconds"):
        stored("at: number", ARRAYS[form](np.array([1000, 1001], f"{kind}[ns]")))


@pytest.mark.parametrize("form", ARRAYS)
def test_not_a_time_is_a_null(form):
    times = np.array([7, "NaT"], "M8[us]")
    with pytest.raises(InputError, match=r"t: row 2: column 1 \(at\): expected a value, found null"):
        kept("at: number", ARRAYS[form](times))
    assert kept("at: number", ARRAYS[form](times), nulls="skip") == [(7,)]


@pytest.mark.parametrize("form", ["array", "scalars", "arrow"])
def test_a_time_can_be_too_late(form):
    with pytest.raises(InputError, match=r"row 1: .* 64 bits"):
        stored("at: number", ARRAYS[form](np.array([2**62], "M8[s]")))


NEW_YEAR = datetime(2020, 1, 1, 2, tzinfo=timezone(timedelta(hours=2)))
VALUES = {
    "rows": lambda values: [(value,) for value in values],
    "pandas": lambda values: pd.DataFrame({"x": values}),
    "pandas with floats": lambda values: pd.DataFrame({"x": values, "other": 0.5}),
    "pandas on Arrow": lambda values: {"x": pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values)))},
    "arrow": lambda values: pa.table({"x": values}),
    "arrow's dictionary": lambda values: pa.table({"x": pa.array(values).dictionary_encode()}),
    "polars": lambda values: pl.DataFrame({"x": values}),
    "polars' series": lambda values: {"x": pl.Series(values)},
}


@pytest.mark.parametrize("form", VALUES)
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (date(2020, 1, 1), DAYS),
        (date(1969, 12, 31), -1),
        (datetime(2020, 1, 1, microsecond=7), MICROSECONDS + 7),
        (NEW_YEAR, MICROSECONDS),
        (timedelta(seconds=-2), -2_000_000),
        (time(0, 1, 0, 5), 60_000_005),
        (Decimal("-12.50"), -1250),
        (Decimal("92233720368547758.07"), 2**63 - 1),
    ],
)
def test_each_type_has_one_integer(form, value, expected, device):
    assert stored("x: number", VALUES[form]([value]), device) == [(expected,)]


@pytest.mark.parametrize(
    "dates", [np.array(["2020-01-01"], "M8[D]"), np.array(["2020"], "M8[Y]"), pa.array([date(2020, 1, 1)], pa.date64())]
)
def test_a_date_is_days(dates):
    assert stored("x: number", pa.table({"x": dates}) if isinstance(dates, pa.Array) else dates) == [(DAYS,)]


@pytest.mark.parametrize("type", [pa.decimal32(5, 2), pa.decimal64(12, 2), pa.decimal128(30, 2), pa.decimal256(50, 2)])
def test_decimals_of_each_width(type):
    prices = pa.table({"x": pa.array([0, Decimal("1.5"), Decimal("-0.01")], type)}).slice(1)
    assert stored("x: number", prices) == [(-1,), (150,)]


@pytest.mark.parametrize(
    ("column", "facts", "message"),
    [
        ("number", [Decimal("1.5"), Decimal("1.25")], "row 2: .* scale 2 below a decimal of scale 1"),
        ("number", [2, Decimal("1.25")], "row 2: .* scale 2 below an integer"),
        ("number", [date(2020, 1, 1), NEW_YEAR], "row 2: .* microseconds below a date"),
        ("number", [Decimal("NaN")], "not finite"),
        ("number", [Decimal("1e999999")], "64 bits"),
        ("number", [Decimal("92233720368547758.08")], "expected a number"),
        ("number", pa.table({"x": [Decimal("92233720368547758.08")]}), "does not fit"),
        ("number", pa.table({"x": [Decimal("-92233720368547758.09")]}), "does not fit"),
        ("unsigned", pa.table({"x": [Decimal("-1.0")]}), "does not fit"),
        ("float", pa.table({"x": [Decimal("0.1")]}), "found Arrow's decimal"),
        ("symbol", [date(2020, 1, 1)], "a time goes into a number column"),
        ("number", [time(1, tzinfo=UTC)], "time zone"),
        ("number", np.array([1], "m8[M]"), "no fixed length"),
        ("number", pd.Series(pd.period_range("2020", periods=1, freq="D")), "period"),
    ],
)
def test_what_has_no_one_integer_is_refused(column, facts, message):
    with pytest.raises(InputError, match=message):
        stored(f"x: {column}", facts)


def test_a_decimal_for_a_float_column_keeps_its_value():
    assert stored("x: float", [Decimal("2.5")]) == [(2.5,)]


def test_a_time_is_a_parameter():
    database = table("day: number")
    database.insert("t", [date(2019, 5, 1), date(2020, 1, 1)])
    database.run()
    assert list(database.query("t(day), day > since", since=date(2019, 12, 31))) == [(DAYS,)]
    assert (date(2020, 1, 1),) in database["t"]


TABLES = {
    "dict": dict,
    "named tuples": lambda columns: [namedtuple("Row", columns)(*row) for row in zip(*columns.values(), strict=True)],
    "pandas": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas' objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "arrow": pa.table,
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("form", TABLES)
def test_a_null_is_placed_or_skipped(form, device):
    facts = TABLES[form]({"n": [1, 2, None, 4], "s": ["a", None, "c", "d"]})
    database = table("n: number, s: symbol", device)
    with pytest.raises(InputError, match=r"t: row 2: column 2 \(s\): expected a value, found null"):
        database.insert("t", facts)
    database.insert("t", facts, nulls="skip")
    assert list(database["t"]) == [(1, "a"), (4, "d")]
    assert database.remove("t", facts, nulls="skip") == 2


@pytest.mark.parametrize("form", TABLES)
def test_skipped_rows_still_count_in_messages(form):
    with pytest.raises(InputError, match="t: row 4: "):
        kept("n: unsigned", TABLES[form]({"n": [None, 1, None, -1, None]}), nulls="skip")


@pytest.mark.parametrize("form", ["dict", "arrow"])
def test_a_null_record_is_not_skipped(form):
    assert kept("n: number, l: List", TABLES[form]({"n": [1], "l": [None]}), nulls="skip") == [(1, None)]


def test_nan_is_a_null_only_outside_floats():
    assert kept("s: symbol", ["a", float("nan"), pd.NA], nulls="skip") == [("a",)]
    assert len(kept("x: float", [1.0, float("nan")], nulls="skip")) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("columns", [["a", "b"], [2, 0], ("a", 0)])
def test_columns_are_picked_and_ordered(form, columns, device):
    facts = TABLES[form]({"b": [1], "unread": [None], "a": [2]})
    database = table("b: number, a: number", device)
    database.insert("t", facts, columns=columns)
    assert list(database["t"]) == [(2, 1)]
    assert database.remove("t", facts, columns=columns) == 1


@pytest.mark.parametrize(
    ("facts", "columns"),
    [
        ([(1, "x", 2)], [2, 0]),
        (np.array([[1, 9, 2]]), [2, 0]),
        ([np.array([1]), np.array([9]), np.array([2])], [2, 0]),
        (np.rec.fromrecords([(1, 9, 2)], names="p,q,r"), ["r", "p"]),
        ([{"p": 1, "r": 2}], ["r", "p"]),
    ],
)
def test_columns_are_picked_from_rows_and_arrays(facts, columns):
    assert kept("a: number, b: number", facts, columns=columns) == [(2, 1)]


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize(
    ("columns", "message"), [(["c"], "no column 'c'.*'a', 'b'"), ([2], "no column 2"), (["a", "b"], "must pick 1")]
)
def test_a_wrong_pick_is_named(form, columns, message):
    with pytest.raises(InputError, match=message):
        kept("x: number", TABLES[form]({"a": [1], "b": [2]}), columns=columns)


def test_wrong_options():
    with pytest.raises(ValueError, match="nulls"):
        kept("x: number", [1], nulls="drop")
    with pytest.raises(TypeError, match="columns"):
        kept("x: number", [1], columns="x")
