"""Stateful functors, users' aggregates and lattices, with Python's functions."""

import random

import pytest

import warplog

DISTANCES = """
.type Cost <: number
.functor least(a: Cost, b: Cost): Cost stateful
.functor most(a: Cost, b: Cost): Cost stateful
.lattice Cost<> { Bottom -> 1000000, Lub -> @least(_, _), Glb -> @most(_, _) }
.decl edge(x: number, y: number, cost: Cost)
.decl distance(x: number, cost: Cost<>)
distance(0, 0).
distance(y, d + c) :- distance(x, d), edge(x, y, c).
"""


def distances(device):
    database = warplog.Database(DISTANCES, device=device)
    database.register_functor("least", min)
    database.register_functor("most", max)
    return database


def shortest(edges):
    best = {0: 0}
    for _ in edges:
        for x, y, cost in edges:
            if x in best:
                best[y] = min(best.get(y, best[x] + cost), best[x] + cost)
    return sorted(best.items())


@pytest.mark.parametrize("seed", range(5))
def test_a_lattice_follows_its_facts(device, seed):
    dice = random.Random(seed)
    database = distances(device)
    edges = set()
    for _ in range(4):
        gone = set(dice.sample(sorted(edges), len(edges) // 3))
        new = {(dice.randrange(20), dice.randrange(20), dice.randrange(1, 50)) for _ in range(30)}
        database.remove("edge", sorted(gone))
        database.insert("edge", sorted(new))
        edges = (edges - gone) | new
        assert database.run().status == "converged"
        assert list(database["distance"]) == shortest(edges)


def test_a_query_matches_what_lies_below_a_value_and_a_proof_explains_it(device):
    database = distances(device)
    database.insert("edge", [(0, 1, 9), (0, 2, 2), (2, 1, 3), (1, 3, 4)])
    database.run()
    assert list(database.query("distance(x, 5)")) == [(0,), (1,), (2,)]
    assert "edge(2, 1, 3)" in str(database.why("distance(3, 9)"))


def test_functors_and_aggregates_take_and_give_records(device):
    database = warplog.Database(
        """
        .type Span = [low: number, high: number]
        .functor widen(span: Span, x: number): Span stateful
        .functor name(span: Span): symbol stateful
        .decl point(group: number, x: number)
        .decl extent(group: number, span: Span, text: symbol)
        extent(g, s, @name(s)) :- point(g, _), s = @@widen x : [0, 0], { point(g, x) }.
        """,
        device=device,
    )
    database.register_functor("widen", lambda span, x: (min(span[0], x), max(span[1], x)))
    database.register_functor("name", lambda span: f"{span[0]}..{span[1]}")
    database.insert("point", [(1, 4), (1, -2), (2, 7)])
    database.run()
    assert list(database["extent"]) == [(1, (-2, 4), "-2..4"), (2, (0, 7), "0..7")]
