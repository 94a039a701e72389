"""From the numbers that a tool writes to pixels of the upright picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...io.images import Stored
from ..landmarks import Landmarks, Points

# Lengths taken for pixels crowd into this share of each side. TPS files often hold lengths.
_CORNER, _TPS_CORNER = 0.05, 0.25
_SLACK = 1  # pixels, by which tools differ in what they call the first one


class Axes(NamedTuple):
    """How a tool counts."""

    upward: bool = False  # y from the bottom
    unturned: bool = False  # on the stored pixels, before the EXIF rotation

    def size(self, stored: Stored) -> tuple[int, int]:
        return stored.size if self.unturned else stored.upright_size

    def upright(self, points: Points, stored: Stored) -> Points:
        if self.upward:
            points = points * [1, -1] + [0, self.size(stored)[1]]
        return stored.upright(points) if self.unturned else points


@dataclass(frozen=True, eq=False)
class Written:
    """An object with the numbers and the path that its file has."""

    landmarks: Landmarks
    axes: Axes = Axes()  # noqa: RUF009 (immutable)

    def of_class(self, category: str) -> "Written":
        return replace(self, landmarks=replace(self.landmarks, category=category))

    def upright(self, stored: Stored) -> Landmarks:
        return replace(self.landmarks, points=self.axes.upright(self.landmarks.points, stored))


def without_padding(each: Landmarks) -> Landmarks:
    """Tools write -1 -1 where there is no point, or give it a confidence that none can have."""
    padded = (each.points == -1).all(1)
    if each.confidence is not None:
        padded |= (each.confidence == -1) | (each.confidence == 0) & (each.points == 0).all(1)
    return replace(each, points=np.where(padded[:, None], np.nan, each.points))


def inside(points: Points, box: Sequence[float]) -> NDArray[np.bool_]:
    low = np.array(box[:2])
    return np.asarray(((points >= low - _SLACK) & (points <= low + box[2:] + _SLACK)).all(1))


def shown(size: Sequence[float]) -> str:
    return f"{size[0]:g} x {size[1]:g} pixels"


def other_unit(points: Points, sizes: Points, axes: Axes) -> str:
    """Why written points cannot be pixels of pictures of these sizes, or nothing.

    Millimetres, fractions and aligned shapes all lie by the origin, and are not whole numbers.
    """
    if len(points) < 2 or (points == points.round()).all():
        return ""
    reach = np.abs(points).max()
    if reach > 1.5 and (np.abs(points) / sizes).max() > (_TPS_CORNER if axes.upward else _CORNER):
        return ""
    return (
        f"the points all lie within {reach:.3g} of one corner of the picture, so they seem to be "
        "millimetres, fractions or aligned shapes; save them in pixels"
    )
