import ctypes

import numpy as np
import pytest
from support import CLOSURE

import warplog

SHOUT = """
.functor shout(text: symbol, times: number): symbol
.decl loud(text: symbol)
loud(@shout("ha", 2)).
"""


@pytest.fixture
def watched(empty):
    empty.insert("edge", [(1, 2), (2, 3), (3, 4)])
    empty.set_debug_state("path")
    return empty


def test_what_a_functor_raises_comes_out_and_the_run_can_be_made_again(device):
    database = warplog.Database(SHOUT, device=device)
    database.register_functor("shout", lambda text, times: times // 0)
    with pytest.raises(ZeroDivisionError):
        database.run()
    database.register_functor("shout", lambda text, times: text.upper() * times)
    assert database.run().status == "converged"
    assert list(database["loud"]) == [("HAHA",)]


def test_a_query_keeps_its_functors_alive():
    database = warplog.Database(SHOUT)
    database.register_functor("shout", lambda text, times: text * times)
    database.run()
    query = database.prepare('x = @shout("o", n)', "n")
    del database
    assert list(query.run(3)) == [("ooo",)]


def test_a_functor_must_be_declared_and_answer_in_its_type():
    database = warplog.Database(SHOUT)
    with pytest.raises(warplog.UnknownNameError):
        database.register_functor("whisper", print)
    database.register_functor("shout", lambda text, times: times)
    with pytest.raises(warplog.InputError):
        database.run()


def test_the_listener_hears_every_round(watched):
    heard = []
    watched.set_debug_listener(lambda event: heard.append((event.relation, event.round, list(event.rows()))))
    assert watched.run().status == "converged"
    assert heard == [("path", 0, [(1, 2), (2, 3), (3, 4)]), ("path", 1, [(1, 3), (2, 4)]), ("path", 2, [(1, 4)])]
    assert warplog.DEBUG_LISTENER_INTERFACE == ("DebugListener", 1, 0)


def test_debug_state_is_set_and_cleared(watched):
    watched.set_debug_listener(lambda event: False)
    assert (watched.debug_state("path"), watched.debug_state("edge")) == (True, False)
    assert watched.run().status == "listener_failed"
    watched.set_debug_state("path", False)
    assert watched.run().status == "converged"


def test_a_listener_that_raises_fails_the_run(watched):
    watched.set_debug_listener(lambda event: len(watched["edge"]))
    receipt = watched.run()
    assert receipt.status == "listener_failed"
    assert isinstance(receipt.listener_error, warplog.UsageError)
    watched.set_debug_listener(None)
    receipt = watched.run()
    assert (receipt.status, receipt.listener_error) == ("converged", None)


def test_a_listener_may_exit(watched):
    def leave(event):
        raise SystemExit

    watched.set_debug_listener(leave)
    with pytest.raises(SystemExit):
        watched.run()


def test_an_event_ends_with_its_call_but_its_copies_stay():
    database = warplog.Database(CLOSURE, device="cpu")
    database.insert("edge", [(1, 2)])
    kept = []

    def listen(event):
        view = event.view()
        kept.extend([event, view, list((ctypes.c_int64 * 2).from_address(view.address)), event.tensor()])

    database.set_debug_listener(listen)
    database.set_debug_state("path")
    database.run()
    del database
    event, view, numbers, tensor = kept
    assert (view.location, view.dtype, view.shape, numbers) == ("host", "int64", (1, 2), [1, 2])
    assert np.from_dlpack(tensor).tolist() == [[1, 2]]
    for read in (event.view, event.tensor, event.rows):
        with pytest.raises(warplog.UsageError):
            read()
