import os
import shutil
import subprocess

import warplog

COMMAND = os.environ.get("WARPLOG") or shutil.which("warplog")

CLOSURE = """
.decl edge(a: number, b: number)
.decl path(a: number, b: number)
path(x, y) :- edge(x, y).
path(x, z) :- path(x, y), edge(y, z).
"""
CHAIN_PATHS = [(1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4)]

ENDLESS = """
.decl count_up(n: number)
count_up(0).
count_up(n + 1) :- count_up(n).
"""

TYPES = """
.type List = [head: symbol, tail: List]
.type Shape = Dot {} | Circle {radius: float} | Named {name: symbol, parts: List}
"""


def table(columns, device="cpu"):
    """A database whose one relation, t, has these columns."""
    return warplog.Database(f"{TYPES} .decl t({columns})", device=device, silenced_warnings=["all"])


def stored(columns, facts, device="cpu"):
    database = table(columns, device)
    database.insert("t", facts)
    return list(database["t"])


def command(folder, *arguments, entries=""):
    """Runs the command in that folder, by default on the CPU."""
    environment = {**os.environ, "WARPLOG_DEVICE": "cpu"}
    words = [COMMAND, *arguments]
    return subprocess.run(
        words, cwd=folder, env=environment, input=entries, capture_output=True, text=True, check=False
    )
