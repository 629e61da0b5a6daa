import functools
import sqlite3  # noqa: F401  Conda's needs its own libstdc++, so it must load before warplog loads the system's.

import pytest
from support import CLOSURE

import warplog


@functools.cache
def why_no_gpu():
    try:
        warplog.Database(CLOSURE, device="gpu").run()
    except warplog.DeviceUnavailableError as error:
        return str(error)
    return None


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a GPU")
    config.addinivalue_line("filterwarnings", "error::warplog.ProgramWarning")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and why_no_gpu():
        pytest.skip(why_no_gpu())


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture
def empty(device):
    return warplog.Database(CLOSURE, device=device)


@pytest.fixture
def chain(empty):
    """The closure of 1 -> 2 -> 3 -> 4."""
    empty.insert("edge", [(1, 2), (2, 3), (3, 4)])
    assert empty.run().status == "converged"
    return empty
