from __future__ import annotations

from typing import TYPE_CHECKING, Self

from . import _native
from ._errors import NotConvergedError, UsageError
from ._receipt import Receipt

if TYPE_CHECKING:
    from ._database import Database


class Transaction:
    """Changes that take effect together or not at all. It begins with its `with` block, and runs when that ends."""

    def __init__(self, database: Database, options: _native.RunOptions) -> None:
        self._database = database
        self._options = options
        self._native: _native.Transaction | None = None
        self.receipt: Receipt | None = None
        """That of the run at its end, if there was one."""

    def __enter__(self) -> Self:
        self._native = _native.Transaction(self._database._native)
        self.receipt = None
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if self._native is None:
            raise UsageError("the transaction has not begun")
        if kind is not None:
            self._native.roll_back()
            return
        self.receipt = self._database._note_run(*self._native.commit(self._options))
        if self.receipt.status != "converged":
            raise NotConvergedError(self.receipt) from self.receipt.listener_error
