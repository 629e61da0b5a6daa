from typing import NamedTuple

from ._receipt import Receipt


class Error(Exception):
    """The base of all that the library raises."""


class Diagnostic(NamedTuple):
    is_error: bool
    file: str
    line: int
    """From 1, or 0 for the file as a whole."""
    column: int
    """In bytes, from 1."""
    message: str


class ProgramError(Error):
    """A program or a query was refused."""

    def __init__(self, message: str, diagnostics: tuple[Diagnostic, ...] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


class UnknownNameError(Error, KeyError):
    """There is no relation, column or functor of that name."""

    def __str__(self) -> str:
        # KeyError would put the message in quotes.
        return Exception.__str__(self)


class InputError(Error, ValueError):
    """A value does not fit its column, or a fact file cannot be read."""


class NotReadyError(Error):
    """There are no results, as the database has changed since a run last converged."""


class NotConvergedError(Error):
    """The run at the end of a transaction did not converge, so the transaction was rolled back."""

    def __init__(self, receipt: Receipt) -> None:
        super().__init__(receipt)
        self.receipt = receipt

    def __str__(self) -> str:
        return f"{self.receipt.message}; the transaction was rolled back"


class QueryError(Error):
    """A query was cancelled, ran out of time or met an arithmetic error, or a fact to be proved does not hold."""


class UsageError(Error):
    """The interface does not allow this call, or not now."""


class OutputError(Error):
    """A result cannot be written."""


class OutOfMemoryError(Error, MemoryError):
    """There was no room to load or to read out rows. A run that has no room says so in its receipt instead."""


class DeviceUnavailableError(Error):
    """The GPU that was asked for is not there, or this build cannot use it."""


class DeviceFailureError(Error):
    """The GPU failed, and the database is of no more use."""


class ProgramWarning(UserWarning):
    """What the compiler says about a program that it accepts, and the writer about files that it has written."""
