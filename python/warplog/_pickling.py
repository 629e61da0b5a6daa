"""A database as the bytes of a checkpoint."""

import pathlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native


def to_bytes(database: _native.Database) -> bytes:
    with _temporary_file() as file:
        database.checkpoint(file)
        return file.read_bytes()


def from_bytes(checkpoint: bytes, options: _native.Options) -> _native.Database:
    with _temporary_file() as file:
        file.write_bytes(checkpoint)
        return _native.open(file, options)


@contextmanager
def _temporary_file() -> Iterator[pathlib.Path]:
    with tempfile.TemporaryDirectory(prefix="warplog-") as directory:
        yield pathlib.Path(directory, "pickle.warplog")
