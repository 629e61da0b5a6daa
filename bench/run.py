"""Time warplog on generated graphs, on a program of yours, on files, or on ordinary programs at two sizes."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from graphs import workloads
from growth import time_growth
from measure import PROGRAMS, measure, measure_souffle, print_row

HEADINGS = ("device", "rounds", "launches", "peak MiB", "load s", "evaluate s", "write s", "process s", "Soufflé s")


def report(arguments: argparse.Namespace, name: str, program: Path, facts: Path) -> str:
    """Print one row of the table, and return what the program printed."""
    with tempfile.TemporaryDirectory() as outputs:
        flags = ["-F", str(facts), "-D", outputs, "-j", str(arguments.jobs)]
        ours = measure([*arguments.command, *flags, str(program)], arguments.runs)
        theirs = "-"
        if arguments.souffle:
            seconds, output = measure_souffle(arguments.souffle, program, flags, arguments.runs)
            if sorted(output.splitlines()) != sorted(ours.output.splitlines()):
                print(f"{name}: Soufflé prints {output!r}, and warplog {ours.output!r}", file=sys.stderr)
            theirs = f"{seconds:.3f}"
    counts = (f"{count:,}" for count in (ours.rounds, ours.launches, ours.peak_bytes >> 20))
    times = (f"{ours.seconds[phase]:.3f}" for phase in ("load", "evaluate", "write", "process"))
    print_row(name, ours.device, *counts, *times, theirs)
    return ours.output


def time_graphs(arguments: argparse.Namespace, directory: Path) -> None:
    for workload in workloads(arguments.scale):
        if arguments.only not in workload.name:
            continue
        (directory / "edge.facts").write_text("".join(f"{a}\t{b}\n" for a, b in workload.edges))
        output = report(arguments, workload.name, PROGRAMS / f"{workload.program}.dl", directory)
        if (rows := int(output.split()[-1])) != workload.rows:
            sys.exit(f"{workload.name}: expected {workload.rows} rows, found {rows}")


def time_files(arguments: argparse.Namespace, directory: Path) -> None:
    rows = round(100_000_000 * arguments.scale)
    command = [*arguments.command, "-j", str(arguments.jobs), "-F", str(directory), "-D", str(directory)]
    print_row("pairs", "device", "rows", "MB", "seconds", "MB/s", "peak MiB")
    for phase in ("write", "load"):
        run = measure([*command, "-M", f"ROWS={rows}", str(PROGRAMS / f"{phase}_pairs.dl")], arguments.runs)
        size, seconds = (directory / "pair.facts").stat().st_size / 1e6, run.seconds[phase]
        cells = (f"{rows:,}", f"{size:,.0f}", f"{seconds:.3f}", f"{size / seconds:,.0f}", f"{run.peak_bytes >> 20:,}")
        print_row(phase, run.device, *cells)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--program", type=Path, help="time this program instead of the generated graphs")
    subject.add_argument("--files", action="store_true", help="time writing and loading 100 million pairs instead")
    subject.add_argument("--growth", action="store_true", help="time ordinary programs at two sizes instead")
    parser.add_argument("-F", "--facts", type=Path, default=Path(), help="the folder of that program's facts")
    parser.add_argument("--device", default="auto", choices=["auto", "gpu", "cpu"])
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="threads of each engine")
    parser.add_argument("--souffle", default=shutil.which("souffle"), help="the command, or '' to leave Soufflé out")
    parser.add_argument("--scale", type=float, default=1, help="multiply the size of each answer by about this")
    parser.add_argument("--runs", type=int, default=3, help="report the median times of this many runs")
    parser.add_argument("--only", default="", help="run the workloads whose name holds this text")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be positive")
    arguments.command = [str(arguments.executable.resolve()), "--device", arguments.device]
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as directory:
        if arguments.files:
            time_files(arguments, Path(directory))
            return
        if arguments.growth:
            time_growth(arguments, Path(directory))
            return
        print_row("workload", *HEADINGS)
        if arguments.program:
            report(arguments, arguments.program.stem, arguments.program, arguments.facts)
        else:
            time_graphs(arguments, Path(directory))


if __name__ == "__main__":
    main()
