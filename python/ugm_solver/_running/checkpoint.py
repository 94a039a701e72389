"""A stopped search as a file: JSON in gzip, whose checksum shows any damage."""

import gzip
import json
import os
import zlib
from pathlib import Path
from typing import Any

from .. import _core
from .._io.writing import replacing

_FORMAT, _VERSION = "ugm checkpoint", 1
_MAX_BYTES = 1 << 29  # unpacked; a frontier of 100,000 subproblems takes a tenth of it


class Checkpoint:
    def __init__(self, path: object) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"checkpoint must be the name of a file, not {path!r}")
        self.path = Path(path).absolute()

    def load(self) -> dict[str, Any] | None:
        """The saved search, or None if there is no file yet."""
        if not self.path.exists():
            if not self.path.parent.is_dir():
                raise FileNotFoundError(f"checkpoint: there is no folder {self.path.parent}")
            return None
        try:
            with gzip.open(self.path) as file:
                content = file.read(_MAX_BYTES + 1)
            if len(content) > _MAX_BYTES:
                raise ValueError(f"it holds more than the limit of {_MAX_BYTES >> 20} MB")
            saved = json.loads(content or "null")
            if not isinstance(saved, dict) or saved.get("format") != _FORMAT:
                raise ValueError("it holds something else" if content else "it is empty")
            if saved["version"] == _VERSION:
                _core.check_saved_search(saved["search"])
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError) as error:
            raise self.refusal(f"it is damaged, or no checkpoint: {error}") from None
        except (KeyError, TypeError, RuntimeError):
            raise self.refusal("it is damaged: a field is missing or of another kind") from None
        if saved["version"] != _VERSION:
            raise self.refusal(
                f"it has version {saved['version']}, and this release reads {_VERSION}"
            )
        return dict(saved["search"])

    def save(self, search: dict[str, Any]) -> None:
        saved = {"format": _FORMAT, "version": _VERSION, "search": search}
        content = json.dumps(saved, separators=(",", ":"), check_circular=False)
        with replacing(self.path) as unfinished:
            unfinished.write_bytes(gzip.compress(content.encode(), 1, mtime=0))

    def refusal(self, cause: str) -> ValueError:
        return ValueError(
            f"cannot go on from the checkpoint {self.path}: {cause}. "
            "To start afresh, remove it or name another file"
        )
