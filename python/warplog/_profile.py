from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

_SHOWN_RULES = 10


@dataclass(frozen=True, slots=True, repr=False)
class Profile:
    """Where a run's time and memory went."""

    class Step(NamedTuple):
        text: str
        estimated_rows: float | None
        rows: int | None
        """The bindings that left it. None if a sieve kept some from reaching it."""

    class Plan(NamedTuple):
        """One way in which a rule ran."""

        relation: str
        seconds: float
        new_rows: int
        steps: tuple[Profile.Step, ...]

    class Rule(NamedTuple):
        """A declaration counts as a rule, which copies the given facts in and enforces its qualifiers."""

        file: str
        line: int
        column: int
        text: str
        seconds: float
        work: int
        """The rows that it scanned and the matches that it took."""
        new_rows: int
        duplicates: int
        plans: tuple[Profile.Plan, ...]

    class Activity(NamedTuple):
        """Work that is no one rule's, such as "planning"."""

        name: str
        seconds: float

    class Delta(NamedTuple):
        round: int
        rows: int

    class Relation(NamedTuple):
        name: str
        rows: int
        bytes: int
        index_bytes: int
        stratum: int
        deltas: tuple[Profile.Delta, ...]

    class Launch(NamedTuple):
        relation: str
        ending: str
        subject: str
        round: int
        seconds: float

    seconds: float
    unexplained_seconds: float
    """What the rules and the activities leave of the whole."""
    rules: tuple[Profile.Rule, ...]
    """The costliest first, like the activities."""
    activities: tuple[Profile.Activity, ...]
    relations: tuple[Profile.Relation, ...]
    """The largest first."""
    launches: tuple[Profile.Launch, ...]

    def __repr__(self) -> str:
        lines = [f"<Profile of {self.seconds:.6f} s>", f"{'seconds':>12} {'work':>15} {'new rows':>15}  rule"]
        for rule in self.rules[:_SHOWN_RULES]:
            lines.append(f"{rule.seconds:12.6f} {rule.work:15,} {rule.new_rows:15,}  {rule.text}")
        if rest := self.rules[_SHOWN_RULES:]:
            lines.append(f"{sum(rule.seconds for rule in rest):12.6f} {'':31}  ({len(rest)} more)")
        lines += [f"{seconds:12.6f} {'':31}  ({name})" for name, seconds in self.activities]
        return "\n".join(lines)
