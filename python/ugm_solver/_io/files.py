"""Opens problem files: chooses the format and the compression by the file's name."""

import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, AnyStr, TypeAlias

from .. import _core
from .._input.pace import heed
from . import dd, lp, qaplib
from .writing import replacing

_Opener: TypeAlias = Callable[..., IO[str]] | None

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_DD_HEADER = re.compile(r"p \d+ \d+ \d+ \d+$")  # releases wrote .dd text under .qap names
_WRITERS = {
    **dict.fromkeys((".dd", ".txt", ""), dd.text),
    **dict.fromkeys((".dat", ".qap"), qaplib.text),
    ".lp": lp.text,
}
_PIECE = 1 << 18
_BITE = 1 << 15  # xz takes some 20 ms for so many characters, and hears no Ctrl-C meanwhile
_FREE, _RATIO = 16 << 20, 200  # real problems compress to a tenth or so


def _kind(path: Path) -> tuple[_Opener, str]:
    """How to open the file if it is compressed, and the suffix that names its format."""
    name = Path(path.name.lower())
    plain = name.with_suffix("") if name.suffix in _OPENERS else name
    return _OPENERS.get(name.suffix), plain.suffix


def read(given: str | os.PathLike[str]) -> dd.Models:
    """A file of one problem has it under (0, 1)."""
    path = Path(given)
    opener, suffix = _kind(path)
    with _blamed(path):
        if suffix == ".lp":
            raise ValueError("a .lp file is for MIP solvers; only .dd and QAPLIB files are read")
        with _opened(path, opener, suffix) as (is_qaplib, pieces):
            return {(0, 1): qaplib.parse(pieces)} if is_qaplib else dd.parse(pieces)


def format_suffix(path: Path) -> str:
    """In lower case, and without that of the compression."""
    return _kind(path)[1]


@contextmanager
def contents(path: Path) -> Iterator[Iterator[bytes]]:
    """Any file's bytes, decompressed, in pieces. An error within names the file."""
    opener = _OPENERS.get(path.suffix.lower())
    with _blamed(path), path.open("rb") as raw, opener(raw) if opener else raw as file:
        pieces = iter(partial(file.read, _PIECE), b"")
        yield _within_ratio(pieces, raw) if opener else pieces


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{path}: damaged, or not a {path.suffix} file: {error}") from None


@contextmanager
def _opened(path: Path, opener: _Opener, suffix: str) -> Iterator[tuple[bool, Iterator[str]]]:
    """Whether it is a QAPLIB file, and its text: by lines if it is."""
    text: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "replace"}
    with (
        path.open("rb") as raw,
        opener(raw, "rt", **text) if opener else io.TextIOWrapper(raw, **text) as file,
    ):
        first = file.readline(qaplib.MAX_LINE)
        is_qaplib = suffix == ".dat" or (suffix == ".qap" and not _DD_HEADER.match(first))
        rest = partial(file.readline, qaplib.MAX_LINE) if is_qaplib else partial(file.read, _PIECE)
        pieces = _paced(chain([first], iter(rest, "")))
        yield is_qaplib, _within_ratio(pieces, raw) if opener else pieces


def _paced(pieces: Iterator[str]) -> Iterator[str]:
    characters = 0
    for piece in pieces:
        if characters >= _PIECE:
            heed()
            characters = 0
        characters += len(piece)
        yield piece


def _within_ratio(pieces: Iterator[AnyStr], compressed: IO[bytes]) -> Iterator[AnyStr]:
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
    if suffix not in _WRITERS:
        raise ValueError(
            f"cannot write {path}: the formats are .dd, .lp, and .dat or .qap for QAPLIB, but not "
            f"{suffix}; add .gz or .xz to compress"
        )
    with replacing(path) as unfinished:
        with (opener or open)(unfinished, "wt", encoding="ascii", newline="\n") as file:
            characters = sum(
                file.write(piece[start : start + _BITE])
                for piece in _WRITERS[suffix](model)
                for start in range(0, len(piece), _BITE)
            )
        if opener and characters > _FREE and suffix != ".lp":
            _check_ratio(unfinished, path)


def _check_ratio(written: Path, path: Path) -> None:
    try:
        with _opened(written, *_kind(path)) as (_, pieces):
            for _piece in pieces:
                pass
    except ValueError:
        raise ValueError(
            f"cannot write {path}: read refuses a file that expands to over 16 MB and {_RATIO} "
            f"times its size, as this would; leave {path.suffix} out"
        ) from None
