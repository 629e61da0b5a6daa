"""Finds the way by which facts reach the library: as tensors, as an Arrow stream or as rows.

It imports no library whose objects it takes, as whoever has such an object has done that.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any

from . import _columns, _native
from ._errors import InputError

_CUDA_DEVICES = (2, 13)  # DLPack's numbers for device memory and managed memory.
_LEGACY_DEFAULT_STREAM = 1


def change(database: _native.Database, relation: str, facts: Any, *, removes: bool) -> int:
    """Insert the facts, or remove them and return how many there were."""
    if isinstance(facts, str | bytes) or not (isinstance(facts, Iterable) or _is_tensor(facts) or _is_arrow(facts)):
        raise TypeError(f"facts must be rows, columns, a tensor or a table, not {type(facts).__name__}")

    if _is_instance(facts, "pandas", "Series"):
        facts = facts.to_frame()
    is_frame = _is_instance(facts, "pandas", "DataFrame")
    if is_frame and _suits_arrow(facts):
        # Arrow would take the index for a column.
        facts, is_frame = facts.reset_index(drop=True), False

    if _is_arrow(facts) and not is_frame:
        stream = facts.__arrow_c_stream__()
        _columns.choose(database.relation(relation), _native.arrow_names(stream))
        return database.change_arrow(relation, stream, removes)
    if is_frame or isinstance(facts, Mapping):
        named = list(facts.items())
        columns = [named[at][1] for at in _columns.choose(database.relation(relation), [name for name, _ in named])]
        return _change_columns(database, relation, columns, removes)
    if isinstance(facts, tuple | list) and facts and all(_is_tensor(part) or _is_arrow(part) for part in facts):
        if all(_is_instance(part, "pandas", "Series") for part in facts):
            _columns.doubt_series(database.relation(relation), facts)
        titles = [str(getattr(part, "name", "")) for part in facts]
        _columns.choose(database.relation(relation), titles, by_name=False)
        return _change_columns(database, relation, facts, removes)
    if _holds_numbers(facts):
        return database.change_tensors(relation, [_export(facts)], removes)
    names, rows = _named_rows(facts)
    if names:
        _columns.choose(database.relation(relation), names, by_name=False)
    return database.change_rows(relation, rows, removes)


def _suits_arrow(frame: Any) -> bool:
    """PyArrow refuses most objects and repeated names, and would take NaN for a null."""
    has_plain_types = all(dtype != "object" and dtype.kind != "f" for dtype in frame.dtypes)
    return has_plain_types and frame.columns.is_unique and find_spec("pyarrow") is not None


def _change_columns(database: _native.Database, relation: str, columns: Sequence[Any], removes: bool) -> int:
    columns = [_from_pandas(column) for column in columns]
    if columns and all(map(_holds_numbers, columns)):
        return database.change_tensors(relation, [_export(column) for column in columns], removes)
    if any(isinstance(column, str | bytes) or not isinstance(column, Iterable) for column in columns):
        raise InputError(f"each column of {relation} must be a sequence of values")
    lists = [list(_values(column)) for column in columns]
    if len(set(map(len, lists))) > 1:
        raise InputError(f"the columns of {relation} differ in length: {', '.join(str(len(x)) for x in lists)}")
    return database.change_rows(relation, zip(*lists, strict=True), removes)


def _named_rows(facts: Any) -> tuple[Sequence[str], Iterator[Any]]:
    """The names of the fields, if the rows are named tuples, a MultiIndex's or a structured array's, and the rows."""
    rows = iter(_values(_from_pandas(facts)))
    if _is_instance(facts, "numpy", "ndarray"):
        return facts.dtype.names or (), rows
    if _is_instance(facts, "pandas", "MultiIndex"):
        return list(facts.names), rows
    first = list(islice(rows, 1))
    return getattr(first[0], "_fields", ()) if first else (), chain(first, rows)


def _from_pandas(column: Any) -> Any:
    """A column of pandas as an array or a list, with None for what is missing. Anything else as it is."""
    kinds = (("pandas", "Series"), ("pandas", "Index"), ("pandas.api.extensions", "ExtensionArray"))
    if not any(_is_instance(column, *kind) for kind in kinds):
        return column
    dtype = column.dtype
    # NumPy's types have no missing value, and NaN among floats is a value unless the type has NA.
    has_nulls = hasattr(dtype, "na_value") and not (dtype.kind == "f" and isinstance(dtype.na_value, float))
    if has_nulls and column.isna().any():
        return [None if is_null else value for value, is_null in zip(column, column.isna(), strict=True)]
    return column.to_numpy() if dtype.kind in "biufmM" else list(column)


def _is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_arrow(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "__dlpack__")


def _holds_numbers(value: Any) -> bool:
    if _is_instance(value, "numpy", "ndarray"):
        # A column without values is of floats by default, whatever it was meant for.
        is_plain = value.shape != (0,) and not _is_instance(value, "numpy.ma", "MaskedArray")
        return is_plain and value.dtype.kind in "biuf"
    # An Arrow array has the method whatever it holds.
    return _is_tensor(value) and not hasattr(value, "to_pylist")


def _holds_times(dtype: Any) -> bool:
    return dtype.base.kind in "mM" or any(_holds_times(dtype.base[name]) for name in dtype.base.names or ())


def _values(array: Any) -> Any:
    """Python's own values, if Arrow, a data frame or NumPy holds them."""
    # NumPy would give some units as bare integers.
    if _is_instance(array, "numpy", "ndarray") and array.size and _holds_times(array.dtype):
        raise InputError(f"an array of {array.dtype} holds times; make them numbers, in the program's unit, or text")
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(array, method):
            return getattr(array, method)()
    return array


def _export(tensor: Any) -> object:
    if _is_instance(tensor, "numpy", "ndarray"):
        dtype = "float32" if tensor.dtype.char == "e" else tensor.dtype.newbyteorder("=")
        is_whole = tensor.flags.aligned and all(stride % tensor.itemsize == 0 for stride in tensor.strides)
        # Older releases of NumPy give no DLPack capsule for an array that is read-only.
        return memoryview(tensor.astype(dtype, copy=not is_whole))
    options = {"stream": _LEGACY_DEFAULT_STREAM} if tensor.__dlpack_device__()[0] in _CUDA_DEVICES else {}
    with _select_gpu_of(tensor):
        try:
            return tensor.__dlpack__(max_version=(1, 0), **options)
        except TypeError:
            return tensor.__dlpack__(**options)


def _select_gpu_of(tensor: Any) -> AbstractContextManager[Any]:
    """PyTorch and CuPy take a stream to be one of their current device, which need not be the tensor's."""
    selection: AbstractContextManager[Any] = nullcontext()
    if _is_instance(tensor, "torch", "Tensor") and tensor.is_cuda:
        selection = sys.modules["torch"].cuda.device(tensor.device)
    elif _is_instance(tensor, "cupy", "ndarray") and tensor.device != sys.modules["cupy"].cuda.Device():
        selection = tensor.device
    return selection
