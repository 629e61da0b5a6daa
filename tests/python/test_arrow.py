import numpy as np
import pytest
from support import CHAIN_PATHS, stored, table

from warplog import Branch, InputError

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")


@pytest.mark.parametrize("name", ["bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))])
def test_integers_fill_any_numeric_column(name):
    column = pa.array([1, 0, 1]).cast(name)[1:]
    facts = pa.table([column] * 3, names=["x", "y", "z"])
    assert stored("n: number, u: unsigned, f: float", facts) == [(0, 0, 0.0), (1, 1, 1.0)]


@pytest.mark.parametrize("name", ["float16", "float32", "float64"])
def test_floats(name):
    assert stored("f: float", pa.chunked_array([np.array([0.5, -2], name)])) == [(-2.0,), (0.5,)]


@pytest.mark.parametrize(
    "encode", [lambda column: column, lambda column: pa.DictionaryArray.from_arrays(np.arange(len(column)), column)]
)
def test_every_half_float_keeps_its_value(encode):
    halves = np.arange(2**16, dtype="u2").view("f2")
    column = encode(pa.array(halves)[1:])
    rows = stored("n: number, f: float", pa.table({"n": np.arange(len(column)), "f": column}))
    assert np.array_equal([value for _, value in rows], halves[1:], equal_nan=True)


@pytest.mark.parametrize(
    "kind",
    [
        *("string", "large_string", "string_view", "binary", "large_binary", "binary_view"),
        pa.dictionary(pa.int8(), pa.string()),
    ],
)
def test_texts(kind):
    column = pa.array(["skipped", "longer than a view holds", "", "é"]).cast(kind)[1:]
    assert stored("s: symbol", pa.table({"x": column})) == [("",), ("longer than a view holds",), ("é",)]


def test_columns_by_name_or_by_position():
    assert stored("a: number, b: number", pa.table({"b": [2], "other": [[0]], "a": [1]})) == [(1, 2)]
    assert stored("a: number, b: number", pa.table({"d": [2], "c": [1]})) == [(2, 1)]
    with pytest.raises(InputError, match="expected 2 columns, found 1"):
        stored("a: number, b: number", pa.table({"b": [2]}))


def test_a_slice_of_structs():
    structs = pa.array([{"a": 1, "b": "x"}, {"a": 2, "b": "y"}])
    assert stored("a: number, b: symbol", pa.chunked_array([structs[1:]])) == [(2, "y")]


def test_records_are_text_and_null_is_nil():
    assert stored("l: List", pa.table({"l": ["[a, nil]", None]})) == [(None,), (("a", None),)]


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("number", [1, None], "row 2: column 1 .x.: expected a value, found null"),
        ("unsigned", [1, -1], "row 2: .* -1 does not fit"),
        ("number", [1.5], "expected integers, found Arrow's double"),
        ("float", pa.array([1], pa.timestamp("s")), "expected floats or integers, found Arrow's timestamp"),
        ("float", [2**53, 2**53 + 1], "row 2: .* does not fit"),
        ("number", pa.array([2**63], pa.uint64()), "does not fit"),
        ("symbol", [1], "expected text"),
        ("symbol", ["a\0"], "NUL"),
        ("Shape", ["$Dot", "$Square"], "row 2: .* a branch"),
        ("Shape", ["$Dot", None], "row 2: .* null"),
    ],
)
def test_a_bad_value_is_placed_and_adds_nothing(column, values, message):
    database = table(f"x: {column}")
    batches = pa.Table.from_batches(pa.table({"x": values}).to_batches(max_chunksize=1))
    with pytest.raises(InputError, match=message):
        database.insert("t", batches)
    assert len(database["t"]) == 0


def test_a_stream_that_fails():
    def batches():
        yield pa.record_batch({"n": [1]})
        raise OSError("the disk is gone")

    with pytest.raises(InputError, match="the disk is gone"):
        stored("n: number", pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches()))


def test_data_frames_leave_their_index_behind():
    columns = {"x": [1, 2], "y": ["a", "b"]}
    plain = pd.DataFrame(columns, index=[7, 3])
    for frame in (plain, plain.astype({"y": "category"}), plain.astype(object), pl.DataFrame(columns)):
        assert stored("n: number, s: symbol", frame) == [(1, "a"), (2, "b")]
        assert stored("s: symbol", frame["y"]) == [("a",), ("b",)]
        assert stored("n: number, s: symbol", [frame["x"], frame["y"]]) == [(1, "a"), (2, "b")]
    assert stored("l: List, f: float", pd.DataFrame({"l": [("a", None)], "f": [0.5]})) == [(("a", None), 0.5)]


def test_results_go_out_and_remove(chain):
    assert pl.DataFrame(chain["path"]).rows() == CHAIN_PATHS
    assert pa.table(chain.query("path(3, x)")).to_pydict() == {"x": [4]}
    assert pa.table(chain.query("path(4, x)")).shape == (0, 1)
    assert chain.remove("edge", pa.table(chain["path"])) == 3


def test_every_kind_of_value_goes_out_and_in():
    columns = "n: number, u: unsigned, f: float, s: symbol, raw: symbol, l: List, b: Shape"
    rows = [
        (-1, 2**64 - 1, 0.1, "é€𝄞", "\udced\udca0\udc80", (' a", ]\\\n', None), Branch("Dot")),
        (0, 0, -0.5, "", "plain", None, Branch("Circle", 1e300)),
    ]
    database = table(columns)
    database.insert("t", rows)
    result = pa.table(database["t"])
    result.validate(full=True)
    assert result.schema.types[:5] == [pa.int64(), pa.uint64(), pa.float64(), pa.large_string(), pa.large_binary()]
    assert stored(columns, result) == rows


def test_a_long_stream_outlives_its_database():
    numbers = np.arange(150_000)
    database = table("n: number, m: number")
    database.insert("t", pa.table({"n": numbers, "m": -numbers}))
    reader = pa.RecordBatchReader.from_stream(database["t"])
    del database
    column = reader.read_all()["m"]
    assert column.num_chunks > 1
    assert np.array_equal(column, -numbers)
