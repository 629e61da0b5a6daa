import pickle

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


def test_rules_are_listed_and_planned(closure):
    first, second = closure.rules
    assert first == warplog.Rule("path(x, y) :- edge(x, y).", "<source>", 2)
    assert "scan delta path" in closure.plan(second)
    assert closure.plan(second) == closure.plan("path(a, c) :- path(a, b), edge(b, c)")
    assert "edge" in closure.plan("back(y, x) :- edge(x, y).")
    assert closure.rules == (first, second)
    with pytest.raises(warplog.ProgramError):
        closure.plan("back(x) :- nope(x).")


def test_a_profile_is_that_of_the_last_run(empty):
    empty.insert("edge", [(1, 2), (2, 3), (3, 4)])
    empty.run(profile=True)
    profile = empty.profile()
    (rule,) = (rule for rule in profile.rules if "edge(y, z)" in rule.text)
    assert (rule.line, rule.new_rows) == (5, 3)
    assert rule.plans[0].relation == "path" and rule.plans[0].steps[0].text.startswith("scan")
    (path,) = (relation for relation in profile.relations if relation.name == "path")
    assert (path.rows, [delta.rows for delta in path.deltas]) == (6, [3, 2, 1])
    assert profile.launches[-1].ending == "converged"
    assert rule.text in repr(profile) and "(planning)" in repr(profile)
    assert pickle.loads(pickle.dumps(profile)) == profile
    empty.run()
    with pytest.raises(warplog.UsageError, match="profile=True"):
        empty.profile()


@pytest.mark.parametrize("ask", [warplog.Database.why, warplog.Database.why_not])
def test_a_proof_runs_out_of_time(ask):
    source = (
        ".decl a(n: number) .demand a\na(n) :- n = range(0, 3), x = range(n, 1000000000000000), (x bxor n) * 2 = -1."
    )
    database = warplog.Database(source, device="cpu")
    database.run()
    with pytest.raises(warplog.QueryError, match="out of time"):
        ask(database, "a(1)", timeout=0.05)
