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
    """Reads the points of one object in one picture, from any of these:

    - **A spreadsheet** with columns `x` and `y`, in any order and case, or spelled as `X (px)`,
      `x_pos` or `centerX`. Or just two columns of numbers: x, then y.
    - **napari**: `axis-0` is y and `axis-1` is x. With more axes these are the last two, and the
      others must not vary.
    - **scikit-image**: `centroid-0` or `row` is y, and `centroid-1` or `col` is x.
    - **ImageJ**: `X` and `Y`, or else `XM` and `YM`, without the four rows that Summarize adds.
      Remove the picture's scale before you measure, since the table does not state its unit.
    - **DeepLabCut**: the CSV of labels or predictions.
    - **SLEAP**, and other tables with a row per object and columns such as `head.x`, `head.y` or
      `X1`, `Y1`. The points come in the order of the columns.
    - **ml-morph**: `id,X1,Y1,...`, with a picture's name as id. Its y counts from the bottom,
      except in its predictions, which have `box_top`.
    - **TPS**, from tpsDig or geomorph. Its y counts from the bottom.
    - **ibug**: `.pts`, with `n_points` and the points between braces.
    - **Label Studio**: JSON or JSON-MIN. Percentages become pixels, and boxes and ellipses are no
      points. Keypoints belong to their parent region, or to one that a relation ties them to. If
      names repeat without one, each control tag must hold one object.
    - **JSON**: `[[x, y], ...]` or `[{"x": ..., "y": ...}, ...]`, alone or under "points" or
      "keypoints"; or COCO with one annotation.
    - **NumPy**: the array, as `.npy`.

    Tables are UTF-8 text. Commas, semicolons, tabs, bars or spaces separate, and decimal commas are
    understood. Titles, empty lines and `#` comments are skipped, but a row named `#1` is a point,
    and a comment such as `# y x` is a header.

    Args:
        path: A file of up to 16 MB and 1,000 points.
        image: Its picture. That is needed where y counts from the bottom, unless it lies where the
            file says or beside it. Points of DeepLabCut, SLEAP and geomorph turn with its EXIF
            rotation.

    Returns:
        (n, 2), x and y in pixels from the top left corner.

    Raises:
        ValueError: The file leaves room for doubt. That is a header that does not name the axes,
            such as `u,v`; a unit other than pixels; a measurement such as `FeretX`; a row of
            totals; a number such as `1,200` whose meaning is open; several objects or frames; or
            points that mostly lie outside their picture. So is a point without a position, since
            skipping it would renumber the others. Padding counts as that: `-1 -1`, a confidence of
            -1, and `0 0` with a confidence of 0.
        OSError: It cannot be opened.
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
