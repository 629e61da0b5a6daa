"""Generated graphs whose answers have known sizes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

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
