"""Files of landmarks, in and out. Each module here knows one format or one part of a table."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...io.files import replacing
from ...io.folders import Folder
from ..samples import reading
from . import coco, ibug, lists, table, table_writers, tps
from .landmarks import Landmarks
from .source import Source, parsed_json

__all__ = ["WRITERS", "Landmarks", "format_of", "read_landmarks", "write_landmarks"]

WRITERS = {
    "csv": table_writers.plain,
    "coco": coco.write,
    "tps": tps.write,
    "dlc": table_writers.deeplabcut,
}
_SUFFIXES = {".csv": "csv", ".json": "coco", ".tps": "tps"}


def read_source(source: Source) -> list[Landmarks]:
    suffix, _ = source.path.suffix.lower(), source.content
    if suffix == ".npy":
        return lists.read_npy(source.path)
    if suffix == ".json":
        data = parsed_json(source.content)
        return coco.read(source, data) if coco.is_coco(data) else lists.read_json(data)
    if suffix == ".tps" or tps.START.search(source.text):
        return tps.read(source)
    return ibug.read(source) if ibug.START.search(source.text) else table.read(source)


def read_landmarks(path: str | os.PathLike[str]) -> list[Landmarks]:
    """Every object in a file of any format, with NaN for keypoints that are not seen."""
    path = Path(path)
    with reading(path):
        found = read_source(Source(path, Folder(path.parent, deep=False)))
    return [replace(each, image=each.image and path.parent / each.image) for each in found]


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
