import pytest

import warplog

CLOSURE = """.decl edge, path(x: number, y: number)
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
edge(1, 2). edge(2, 3)."""


@pytest.fixture
def closure():
    database = warplog.Database(CLOSURE, device="cpu")
    database.run()
    return database


def test_a_proof_is_a_tree(closure):
    proof = closure.why("path(1, 3)")
    assert (proof.reason, proof.relation, proof.values, proof.rule.line) == ("rule", "path", (1, 3), 3)
    assert [(premise.text, premise.reason) for premise in proof.premises] == [
        ("path(1, 2)", "rule"),
        ("edge(2, 3)", "given"),
    ]
    assert "└─ edge(1, 2)  (given)" in str(proof)
    assert closure.why("path", (1, 3), depth=1).premises[0].reason == "cut"


def test_a_retracted_fact_has_no_proof_but_a_reason(closure):
    assert closure.retract("edge(2, 3).")
    closure.run()
    with pytest.raises(warplog.QueryError, match="does not hold"):
        closure.why("path(1, 3)")
    attempts = closure.why_not("path", (1, 3)).attempts
    assert [(attempt.passed, attempt.failed) for attempt in attempts] == [
        ((), "edge(1, 3)"),
        (("path(1, 2)",), "edge(2, 3)"),
    ]


def test_the_cpu_draws_dependencies_but_no_graph(closure):
    assert closure.dependencies_dot().startswith("digraph")
    with pytest.raises(warplog.UsageError):
        closure.graph_dot(warplog.GraphFlags.VERBOSE | warplog.GraphFlags.HANDLES)
