"""Finds the way by which facts reach the library: as tensors, as an Arrow stream or as rows.

It imports no library whose objects it takes, as whoever has such an object has done that.
"""

import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, Literal, TypeAlias

from . import _columns, _native, _times
from ._errors import InputError
from ._values import ColumnType

Picks: TypeAlias = Sequence[Hashable]
Nulls: TypeAlias = Literal["error", "skip"]

_CUDA_DEVICES = (2, 13)  # DLPack's numbers for device memory and managed memory.
_LEGACY_DEFAULT_STREAM = 1


def change(
    database: _native.Database, relation: str, facts: Any, picks: Picks | None, nulls: Nulls, *, removes: bool
) -> int:
    """Insert the facts, or remove them and return how many there were."""
    if isinstance(facts, str | bytes) or not (isinstance(facts, Iterable) or _is_tensor(facts) or _is_arrow(facts)):
        raise TypeError(f"facts must be rows, columns, a tensor or a table, not {type(facts).__name__}")
    if nulls not in ("error", "skip"):
        raise ValueError(f"nulls must be 'error' or 'skip', not {nulls!r}")
    if isinstance(picks, str | bytes):
        raise TypeError("columns must be a list of names or places")
    picks = None if picks is None else list(picks)
    skips_nulls = nulls == "skip"
    target = database.relation(relation)

    if _is_instance(facts, "pandas", "Series"):
        facts = facts.to_frame()
    is_frame = _is_instance(facts, "pandas", "DataFrame")
    if is_frame and picks is not None:
        # The columns that are left out may be such as Arrow refuses.
        facts = facts.iloc[:, _columns.pick(target, list(facts.columns), picks)]
        facts, picks = facts.set_axis([name for name, _ in target.columns()], axis="columns"), None
    if is_frame and _suits_arrow(facts):
        # Arrow would take the index for a column.
        facts, is_frame = facts.reset_index(drop=True), False

    if _is_arrow(facts) and not is_frame:
        stream = facts.__arrow_c_stream__()
        titles = _native.arrow_names(stream)
        if picks is None:
            _columns.choose(target, titles)
        places = [] if picks is None else _columns.pick(target, titles or [getattr(facts, "name", 0)], picks)
        return database.change_arrow(relation, stream, places, removes, skips_nulls)

    names: Sequence[Hashable]
    is_keyed = is_frame or isinstance(facts, Mapping)
    if is_keyed:
        named = list(facts.items())
        names, columns = [name for name, _ in named], [column for _, column in named]
    elif isinstance(facts, tuple | list) and facts and all(_is_tensor(part) or _is_arrow(part) for part in facts):
        if picks is None and all(_is_instance(part, "pandas", "Series") for part in facts):
            _columns.doubt_series(target, facts)
        names, columns = [getattr(part, "name", None) or at for at, part in enumerate(facts)], list(facts)
    elif _is_array_of_times(facts) or (picks is not None and _holds_numbers(facts)):
        names, columns = _split(facts)
    elif _holds_numbers(facts):
        return database.change_tensors(relation, [_export(facts)], removes)
    else:
        names, rows = _named_rows(facts)
        if picks is not None:
            rows = _pick_fields(target, names, rows, picks)
        elif names:
            _columns.choose(target, names, by_name=False)
        return database.change_rows(relation, rows, removes, skips_nulls)

    places = _columns.choose(target, names, by_name=is_keyed) if picks is None else _columns.pick(target, names, picks)
    return _change_columns(database, target, [columns[at] for at in places], removes, skips_nulls)


def _suits_arrow(frame: Any) -> bool:
    """PyArrow refuses most objects and repeated names, and would take NaN for a null."""
    has_plain_types = all(dtype != "object" and dtype.kind != "f" for dtype in frame.dtypes)
    return has_plain_types and frame.columns.is_unique and find_spec("pyarrow") is not None


