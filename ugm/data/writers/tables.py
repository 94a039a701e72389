"""Writes landmarks for spreadsheets: as a plain table, or as DeepLabCut does."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..formats.cells import guarded
from ..formats.landmarks import DECIMALS, Landmarks
from ..formats.table import is_clip


def _text(rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return round(value, DECIMALS) if math.isfinite(value) else ""
        return guarded(value) if isinstance(value, str) else value

    csv.writer(file := io.StringIO(), lineterminator="\n").writerows(map(cell, row) for row in rows)
    text = file.getvalue()
    return text if text.isascii() else "\ufeff" + text  # by which Excel knows UTF-8


def _numbers(each: Landmarks) -> list[list[float]]:
    rated = np.full(len(each.points), np.nan) if each.confidence is None else each.confidence
    return np.c_[each.points, rated].tolist()  # type: ignore[no-any-return]


def plain(objects: Sequence[Landmarks], path: Path) -> str:
    """A row for each keypoint. Objects and classes get a column only if there are several."""
    titles = ["image", "object", "class", "name", "x", "y", "confidence"]
    rows: list[Sequence[object]] = [titles]
    count = Counter[str]()
    for each in objects:
        count[image := each.image_from(path)] += 1
        for name, numbers in zip(each.labels, _numbers(each), strict=True):
            rows.append([image, count[image], each.category, name, *numbers])
    unused = {"object": len(count) == len(objects), "class": len({o.category for o in objects}) < 2}
    kept = [column for column, title in enumerate(titles) if not unused.get(title)]
    return _text([row[column] for column in kept] for row in rows)


def deeplabcut(objects: Sequence[Landmarks], path: Path) -> str:
    """As its predictions, or as its labels if the file is called CollectedData_SCORER.csv."""
    prefix, _, scorer = path.stem.partition("_")
    labels = prefix == "CollectedData" and bool(scorer)
    axes = ["x", "y"] if labels else ["x", "y", "likelihood"]
    names = list(dict.fromkeys(name for each in objects for name in each.labels))
    places = [[each.image_from(path)] for each in objects]
    if is_clip(path) and not any("/" in image for (image,) in places):
        places = [["labeled-data", path.absolute().parent.name, image] for (image,) in places]
    gap = [""] * (len(places[0]) - 1 if places else 0)
    rows: list[Sequence[object]] = [
        ["scorer", *gap, *[scorer if labels else "ugm"] * (len(names) * len(axes))],
        ["bodyparts", *gap, *(name for name in names for _ in axes)],
        ["coords", *gap, *axes * len(names)],
    ]
    for place, each in zip(places, objects, strict=True):
        own = dict(zip(each.labels, _numbers(each), strict=True))
        if len(own) < len(each.points):
            raise ValueError("DeepLabCut's table needs a name of its own for each keypoint")
        rows.append([*place, *(v for n in names for v in own.get(n, [math.nan] * 3)[: len(axes)])])
    return _text(rows)
