from dataclasses import dataclass
from functools import total_ordering
from typing import Any, Literal, NamedTuple, Self, TypeAlias

Row: TypeAlias = tuple[Any, ...]
ColumnType: TypeAlias = Literal["number", "unsigned", "float", "symbol", "record", "algebraic"]


class Column(NamedTuple):
    name: str
    type: ColumnType


@total_ordering
@dataclass(frozen=True, init=False, repr=False, slots=True)
class Branch:
    """A value of an algebraic type: `$Leaf(2.5)` is `Branch("Leaf", 2.5)`. They sort by name, then by fields."""

    name: str
    fields: Row

    def __init__(self, name: str, /, *fields: Any) -> None:
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "fields", fields)

    def __repr__(self) -> str:
        return f"Branch({', '.join(map(repr, (self.name, *self.fields)))})"

    def __lt__(self, other: Self) -> bool:
        if not isinstance(other, Branch):
            return NotImplemented
        return (self.name, _nil_first(self.fields)) < (other.name, _nil_first(other.fields))


def _nil_first(value: Any) -> Row:
    if value is None:
        return ()
    return (tuple(map(_nil_first, value)) if isinstance(value, tuple) else value,)
