"""Where downloads and features are kept, and how files are written."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ugm_solver._io import writing

_ABANDONED = 3600  # seconds without a change, after which no writer can still be at work


def cache_folder() -> Path:
    return Path(os.environ.get("UGM_CACHE") or user_cache_path("ugm"))


def remove_partial_files(folder: Path, older_than: float = _ABANDONED) -> None:
    """What killed writers have left."""
    for path in folder.glob(writing.PARTIAL_FILES):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime >= older_than:
                path.unlink()


_tidy_once = cache(remove_partial_files)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """The solver's safe writer, in a folder that is made if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _tidy_once(path.parent)
    with writing.replacing(path) as partial:
        yield partial
