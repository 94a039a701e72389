"""Opens problem files: chooses the format and the compression by the file's name."""

import gzip
import lzma
import os
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from . import _core, _dd, _qaplib

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_PIECE = 1 << 18


def _kind(path: Path) -> tuple[Callable[..., IO[str]], bool]:
    """How to open the file, and whether it is in QAPLIB's format."""
    name = Path(path.name.lower())
    plain = name.with_suffix("") if name.suffix in _OPENERS else name
    return _OPENERS.get(name.suffix, open), plain.suffix == ".dat"


def read(given: str | os.PathLike[str]) -> _core.Model:
    path = Path(given)
    opener, is_qaplib = _kind(path)
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
        try:
            if is_qaplib:
                return _qaplib.parse(file)
            return _dd.parse(iter(lambda: file.read(_PIECE), ""))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise ValueError(f"{path}: damaged, or not a {path.suffix} file: {error}") from None


def write(model: _core.Model, given: str | os.PathLike[str]) -> None:
    """Replaces the file only once the new one is complete."""
    path = Path(given)
    opener, is_qaplib = _kind(path)
    pieces = _qaplib.text(model) if is_qaplib else _dd.text(model)
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    unfinished = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with opener(unfinished, "wt", encoding="ascii", newline="\n") as file:
            file.writelines(pieces)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
