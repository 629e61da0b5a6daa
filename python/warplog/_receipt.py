from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Stratum:
    relations: tuple[str, ...]
    updated: bool
    """Whether it went on from its earlier rows, and did not start afresh."""
    rounds: int


@dataclass(frozen=True, slots=True)
class Receipt:
    """How a run ended, and what it took."""

    status: Literal[
        "converged",
        "iteration_limit",
        "memory_limit",
        "time_limit",
        "cancelled",
        "arithmetic_error",
        "listener_failed",
        "oscillates",
    ]
    message: str
    """One line for the user, unless the run converged."""
    device: Literal["gpu", "cpu"]
    iterations: int
    launches: int
    peak_bytes: int
    strata: tuple[Stratum, ...] = field(repr=False)
    """Those that had work to do, as far as the run came."""
    warnings: tuple[str, ...]
    listener_error: BaseException | None
    """What the debug listener raised."""
