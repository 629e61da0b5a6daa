"""Time warplog on generated graphs whose answers have known sizes, and report the figures of its receipts."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"

Edge = tuple[int, int]


@dataclass(frozen=True)
class Workload:
    program: str
    graph: str
    edges: list[Edge]
    rows: int
    """The size of the answer, from a formula."""

    @property
    def name(self) -> str:
        return f"{self.program}/{self.graph}"


@dataclass(frozen=True)
class Measurement:
    device: str
    rounds: int
    launches: int
    peak_bytes: int
    evaluate_seconds: float
    process_seconds: float


def scatter(node: int) -> int:
    """Spread identifiers over all 64 bits. Multiplying by an odd number keeps them distinct."""
    return (node * 0x9E3779B97F4A7C15) % 2**64 - 2**63


def workloads(scale: float) -> Iterator[Workload]:
    """Each answer has some millions of rows, times `scale`."""
    length = round(3000 * scale ** (1 / 2))
    yield Workload("closure", "chain", [(node, node + 1) for node in range(length - 1)], math.comb(length, 2))

    side = round(64 * scale ** (1 / 4))
    grid = [(node, node + 1) for node in range(side * side) if (node + 1) % side]
    grid += [(node, node + side) for node in range(side * (side - 1))]
    paths = math.comb(side + 1, 2) ** 2 - side**2
    yield Workload("closure", "grid", grid, paths)
    yield Workload("closure", "scattered-grid", [(scatter(a), scatter(b)) for a, b in grid], paths)

    depth = max(1, 11 + round(math.log(scale, 4)))
    tree = [(node // 2, node) for node in range(2, 2 ** (depth + 1))]
    yield Workload("same_generation", "tree", tree, sum(2**level * (2**level - 1) for level in range(depth + 1)))

    nodes = round(300 * scale ** (1 / 3))
    clique = [(low, high) for high in range(nodes) for low in range(high)]
    yield Workload("triangles", "clique", clique, math.comb(nodes, 3))


def measure(command: list[str], workload: Workload, directory: Path) -> Measurement:
    receipt_file = directory / "receipt.json"
    call = [*command, "-F", str(directory), "--receipt", str(receipt_file), str(PROGRAMS / f"{workload.program}.dl")]
    start = time.perf_counter()
    finished = subprocess.run(call, stdout=subprocess.PIPE, text=True, check=False)
    process_seconds = time.perf_counter() - start
    if finished.returncode:
        sys.exit(f"{workload.name}: warplog ended with status {finished.returncode}")
    if (rows := int(finished.stdout.split()[-1])) != workload.rows:
        sys.exit(f"{workload.name}: expected {workload.rows} rows, found {rows}")
    receipt = json.loads(receipt_file.read_text())
    return Measurement(
        device=receipt["device"],
        rounds=receipt["iterations"],
        launches=receipt["launches"],
        peak_bytes=receipt["peak_bytes"],
        evaluate_seconds=receipt["seconds"]["evaluate"],
        process_seconds=process_seconds,
    )


def print_row(name: str, *cells: str) -> None:
    print(f"{name:24}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path)
    parser.add_argument("--device", default="auto", choices=["auto", "gpu", "cpu"])
    parser.add_argument("-j", "--jobs", default="auto", help="threads of the CPU back end")
    parser.add_argument("--scale", type=float, default=1, help="multiply the size of each answer by about this")
    parser.add_argument("--runs", type=int, default=3, help="report the median times of this many runs")
    parser.add_argument("--only", default="", help="run the workloads whose name holds this text")
    arguments = parser.parse_args()
    if arguments.runs < 1 or arguments.scale <= 0:
        parser.error("--runs and --scale must be positive")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    command = [str(arguments.executable.resolve()), "--device", arguments.device, "-j", arguments.jobs]
    print_row("workload", "device", "rows", "rounds", "launches", "peak MiB", "evaluate s", "process s")
    for workload in workloads(arguments.scale):
        if arguments.only not in workload.name:
            continue
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "edge.facts").write_text("".join(f"{a}\t{b}\n" for a, b in workload.edges))
            runs = [measure(command, workload, Path(directory)) for _ in range(arguments.runs)]
        print_row(
            workload.name,
            runs[0].device,
            f"{workload.rows:,}",
            f"{runs[0].rounds:,}",
            f"{runs[0].launches:,}",
            f"{runs[0].peak_bytes / 2**20:,.0f}",
            f"{statistics.median(run.evaluate_seconds for run in runs):.3f}",
            f"{statistics.median(run.process_seconds for run in runs):.3f}",
        )


if __name__ == "__main__":
    main()
