"""Run warplog, or Soufflé beside it, and take the figures."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"


@dataclass(frozen=True)
class Measurement:
    output: str
    device: str
    rounds: int
    launches: int
    peak_bytes: int
    seconds: dict[str, float]
    """The medians of the receipt's phases, and of the whole `process`."""


def timed(call: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    finished = subprocess.run(call, stdout=subprocess.PIPE, text=True, check=False)
    if finished.returncode:
        sys.exit(f"{call[0]} ended with status {finished.returncode}")
    return time.perf_counter() - start, finished.stdout


def measure(call: list[str], runs: int) -> Measurement:
    seconds: list[dict[str, float]] = []
    with tempfile.NamedTemporaryFile() as receipt_file:
        for _ in range(runs):
            process, output = timed([*call, "--receipt", receipt_file.name])
            receipt = json.loads(Path(receipt_file.name).read_text())
            seconds.append(receipt["seconds"] | {"process": process})
    return Measurement(
        output=output,
        device=receipt["device"],
        rounds=receipt["iterations"],
        launches=receipt["launches"],
        peak_bytes=receipt["peak_bytes"],
        seconds={phase: statistics.median(run[phase] for run in seconds) for phase in seconds[0]},
    )


def measure_souffle(souffle: str, program: Path, flags: list[str], runs: int) -> tuple[float, str]:
    """The median time of the compiled program, without its compiling, and what it prints."""
    with tempfile.TemporaryDirectory() as directory:
        compiled = str(Path(directory, "compiled"))
        # Only a program that was compiled for several threads can use them.
        timed([souffle, "-j", "auto", "-o", compiled, str(program)])
        results = [timed([compiled, *flags]) for _ in range(runs)]
    return statistics.median(seconds for seconds, _ in results), results[0][1]


def print_row(name: str, *cells: str) -> None:
    print(f"{name:24}" + "".join(f"{cell:>13}" for cell in cells), flush=True)
