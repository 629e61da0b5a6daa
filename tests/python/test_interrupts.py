import os
import signal
import threading

import pytest
from support import ENDLESS

import warplog

# The functor tells another thread that the engine is at work.
STARTED = ".functor started(n: number): number\n"
ENDLESS_RUN = STARTED + ENDLESS.replace("count_up(0)", "count_up(@started(0))")
ENDLESS_QUERY = "x = range(@started(0), 1000000), y = range(0, 100000000), (x bxor y) * 2 = -1"


@pytest.fixture(autouse=True)
def python_handler():
    """A process that a shell starts in the background ignores SIGINT."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def interrupted_once_started(source, device, interrupt=lambda _: os.kill(os.getpid(), signal.SIGINT)):
    database = warplog.Database(source, device=device)
    started = threading.Event()
    database.register_functor("started", lambda n: started.set() or n)
    threading.Thread(target=lambda: started.wait() and interrupt(database), daemon=True).start()
    return database


def test_ctrl_c_ends_a_run(device):
    database = interrupted_once_started(ENDLESS_RUN, device)
    with pytest.raises(KeyboardInterrupt):
        database.run()
    assert database.run(max_iterations=100).status == "iteration_limit"


def test_ctrl_c_ends_a_query(device):
    database = interrupted_once_started(STARTED, device)
    database.run()
    with pytest.raises(KeyboardInterrupt):
        database.query(ENDLESS_QUERY)
    assert list(database.query("x = 1 + 1")) == [(2,)]


def test_a_handler_that_does_not_raise_gets_a_cancelled_run():
    heard = []
    signal.signal(signal.SIGINT, lambda number, frame: heard.append(number))
    assert interrupted_once_started(ENDLESS_RUN, "cpu").run().status == "cancelled"
    signal.raise_signal(signal.SIGINT)
    assert heard == [signal.SIGINT] * 2


def test_another_thread_cancels_a_run_and_no_later_one(device):
    database = interrupted_once_started(ENDLESS_RUN, device, warplog.Database.cancel)
    assert database.run().status == "cancelled"
    database.cancel()
    assert database.run(max_iterations=100).status == "iteration_limit"


@pytest.mark.parametrize("ask", [warplog.Database.query, lambda database, text: database.prepare(text).run()])
def test_another_thread_cancels_a_query_and_no_later_one(device, ask):
    database = interrupted_once_started(STARTED, device, warplog.Database.cancel)
    database.run()
    with pytest.raises(warplog.QueryError, match="cancelled"):
        ask(database, ENDLESS_QUERY)
    assert list(ask(database, "x = range(1, 3)")) == [(1,), (2,)]


def test_cancelling_leaves_other_databases_alone(chain):
    chain.add(STARTED + "far(@started(x)) :- path(x, 4).")
    other = warplog.Database("", device="cpu")
    chain.register_functor("started", lambda n: other.cancel() or n)
    assert chain.run().status == "converged"


def test_ctrl_c_rolls_a_transaction_back(device):
    database = interrupted_once_started(STARTED, device)
    database.run()
    with pytest.raises(KeyboardInterrupt), database.transaction():
        database.add(ENDLESS_RUN.removeprefix(STARTED))
    assert (list(database), len(database.query("1 < 2"))) == ([], 1)


def test_another_thread_cancels_a_transaction(device):
    database = interrupted_once_started(STARTED, device, warplog.Database.cancel)
    with pytest.raises(warplog.NotConvergedError, match="cancelled"), database.transaction():
        database.add(ENDLESS_RUN.removeprefix(STARTED))
    assert list(database) == []
