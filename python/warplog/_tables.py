"""What results are read through."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import Any, Protocol, overload

from . import _display, _native
from ._errors import NotReadyError, UnknownNameError, UsageError
from ._sequence import row_maker
from ._values import Column, Row

_HOST = (1, 0)  # As DLPack numbers devices.
_CUDA = 2
_ROWS_AT_A_TIME = 4096


class Tensor:
    """Numbers that never change and that outlive their database, for `torch.from_dlpack` and the like.

    They are complete, so any stream may read them.
    """

    def __init__(self, native: _native.Tensor) -> None:
        self._native = native

    def __dlpack__(self, **options: Any) -> Any:
        return _to_dlpack(self._native, is_fresh=False, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._native.device()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if self.__dlpack_device__() != _HOST:
            raise UsageError("this tensor is on the GPU; rows() brings a relation to the host")
        array = numpy.asarray(self._native.array(False), dtype)
        return array.copy() if copy else array


class Rows(Sequence[Row]):
    """Rows on the host, in the order of their columns or in a query's. They never change."""

    def __init__(self, native: _native.Rows) -> None:
        self._native = native
        self._names = tuple(name for name, _ in native.columns())

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(map(Column._make, self._native.columns()))

    @property
    def total(self) -> int:
        """How many there would be without a limit."""
        return self._native.total()

    def __len__(self) -> int:
        return self._native.size()

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        places = range(len(self))[index]
        return next(self._slice(places, 1)) if isinstance(places, int) else [self[place] for place in places]

    def __iter__(self) -> Iterator[Row]:
        for start in range(0, len(self), _ROWS_AT_A_TIME):
            yield from self._slice(start, _ROWS_AT_A_TIME)

    def _slice(self, start: int, count: int) -> Iterator[Row]:
        return map(row_maker(self._names), self._native.slice(start, count))

    def __contains__(self, row: object) -> bool:
        return (tuple(row) if isinstance(row, tuple | list) else (row,)) in iter(self)

    def tensor(self, column: int | str | None = None) -> Tensor:
        """One numeric column, or all if they have one numeric type, without a copy."""
        return Tensor(self._native.tensor(find_column(self.columns, column)))

    def __dlpack__(self, **options: Any) -> Any:
        return self.tensor().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _HOST

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return self._native.to_arrow()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        columns = self.columns
        if {column.type for column in columns} in ({"number"}, {"unsigned"}, {"float"}):
            return self.tensor().__array__(dtype, copy)
        if copy is False:
            raise ValueError("only columns of one numeric type make an array without a copy")
        values = numpy.fromiter((value for row in self for value in row), object, len(self) * len(columns))
        return numpy.asarray(values.reshape(len(self), len(columns)), dtype)

    def __repr__(self) -> str:
        return _display.as_text("Rows", self.columns, self[: _display.SHOWN_ROWS], len(self), self.total)

    def _repr_html_(self) -> str:
        return _display.as_html("Rows", self.columns, self[: _display.SHOWN_ROWS], len(self), self.total)


class _Owner(Protocol):
    """What a relation needs of its database."""

    _device: str | None  # That of the last run.
    _gpu: int


class Relation(Collection[Row]):
    """A relation's present rows. If it has rules, reading them raises NotReadyError from a change until a run."""

    def __init__(self, database: _Owner, native: _native.Relation) -> None:
        self._database = database  # Also keeps the functors alive.
        self._native = native
        self.name = native.name()
        self.columns = tuple(map(Column._make, native.columns()))

    def __len__(self) -> int:
        return self._native.size()

    def __contains__(self, row: object) -> bool:
        return self._native.contains(row)

    def __iter__(self) -> Iterator[Row]:
        rows = self.rows()._native
        return chain.from_iterable(rows.slice(at, _ROWS_AT_A_TIME) for at in range(0, rows.size(), _ROWS_AT_A_TIME))

    @property
    def added(self) -> Rows:
        """The rows that it has after the last run, and lacked before it."""
        return Rows(self._native.added())

    @property
    def removed(self) -> Rows:
        """The rows that it had before the last run, and lacks after it."""
        return Rows(self._native.removed())

    def rows(self, limit: int | None = None) -> Rows:
        """Bring the rows to the host. With a limit, the first in order or, of several million, any."""
        return Rows(self._native.rows(limit))

    def tensor(self, column: int | str | None = None) -> Tensor:
        """Copy one numeric column, or all if they have one numeric type, on the database's device.

        The order is no particular one, but the same for each column until the next run.
        """
        return Tensor(self._native.tensor(find_column(self.columns, column)))

    def __dlpack__(self, **options: Any) -> Any:
        return _to_dlpack(self._native.tensor(None), is_fresh=True, **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._database._device is None:
            return self.tensor().__dlpack_device__()
        return _HOST if self._database._device == "cpu" else (_CUDA, self._database._gpu)

    def __arrow_c_stream__(self, requested_schema: object = None) -> Any:
        return self.rows().__arrow_c_stream__()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.rows().__array__(dtype, copy)

    def __repr__(self) -> str:
        if self._native.is_on_demand():
            return f"<{_display.signature(self.name, self.columns)}, on demand>"
        try:
            rows = self.rows(_display.SHOWN_ROWS)
        except (NotReadyError, UsageError):
            return f"<{_display.signature(self.name, self.columns)}, not ready>"
        return _display.as_text(self.name, self.columns, rows, rows.total, rows.total)

    def _repr_html_(self) -> str | None:
        if self._native.is_on_demand():
            return None
        try:
            rows = self.rows(_display.SHOWN_ROWS)
        except (NotReadyError, UsageError):
            return None
        return _display.as_html(self.name, self.columns, rows, rows.total, rows.total)


def _to_dlpack(
    tensor: _native.Tensor,
    *,
    is_fresh: bool,
    copy: bool | None = None,
    dl_device: tuple[int, int] | None = None,
    **options: Any,
) -> Any:
    """A fresh tensor is a copy that was made for this call."""
    moves = dl_device is not None and tuple(dl_device) != tensor.device()
    if moves and tuple(dl_device or ()) != _HOST:
        raise BufferError(f"a tensor on DLPack's device {tensor.device()} can go to the host, but not to {dl_device}")
    if copy is False and is_fresh:
        raise BufferError("a relation's tensor is always a copy; share one that tensor() has made")
    if copy is False and moves:
        raise BufferError("a tensor on the GPU cannot come to the host without a copy")
    if not (moves or copy):
        return tensor.array(False).__dlpack__(**options)
    if moves or not is_fresh:
        tensor = tensor.copy(moves)
    capsule = tensor.array(True).__dlpack__(**options)
    _native.mark_as_copy(capsule)
    return capsule


def find_column(columns: Sequence[Column], column: int | str | None) -> int | None:
    if not isinstance(column, str):
        return None if column is None else range(len(columns))[column]
    names = [name for name, _ in columns]
    if column not in names:
        raise UnknownNameError(f"there is no column {column!r}; the columns are {', '.join(names)}")
    return names.index(column)
