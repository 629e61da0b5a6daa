from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any, Self, Unpack

from . import _display, _facts, _native
from ._callbacks import Callbacks, DebugEvent
from ._errors import ProgramWarning
from ._explanations import GraphFlags, Proof, WhyNot, make_proof, make_why_not
from ._options import Options, Path, parse_size, to_native
from ._receipt import Receipt
from ._tables import Relation, Rows
from ._values import Column


class Database:
    """A compiled program, its given facts and, after a run, all that follows from them.

    Any thread may call, and calls on one database take turns. A call that raises has changed nothing.
    """

    def __init__(self, source: str, **options: Unpack[Options]) -> None:
        self._open(_native.compile, source, options)

    @classmethod
    def from_file(cls, path: Path, **options: Unpack[Options]) -> Self:
        database = cls.__new__(cls)
        database._open(_native.compile_file, path, options)
        return database

    def _open(
        self, compile: Callable[[Any, _native.Options], _native.Database], program: Path, options: Options
    ) -> None:
        settings = to_native(options)
        self._native = compile(program, settings)
        self._gpu = settings.gpu
        self._callbacks = Callbacks()
        self._device: str | None = None
        _warn(self._native.warnings(), depth=2)

    def __getitem__(self, name: str) -> Relation:
        return Relation(self, self._native.relation(name))

    def __iter__(self) -> Iterator[str]:
        """The names of the relations, in the order of their declarations."""
        return iter([relation.name() for relation in self._native.relations()])

    def __repr__(self) -> str:
        return f"<Database of {', '.join(self) or 'no relations'}>"

    def insert(
        self, relation: str, facts: object, *, columns: _facts.Picks | None = None, nulls: _facts.Nulls = "error"
    ) -> None:
        """Give a relation facts: tuples, columns, an array, a tensor, a data frame or an Arrow stream.

        `columns` picks and orders their columns, by name or by place. `nulls="skip"` leaves out the rows with a null.
        """
        _facts.change(self._native, relation, facts, columns, nulls, removes=False)

    def remove(
        self, relation: str, facts: object, *, columns: _facts.Picks | None = None, nulls: _facts.Nulls = "error"
    ) -> int:
        """Take given facts back, and return how many of the rows were among them. Rules may still derive those rows."""
        return _facts.change(self._native, relation, facts, columns, nulls, removes=True)

    def add(self, text: str) -> None:
        """Add any statements to the program. A head that has no declaration gets one."""
        _warn(self._native.add(text))

    def retract(self, text: str) -> bool:
        """Take out rules and facts, as a program writes them. Return whether each of the facts had been given."""
        return self._native.retract(text)

    def register_functor(self, name: str, function: Callable[..., Any]) -> None:
        """Supply a functor that the program declares. Its answers are remembered, and what it raises ends the run."""
        _require_callable(function)
        self._callbacks.functors.append(function)
        self._native.register_functor(name, function)

    def load_inputs(self, directory: Path = ".") -> None:
        """Add the facts that the `.input` directives name."""
        self._native.load_inputs(directory)

    def write_outputs(self, directory: Path = ".") -> str:
        """Carry out the `.output` and `.printsize` directives, and return what the command would have printed."""
        console, complaints = self._native.write_outputs(directory)
        for complaint in complaints:
            _warn(complaint)
        return console

    def run(
        self, *, timeout: float | None = None, max_iterations: int | None = None, memory_limit: int | str | None = None
    ) -> Receipt:
        """Bring every relation up to date. Unless the status is "converged" there are no results, but the facts stay.

        The timeout is in seconds. The memory limit replaces the database's from now on.
        """
        if timeout is not None and not timeout >= 0:
            raise ValueError(f"timeout must be a number of seconds, not {timeout!r}")
        if max_iterations is not None and max_iterations < 0:
            raise ValueError(f"max_iterations cannot be {max_iterations!r}")
        receipt = self._native.run(timeout, max_iterations, parse_size(memory_limit))
        self._device = receipt.device
        # KeyboardInterrupt and SystemExit are no failures of the listener.
        if receipt.listener_error is not None and not isinstance(receipt.listener_error, Exception):
            raise receipt.listener_error
        return receipt

    def query(self, text: str, /, **parameters: object) -> Rows:
        """Answer a rule's body, such as `path(a, x), !edge(a, x)`, with the rows of the variables that get no value."""
        return Rows(self._native.query(text, parameters))

    def prepare(self, text: str, /, *parameters: str) -> Query:
        """Compile a rule's body once. The variables named as parameters get values each time that it is run."""
        return Query(self, self._native.prepare(text, parameters))

    def why(self, fact: str, row: object = None, /, *, depth: int = 8) -> Proof:
        """Prove a fact, given as `"path(1, 2)"` or as `"path", (1, 2)`, with up to `depth` levels of premises."""
        if depth < 0:
            raise ValueError(f"depth cannot be {depth!r}")
        return make_proof(*_native.why(self._native, fact, row, min(depth, 2**32 - 1)))

    def why_not(self, fact: str, row: object = None, /) -> WhyNot:
        """Find how far each rule gets towards a fact, which is given as for `why`."""
        return make_why_not(*_native.why_not(self._native, fact, row))

    def dependencies_dot(self) -> str:
        """The relations, what each reads, and their strata, in Graphviz's language."""
        return _native.dependencies_dot(self._native)

    def graph_dot(self, flags: GraphFlags = GraphFlags.NONE) -> str:
        """The resident CUDA graph, likewise. On the CPU there is none, which is a UsageError."""
        return _native.graph_dot(self._native, flags.value)

    def set_debug_listener(self, listener: Callable[[DebugEvent], object] | None) -> None:
        """Have the new rows of watched relations reported. If the listener returns False or raises, the run ends."""
        if listener is not None:
            _require_callable(listener)
        self._native.set_debug_listener(None if listener is None else self._callbacks)
        self._callbacks.listener = listener

    def set_debug_state(self, relation: str, watched: bool = True) -> None:
        self._native.set_debug_state(relation, watched)

    def debug_state(self, relation: str) -> bool:
        return self._native.debug_state(relation)


class Query:
    """A compiled query. It keeps its database alive, and sees every later change."""

    def __init__(self, database: Database, native: _native.Query) -> None:
        self._database = database  # It owns the functors.
        self._native = native
        self.columns = tuple(map(Column._make, native.columns()))
        self.parameters = tuple(map(Column._make, native.parameters()))

    def run(self, /, *values: object, **named: object) -> Rows:
        """Take a value for each parameter, by position or by name."""
        if named or len(values) != len(self.parameters):
            rest = [name for name, _ in self.parameters[len(values) :]]
            if len(values) > len(self.parameters) or named.keys() != set(rest):
                raise TypeError(
                    f"{_display.signature('the query', self.parameters)} needs one value for each parameter"
                )
            values += tuple(named[name] for name in rest)
        return Rows(self._native.run(values))

    def __repr__(self) -> str:
        return f"<{_display.signature('Query', self.parameters)} -> {_display.signature('Rows', self.columns)}>"


def _warn(text: str, depth: int = 1) -> None:
    if text:
        warnings.warn(text.rstrip(), ProgramWarning, stacklevel=depth + 2)


def _require_callable(function: object) -> None:
    if not callable(function):
        raise TypeError(f"expected a callable, not {type(function).__name__}")
