"""The keypoints of one picture, as users have them: an array or a file."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from ..io.folders import Folder
from ..io.images import Stored, as_image, stored
from .formats import placed, read_source
from .formats.lists import MAX_POINTS as MAX_POINTS
from .formats.lists import as_rows
from .formats.source import Source
from .landmarks import Points
from .samples import reading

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


def _stored(image: Any) -> Stored:
    """An array, or a picture that is upright already, has no rotation."""
    if isinstance(image, str | os.PathLike):
        return stored(image)
    exif = image.getexif() if isinstance(image, Image.Image) else {}
    turn = next((k for k in range(2, 9) if k == exif.get(ExifTags.Base.Orientation)), 1)
    size = as_image(image).size
    return Stored(size[::-1] if turn > 4 else size, turn)


def read_points(path: str | os.PathLike[str], image: Any = None) -> Points:
    """The x and y of one object's points, in pixels from the top left corner.

    TPS files and ml-morph's tables count from the bottom, so they need their picture: beside
    them, or as `image`. DeepLabCut's and SLEAP's points are turned with it, by its EXIF rotation.
    """
    path, picture = Path(path), None if image is None else _stored(image)
    with reading(path):
        folder = Folder(path.parent, deep=False)
        source = Source(path, folder, "a points file", _MAX_BYTES, None, MAX_POINTS)
        found = read_source(source)
        if len(found) > 1:
            pictures = len({each.landmarks.image for each in found})
            what = f"{pictures} frames" if pictures > 1 else f"{len(found)} frames or objects"
            raise ValueError(f"it holds {what}; a points file holds one object in one picture")
        if not found:
            raise ValueError("it holds no object with keypoints")
        (only,) = placed(source, found, picture)
        if not only.seen.all():
            raise ValueError(
                f"the point {only.labels[int(only.seen.argmin())]!r} has no finite position, "
                "and to skip it would renumber the others"
            )
        return as_rows(only.points)
