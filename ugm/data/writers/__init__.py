"""Writes files of landmarks. Each module here knows one kind of file."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...io.files import replacing
from ..formats import Landmarks, lists
from . import coco, tables, tps

WRITERS = {
    "csv": tables.plain,
    "coco": coco.write,
    "tps": tps.write,
    "dlc": tables.deeplabcut,
}
_SUFFIXES = {".csv": "csv", ".json": "coco", ".tps": "tps"}


def format_of(path: Path, format: str | None = None) -> str:
    """The key of `WRITERS` that is asked for, or else the one that the suffix stands for."""
    if format is None and path.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"{path} must end in .csv, .json or .tps")
    if format not in (None, *WRITERS):
        raise ValueError(f"the format must be one of {', '.join(WRITERS)}, not {format!r}")
    return format or _SUFFIXES[path.suffix.lower()]


def write_landmarks(
    path: str | os.PathLike[str], objects: Iterable[Landmarks], format: str | None = None
) -> None:
    """The file gets all of them, or stays as it was."""
    path = Path(path)
    write = WRITERS[format_of(path, format)]
    with replacing(path) as partial:
        partial.write_bytes(write(list(map(_checked, objects)), path).encode("utf-8", "replace"))


def _checked(each: Landmarks) -> Landmarks:
    points, names = lists.as_rows(each.points), tuple(map(str, each.names))
    rated = None if each.confidence is None else np.asarray(each.confidence, float)
    if len(names) not in (0, len(points)) or (rated is not None and rated.shape != (len(points),)):
        raise ValueError(f"{each.image} needs a name and a confidence for each point, or none")
    points = np.where(np.isfinite(points).all(1, keepdims=True), points, np.nan)
    return replace(each, points=points, names=names, confidence=rated)
