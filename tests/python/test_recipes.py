"""Each program of docs/recipes.md gives the rows that stand below it."""

import json
import re
from pathlib import Path

import pytest

import warplog

TEXT = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()
RECIPES = re.findall(r"^## (.*?)\n.*?```prolog\n(.*?)```\n```\n(.*?)```", TEXT, re.DOTALL | re.MULTILINE)


def test_every_section_is_a_recipe():
    assert len(RECIPES) == TEXT.count("\n## ") >= 12


@pytest.mark.parametrize(("program", "rows"), [pytest.param(*rest, id=title) for title, *rest in RECIPES])
def test_recipe(device, program, rows):
    db = warplog.Database(program, device=device)
    assert db.run().status == "converged"
    outputs = re.findall(r"\.output (\w+)", program)
    assert [f"{name}({json.dumps(row)[1:-1]})" for name in outputs for row in db[name]] == rows.strip().split("  ")


def test_the_plan_of_a_rule_that_iterates_says_so():
    rule = "p(x, n) :- e(x), n = count : { p(y, _), y < x }."
    program = f".decl e(x: number) .decl p(x: number, n: number) .iterate p e(1). e(2). {rule}"
    database = warplog.Database(program, device="cpu")
    database.run()
    assert "iterates" in database.plan(rule) and "not run" not in database.plan(rule)
