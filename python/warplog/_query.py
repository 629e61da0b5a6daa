from __future__ import annotations

import operator
from collections.abc import Sequence

from . import _display, _native
from ._options import check_timeout
from ._tables import Rows, find_column
from ._values import Column


class Query:
    """A compiled query. It keeps its database alive, and sees every later change."""

    def __init__(
        self,
        database: object,
        native: _native.Query,
        order_by: str | Sequence[str],
        limit: int | None,
        timeout: float | None,
    ) -> None:
        self._database = database  # It owns the functors.
        self._native = native
        self.columns = tuple(map(Column._make, native.columns()))
        self.parameters = tuple(map(Column._make, native.parameters()))
        keys = [order_by] if isinstance(order_by, str) else list(order_by)
        for key in keys:
            if not isinstance(key, str):
                raise TypeError(f"order_by takes the names of columns, not {key!r}")
            find_column(self.columns, key.removeprefix("-"))
        if limit is not None and not 0 <= operator.index(limit) < 2**64:
            raise ValueError(f"limit must be a number of rows, not {limit!r}")
        self._options = _native.query_options(keys, limit, check_timeout(timeout))

    def run(self, /, *values: object, **named: object) -> Rows:
        """Take a value for each parameter, by position or by name."""
        if named or len(values) != len(self.parameters):
            rest = [name for name, _ in self.parameters[len(values) :]]
            if len(values) > len(self.parameters) or named.keys() != set(rest):
                raise TypeError(
                    f"{_display.signature('the query', self.parameters)} needs one value for each parameter"
                )
            values += tuple(named[name] for name in rest)
        return Rows(self._native.run(values, self._options))

    def __repr__(self) -> str:
        return f"<{_display.signature('Query', self.parameters)} -> {_display.signature('Rows', self.columns)}>"
