import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CHAIN_PATHS

import warplog

ENDLESS_RULE = "path(x, y + 1) :- path(x, y)."


def assert_unchanged(chain):
    assert list(chain["path"]) == list(chain["path"].added) == CHAIN_PATHS
    assert (len(chain["edge"]), len(chain.rules)) == (3, 2)


def test_a_run_tells_its_net_difference(chain):
    path = chain["path"]
    assert (list(path.added), list(path.removed)) == (CHAIN_PATHS, [])
    chain.remove("edge", [(2, 3)])
    chain.insert("edge", [(2, 4), (0, 1)])
    with pytest.raises(warplog.NotReadyError):
        len(path.added)
    chain.run()
    assert isinstance(path.added, warplog.Rows) and path.removed.columns == path.columns
    assert (list(path.added), list(path.removed)) == ([(0, 1), (0, 2), (0, 4)], [(1, 3), (2, 3)])


def test_a_transaction_runs_when_it_ends(chain, device):
    with chain.transaction() as transaction:
        chain.remove("edge", [(3, 4)])
        chain.add("path(x, x) :- edge(x, _).")
        assert transaction.receipt is None
    assert (transaction.receipt.status, transaction.receipt.device) == ("converged", device)
    assert list(chain["path"].added) == [(1, 1), (2, 2)]
    assert list(chain["path"].removed) == [(1, 4), (2, 4), (3, 4)]


def test_a_body_that_raises_changes_nothing(chain):
    with pytest.raises(ZeroDivisionError), chain.transaction() as transaction:
        chain.remove("edge", [(1, 2)])
        chain.retract("path(x, y) :- edge(x, y).")
        chain.run()
        chain.insert("edge", [(7, len(chain["edge"]) // len(chain["path"]))])
    assert transaction.receipt is None
    assert_unchanged(chain)


@pytest.mark.parametrize(
    ("limits", "status"), [({"max_iterations": 20}, "iteration_limit"), ({"timeout": 0.02}, "time_limit")]
)
def test_a_run_that_does_not_converge_raises(chain, limits, status):
    with pytest.raises(warplog.NotConvergedError) as raised, chain.transaction(**limits) as transaction:
        chain.add(ENDLESS_RULE)
    assert raised.value.receipt is transaction.receipt and transaction.receipt.status == status
    assert transaction.receipt.message in str(raised.value)
    assert pickle.loads(pickle.dumps(raised.value)).receipt == transaction.receipt
    assert_unchanged(chain)


def test_a_component_that_oscillates_is_refused(chain):
    with pytest.raises(warplog.NotConvergedError) as raised, chain.transaction():
        chain.add(".decl liar(x: number) .iterate liar\nliar(x) :- edge(x, 2), !liar(x).")
    assert raised.value.receipt.status == "oscillates"
    assert_unchanged(chain)


def test_what_a_listener_raises_is_the_cause(chain):
    chain.set_debug_listener(lambda event: 1 // 0)
    chain.set_debug_state("path")
    with pytest.raises(warplog.NotConvergedError) as raised, chain.transaction():
        chain.insert("edge", [(4, 5)])
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert_unchanged(chain)


def test_transactions_do_not_nest(chain):
    with chain.transaction():
        chain.insert("edge", [(4, 5)])
        with pytest.raises(warplog.UsageError), chain.transaction():
            chain.insert("edge", [(5, 6)])
    assert list(chain["edge"].added) == [(4, 5)]


def test_other_threads_wait_without_the_gil(chain):
    asking = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with chain.transaction():
            chain.insert("edge", [(4, 5)])
            size = pool.submit(lambda: asking.set() or len(chain["path"]))
            asking.wait()
            with pytest.raises(TimeoutError):
                size.result(timeout=0.05)
        assert size.result() == 10


def test_transactions_of_many_threads_take_turns(chain):
    def lengthen(_):
        with chain.transaction():
            (last,) = chain.query("n = max y : { path(1, y) }")[0]
            chain.insert("edge", [(last, last + 1)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lengthen, range(16)))
    assert len(chain["path"]) == 20 * 19 // 2


def test_only_its_own_thread_ends_a_transaction(chain):
    with chain.transaction() as transaction, ThreadPoolExecutor(1) as pool:
        chain.insert("edge", [(4, 5)])
        assert isinstance(pool.submit(transaction.__exit__, None, None, None).exception(), warplog.UsageError)
    assert (1, 5) in chain["path"]


def test_a_commit_tells_the_net_difference_of_all_its_runs(chain):
    with chain.transaction():
        chain.insert("edge", [(0, 1), (7, 8)])
        chain.remove("edge", [(3, 4)])
        chain.run()
        chain.remove("edge", [(7, 8), (2, 3)])
        chain.insert("edge", [(3, 4)])
    assert list(chain["path"].added) == [(0, 1), (0, 2)]
    assert list(chain["path"].removed) == [(1, 3), (1, 4), (2, 3), (2, 4)]


def test_a_row_that_was_never_committed_is_not_reported_as_removed(chain):
    chain.insert("edge", [(4, 5)])
    with pytest.raises(KeyError), chain.transaction():
        chain.insert("edge", [(9, 9)])
        chain.run()
        raise KeyError
    chain.run()
    assert list(chain["path"].removed) == []
    assert (4, 5) in list(chain["path"].added)


def test_a_prepared_query_does_not_read_what_took_the_place_of_a_rolled_back_relation(chain):
    with pytest.raises(KeyError), chain.transaction():
        chain.add(".decl z(a: number, b: number)")
        gone, kept = chain.prepare("z(a, b)"), chain.prepare("path(a, b)")
        raise KeyError
    chain.add(".decl other(a: number) other(7).")
    chain.run()
    with pytest.raises(warplog.ProgramError, match="z"):
        gone.run()
    assert list(kept.run()) == CHAIN_PATHS
    chain.add(".decl z(a: symbol, b: number)")
    chain.run()
    with pytest.raises(warplog.UsageError, match="prepare it again"):
        gone.run()
