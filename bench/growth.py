"""Time the programs of programs/growth at two sizes, to see whose cost grows faster than its input."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from measure import PROGRAMS, print_row

FACTOR = 10
PATIENCE = 10
"""Seconds after which a run is stopped."""


def run(call: list[str], program: Path, size: int, outputs: Path) -> tuple[float, list[str]] | None:
    """The process's seconds and the sorted answer, unless it was stopped."""
    start = time.perf_counter()
    try:
        subprocess.run([*call, "-w", "-M", f"N={size}", "-D", outputs, program], check=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return None
    return time.perf_counter() - start, sorted((outputs / "answer.csv").read_text().splitlines())


def time_growth(arguments: argparse.Namespace, directory: Path) -> None:
    size = round(20_000 * arguments.scale)
    receipt = directory / "receipt.json"
    jobs = ["-j", str(arguments.jobs)]
    print_row(f"{size:,} and {FACTOR * size:,}", *["evaluate s", "peak MiB", "Soufflé s"] * 2)
    for program in sorted((PROGRAMS / "growth").glob("*.dl")):
        if arguments.only not in program.stem or program.stem == "common":
            continue
        cells: list[str] = []
        for rows in (size, FACTOR * size):
            ours = run([*arguments.command, *jobs, "--receipt", str(receipt)], program, rows, directory)
            if ours:
                figures = json.loads(receipt.read_text())
                cells += [f"{figures['seconds']['evaluate']:.3f}", f"{figures['peak_bytes'] >> 20:,}"]
            else:
                cells += [f">{PATIENCE}", "-"]
            # What was stopped at the smaller size would be at the larger.
            tries = arguments.souffle and (rows == size or cells[2] != f">{PATIENCE}")
            theirs = run([arguments.souffle, *jobs], program, rows, directory) if tries else None
            cells.append(f"{theirs[0]:.3f}" if theirs else f">{PATIENCE}" if arguments.souffle else "-")
            if ours and theirs and ours[1] != theirs[1]:
                print(f"{program.stem}: Soufflé has other rows at {rows:,}", file=sys.stderr)
        print_row(program.stem, *cells)
