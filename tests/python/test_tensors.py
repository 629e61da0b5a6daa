import numpy as np
import pytest
from support import CHAIN_PATHS, CLOSURE, stored, table

import warplog

PAIRS = "a: number, b: number"
MATRIX = np.array([[1, 2], [3, 4]])


class OldProducer:
    """Has only DLPack, from before it had versions."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize(
    "facts",
    [
        *(MATRIX.astype(dtype) for dtype in ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i4", object)),
        np.asfortranarray(MATRIX),
        np.array([[4, 0, 3], [2, 0, 1]])[:, ::-2],
        np.broadcast_to(MATRIX, (2, 2)),
        np.array([(1, 2), (3, 4)], "i1,i8"),
        OldProducer(MATRIX),
        (MATRIX[:, 0], OldProducer(MATRIX[:, 1])),
        {"b": MATRIX[:, 1], "other": np.zeros(2), "a": MATRIX[:, 0]},
        {"x": [1, 3], "y": MATRIX[:, 1]},
        [(np.int32(1), np.uint8(2)), (3, 4)],
    ],
)
def test_arrays_go_in(device, facts):
    assert stored(PAIRS, facts, device) == [(1, 2), (3, 4)]


def test_one_dimension_is_one_column():
    assert stored("n: number", np.array([True, False])) == [(0,), (1,)]
    assert stored("f: float", np.array([0.5], "f2")) == [(0.5,)]
    assert stored("s: symbol", np.array(["b", "a"])) == [("a",), ("b",)]
    assert stored("s: symbol, n: number", [np.array(["a"]), np.array([1])]) == [("a", 1)]


@pytest.mark.parametrize(
    "facts",
    [
        np.zeros((2, 3), int),
        np.zeros((2, 2, 2), int),
        MATRIX / 2,
        np.full((1, 2), 2**63, "u8"),
        np.ma.masked_equal(MATRIX, 4),
        (np.arange(2), np.arange(3)),
        {"a": [1], "b": [1, 2]},
        {"a": 1, "b": 2},
    ],
)
def test_arrays_must_fit(facts):
    with pytest.raises(warplog.InputError):
        stored(PAIRS, facts)


def test_arrays_remove(chain):
    assert chain.remove("edge", np.array([[1, 2], [7, 7]])) == 1


def test_results_are_read_only_arrays(chain):
    array = np.asarray(chain["path"])
    assert (array.dtype, array.flags.writeable) == (np.int64, False)
    assert list(map(tuple, array.tolist())) == CHAIN_PATHS
    assert np.array(chain["path"]).flags.writeable
    assert np.from_dlpack(chain.query("path(2, x), edge(y, x)").tensor("y")).tolist() == [2, 3]
    assert np.from_dlpack(chain.query("path(9, x)")).shape == (0, 1)


def test_mixed_columns_make_objects_but_no_tensor():
    database = table("n: number, l: List")
    database.insert("t", [(1, ("a", None))])
    assert np.asarray(database["t"]).tolist() == [[1, ("a", None)]]
    assert np.from_dlpack(database["t"].tensor("n")).tolist() == [1]
    with pytest.raises(warplog.UsageError):
        database["t"].tensor()
    with pytest.raises(KeyError):
        database["t"].tensor("m")


def test_a_snapshot_outlives_changes_and_its_database():
    database = warplog.Database(CLOSURE, device="cpu")
    database.insert("edge", MATRIX)
    database.run()
    snapshot = np.from_dlpack(database["path"])
    database.remove("edge", MATRIX)
    database.run()
    del database
    assert sorted(snapshot.tolist()) == MATRIX.tolist()
