import pytest
from support import CHAIN_PATHS, CLOSURE
from test_lifetime import growth

import warplog

pytestmark = pytest.mark.gpu


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def rows_of(tensor):
    assert tensor.is_cuda
    return sorted(map(tuple, tensor.tolist()))


def chain_from(torch):
    database = warplog.Database(CLOSURE, device="gpu")
    database.insert("edge", torch.tensor([[1, 2], [2, 3], [3, 4]], device="cuda"))
    return database


def test_a_cuda_tensor_goes_in_and_comes_back(torch):
    database = chain_from(torch)
    assert database.run().status == "converged"
    assert rows_of(torch.from_dlpack(database["path"])) == CHAIN_PATHS
    columns = [torch.from_dlpack(database["path"].tensor(name)) for name in "ab"]
    assert rows_of(torch.stack(columns, dim=1)) == CHAIN_PATHS
    assert database.remove("edge", {"b": columns[1].int(), "a": columns[0]}) == 3


def test_the_producers_stream_is_waited_for(torch):
    database = warplog.Database(CLOSURE, device="gpu")
    database.run()
    with torch.cuda.stream(torch.cuda.Stream()):
        edges = torch.zeros((1, 2), dtype=torch.int64, device="cuda")
        torch.cuda._sleep(200_000_000)
        edges += 7
        database.insert("edge", edges)
    assert list(database["edge"]) == [(7, 7)]


def test_a_snapshot_outlives_its_database(torch):
    database = chain_from(torch)
    database.run()
    snapshot = torch.from_dlpack(database["path"])
    database.remove("edge", [(1, 2)])
    database.run()
    del database
    chain_from(torch).run()
    assert rows_of(snapshot) == CHAIN_PATHS


def test_the_listener_sees_every_round_on_the_device(torch):
    database = chain_from(torch)
    heard = []
    database.set_debug_listener(lambda event: heard.append((event.view(), torch.from_dlpack(event.tensor()))))
    database.set_debug_state("path")
    assert database.run().status == "converged"
    assert [(view.location, view.shape) for view, _ in heard] == [("device", (rows, 2)) for rows in (3, 2, 1)]
    assert [rows_of(tensor) for _, tensor in heard] == [[(1, 2), (2, 3), (3, 4)], [(1, 3), (2, 4)], [(1, 4)]]


def test_a_thousand_databases_leave_device_memory_flat(torch):
    assert growth("gpu", lambda: -torch.cuda.mem_get_info()[0]) < 4 << 20
