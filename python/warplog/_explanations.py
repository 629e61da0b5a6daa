from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from ._values import Row

Reason = Literal["given", "rule", "equivalence", "cut", "negation", "aggregate", "condition"]


class Rule(NamedTuple):
    text: str
    file: str
    line: int


@dataclass(slots=True, eq=False)
class Proof:
    """A fact or a condition, and why it holds. A fact that is needed twice is one object."""

    reason: Reason
    text: str
    relation: str | None
    """None unless it is a fact."""
    values: Row
    rule: Rule | None
    premises: tuple[Proof, ...] = ()
    _tree: str = field(default="", init=False)

    def __repr__(self) -> str:
        return self._tree or f"<Proof of {self.text}>"


class Attempt(NamedTuple):
    """How far a rule gets towards a fact."""

    rule: Rule
    passed: tuple[str, ...]
    failed: str | None
    """None if the whole body holds: subsumption, a choice, a size limit or `autoinc` has kept the fact out."""


@dataclass(frozen=True, slots=True)
class WhyNot:
    holds: bool
    is_given: bool
    attempts: tuple[Attempt, ...]
    _tree: str

    def __repr__(self) -> str:
        return self._tree


class GraphFlags(enum.Flag):
    """What a drawing of the CUDA graph shows beyond its nodes and edges."""

    NONE = 0
    VERBOSE = enum.auto()
    KERNEL_PARAMS = enum.auto()
    MEMCPY_PARAMS = enum.auto()
    MEMSET_PARAMS = enum.auto()
    HOST_PARAMS = enum.auto()
    EVENT_PARAMS = enum.auto()
    SEMAPHORE_SIGNAL_PARAMS = enum.auto()
    SEMAPHORE_WAIT_PARAMS = enum.auto()
    KERNEL_ATTRIBUTES = enum.auto()
    HANDLES = enum.auto()
    CONDITIONAL_PARAMS = enum.auto()


def make_proof(tree: str, steps: list[tuple[Any, ...]]) -> Proof:
    reasons = get_args(Reason)
    proofs = [
        Proof(reasons[reason], text, relation or None, values, Rule(*rule) if reasons[reason] == "rule" else None)
        for reason, text, relation, values, rule, _ in steps
    ]
    for proof, step in zip(proofs, steps, strict=True):
        proof.premises = tuple(proofs[place] for place in step[-1])
    proofs[0]._tree = tree.rstrip("\n")
    return proofs[0]


def make_why_not(tree: str, holds: bool, is_given: bool, attempts: list[tuple[Any, ...]]) -> WhyNot:
    made = tuple(Attempt(Rule(*rule), passed, failed or None) for rule, passed, failed in attempts)
    return WhyNot(holds, is_given, made, tree.rstrip("\n"))
