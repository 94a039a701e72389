"""Writes landmarks as a plain table, in which a spreadsheet leaves all names as they are."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ugm_solver._io.cells import guarded

from ..landmarks import DECIMALS, Landmarks


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return round(value, DECIMALS) if math.isfinite(value) else ""
        return value

    csv.writer(file := io.StringIO(), lineterminator="\n").writerows(map(cell, row) for row in rows)
    return file.getvalue()


def numbers(each: Landmarks) -> list[list[float]]:
    """Each keypoint's x, y and confidence."""
    rated = np.full(len(each.points), np.nan) if each.confidence is None else each.confidence
    return np.c_[each.points, rated].tolist()  # type: ignore[no-any-return]


def path_cell(name: str) -> str:
    """An apostrophe would keep it as text too, but it would then name no file."""
    return name if guarded(name) == name else f"./{name}"


def write(objects: Sequence[Landmarks], path: Path) -> str:
    """A row for each keypoint. Columns that would say nothing are left out."""
    titles = ["image", "frame", "object", "class", "name", "x", "y", "confidence", "scale"]
    titles += ["radius"]
    rows: list[Sequence[object]] = [titles]
    count = Counter[object]()
    named = [(o.image, o.frame, o.individual) for o in objects if o.individual]
    unique = len(set(named)) == len(named)
    for each in objects:
        count[picture := (path_cell(each.image_from(path)), each.frame or 0)] += 1
        who = guarded(each.individual) if each.individual and unique else count[picture]
        place = *picture, who, guarded(each.category)
        scale = f"{each.scale:.10g}" if each.scale else ""
        radii = [""] * len(each.points) if each.radius is None else each.radius.tolist()
        for name, values, radius in zip(each.labels, numbers(each), radii, strict=True):
            rows.append([*place, guarded(name), *values, scale, radius])
    used = {
        "frame": any(each.frame is not None for each in objects),
        "object": len(count) < len(objects) or any(each.individual for each in objects),
        "class": len({each.category for each in objects}) > 1,
        "scale": any(each.scale for each in objects),
        "radius": any(each.radius is not None for each in objects),
    }
    kept = [column for column, title in enumerate(titles) if used.get(title, True)]
    text = as_csv([row[column] for column in kept] for row in rows)
    return text if text.isascii() else "\ufeff" + text  # by which Excel knows UTF-8
