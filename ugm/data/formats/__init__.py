"""Reads files of landmarks. Each module here knows one format or one part of a table."""

import os
from dataclasses import replace
from pathlib import Path

from ...io.folders import Folder
from ..samples import reading
from . import coco, ibug, lists, table, tps
from .landmarks import Landmarks
from .source import Source, parsed_json

__all__ = ["Landmarks", "read_landmarks"]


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
