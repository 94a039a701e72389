"""Where downloads and features are kept, and how files are written."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_ABANDONED = 3600  # seconds without a change, after which no writer can still be at work


def cache_folder() -> Path:
    return Path(os.environ.get("UGM_CACHE") or user_cache_path("ugm"))


def remove_partial_files(folder: Path, older_than: float = _ABANDONED) -> None:
    """What killed writers have left."""
    for path in folder.glob(".*.partial"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime >= older_than:
                path.unlink()


_tidy_once = cache(remove_partial_files)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to. `path` gets the whole of it, or stays as it was."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    _tidy_once(path.parent)
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
