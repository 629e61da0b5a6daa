import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CHAIN_PATHS, CLOSURE, ENDLESS

import warplog


def test_results_follow_inserts_removals_and_rules(chain):
    path = chain["path"]
    assert list(path) == CHAIN_PATHS
    assert chain.remove("edge", [(2, 3), (8, 9)]) == 1
    with pytest.raises(warplog.NotReadyError):
        len(path)
    chain.insert("edge", [(2, 1)])
    chain.add("cycle(x) :- path(x, x).")
    assert chain.run().status == "converged"
    assert list(chain["cycle"]) == [(1,), (2,)]
    assert len(path) == 5
    assert list(chain) == ["edge", "path", "cycle"]


def test_membership(chain):
    assert (1, 4) in chain["path"]
    assert not any(row in chain["path"] for row in [(4, 1), (1,), ("a", 1), (object(), 1), (2**70, 1), None])
    assert "path" in chain


def test_queries_take_parameters_as_values(chain):
    assert list(chain.query("path(1, x)")) == [(2,), (3,), (4,)]
    assert list(chain.query("path(text, x), !edge(text, x)", text=1)) == [(3,), (4,)]
    assert list(chain.query("path(1, 4)")) == [()]
    assert not chain.query("path(4, 1)")
    with pytest.raises(warplog.InputError):
        chain.query("path(a, x)", a="1), edge(_, _")


def test_prepared_query_sees_later_changes(chain):
    query = chain.prepare("path(a, x), x > least", "a", "least")
    assert query.columns == (warplog.Column("x", "number"),)
    assert list(query.run(1, 3)) == list(query.run(least=3, a=1)) == list(query.run(1, least=3)) == [(4,)]
    chain.insert("edge", [(4, 5)])
    chain.run()
    assert list(query.run(1, 3)) == [(4,), (5,)]
    for values, named in [((1,), {}), ((1, 2, 3), {}), ((1, 2), {"a": 1}), ((1,), {"most": 1})]:
        with pytest.raises(TypeError, match="one value for each parameter"):
            query.run(*values, **named)


def test_rows_are_a_sequence(chain):
    rows = chain["path"].rows()
    assert (rows[0], rows[-1], rows[1:3]) == ((1, 2), (3, 4), [(1, 3), (1, 4)])
    assert (2, 4) in rows
    assert list(chain["path"].rows(limit=2)) == CHAIN_PATHS[:2]
    with pytest.raises(IndexError):
        rows[6]


@pytest.mark.parametrize(
    ("limit", "status"), [({"max_iterations": 5}, "iteration_limit"), ({"timeout": 0.01}, "time_limit")]
)
def test_a_limit_leaves_no_results(device, limit, status):
    database = warplog.Database(ENDLESS, device=device)
    receipt = database.run(**limit)
    assert (receipt.status, receipt.device) == (status, device)
    with pytest.raises(warplog.NotReadyError):
        list(database["count_up"])


def test_a_run_goes_on_with_more_memory(device):
    database = warplog.Database(CLOSURE, device=device, memory_limit="8M", threads=1)
    database.insert("edge", [(0, n) for n in range(1, 1501)] + [(-n, 0) for n in range(1, 1501)] + [(2**62, -(2**62))])
    assert database.run().status == "memory_limit"
    assert database.run(memory_limit="1.5G").status == "converged"
    assert len(database["path"]) == 1500 * 1500 + 3001


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"device": "tpu"}, ValueError),
        *(({"device": name}, ValueError) for name in ("gpu:", "gpu:-1", "gpu:1x", "gpu: 0", "gpu:4294967296", "cpu:0")),
        ({"memory_limit": "lots"}, ValueError),
        ({"memory_limit": -1}, ValueError),
        ({"threads": "two"}, TypeError),
        ({"macros": "A=1"}, TypeError),
        ({"colour": "red"}, TypeError),
    ],
)
def test_a_bad_option_is_named(options, error):
    with pytest.raises(error, match=next(iter(options))):
        warplog.Database(CLOSURE, **options)


def test_files(tmp_path):
    program = '#include "decl.dl"\n.input edge\n.output path\n.printsize path\nedge(FIRST, 1).\n'
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/decl.dl").write_text(CLOSURE)
    (tmp_path / "main.dl").write_text(program)
    (tmp_path / "edge.facts").write_text("1\t2\n")
    database = warplog.Database.from_file(
        tmp_path / "main.dl", include_directories=[tmp_path / "lib"], macros=["FIRST=0"]
    )
    database.load_inputs(tmp_path)
    database.run()
    assert database.write_outputs(tmp_path) == "path\t3\n"
    assert (tmp_path / "path.csv").read_text() == "0\t1\n0\t2\n1\t2\n"


def test_program_error_has_diagnostics():
    with pytest.raises(warplog.ProgramError, match="<source>:2:") as caught:
        warplog.Database(".decl p(x: number)\np(x) :- q(x).")
    first = caught.value.diagnostics[0]
    assert (first.is_error, first.file, first.line, first.column) == (True, "<source>", 2, 9)
    assert pickle.loads(pickle.dumps(caught.value)).diagnostics == caught.value.diagnostics


def test_errors_are_pythons_too(chain):
    with pytest.raises(KeyError, match="pth"):
        chain["pth"]
    with pytest.raises(ValueError, match="row 2"):
        chain.insert("edge", [(4, 5), (5, "six")])
    assert list(chain["path"]) == CHAIN_PATHS


def test_warnings_point_at_the_caller():
    with pytest.warns(warplog.ProgramWarning, match="lonely") as caught:
        warplog.Database(CLOSURE + "path(x, x) :- edge(x, lonely).")
    assert caught[0].filename == __file__


def test_display_escapes_and_stops_early():
    database = warplog.Database(".decl name(text: symbol)")
    database.insert("name", ["<b>&", *(f"row{n:02}" for n in range(30))])
    database.run()
    for shown in (database["name"], database.query("name(text)")):
        html = shown._repr_html_()
        assert "<td>&lt;b&gt;&amp;</td>" in html
        assert "31 rows" in html
        assert "row29" not in html
        assert "(text: symbol), 31 rows>\n  ('<b>&',)" in repr(shown)


def test_display_of_a_relation_without_results(empty):
    assert repr(empty["path"]) == "<path(a: number, b: number), not ready>"
    assert empty["path"]._repr_html_() is None


def test_threads_share_a_database_whose_run_calls_python(chain):
    chain.set_debug_listener(lambda event: len(event.rows()) > 0)
    chain.set_debug_state("path")

    def work(start):
        for n in range(start, start + 40, 2):
            chain.insert("edge", [(n, n + 1)])
            assert chain.run().status == "converged"
            assert (n, n + 1) in chain["edge"]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, [100, 200, 300, 400]))
    assert len(chain["path"]) == 6 + 80


def test_a_relation_on_demand_is_derived_as_far_as_it_is_read(device):
    db = warplog.Database(CLOSURE + "\n.demand path", device=device)
    db.insert("edge", [(1, 2), (2, 3), (3, 4)])
    db.run()
    assert list(db.query("path(a, x)", a=2)) == [(3,), (4,)]
    assert (1, 4) in db["path"]
    assert "on demand" in repr(db["path"])
    assert len(db["path"]) == 6
