"""A Datalog engine for GPUs."""

from . import _native
from ._callbacks import DEBUG_LISTENER_INTERFACE, DebugEvent, TensorView
from ._database import Database
from ._errors import (
    DeviceFailureError,
    DeviceUnavailableError,
    Diagnostic,
    Error,
    InputError,
    NotConvergedError,
    NotReadyError,
    OutOfMemoryError,
    OutputError,
    ProgramError,
    ProgramWarning,
    QueryError,
    UnknownNameError,
    UsageError,
)
from ._explanations import Attempt, GraphFlags, Proof, Rule, WhyNot
from ._native import built_with_cuda
from ._profile import Profile
from ._query import Query
from ._receipt import Receipt, Stratum
from ._tables import Relation, Rows, Tensor
from ._transaction import Transaction
from ._values import Branch, Column

__version__ = _native.version()

__all__ = [
    "DEBUG_LISTENER_INTERFACE",
    "Attempt",
    "Branch",
    "Column",
    "Database",
    "DebugEvent",
    "DeviceFailureError",
    "DeviceUnavailableError",
    "Diagnostic",
    "Error",
    "GraphFlags",
    "InputError",
    "NotConvergedError",
    "NotReadyError",
    "OutOfMemoryError",
    "OutputError",
    "Profile",
    "ProgramError",
    "ProgramWarning",
    "Proof",
    "Query",
    "QueryError",
    "Receipt",
    "Relation",
    "Rows",
    "Rule",
    "Stratum",
    "Tensor",
    "TensorView",
    "Transaction",
    "UnknownNameError",
    "UsageError",
    "WhyNot",
    "built_with_cuda",
]

# Tracebacks and pickles then give the public names.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
