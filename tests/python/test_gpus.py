"""Choosing a GPU, and sharing it with an application that has CUDA contexts of its own."""

import contextlib
import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import CHAIN_PATHS, CLOSURE

import warplog

EDGES = [(1, 2), (2, 3), (3, 4)]


class Driver:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)

    def call(self, name, *arguments):
        assert getattr(self.library, name)(*arguments) == 0, name

    def ask(self, name, kind, *arguments):
        answer = kind()
        self.call(name, ctypes.byref(answer), *arguments)
        return answer

    def current_context(self):
        return self.ask("cuCtxGetCurrent", ctypes.c_void_p).value

    @contextlib.contextmanager
    def new_context(self):
        context = self.ask("cuCtxCreate_v2", ctypes.c_void_p, 0, self.ask("cuDeviceGet", ctypes.c_int, 0))
        try:
            yield context.value
        finally:
            self.call("cuCtxDestroy_v2", context)


@pytest.fixture
def driver():
    return Driver()


@pytest.fixture
def last_gpu(driver):
    """On a machine with several, it is not the current one."""
    return driver.ask("cuDeviceGetCount", ctypes.c_int).value - 1


def rows_of(array):
    return sorted(map(tuple, array.tolist()))


def closure_of(edges, device="gpu"):
    database = warplog.Database(CLOSURE, device=device)
    database.insert("edge", edges)
    receipt = database.run()
    assert (receipt.status, receipt.device) == ("converged", "gpu")
    return database


def use_every_entry(check):
    """Calls `check` after each step, and in the listener."""
    database = warplog.Database(CLOSURE, device="gpu:0")
    heard = []
    database.set_debug_listener(lambda event: heard.append((event.tensor(), check())))
    database.set_debug_state("path")
    path = database["path"]
    steps = [
        lambda: database.insert("edge", np.array(EDGES)) is None,
        lambda: database.run().status == "converged" and len(heard) == 3,
        lambda: list(path) == CHAIN_PATHS and (1, 4) in path,
        lambda: list(database.query("path(3, x)")) == [(4,)],
        lambda: database.why("path(1, 4)").premises,
        lambda: "digraph" in database.graph_dot(),
        lambda: rows_of(np.from_dlpack(path, device="cpu")) == CHAIN_PATHS,
        lambda: path.tensor().__dlpack__(copy=True),
        lambda: database.remove("edge", path.tensor()) == 3,
        lambda: database.run().status == "converged" and len(path) == 0,
    ]
    for step in steps:
        assert step()
        check()


def test_a_gpu_that_is_not_there_is_unavailable():
    with pytest.raises(warplog.DeviceUnavailableError):
        warplog.Database(CLOSURE, device="gpu:4096").run()


@pytest.mark.gpu
def test_the_first_missing_gpu_is_named(last_gpu):
    with pytest.raises(warplog.DeviceUnavailableError, match=f"no GPU {last_gpu + 1}"):
        closure_of(EDGES, f"gpu:{last_gpu + 1}")


@pytest.mark.gpu
def test_another_context_stays_current(driver):
    with driver.new_context() as theirs:

        def check():
            assert driver.current_context() == theirs

        use_every_entry(check)
        check()


@pytest.mark.gpu
def test_a_thread_without_a_context_is_left_without(driver):
    def check():
        assert driver.current_context() is None

    with ThreadPoolExecutor(1) as thread:
        thread.submit(use_every_entry, check).result()
        thread.submit(check).result()


@pytest.mark.gpu
def test_a_database_outlives_the_context_that_was_current(driver):
    with driver.new_context():
        database = closure_of(EDGES[:1])
    database.insert("edge", EDGES)
    database.run()
    assert list(database["path"]) == CHAIN_PATHS


@pytest.mark.gpu
def test_pytorch_on_a_chosen_gpu(last_gpu):
    torch = pytest.importorskip("torch")
    path = closure_of(torch.tensor(EDGES, device=f"cuda:{last_gpu}"), f"gpu:{last_gpu}")["path"]
    tensor = path.tensor()
    assert path.__dlpack_device__() == tensor.__dlpack_device__() == (2, last_gpu)
    shared, copy = torch.from_dlpack(tensor), torch.from_dlpack(tensor.__dlpack__(copy=True))
    assert shared.device == copy.device == torch.device("cuda", last_gpu)
    assert rows_of(copy) == CHAIN_PATHS
    copy.zero_()
    assert rows_of(shared) == CHAIN_PATHS
    assert torch.cuda.current_device() == 0


@pytest.mark.gpu
def test_cupy_on_a_chosen_gpu(last_gpu):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Device(last_gpu):
        edges = cupy.asarray(EDGES)
    path = closure_of(edges, f"gpu:{last_gpu}")["path"]
    assert cupy.cuda.Device().id == 0
    with cupy.cuda.Device(last_gpu):
        result = cupy.from_dlpack(path)
    assert (result.device.id, rows_of(result)) == (last_gpu, CHAIN_PATHS)


@pytest.mark.gpu
def test_a_tensor_on_the_gpu_needs_a_database_there():
    tensor = closure_of(EDGES)["path"].tensor()
    with pytest.raises(warplog.InputError, match="the database is on the CPU"):
        warplog.Database(CLOSURE, device="cpu").insert("edge", tensor)
