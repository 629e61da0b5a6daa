"""Time three of the recipes beside DuckDB's recursive queries, on generated tables: recipes.py [--device DEVICE].

Both engines have the tables before the clock starts, and must give the same count and sum. DuckDB is not installed by
the project: `pip install duckdb`.
"""

import argparse
import importlib
import statistics
import time
from typing import Any, NamedTuple

import numpy as np

import warplog

NODES = 1_000_000


class Recipe(NamedTuple):
    tables: dict[str, dict[str, Any]]
    program: str  # It derives answer(key, value).
    sql: str


def recipes() -> dict[str, Recipe]:
    random = np.random.default_rng(1)
    a, b = random.integers(NODES, size=(2, 4 * NODES))
    subs = np.arange(1, NODES)
    leaves = np.arange((NODES + 2) // 4, NODES)
    return {
        "reachability, 4 million edges": Recipe(
            {"edge": {"a": a, "b": b}},
            "answer(y, 1) :- edge(0, y). answer(y, 1) :- answer(x, _), edge(x, y).",
            """with recursive r(n) as (select b from edge where a = 0 union select b from r join edge on n = a)
               select count(*), count(*) from r""",
        ),
        "shortest paths, 4 million edges": Recipe(
            {"road": {"a": a, "b": b, "km": (a + b) % 9 + 1}},
            """answer(0, 0). answer(y, n + km) :- answer(x, n), road(x, y, km).
               answer(x, long) <= answer(x, short) :- short < long.""",
            """with recursive d(node, n) using key (node) as (
                 select 0::bigint, 0::bigint union
                 select b, min(d.n + km) from d join road on d.node = a left join recurring.d old on old.node = b
                 where old.n is null or d.n + km < old.n group by b)
               select count(*), sum(n) from d""",
        ),
        "roll-up, a tree of a million parts": Recipe(
            {
                "uses": {"part": (subs - 1) // 4, "sub": subs, "n": subs % 3 + 1},
                "price": {"part": leaves, "cost": leaves % 100},
            },
            """.iterate answer
               answer(p, c) :- price(p, c).
               answer(p, c) :- uses(p, _, _), c = sum n * k : { uses(p, s, n), answer(s, k) }.""",
            """with recursive share(part, cost) as (
                 select part, cost from price union all
                 select uses.part, n * cost from share join uses on share.part = sub)
               select count(*), sum(total) from (select sum(cost) total from share group by part)""",
        ),
    }


def time_warplog(recipe: Recipe, device: str) -> tuple[float, tuple[int, ...]]:
    declarations = "".join(
        f".decl {name}({', '.join(f'{column}: number' for column in columns)})\n"
        for name, columns in (recipe.tables | {"answer": {"key": None, "value": None}}).items()
    )
    db = warplog.Database(declarations + recipe.program, device=device)
    for name, columns in recipe.tables.items():
        db.insert(name, columns)
    start = time.perf_counter()
    db.run()
    (row,) = db.query("n = count : answer(_, _), total = sum v : answer(_, v)")
    return time.perf_counter() - start, tuple(row)


def time_duckdb(recipe: Recipe) -> tuple[float, tuple[int, ...]]:
    db = importlib.import_module("duckdb").connect()
    for name, columns in recipe.tables.items():
        db.register("arrays", columns)
        db.execute(f"create table {name} as from arrays")
    start = time.perf_counter()
    row = db.execute(recipe.sql).fetchone()
    return time.perf_counter() - start, row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--alone", action="store_true", help="leave DuckDB out")
    arguments = parser.parse_args()
    for title, recipe in recipes().items():
        runs = {"warplog": [time_warplog(recipe, arguments.device) for _ in range(3)]}
        if not arguments.alone:
            runs["DuckDB"] = [time_duckdb(recipe) for _ in range(3)]
        answers = {answer for results in runs.values() for _, answer in results}
        times = (f"{engine} {statistics.median(took for took, _ in results):.3f} s" for engine, results in runs.items())
        print(f"{title}: {', '.join(times)}; {answers}" + ("" if len(answers) == 1 else " DIFFER"))
