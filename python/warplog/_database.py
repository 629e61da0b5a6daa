from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self, TypeAlias, Unpack

from . import _facts, _native, _pickling
from ._callbacks import Callbacks, DebugEvent
from ._errors import ProgramWarning, UnknownNameError, UsageError
from ._explanations import GraphFlags, Proof, Rule, WhyNot, make_proof, make_why_not
from ._options import Options, Path, check_timeout, run_options, to_native
from ._profile import Profile
from ._query import Query
from ._receipt import Receipt
from ._tables import Relation, Rows
from ._transaction import Transaction

_State: TypeAlias = tuple[bytes, Options, dict[str, Callable[..., Any]], dict[str, Any]]


class Database:
    """A compiled program, its given facts and, after a run, all that follows from them.

    Any thread may call, and calls on one database take turns. A call that raises has changed nothing.
    """

    def __init__(self, source: str, **options: Unpack[Options]) -> None:
        self._start(_native.compile, source, options)
        _warn(self._native.warnings())

    @classmethod
    def from_file(cls, path: Path, **options: Unpack[Options]) -> Self:
        database = cls.__new__(cls)
        database._start(_native.compile_file, path, options)
        _warn(database._native.warnings())
        return database

    @classmethod
    def open(cls, path: Path, **options: Unpack[Options]) -> Self:
        """Open a checkpoint, with its results if it has any, or a folder that `save` wrote, which is then run."""
        database = cls.__new__(cls)
        database._start(_native.open, path, options)
        return database

    def _start(
        self, make: Callable[[Any, _native.Options], _native.Database], source: object, options: Options
    ) -> None:
        settings = to_native(options)
        self._native = make(source, settings)
        self._options = options.copy()
        self._gpu = settings.gpu
        self._callbacks = Callbacks()
        self._device: str | None = None
        self._profile: Profile | None = None

    def __getstate__(self) -> _State:
        """A checkpoint, with the options, the functors and a subclass's attributes, but not the debug listener."""
        own = {"_native", "_options", "_gpu", "_callbacks", "_device", "_profile"}
        attributes = {name: value for name, value in vars(self).items() if name not in own}
        return _pickling.to_bytes(self._native), self._options, self._callbacks.functors_by_name.copy(), attributes

    def __setstate__(self, state: _State) -> None:
        checkpoint, options, functors, attributes = state
        vars(self).update(attributes)
        self._start(_pickling.from_bytes, checkpoint, options)
        for name, function in functors.items():
            # A rollback may have taken its declaration away.
            with suppress(UnknownNameError):
                self.register_functor(name, function)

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
        self._callbacks.functors_by_name[name] = function

    def load_inputs(self, directory: Path = ".") -> None:
        """Add the facts that the `.input` directives name."""
        self._native.load_inputs(directory)

    def write_outputs(self, directory: Path = ".") -> str:
        """Carry out the `.output` and `.printsize` directives, and return what the command would have printed."""
        console, complaints = self._native.write_outputs(directory)
        for complaint in complaints:
            _warn(complaint)
        return console

    def import_file(self, relation: str, file: Path) -> None:
        """Give a relation the facts of a file, whose name tells its format. An undeclared one gets a text's columns."""
        self._native.import_file(relation, file)

    def export_file(self, relation: str, file: Path) -> None:
        """Write a relation's rows, in the format that `import_file` takes the name for."""
        for complaint in self._native.export_file(relation, file):
            _warn(complaint)

    def save(self, directory: Path) -> None:
        """Write `program.dl`, which has every relation as an output, and the given facts."""
        self._native.save(directory)

    def checkpoint(self, file: Path) -> None:
        """Write the program, the given facts and any results into one file, atomically."""
        self._native.checkpoint(file)

    def run(
        self,
        *,
        timeout: float | None = None,
        max_iterations: int | None = None,
        memory_limit: int | str | None = None,
        profile: bool = False,
    ) -> Receipt:
        """Bring every relation up to date. Unless the status is "converged" there are no results, but the facts stay.

        The timeout is in seconds. The memory limit replaces the database's from now on.
        """
        return self._note_run(*self._native.run(run_options(timeout, max_iterations, memory_limit, profile)))

    def transaction(
        self,
        *,
        timeout: float | None = None,
        max_iterations: int | None = None,
        memory_limit: int | str | None = None,
        profile: bool = False,
    ) -> Transaction:
        """For a `with` block whose changes take effect together, in a run with these options. Other threads wait.

        If the block raises, or the run does not converge, which raises NotConvergedError, the database is as before.
        """
        return Transaction(self, run_options(timeout, max_iterations, memory_limit, profile))

    def _note_run(self, receipt: Receipt, profile: Profile | None) -> Receipt:
        self._device = receipt.device
        self._profile = profile
        # KeyboardInterrupt and SystemExit are no failures of the listener.
        if receipt.listener_error is not None and not isinstance(receipt.listener_error, Exception):
            raise receipt.listener_error
        return receipt

    def profile(self) -> Profile:
        """Where the last run's time and memory went, however it ended."""
        if self._profile is None:
            raise UsageError("there is no profile, as the last run was not made with profile=True")
        return self._profile

    def cancel(self) -> None:
        """Stop the runs, queries, proofs and writing that have been called for, and none that is called later.

        Any thread may call this at any time, and it does not wait.
        """
        self._native.cancel()

    def query(self, text: str, /, **parameters: object) -> Rows:
        """Answer a rule's body, such as `path(a, x), !edge(a, x)`, with the rows of the variables that get no value."""
        return Rows(self._native.query(text, parameters))

    def prepare(
        self,
        text: str,
        /,
        *parameters: str,
        order_by: str | Sequence[str] = (),
        limit: int | None = None,
        timeout: float | None = None,
    ) -> Query:
        """Compile a rule's body once. The variables named as parameters get values each time that it is run.

        `order_by` names columns, each led by "-" if it descends, and the others break ties. Only the first `limit` rows
        are sorted. The timeout is in seconds, for each run of the query.
        """
        return Query(self, self._native.prepare(text, parameters), order_by, limit, timeout)

    def why(self, fact: str, row: object = None, /, *, depth: int = 8, timeout: float | None = None) -> Proof:
        """Prove a fact, given as `"path(1, 2)"` or as `"path", (1, 2)`, with up to `depth` levels of premises."""
        if depth < 0:
            raise ValueError(f"depth cannot be {depth!r}")
        return make_proof(*_native.why(self._native, fact, row, min(depth, 2**32 - 1), check_timeout(timeout)))

    def why_not(self, fact: str, row: object = None, /, *, timeout: float | None = None) -> WhyNot:
        """Find how far each rule gets towards a fact, which is given as for `why`."""
        return make_why_not(*_native.why_not(self._native, fact, row, check_timeout(timeout)))

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(map(Rule._make, _native.rules(self._native)))

    def plan(self, rule: str | Rule) -> str:
        """The steps that a rule would take with the present sizes. It need not be one of the program's."""
        return _native.plan(self._native, rule.text if isinstance(rule, Rule) else rule)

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


def _warn(text: str) -> None:
    if text:
        warnings.warn(text.rstrip(), ProgramWarning, stacklevel=3)


def _require_callable(function: object) -> None:
    if not callable(function):
        raise TypeError(f"expected a callable, not {type(function).__name__}")
