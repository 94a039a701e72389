"""Reads files of landmarks. Each module here knows one format or one part of a table."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...io.folders import Claim, Folder, disputes
from ...io.images import Stored
from ..landmarks import Landmarks
from ..samples import reading
from . import coco, ibug, lists, table, tps
from .axes import Axes, Written, inside, other_unit, shown, without_padding
from .source import Source, parsed_json


def read_source(source: Source) -> list[Written]:
    suffix, _ = source.path.suffix.lower(), source.content
    if suffix == ".npy":
        found = lists.read_npy(source.path)
    elif suffix == ".json":
        data = parsed_json(source.content)
        found = coco.read(source, data) if coco.is_coco(data) else lists.read_json(data)
    elif suffix == ".tps" or tps.START.search(source.text):
        return tps.read(source)
    elif ibug.START.search(source.text):
        found = ibug.read(source)
    else:
        return table.read(source)
    return list(map(Written, found))


def _claim(source: Source, written: Written) -> Claim | None:
    """Its picture, where the meaning of its numbers depends on that."""
    each, upward = written.landmarks, written.axes.upward and written.landmarks.seen.any()
    if written.axes != Axes():
        try:
            if each.image is None:
                raise ValueError("it names no picture, and none is named like it")
            return source.folder.find(each.image, source.path)
        except ValueError as error:
            if upward:
                raise ValueError(f"{error}; y counts from the picture's bottom") from None
    return None


def _on(stored: Stored, written: Written) -> Landmarks:
    points, size = written.landmarks.points[written.landmarks.seen], written.axes.size(stored)
    if cause := other_unit(points, np.array(size), written.axes):
        raise ValueError(cause)
    if 2 * inside(points, (0, 0, *size)).sum() < len(points):
        raise ValueError(f"most of its points lie outside the picture's {shown(size)}")
    return written.upright(stored)


def placed(source: Source, found: list[Written], picture: Stored | None = None) -> list[Landmarks]:
    """In pixels of their upright pictures. The caller may have that `picture` already."""
    found = [replace(each, landmarks=without_padding(each.landmarks)) for each in found]
    if picture:
        return [_on(picture, written) for written in found]
    claims, objects = [_claim(source, written) for written in found], []
    lost = disputes(filter(None, claims))
    for written, claim in zip(found, claims, strict=True):
        each = written.landmarks
        with reading(each.place or "its object"):
            if claim and claim in lost and written.axes.upward:
                raise ValueError(lost[claim])
            if claim and claim not in lost:
                each = replace(_on(source.folder.stored(claim.file), written), image=claim.file)
            else:
                each = replace(each, image=each.image and source.path.parent / each.image)
        objects.append(each)
    return objects


def read_landmarks(path: str | os.PathLike[str]) -> list[Landmarks]:
    """Reads every object in a file.

    Args:
        path: In any format of `read_points`.

    Returns:
        The objects, with NaN for keypoints that are not seen.

    Raises:
        ValueError: The file is faulty or leaves room for doubt, as for `read_points`.
        OSError: It cannot be opened.
    """
    path = Path(path)
    with reading(path):
        source = Source(path, Folder(path.parent, deep=False))
        return placed(source, read_source(source))
