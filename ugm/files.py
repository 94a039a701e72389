"""Where downloads and features are kept, and how files are written."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("UGM_CACHE") or user_cache_path("ugm"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to. `path` gets the whole of it, or stays as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
