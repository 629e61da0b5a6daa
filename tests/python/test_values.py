import pickle

import pytest
from support import stored, table

from warplog import Branch, InputError


def test_every_kind_of_value_comes_back(device):
    row = (-(2**63), 2**64 - 1, 0.1, "naïve\t", ("a", ("b", None)), Branch("Named", "n", None))
    assert stored("n: number, u: unsigned, f: float, s: symbol, l: List, b: Shape", [row], device) == [row]


def test_bytes_that_are_not_utf8_survive():
    assert stored("s: symbol", [b"\xff", "\udcff"]) == [("\udcff",)]


def test_one_column_needs_no_tuples():
    assert stored("s: symbol", iter(["ab", ("cd",), ["ef"]])) == [("ab",), ("cd",), ("ef",)]


@pytest.mark.parametrize(
    ("column", "value"),
    [("number", 2**63), ("number", 2**64), ("unsigned", -1), ("number", {}), ("symbol", 1), ("symbol", "\ud800")],
)
def test_a_value_must_fit(column, value):
    with pytest.raises(InputError, match="row 1"):
        stored(f"x: {column}", [(value,)])


def test_a_value_that_contains_itself_is_refused():
    endless = ["a"]
    endless.append(endless)
    with pytest.raises(InputError, match="nested"):
        stored("l: List", [(endless,)])


@pytest.mark.parametrize("facts", ["text", 7, None])
def test_facts_must_be_many(facts):
    with pytest.raises(TypeError, match="facts must be"):
        stored("s: symbol", facts)


def test_an_iterator_that_fails_adds_nothing():
    database = table("n: number")
    with pytest.raises(ZeroDivisionError):
        database.insert("t", (6 // n for n in (2, 1, 0)))
    assert len(database["t"]) == 0


def test_branches_hash_and_sort_as_the_engine_does():
    shapes = [Branch("Circle", 1.0), Branch("Dot"), Branch("Named", "a", None), Branch("Named", "a", ("b", None))]
    assert sorted(set(shapes * 2)) == shapes
    assert stored("s: Shape", shapes[::-1]) == [(shape,) for shape in shapes]
    assert pickle.loads(pickle.dumps(shapes)) == shapes
    assert repr(shapes[0]) == "Branch('Circle', 1.0)"
