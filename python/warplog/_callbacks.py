"""What the library calls back: functors and the debug listener."""

from collections.abc import Callable
from typing import Any, Final, Literal, NamedTuple

from . import _native
from ._tables import Rows, Tensor


class InterfaceInfo(NamedTuple):
    kind: str
    major: int
    minor: int


DEBUG_LISTENER_INTERFACE: Final = InterfaceInfo(*_native.listener_interface())


class TensorView(NamedTuple):
    """Where a matrix lies in the engine's own memory."""

    address: int
    location: Literal["host", "device"]
    dtype: str
    shape: tuple[int, int]
    strides: tuple[int, int]
    """In elements."""
    stream: int
    """The CUDA stream after whose present work the data is ready, or 0 for the legacy default stream."""


class DebugEvent:
    """A round has added rows to a watched relation. The methods raise UsageError once the listener has returned."""

    def __init__(self, relation: str, round: int, loan: _native.EventLoan) -> None:
        self.relation = relation
        self.round = round
        self._loan = loan

    def view(self) -> TensorView:
        """The new rows where they are. The address is valid only until the listener returns."""
        return TensorView._make(self._loan.view())

    def tensor(self) -> Tensor:
        """A copy of the new rows on the same device, which may be kept."""
        return Tensor(self._loan.tensor())

    def rows(self) -> Rows:
        """The new rows on the host, which may be kept."""
        return Rows(self._loan.rows())

    def __repr__(self) -> str:
        return f"<DebugEvent of {self.relation}, round {self.round}>"


class Callbacks:
    """Owns one database's callables, where the garbage collector can see them."""

    def __init__(self) -> None:
        # One that was replaced stays too, as a run on another thread may still be calling it.
        self.functors: list[Callable[..., Any]] = []
        self.functors_by_name: dict[str, Callable[..., Any]] = {}
        self.listener: Callable[[DebugEvent], object] | None = None

    def on_rows(self, relation: str, round: int, loan: _native.EventLoan) -> bool:
        listener = self.listener
        answer = None if listener is None else listener(DebugEvent(relation, round, loan))
        return answer is None or bool(answer)
