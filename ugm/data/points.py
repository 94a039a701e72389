"""The keypoints of one picture, as users have them: an array or a file."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..io.folders import Folder
from ..io.images import as_image
from .formats import read_source
from .formats.lists import MAX_POINTS as MAX_POINTS
from .formats.lists import as_rows
from .formats.source import Source
from .samples import Points, reading

_MAX_BYTES = 16 << 20


def as_points(points: Any, name: str = "points", image: Any = None) -> Points:
    if isinstance(points, str | os.PathLike):
        return read_points(points, image)
    array = as_rows(points, name)
    if not (finite := np.isfinite(array).all(1)).all():
        raise ValueError(
            f"{name} must be finite, but row {finite.argmin()} is {array[finite.argmin()]}"
        )
    return array


def read_points(path: str | os.PathLike[str], image: Any = None) -> Points:
    """The x and y of one object's points, in pixels from the top left corner.

    A TPS file counts from the bottom, so it needs its picture: beside it, or as `image`.
    """
    path, height = Path(path), None if image is None else as_image(image).height
    folder = Folder(path.parent, deep=False)
    with reading(path):
        source = Source(path, folder, "a points file", _MAX_BYTES, None, MAX_POINTS, height)
        found = read_source(source)
        if len(found) > 1:
            pictures = len({each.image for each in found})
            what = f"{pictures} frames" if pictures > 1 else f"{len(found)} frames or objects"
            raise ValueError(f"it holds {what}; a points file holds one object in one picture")
        if not found:
            raise ValueError("it holds no object with keypoints")
        (only,) = found
        if not only.seen.all():
            raise ValueError(
                f"the point {only.labels[int(only.seen.argmin())]!r} has no finite position, "
                "and to skip it would renumber the others"
            )
        return as_rows(only.points)
