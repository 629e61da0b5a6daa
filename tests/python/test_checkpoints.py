import copy
import multiprocessing
import operator
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
from support import CHAIN_PATHS, CLOSURE

import warplog

NEGATED = ".functor negated(n: number): number\nback(@negated(x)) :- path(x, 4).\n"


def assert_answers_and_updates(database):
    assert list(database["path"]) == CHAIN_PATHS
    database.remove("edge", [(3, 4)])
    assert database.run().status == "converged"
    assert list(database["path"].removed) == [(1, 4), (2, 4), (3, 4)]


@pytest.mark.parametrize("write", [warplog.Database.checkpoint, warplog.Database.save])
def test_an_opened_database_needs_no_run(chain, device, tmp_path, write):
    write(chain, tmp_path / "store")
    assert_answers_and_updates(warplog.Database.open(tmp_path / "store", device=device))


def test_a_damaged_or_missing_checkpoint_is_refused(chain, tmp_path):
    file = tmp_path / "store"
    with pytest.raises(warplog.InputError, match="store"):
        warplog.Database.open(file, device="cpu")
    chain.checkpoint(str(file))
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(warplog.InputError, match="store"):
        warplog.Database.open(file, device="cpu")
    with pytest.raises(warplog.OutputError):
        chain.checkpoint(tmp_path / "missing" / "store")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda database: pickle.loads(pickle.dumps(database))])
def test_a_copy_has_the_results_options_and_functors(chain, device, duplicate):
    chain.add(NEGATED)
    chain.register_functor("negated", abs)
    chain.register_functor("negated", operator.neg)
    chain.run()
    chain.label = "kept"
    other = duplicate(chain)
    assert (other.label, list(other["back"])) == ("kept", [(-3,), (-2,), (-1,)])
    assert_answers_and_updates(other)
    other.insert("edge", [(9, 4)])
    assert other.run().device == device
    assert list(other["back"]) == [(-9,)]
    assert list(chain["path"]) == CHAIN_PATHS


def test_a_pickle_keeps_changes_that_have_not_run_and_the_memory_limit():
    database = warplog.Database(CLOSURE, device="cpu", memory_limit="2M")
    database.run()
    database.insert("edge", [(n, n + 1) for n in range(3000)])
    other = pickle.loads(pickle.dumps(database))
    assert len(other["edge"]) == 3000
    with pytest.raises(warplog.NotReadyError):
        len(other["path"])
    assert other.run().status == "memory_limit"


def test_a_functor_must_pickle_too(chain):
    chain.add(NEGATED)
    chain.register_functor("negated", lambda n: -n)
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(chain)
    other = copy.deepcopy(chain)
    other.run()
    assert len(other["back"]) == 3


def lengthened(database):
    with database.transaction():
        database.insert("edge", [(4, 5)])
    return database


def test_a_database_goes_to_another_process_and_back(chain):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.submit(lengthened, chain).result().query("path(x, 5)")) == [(1,), (2,), (3,), (4,)]


def test_a_checkpoint_does_not_grow_with_the_updates_before_it(tmp_path):
    database = warplog.Database(".decl e, p(x: number, y: number) p(x, y) :- e(x, y).", device="cpu")
    database.insert("e", [(x, x) for x in range(30_000)])
    sizes = []
    for _ in range(2):
        for _ in range(100):
            for edit in database.insert, database.remove:
                edit("e", [(1, 2)])
                database.run()
        database.checkpoint(tmp_path / "state")
        sizes.append((tmp_path / "state").stat().st_size)
    assert sizes[1] - sizes[0] < 200
