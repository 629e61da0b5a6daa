"""The items of Rows: tuples that Polars takes for rows, where it would take plain ones for columns."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, ClassVar


class _Fields:
    """Polars asks the class whether it is a named tuple. pandas asks a row, and is to go on numbering the columns."""

    def __get__(self, row: Sequence[Any] | None, owner: type) -> Sequence[str | int]:
        return tuple(owner.__annotations__) if row is None else range(len(row))


class _Row(tuple[Any, ...]):
    """Has the marks of a named tuple. Polars finds the names in a subclass's annotations."""

    __slots__ = ()
    _fields = _Fields()
    _field_defaults: ClassVar[dict[str, Any]] = {}
    _replace = None

    def __new__(cls, *values: Any) -> Any:
        """Libraries rebuild a named tuple in this way."""
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


@lru_cache(maxsize=256)
def row_maker(names: tuple[str, ...]) -> Callable[[Iterable[Any]], tuple[Any, ...]]:
    kind = type("Row", (_Row,), {"__slots__": (), "__annotations__": dict.fromkeys(names, Any)})
    return partial(tuple.__new__, kind)
