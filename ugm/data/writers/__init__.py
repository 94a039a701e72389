"""Writes files of landmarks. Each module here knows one kind of file."""

import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ...io.files import replacing
from ..formats import lists
from ..landmarks import Landmarks
from . import coco, deeplabcut, sleap, tables, tps

WRITERS: dict[str, Callable[[Sequence[Landmarks], Path], str | bytes]] = {
    "csv": tables.write,
    "coco": coco.write,
    "tps": tps.write,
    "tpsdig": partial(tps.write, for_tpsdig=True),
    "dlc": deeplabcut.write,
    "sleap": sleap.write,
}
_SUFFIXES = {".csv": "csv", ".json": "coco", ".tps": "tps", ".slp": "sleap"}
_FOR_FRAMES = "csv", "dlc", "sleap"
_UNWRITABLE = re.compile("[\n\r\ud800-\udfff]")


def format_of(path: Path, format: str | None = None) -> str:
    """The key of `WRITERS` that is asked for, or else the one that the suffix stands for."""
    if format is None and path.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"{path} must end in .csv, .json, .tps or .slp")
    if format not in (None, *WRITERS):
        raise ValueError(f"the format must be one of {', '.join(WRITERS)}, not {format!r}")
    return format or _SUFFIXES[path.suffix.lower()]


def write_landmarks(
    path: str | os.PathLike[str], objects: Iterable[Landmarks], format: str | None = None
) -> None:
    """Writes objects for an annotation tool. The file gets all of them, or stays as it was.

    - **csv** has a row per keypoint: `image,name,x,y,confidence`. The columns `frame`, `object`,
      `class`, `scale` and `radius` appear where they are needed. An unseen keypoint has empty x and
      y.
    - **coco** has keypoint annotations, with confidences under `keypoint_scores`. An unseen
      keypoint has the visibility 0.
    - **tps** is for geomorph and ktch: y from the bottom, `ID=`, `SCALE=`, the names in a
      `COMMENT=`, and no confidences. An unseen keypoint is `NaN NaN`.
    - **tpsdig** is the same for tpsDig, with `-1 -1`. A point left of or below the picture moves to
      its edge.
    - **dlc** is DeepLabCut's CSV of predictions, or of labels if it is called
      `CollectedData_SCORER.csv`. Positions are on the stored pixels, before any EXIF rotation. The
      row `individuals` appears if animals are named or a picture has several. Labels must lie in
      their frames' folder in `labeled-data`, and have the individuals and body parts of
      `config.yaml`. A folder called `01`, which DeepLabCut would read as 1, is written `./01`.
    - **sleap** has predicted instances, with individuals as tracks. Lone pictures are the frames of
      one video, and paths are absolute. It needs the package sleap-io.

    Other formats name pictures relative to the file, if they lie near it. Names stay text: in a
    plain CSV, one that a spreadsheet would take for a formula, a date or another number gets an
    apostrophe, which reading removes. DeepLabCut's tables do so only for formulas. Such a path gets
    `./` instead.

    Args:
        path: The file, which is replaced if it is there.
        objects: Each needs its `image`.
        format: One of the above. By default, that of the suffix: .csv, .json, .tps or .slp.

    Raises:
        ValueError: The format is unknown or cannot hold the objects. Only csv, dlc and sleap can
            name the frames of a film.
        OSError: The file cannot be written.
    """
    path = Path(path)
    content = landmark_bytes(path, objects, format_of(path, format))
    with replacing(path) as file:
        file.write_bytes(content)


def landmark_bytes(path: Path, objects: Iterable[Landmarks], format: str) -> bytes:
    """What a file at this place would hold."""
    objects = [_checked(each.in_full(), path) for each in objects]
    if format not in _FOR_FRAMES and (later := next((o for o in objects if o.frame), None)):
        formats = ", ".join(_FOR_FRAMES)
        raise ValueError(f"{later.image} has frames, which only the formats {formats} can name")
    content = WRITERS[format](objects, path)
    return content.encode("utf-8", "replace") if isinstance(content, str) else content


def _checked(each: Landmarks, path: Path) -> Landmarks:
    if _UNWRITABLE.search(image := each.image_from(path)):
        raise ValueError(f"the path {image!r} has a line break or is not UTF-8; rename it")
    if each.scale is not None and not 0 < each.scale < math.inf:
        raise ValueError(f"the scale of {each.image} must be a positive number, not {each.scale}")
    points, names = lists.as_rows(each.points), tuple(map(str, each.names))
    rated = None if each.confidence is None else np.asarray(each.confidence, float)
    if len(names) not in (0, len(points)) or (rated is not None and rated.shape != (len(points),)):
        raise ValueError(f"{each.image} needs a name and a confidence for each point, or none")
    points = np.where(np.isfinite(points).all(1, keepdims=True), points, np.nan)
    return replace(each, points=points, names=names, confidence=rated)
