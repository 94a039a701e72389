"""Opens a NumPy .npz archive of plain arrays, which runs no code when it is read."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_DAMAGE = (
    *(KeyError, IndexError, TypeError, ValueError, EOFError, MemoryError, OSError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error),
)


@contextmanager
def archive_of(what: str, path: str | os.PathLike[str]) -> Iterator[Any]:
    """Within this, whatever a damaged file can raise becomes a ValueError that names the file."""
    with open(path, "rb") as file:
        if not zipfile.is_zipfile(file):
            raise ValueError(f"{path} is not {what}, or is cut short")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                yield archive
        except _DAMAGE as error:
            cause = f"a part is missing ({error})" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} cannot be read as {what}: {cause}") from None
