import math
import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TypeAlias, TypedDict

from . import _native

Path: TypeAlias = str | PathLike[str]


class Options(TypedDict, total=False):
    device: str
    """One of "auto", "cpu", "gpu" and "gpu:N", the GPU that CUDA numbers N."""
    threads: int
    memory_limit: int | str | None
    include_directories: Sequence[Path]
    macros: Sequence[str]
    preprocess: bool
    preprocessor: str
    legacy: bool
    pragmas: Mapping[str, str]
    silenced_warnings: Sequence[str]
    libraries: Sequence[str]
    library_directories: Sequence[Path]


def to_native(options: Options) -> _native.Options:
    native = _native.Options()
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise TypeError(f"unknown option {name!r}; the options are {', '.join(Options.__annotations__)}")
        try:
            if name == "pragmas":
                for key, setting in dict(options["pragmas"]).items():
                    native.add_pragma(key, setting)
            else:
                setattr(native, name, parse_size(options["memory_limit"]) if name == "memory_limit" else value)
        except TypeError:
            raise TypeError(f"{name} cannot be {value!r}") from None
    return native


def run_options(
    timeout: float | None, max_iterations: int | None, memory_limit: int | str | None, profile: bool
) -> _native.RunOptions:
    if max_iterations is not None and max_iterations < 0:
        raise ValueError(f"max_iterations cannot be {max_iterations!r}")
    return _native.run_options(check_timeout(timeout), max_iterations, parse_size(memory_limit), bool(profile))


def check_timeout(timeout: float | None) -> float | None:
    if timeout is not None and not timeout >= 0:
        raise ValueError(f"timeout must be a number of seconds, not {timeout!r}")
    return timeout


def parse_size(size: int | str | None) -> int | None:
    """Read a number of bytes, or a text such as "200M" or "1.5G"."""
    if size is None:
        return None
    amount = math.nan
    if not isinstance(size, str):
        amount = size
    elif match := re.fullmatch(r"(\d+(?:\.\d+)?)([KMGT]?)", size.upper()):
        amount = float(match[1]) * 1024 ** ["", "K", "M", "G", "T"].index(match[2])
    if not 1 <= amount < 2**64:
        raise ValueError(f"memory_limit must be a number of bytes or a size such as '200M' or '40G', not {size!r}")
    return int(amount)
