"""The boxes that objects are cropped to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..formats.axes import inside
from ..landmarks import Box, Points
from ..samples import Sample, as_box

_TIGHT, _ROOM = 0.03, 0.1  # a box with less than the first share to spare gets the second
_LEAST_ROOM = 8  # pixels, for an object of one point


def check_box(box: Box, points: Points, image: Path) -> None:
    """A flat box is fine around points that lie in a line."""
    within = inside(points, box)
    if min(box[2:]) < 0 or (min(box[2:]) == 0 and not within.all()):
        raise ValueError(f"{image.name}: the box {box} has no area")
    if max(box) <= 1 < points.max():
        raise ValueError(f"{image.name}: the box {box} must be in pixels")
    if not within.any():
        raise ValueError(f"{image.name}: the box {box} holds none of its keypoints")


def roomy(box: Box | None, points: Points) -> Box:
    """Tools draw boxes through the outermost keypoints, whose surroundings the model must see."""
    low, high = points.min(0), points.max(0)
    start, end = (np.array(box[:2]), np.add(box[:2], box[2:])) if box else (low, high)
    if box and (np.minimum(low - start, end - high) > _TIGHT * (end - start)).all():
        return box
    room = max(_ROOM * (np.maximum(end, high) - np.minimum(start, low)).max(), _LEAST_ROOM)
    start, end = np.minimum(start, low - room), np.maximum(end, high + room)
    return as_box([*start, *(end - start)])


def boxed(samples: Sequence[Sample]) -> list[Sample]:
    """All objects get a box if any has one, or if pictures show several objects far apart."""
    first: dict[Path, Sample] = {}
    pairs = [(first.setdefault(sample.image, sample), sample) for sample in samples]
    if not any(sample.box or _apart(other, sample) for other, sample in pairs):
        return list(samples)
    return [replace(sample, box=sample.box or roomy(None, sample.points)) for sample in samples]


def _apart(first: Sample, second: Sample) -> bool:
    if first is second:
        return False
    _, own, other = np.intersect1d(first.ids, second.ids, return_indices=True)
    distances = np.linalg.norm(first.points[own] - second.points[other], axis=1)
    return not len(own) or bool(np.median(distances) > _ROOM * np.ptp(first.points, axis=0).max())
