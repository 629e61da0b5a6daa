"""Time small updates of a large closure, and its checkpoint: changes.py [--device DEVICE] [MILLIONS_OF_ROWS...]."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import warplog

# Of a chain. Cutting one in the middle takes 110 rows out of its closure.
NODES = 21
PROGRAM = """
    .decl edge, path(a: number, b: number)
    path(a, b) :- edge(a, b).
    path(a, c) :- path(a, b), edge(b, c).
    .decl total(n: number)
    total(n) :- n = count : path(_, _).
    .decl reach(a: number, n: number)
    reach(a, n) :- edge(a, _), n = count : path(a, _).
    .decl first(a: number)
    first(a) :- edge(a, _), !path(_, a).
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(millions: float, device: str) -> None:
    chains = int(millions * 1e6) // (NODES * (NODES - 1) // 2)
    nodes = np.arange(chains * NODES).reshape(chains, NODES)
    db = warplog.Database(PROGRAM, device=device)
    db.insert("edge", np.stack([nodes[:, :-1].ravel(), nodes[:, 1:].ravel()], 1))
    print(f"{seconds(db.run):.3f} s for {len(db['path']):,} rows of path")

    def change(edit: Callable[[str, object], object], chain: int) -> float:
        middle = int(nodes[chain * 97 % chains, NODES // 2])
        return seconds(lambda: (edit("edge", [(middle, middle + 1)]), db.run()))

    for name, edit in ("removing", db.remove), ("inserting", db.insert):
        first, *later = (change(edit, chain) for chain in range(51))
        print(f"  {name} an edge: {statistics.median(later) * 1e3:.2f} ms in the median, {first * 1e3:.0f} ms at first")

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "checkpoint"
        writing = seconds(lambda: db.checkpoint(file))
        opening = statistics.median(seconds(lambda: warplog.Database.open(file, device=device)) for _ in range(3))
        size = file.stat().st_size / 1e9
        print(f"  a checkpoint of {size:.2f} GB: written in {writing:.2f} s, opened at {size / opening:.2f} GB/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("millions", type=float, nargs="*", default=[10, 100])
    arguments = parser.parse_args()
    for size in arguments.millions:
        measure(size, arguments.device)
