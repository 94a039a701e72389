"""Opens problem files: chooses the format and the compression by the file's name."""

import gzip
import io
import lzma
import os
import re
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from .. import _core
from . import dd, qaplib

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_DD_HEADER = re.compile(r"p \d+ \d+ \d+ \d+$")  # as `write` puts it in a .qap file
_PIECE = 1 << 18
_FREE, _RATIO = 16 << 20, 200  # real problems compress to a tenth or so


def _kind(path: Path) -> tuple[Callable[..., IO[str]] | None, str]:
    """How to open the file if it is compressed, and the suffix that names its format."""
    name = Path(path.name.lower())
    plain = name.with_suffix("") if name.suffix in _OPENERS else name
    return _OPENERS.get(name.suffix), plain.suffix


def read(given: str | os.PathLike[str]) -> dd.Models:
    """A file of one problem has it under (0, 1)."""
    path = Path(given)
    opener, suffix = _kind(path)
    text: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "replace"}
    with (
        path.open("rb") as raw,
        opener(raw, "rt", **text) if opener else io.TextIOWrapper(raw, **text) as file,
    ):
        try:
            first = file.readline(qaplib.MAX_LINE)
            is_qaplib = suffix == ".dat" or (suffix == ".qap" and not _DD_HEADER.match(first))
            rest = (
                partial(file.readline, qaplib.MAX_LINE) if is_qaplib else partial(file.read, _PIECE)
            )
            pieces: Iterator[str] = chain([first], iter(rest, ""))
            if opener:
                pieces = _within_ratio(pieces, raw)
            return {(0, 1): qaplib.parse(pieces)} if is_qaplib else dd.parse(pieces)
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
    path = Path(given)
    opener, suffix = _kind(path)
    is_qaplib = suffix == ".dat" or (suffix == ".qap" and model.matrices() is not None)
    pieces = qaplib.text(model) if is_qaplib else dd.text(model)
    with (
        replacing(path) as unfinished,
        (opener or open)(unfinished, "wt", encoding="ascii", newline="\n") as file,
    ):
        file.writelines(pieces)


@contextmanager
def replacing(given: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to. That file replaces the given one only once it is complete."""
    path = Path(given)
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    unfinished = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield unfinished
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
