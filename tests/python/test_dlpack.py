"""What a consumer may ask of `__dlpack__`."""

import ctypes

import numpy as np
import pytest
from support import CHAIN_PATHS, CLOSURE

import warplog

HOST = (1, 0)
IS_READ_ONLY, IS_COPIED = 1, 2

EXPORTERS = {
    "relation": lambda relation: relation,
    "tensor": lambda relation: relation.tensor(),
    "rows": lambda relation: relation.rows(),
}


def rows_of(array):
    return sorted(map(tuple, array.tolist()))


def flags_of(capsule):
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    return ctypes.c_uint64.from_address(address + 24).value


@pytest.mark.parametrize("kind", EXPORTERS)
def test_a_copy_is_the_consumers_own(chain, kind):
    exporter = EXPORTERS[kind](chain["path"])
    copy = np.from_dlpack(exporter, copy=True, device="cpu")
    assert rows_of(copy) == CHAIN_PATHS
    copy[:] = 0
    assert rows_of(np.from_dlpack(exporter, device="cpu")) == CHAIN_PATHS
    assert flags_of(exporter.__dlpack__(max_version=(1, 0), copy=True)) == IS_COPIED
    assert flags_of(exporter.__dlpack__(max_version=(1, 0))) == IS_READ_ONLY
    assert '"dltensor"' in repr(exporter.__dlpack__(copy=True))


def test_a_column_and_an_empty_answer_are_copied(chain):
    for source in (chain["path"], chain["path"].rows()):
        column = np.from_dlpack(source.tensor("b"), copy=True, device="cpu")
        assert sorted(column.tolist()) == sorted(b for _, b in CHAIN_PATHS)
    chain.remove("edge", list(chain["edge"]))
    assert np.from_dlpack(chain["edge"].tensor(), copy=True, device="cpu").shape == (0, 2)


def test_no_copy_is_made_when_forbidden():
    database = warplog.Database(CLOSURE, device="cpu")
    database.insert("edge", [(1, 2)])
    for exporter in (database["edge"].tensor(), database["edge"].rows()):
        assert np.shares_memory(
            np.from_dlpack(exporter, copy=False), np.from_dlpack(exporter, copy=False, device="cpu")
        )
    with pytest.raises(BufferError, match="always a copy"):
        np.from_dlpack(database["edge"], copy=False)


@pytest.mark.parametrize("kind", EXPORTERS)
def test_a_tensor_moves_only_to_the_host(chain, kind):
    with pytest.raises(BufferError, match="can go to the host"):
        EXPORTERS[kind](chain["path"]).__dlpack__(dl_device=(2, 7))


@pytest.mark.gpu
def test_coming_to_the_host_is_a_copy():
    database = warplog.Database(CLOSURE, device="gpu")
    database.insert("edge", [(1, 2)])
    database.run()
    tensor = database["path"].tensor()
    assert flags_of(tensor.__dlpack__(max_version=(1, 0), dl_device=HOST)) == IS_COPIED
    with pytest.raises(BufferError, match="without a copy"):
        tensor.__dlpack__(dl_device=HOST, copy=False)
