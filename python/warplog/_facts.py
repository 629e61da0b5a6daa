"""Finds the way by which facts reach the library: as tensors, as an Arrow stream or as rows.

It imports no library whose objects it takes, as whoever has such an object has done that.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from . import _native
from ._errors import InputError

_CUDA_DEVICES = (2, 13)  # DLPack's numbers for device memory and managed memory.
_LEGACY_DEFAULT_STREAM = 1


def change(database: _native.Database, relation: str, facts: Any, *, removes: bool) -> int:
    """Insert the facts, or remove them and return how many there were."""
    if isinstance(facts, str | bytes) or not (isinstance(facts, Iterable) or _is_tensor(facts) or _is_arrow(facts)):
        raise TypeError(f"facts must be rows, columns, a tensor or a table, not {type(facts).__name__}")

    if _is_instance(facts, "pandas", "Series"):
        facts = facts.to_frame()
    if _is_instance(facts, "pandas", "DataFrame"):
        # Arrow would take the index for a column, and refuses most objects.
        if find_spec("pyarrow") and all(dtype != "object" and dtype.kind != "f" for dtype in facts.dtypes):
            facts = facts.reset_index(drop=True)
        else:
            named = [(name, column.to_numpy()) for name, column in facts.items()]
            return _change_columns(database, relation, _in_order(database, relation, named), removes)

    if _is_arrow(facts):
        return database.change_arrow(relation, facts.__arrow_c_stream__(), removes)
    if isinstance(facts, Mapping):
        return _change_columns(database, relation, _in_order(database, relation, list(facts.items())), removes)
    if isinstance(facts, tuple | list) and facts and all(_is_tensor(part) or _is_arrow(part) for part in facts):
        return _change_columns(database, relation, facts, removes)
    if _holds_numbers(facts):
        return database.change_tensors(relation, [_export(facts)], removes)
    return database.change_rows(relation, _values(facts), removes)


def _change_columns(database: _native.Database, relation: str, columns: Sequence[Any], removes: bool) -> int:
    if columns and all(map(_holds_numbers, columns)):
        return database.change_tensors(relation, [_export(column) for column in columns], removes)
    if any(isinstance(column, str | bytes) or not isinstance(column, Iterable) for column in columns):
        raise InputError(f"each column of {relation} must be a sequence of values")
    lists = [list(_values(column)) for column in columns]
    if len(set(map(len, lists))) > 1:
        raise InputError(f"the columns of {relation} differ in length: {', '.join(str(len(x)) for x in lists)}")
    return database.change_rows(relation, zip(*lists, strict=True), removes)


def _in_order(database: _native.Database, relation: str, named: list[tuple[Any, Any]]) -> list[Any]:
    """Choose columns as an Arrow stream's are chosen: by name if all the relation's are there."""
    by_name = dict(named)
    names = [name for name, _ in database.relation(relation).columns()]
    if names and all(name in by_name for name in names):
        return [by_name[name] for name in names]
    return [column for _, column in named]


def _is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_arrow(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "__dlpack__")


def _holds_numbers(value: Any) -> bool:
    if _is_instance(value, "numpy", "ndarray"):
        return value.dtype.kind in "biuf" and not _is_instance(value, "numpy.ma", "MaskedArray")
    # An Arrow array has the method whatever it holds.
    return _is_tensor(value) and not hasattr(value, "to_pylist")


def _values(array: Any) -> Any:
    """Python's own values, if Arrow, a data frame or NumPy holds them."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(array, method):
            return getattr(array, method)()
    return array


def _export(tensor: Any) -> object:
    if _is_instance(tensor, "numpy", "ndarray"):
        dtype = "float32" if tensor.dtype == "float16" else tensor.dtype.newbyteorder("=")
        is_whole = tensor.flags.aligned and all(stride % tensor.itemsize == 0 for stride in tensor.strides)
        # Older releases of NumPy give no DLPack capsule for an array that is read-only.
        return memoryview(tensor.astype(dtype, copy=not is_whole))
    options = {"stream": _LEGACY_DEFAULT_STREAM} if tensor.__dlpack_device__()[0] in _CUDA_DEVICES else {}
    try:
        return tensor.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        return tensor.__dlpack__(**options)
