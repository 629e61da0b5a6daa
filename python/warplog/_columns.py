"""Matches the named columns of a frame with a relation's."""

import warnings
from collections.abc import Hashable, Sequence
from typing import Any

from . import _native
from ._errors import InputError

_CALLER_OF_INSERT = 4


def choose(relation: _native.Relation, given: Sequence[Hashable], *, by_name: bool = True) -> list[int]:
    """The places of the columns to read: by name if all the relation's are there, as for an Arrow stream, or else all.

    Warns where the names suggest that the user meant something else. That comes before any change, as it may raise.
    """
    wanted = [name for name, _ in relation.columns()]
    places = {name: place for place, name in enumerate(given)}
    if by_name and wanted and all(name in places for name in wanted):
        chosen = [places[name] for name in wanted]
        doubts = [f"several columns are named {name!r}, and one is read" for name in wanted if given.count(name) > 1]
    else:
        chosen = list(range(len(given)))
        doubts = _misplaced(given, wanted)
    if doubts:
        message = f"{relation.name()}({', '.join(wanted)}): {'; '.join(doubts)}. Rename or reorder the columns"
        warnings.warn(message, UserWarning, stacklevel=_CALLER_OF_INSERT)
    return chosen


def pick(relation: _native.Relation, given: Sequence[Hashable], picks: Sequence[Hashable]) -> list[int]:
    """The places of the columns that the user picked. An integer that is no column's name is a place."""
    if len(picks) != len(relation.columns()):
        raise InputError(f"{relation.name()}: columns= must pick {len(relation.columns())}, not {len(picks)}")
    places = []
    for wanted in picks:
        if given.count(wanted) == 1:
            places.append(given.index(wanted))
        elif wanted in given:
            raise InputError(f"{relation.name()}: several columns are named {wanted!r}; pick one by its place")
        elif isinstance(wanted, int) and 0 <= wanted < len(given):
            places.append(wanted)
        else:
            known = ", ".join(map(repr, given))
            raise InputError(f"{relation.name()}: there is no column {wanted!r}: the facts have {known or 'none'}")
    return places


def doubt_series(relation: _native.Relation, series: Sequence[Any]) -> None:
    """Warn if pandas' series, which are read as columns, look like the rows of a square frame."""
    wanted = {_fold(name) for name, _ in relation.columns()}
    if len(wanted) == 1 or any(len(part) != len(series) or _fold(part.name) in wanted for part in series):
        return
    is_labelled = all(isinstance(label, str) for label in series[0].index)
    if is_labelled or not any(isinstance(part.name, str | None) for part in series):
        message = f"{relation.name()}: each series is read as a column. If they are a frame's rows, pass the frame"
        warnings.warn(message, UserWarning, stacklevel=_CALLER_OF_INSERT)


def _misplaced(given: Sequence[Hashable], wanted: Sequence[str]) -> list[str]:
    if len(given) != len(wanted):
        return []
    known = set(map(_fold, wanted))
    return [
        f"the column {name!r} goes to {target!r} by position"
        for name, target in zip(given, wanted, strict=True)
        if _fold(name) in known and _fold(name) != _fold(target)
    ]


def _fold(name: Hashable) -> str:
    # pandas keeps the spaces of a CSV header, and `from_` is how a named tuple spells a keyword.
    return str(name).strip("\ufeff _").casefold()
