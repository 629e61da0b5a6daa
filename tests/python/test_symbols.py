"""Symbols that nothing holds are freed, and all others keep their meaning."""

import contextlib

import pytest

import warplog

PROGRAM = """
.type List = [head: symbol, tail: List]
.functor tag(s: symbol): symbol
.decl seen, copy(s: symbol)
.decl lists(list: List)
copy(cat(s, "!")) :- seen(s).
copy(s) :- lists([_, [s, _]]).
"""
BATCH = 20
LENGTH = 10_000


def inserted_and_removed(database, texts):
    database.insert("seen", texts)
    assert database.run().status == "converged"
    assert database.remove("seen", texts) == len(texts)
    assert database.run().status == "converged"


def never_run(database, texts):
    database.insert("seen", texts)
    assert database.remove("seen", texts) == len(texts)


def in_records(database, texts):
    rows = [(("first", (text, None)),) for text in texts]
    database.insert("lists", rows)
    assert database.run().status == "converged"
    assert database.remove("lists", rows) == len(rows)


def as_text(database, texts):
    facts = "\n".join(f'seen("{text}").' for text in texts)
    database.add(facts)
    assert database.retract(facts)


def as_parameters(database, texts):
    assert not any(len(database.query("copy(s)", s=text)) for text in texts)


def as_constants(database, texts):
    assert not any(len(database.query(f'copy("{text}")')) for text in texts)


def through_a_functor(database, texts):
    assert not any(len(database.query("copy(@tag(s))", s=text)) for text in texts)


def looked_for(database, texts):
    assert not any((text,) in database["seen"] for text in texts)


def refused(database, texts):
    with pytest.raises(warplog.InputError):
        database.insert("seen", [*texts, 7])


def batch(number):
    return [f"{number} {at}".ljust(LENGTH) for at in range(BATCH)]


def churn(database, rounds=40):
    """Passes enough text through the database for some collections."""
    for number in range(rounds):
        with contextlib.suppress(warplog.InputError):
            database.insert("junk", [*batch(number), 7])


WAYS = [
    inserted_and_removed,
    never_run,
    in_records,
    as_text,
    as_parameters,
    as_constants,
    through_a_functor,
    looked_for,
    refused,
]


@pytest.mark.parametrize("way", WAYS)
def test_symbols_that_pass_through_do_not_pile_up(device, way):
    database = warplog.Database(PROGRAM, device=device, threads=1, silenced_warnings=["all"])
    database.register_functor("tag", lambda text: f"<{text}>")
    database.insert("seen", ["stays"])
    idle = database.run().peak_bytes
    for number in range(120):
        way(database, batch(number))
    database.insert("seen", ["comes"])
    receipt = database.run()
    assert list(database["copy"]) == [("comes!",), ("stays!",)]
    assert device == "gpu" or receipt.peak_bytes - idle < 120 * BATCH * LENGTH / 2


def test_garbage_does_not_count_against_a_small_limit():
    database = warplog.Database(PROGRAM, device="cpu", threads=1, memory_limit="3M", silenced_warnings=["all"])
    for number in range(60):
        inserted_and_removed(database, batch(number))


def test_all_that_holds_a_symbol_keeps_it(device):
    database = warplog.Database(
        """
        .type Tree = Leaf {} | Node {name: symbol, rest: Tree}
        .decl junk, name, lucky(s: symbol)
        .decl tree(t: Tree)
        .decl same(a: symbol, b: symbol) eqrel
        .decl best(s: symbol) btree_delete
        .decl hit(s: symbol)
        lucky(s) :- name(s), s = "constant".
        tree($Node(cat(s, " made"), $Leaf())) :- name(s).
        same(cat(s, " linked"), s) :- name(s).
        best(cat(s, " best")) :- name(s).
        best(a) <= best(b) :- a < b.
        hit(s) :- name(s), match(cat(substr(s, 0, 1), ".*t"), s).
        """,
        device=device,
        silenced_warnings=["all"],
    )
    database.insert("name", ["ant", "bee"])
    database.run()
    prepared = database.prepare('name(s), s = "prepared"')
    database.remove("name", ["bee"])
    churn(database)
    database.insert("name", ["constant", "prepared"])
    database.run()
    churn(database)
    names = ["ant", "constant", "prepared"]
    assert list(database["lucky"]) == [("constant",)]
    assert list(prepared.run()) == [("prepared",)]
    assert [tree.fields[0] for (tree,) in database["tree"]] == [f"{name} made" for name in names]
    assert list(database.query('same("ant", x)')) == [("ant",), ("ant linked",)]
    assert list(database["best"]) == [("prepared best",)]
    assert list(database["hit"]) == [("ant",), ("constant",)]


def test_a_number_that_a_rule_has_seen_stays_its_symbols(device):
    database = warplog.Database(
        '.decl junk, name(s: symbol) .decl id(n: number) id(ord(cat(s, "#"))) :- name(s).',
        device=device,
        silenced_warnings=["all"],
    )
    database.insert("name", ["a"])
    database.run()
    before = list(database["id"])
    churn(database)
    database.insert("name", ["b"])
    database.run()
    assert list(database.query('id(n), n = ord(cat("a", "#"))')) == before
    assert len(database["id"]) == 2


def test_a_choice_goes_by_first_occurrence_after_a_collection(device, tmp_path):
    database = warplog.Database(
        ".decl junk, name(s: symbol) .decl first(k: number, s: symbol) choice-domain k first(0, s) :- name(s).",
        device=device,
        silenced_warnings=["all"],
    )
    churn(database, 5)
    database.insert("name", ["older"])
    churn(database)
    database.insert("name", ["newer"])
    database.run()
    assert list(database["first"]) == [(0, "older")]


def test_a_functor_is_asked_once_by_runs_and_queries(device):
    asked = []
    database = warplog.Database(
        ".functor f(x: number): number .decl a, b(x: number) b(@f(x)) :- a(x).",
        device=device,
        silenced_warnings=["all"],
    )
    database.register_functor("f", lambda x: asked.append(x) or 2 * x)
    database.insert("a", [1, 2])
    database.run()
    assert list(database.query("a(x), y = @f(x)")) == [(1, 2), (2, 4)]
    assert list(database.query("y = @f(3)")) == list(database.query("y = @f(3)")) == [(6,)]
    database.remove("a", [1])
    database.insert("a", [3])
    database.run()
    assert str(database.why("b(6)"))
    assert asked == [1, 2, 3]

    database.register_functor("f", lambda x: -x)
    database.run()
    assert list(database["b"]) == [(-3,), (-2,)]


def test_an_answer_outlasts_collections():
    database = warplog.Database(".functor f(x: number): number .decl seen(s: symbol)", device="cpu")
    calls = []
    database.register_functor("f", lambda x: calls.append(x) or x)
    database.run()
    assert list(database.query("y = @f(1)")) == [(1,)]
    for letter in "abcd":
        assert not database.query("seen(s)", s=letter * 5_000_000)
    assert list(database.query("y = @f(1)")) == [(1,)]
    assert calls == [1]
