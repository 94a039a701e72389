"""Points as arrays: in memory, in .npy files, and in JSON."""

from pathlib import Path
from typing import Any

import numpy as np

from ..landmarks import Landmarks, Points
from . import label_studio

MAX_POINTS = 1000


def as_rows(points: Any, name: str = "points") -> Points:
    expected = f"{name} must have shape (n, 2), with x and y in pixels"
    try:
        array = np.asarray(points.tolist() if hasattr(points, "detach") else points)
        if array.dtype.kind in "cmMV":
            raise ValueError(f"{array.dtype} is not a type of real numbers")
        if array.size <= 2 * MAX_POINTS:  # anything larger is refused below, without a copy
            with np.errstate(all="ignore"):
                array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{expected}: {error}") from None
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.shape[1:] != (2,):
        raise ValueError(f"{expected}, not {array.shape}")
    if len(array) > MAX_POINTS:
        raise ValueError(f"{name} has {len(array)} rows; the limit is {MAX_POINTS}")
    return array


def read_npy(path: Path) -> list[Landmarks]:
    """Mapped, so that a header which promises more than the file has allocates nothing."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except Exception as error:  # the header is Python source, and fails in all of its ways
        raise ValueError(f"damaged, or not an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{array.dtype} is not a type of real numbers")
    return [Landmarks(None, as_rows(array))]


def _lowered(entry: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.strip().lower(): value for key, value in entry.items()}
    if len(lowered) < len(entry):
        raise ValueError(f"two of the keys {list(entry)[:9]} differ only in case")
    return lowered


def read_json(data: Any) -> list[Landmarks]:
    """[[x, y], ...] or [{"x": x, "y": y}, ...], alone or under "points" or "keypoints"."""
    tasks = data if isinstance(data, list) else [data]
    if found := [each for task in tasks for each in label_studio.read(task)]:
        return found
    if isinstance(data, dict):
        data = _lowered(data).get("points", _lowered(data).get("keypoints"))
    if not isinstance(data, list):
        raise ValueError('expected a list of points, alone or under "points" or "keypoints"')
    return [_landmarks(data)]


def _landmarks(rows: list[Any]) -> Landmarks:
    rows = [_lowered(row) if isinstance(row, dict) else row for row in rows]
    entries = [row for row in rows if isinstance(row, dict)]
    for key in "image", "frame":
        if (count := len({str(entry.get(key)) for entry in entries})) > 1:
            raise ValueError(f"its points are from {count} {key}s")
    if any("height" in entry and "original_width" in entry for entry in entries):
        raise ValueError("it lists Label Studio's boxes, which are no points")
    names = [str((e.get("keypointlabels") or [e.get("name", "")])[0]) for e in entries]
    points = as_rows([_pixels(row) if isinstance(row, dict) else row for row in rows])
    return Landmarks(None, points, tuple(names) if len(names) == len(rows) and all(names) else ())


def _pixels(entry: dict[str, Any]) -> list[Any]:
    if "original_width" not in entry and "keypointlabels" not in entry:
        return [entry["x"], entry["y"]]
    return label_studio.pixels(entry)
