"""Opens problem files: chooses the format and the compression by the file's name."""

import gzip
import io
import lzma
import os
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from . import _core, _dd, _qaplib

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_PIECE = 1 << 18
_FREE, _RATIO = 16 << 20, 200  # real problems compress to a tenth or so


def _kind(path: Path) -> tuple[Callable[..., IO[str]] | None, bool]:
    """How to open the file if it is compressed, and whether it is in QAPLIB's format."""
    name = Path(path.name.lower())
    plain = name.with_suffix("") if name.suffix in _OPENERS else name
    return _OPENERS.get(name.suffix), plain.suffix == ".dat"


def read(given: str | os.PathLike[str]) -> _dd.Models:
    """A file of one problem has it under (0, 1)."""
    path = Path(given)
    opener, is_qaplib = _kind(path)
    text: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "replace"}
    with (
        path.open("rb") as raw,
        opener(raw, "rt", **text) if opener else io.TextIOWrapper(raw, **text) as file,
    ):
        read_piece, size = (file.readline, _qaplib.MAX_LINE) if is_qaplib else (file.read, _PIECE)
        pieces: Iterator[str] = iter(lambda: read_piece(size), "")
        if opener:
            pieces = _within_ratio(pieces, raw)
        try:
            return {(0, 1): _qaplib.parse(pieces)} if is_qaplib else _dd.parse(pieces)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
            raise ValueError(f"{path}: damaged, or not a {path.suffix} file: {error}") from None


def _within_ratio(pieces: Iterator[str], compressed: IO[bytes]) -> Iterator[str]:
    """Stops a small file that expands without end, long before it reaches any other limit."""
    characters, allowed = 0, _FREE
    for piece in pieces:
        characters += len(piece)
        if characters > allowed and characters > (allowed := _FREE + _RATIO * compressed.tell()):
            raise ValueError(
                f"it expands to over 16 MB and {_RATIO} times its size; "
                "if that is right, decompress it first"
            )
        yield piece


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
        with (opener or open)(unfinished, "wt", encoding="ascii", newline="\n") as file:
            file.writelines(pieces)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