def _change_columns(
    database: _native.Database, target: _native.Relation, columns: Sequence[Any], removes: bool, skips_nulls: bool
) -> int:
    relation = target.name()
    columns = [_from_pandas(column) for column in columns]
    if len(columns) == len(target.columns()):
        columns = [_count_times(column, type) for column, (_, type) in zip(columns, target.columns(), strict=True)]
    if columns and all(map(_holds_numbers, columns)):
        return database.change_tensors(relation, [_export(column) for column in columns], removes)
    if any(isinstance(column, str | bytes) or not isinstance(column, Iterable) for column in columns):
        raise InputError(f"each column of {relation} must be a sequence of values")
    lists = [list(_values(column)) for column in columns]
    if len(set(map(len, lists))) > 1:
        raise InputError(f"the columns of {relation} differ in length: {', '.join(str(len(x)) for x in lists)}")
    return database.change_rows(relation, zip(*lists, strict=True), removes, skips_nulls)


def _count_times(column: Any, type: ColumnType) -> Any:
    """NumPy's times as integers, if all of them can be that at once. Otherwise they are converted one by one."""
    is_plain = _is_array_of_times(column) and column.dtype.kind in "mM" and not _is_masked(column)
    counts = _times.count_array(column) if is_plain and type in ("number", "unsigned") else None
    return column if counts is None else counts


def _split(array: Any) -> tuple[Sequence[Hashable], list[Any]]:
    """The names and the columns of an array or a tensor."""
    if names := getattr(array.dtype, "names", None):
        return names, [array[name] for name in names]
    if array.ndim not in (1, 2):
        raise InputError(f"an array of facts has one or two dimensions, not {array.ndim}")
    columns = [array] if array.ndim == 1 else [array[:, at] for at in range(array.shape[1])]
    return range(len(columns)), columns


def _pick_fields(
    target: _native.Relation, names: Sequence[Hashable], rows: Iterator[Any], picks: Picks
) -> Iterator[list[Any]]:
    places = None
    for number, row in enumerate(rows, 1):
        fields = row if hasattr(row, "__len__") and not isinstance(row, str | bytes) else (row,)
        if isinstance(fields, Mapping):
            yield [list(fields.values())[at] for at in _columns.pick(target, list(fields), picks)]
            continue
        places = places or _columns.pick(target, names or range(len(fields)), picks)
        if places and max(places) >= len(fields):
            raise InputError(f"{target.name()}: row {number}: there is no column {max(places)}, counted from 0")
        yield [fields[at] for at in places]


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
    if dtype.kind in "mM":
        # NumPy would make a timestamp of Arrow's date. The base of a type with a time zone is UTC.
        return list(column) if hasattr(dtype, "pyarrow_dtype") else column.to_numpy(dtype.base)
    return column.to_numpy() if dtype.kind in "biuf" else list(column)


def _is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_arrow(value: Any) -> bool:
    return hasattr(value, "__arrow_c_stream__")


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "__dlpack__")


def _holds_numbers(value: Any) -> bool:
    if _is_instance(value, "numpy", "ndarray"):
        # A column without values is of floats by default, whatever it was meant for.
        is_plain = value.shape != (0,) and not _is_masked(value)
        return is_plain and value.dtype.kind in "biuf"
    # An Arrow array has the method whatever it holds.
    return _is_tensor(value) and not hasattr(value, "to_pylist")


def _holds_times(dtype: Any) -> bool:
    return dtype.base.kind in "mM" or any(_holds_times(dtype.base[name]) for name in dtype.base.names or ())


def _is_array_of_times(value: Any) -> bool:
    return _is_instance(value, "numpy", "ndarray") and _holds_times(value.dtype)


def _is_masked(value: Any) -> bool:
    return _is_instance(value, "numpy.ma", "MaskedArray")


def _nanoseconds(array: Any) -> list[int | None] | None:
    """The counts of an array of Polars or PyArrow, if it holds times in nanoseconds."""
    if _is_instance(array, "polars", "Series"):
        if getattr(array.dtype, "time_unit", None) == "ns" or array.dtype == sys.modules["polars"].Time:
            return list(array.to_physical())
    elif hasattr(array, "to_pylist") and getattr(getattr(array, "type", None), "unit", None) == "ns":
        return list(array.cast("int64").to_pylist())
    return None


def _values(array: Any) -> Any:
    """Python's own values, if Arrow, a data frame or NumPy holds them. Times keep their unit and all their digits."""
    if _is_array_of_times(array):
        return list(array.filled("NaT") if _is_masked(array) else array)
    if (counts := _nanoseconds(array)) is not None:
        return [None if count is None else _times.Nanoseconds(count) for count in counts]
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
