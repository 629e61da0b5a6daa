"""Names, missing values and times in data frames, and results that become frames."""

import collections
import pickle
import random
import warnings
from collections.abc import Sequence

import numpy as np
import pytest
from support import CHAIN_PATHS, stored, table

from warplog import InputError, Rows

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

EDGE = "from: number, to: number"

FRAMES = {
    "dict": dict,
    "pandas": pd.DataFrame,
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "polars": pl.DataFrame,
    "arrow": pa.table,
    "arrow reader": lambda columns: pa.table(columns).to_reader(),
}
ALWAYS_BY_POSITION = {
    "pandas series": lambda columns: [pd.Series(values, name=name) for name, values in columns.items()],
    "polars series": lambda columns: pl.DataFrame(columns).get_columns(),
    "structured array": lambda columns: np.rec.fromarrays(list(columns.values()), names=list(columns)),
    "named tuples": lambda columns: pd.DataFrame(columns).itertuples(index=False),
}
NAMED = FRAMES | ALWAYS_BY_POSITION


@pytest.mark.parametrize("form", NAMED)
@pytest.mark.parametrize("name", ["to", "To"])
def test_a_column_that_misses_its_namesake_is_warned_of(form, name):
    with pytest.warns(UserWarning, match=f"the column '{name}' goes to 'from' by position") as caught:
        assert stored(EDGE, NAMED[form]({name: [2], "src": [1]})) == [(2, 1)]
    assert [warning.filename for warning in caught] == [stored.__code__.co_filename]


@pytest.mark.parametrize("form", NAMED)
@pytest.mark.parametrize("names", [("src", "to"), ("a", "b"), ("From", "To")])
def test_columns_in_their_places_bring_no_warning(form, names):
    with warnings.catch_warnings(action="error"):
        assert stored(EDGE, NAMED[form](dict(zip(names, ([1], [2]), strict=True)))) == [(1, 2)]


@pytest.mark.parametrize("form", ALWAYS_BY_POSITION)
def test_names_that_choose_nothing_are_warned_of(form):
    with pytest.warns(UserWarning, match="'b' goes to 'a'.*'a' goes to 'b'"):
        assert stored("a: number, b: number", NAMED[form]({"b": [2], "a": [1]})) == [(2, 1)]


@pytest.mark.parametrize("form", NAMED)
@pytest.mark.parametrize("call", ["insert", "remove"])
def test_a_warning_that_raises_changes_nothing(form, call):
    database = table(EDGE)
    database.insert("t", [(2, 1)])
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning):
        getattr(database, call)("t", NAMED[form]({"to": [2, 4], "src": [1, 3]}))
    assert list(database["t"]) == [(2, 1)]


def test_a_repeated_name_is_warned_of():
    names = ["from", "to", "to"]
    for frame in (pd.DataFrame([(1, 2, 2)], columns=names), pa.table([[1], [2], [2]], names=names)):
        with pytest.warns(UserWarning, match="several columns are named 'to'"):
            assert stored(EDGE, frame) == [(1, 2)]


def test_a_named_tuple_may_spell_a_keyword_with_an_underscore():
    with pytest.warns(UserWarning, match="'from_' goes to 'to'"):
        stored(EDGE, [collections.namedtuple("Edge", "x from_")(2, 1)])


@pytest.mark.parametrize("dtype", ["Float64", "Float32", "Int64", "boolean", "category", "double[pyarrow]"])
@pytest.mark.parametrize("container", [pd.DataFrame, dict, lambda columns: list(columns.values())])
def test_a_missing_value_is_no_nan(dtype, container):
    columns = {"x": pd.Series([1, None], dtype=dtype), "y": pd.Series([0.5, 0.5])}
    with pytest.raises(InputError, match="row 2"):
        stored("x: float, y: float", container(columns))
    for alone in (columns["x"], columns["x"].array, pd.Index(columns["x"])):
        with pytest.raises(InputError, match="row 2"):
            stored("x: float", alone)
    assert stored("x: float, y: float", container({name: x[:1] for name, x in columns.items()})) == [(1.0, 0.5)]


@pytest.mark.parametrize("dtype", ["float64", "Sparse[float64]"])
def test_nan_among_plain_floats_is_a_value(dtype):
    ((value,),) = stored("x: float", pd.Series([np.nan], dtype=dtype))
    assert np.isnan(value)


@pytest.mark.parametrize("form", FRAMES)
@pytest.mark.parametrize("columns", [{"x": [], "s": []}, {}])
def test_an_empty_frame_gives_no_facts(form, columns):
    assert stored("x: number, s: symbol", FRAMES[form](columns)) == []


def test_rows_without_columns_are_refused():
    with pytest.raises(InputError, match="expected 2 columns, found 0"):
        stored(EDGE, pa.table({"x": [1]}).select([]))


def test_polars_columns_of_nulls():
    frame = pl.DataFrame({"x": [1], "l": [None], "other": [[None]]})
    assert stored("x: number, l: List", frame) == [(1, None)]
    with pytest.raises(InputError, match="found null"):
        stored("x: number, l: number", frame)


def test_polars_takes_rows_as_rows(chain):
    for frame in (pl.DataFrame(chain["path"].rows()), pl.LazyFrame(chain.query("path(a, b)")).collect()):
        assert (frame.columns, frame.rows()) == (["a", "b"], CHAIN_PATHS)
    assert pl.DataFrame(pa.table(chain.query("path(4, x)"))).schema == {"x": pl.Int64}
    assert pl.DataFrame(chain["path"].rows(), schema=["x", "y"], orient="row").rows() == CHAIN_PATHS


def test_polars_takes_rows_as_records_and_with_a_schema(chain):
    rows = chain["path"].rows()
    assert pl.from_records(rows).rows() == CHAIN_PATHS
    frame = pl.DataFrame(rows, schema={"p": pl.Int32, "q": pl.Int32}, orient="row")
    assert (frame.schema, frame.rows()) == ({"p": pl.Int32, "q": pl.Int32}, CHAIN_PATHS)


def test_the_items_of_rows_behave_as_tuples(chain):
    rows = chain["path"].rows()
    assert issubclass(Rows, Sequence)
    assert (repr(list(rows)), set(rows)) == (repr(CHAIN_PATHS), set(CHAIN_PATHS))
    assert pickle.loads(pickle.dumps(list(rows))) == CHAIN_PATHS
    assert pd.DataFrame(rows).equals(pd.DataFrame(CHAIN_PATHS))
    assert stored(EDGE, list(rows)) == CHAIN_PATHS


def test_rows_of_a_square_frame_and_a_misplaced_index_warn():
    frame = pd.DataFrame({"to": [1, 2], "from": [3, 4]})
    with pytest.warns(UserWarning, match="each series is read as a column"):
        stored(EDGE, [row for _, row in frame.iterrows()])
    with pytest.warns(UserWarning, match="by position"):
        stored(EDGE, pd.MultiIndex.from_frame(frame))


def test_rows_are_a_sequence_to_all_others():
    database = table("n: number, s: symbol")
    database.insert("t", [(1, "a"), (2, "b")])
    rows = database["t"].rows()
    assert isinstance(rows, Sequence)
    assert rows.__class__ is type(rows)
    assert sorted(random.sample(rows, 2), reverse=True) == list(reversed(rows))
    assert pd.DataFrame(rows).equals(pd.DataFrame(list(rows)))
    assert pl.from_records(rows, orient="row").rows() == list(rows)
    match rows:
        case [first, _]:
            assert first == (1, "a")
        case _:
            pytest.fail("no sequence pattern matches")
