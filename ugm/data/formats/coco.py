"""COCO's keypoint JSON."""

from typing import Any

import numpy as np

from ...io.folders import as_path
from ..landmarks import Landmarks
from ..samples import as_box, reading
from .source import Source


def is_coco(data: Any) -> bool:
    """Label Studio has annotations too, of its `data`."""
    return isinstance(data, dict) and "annotations" in data and "data" not in data


def has_object(note: dict[str, Any]) -> bool:
    return bool(note.get("keypoints")) and note.get("iscrowd") in (None, "", 0, "0")


def _by_id(kind: str, entries: list[Any], key: str) -> dict[str, Any]:
    """Merged exports often repeat ids, and would pin annotations to the wrong entry."""
    found: dict[str, Any] = {}
    for position, entry in enumerate(entries):
        with reading(f"{kind} at position {position}"):
            if entry[key] is None:
                raise KeyError(key)
            other = found.setdefault(f"{kind} {entry['id']}", entry)
            for name in key, "keypoints":
                if other.get(name) != entry.get(name):
                    both = f"{other.get(name)!r} and {entry.get(name)!r}"
                    raise ValueError(f"id {entry['id']} is both {both}")
    return found


def read(source: Source, data: dict[str, Any]) -> list[Landmarks]:
    notes = [note for note in data["annotations"] if note.get("keypoints")]
    if not notes:
        return []
    entries = _by_id("image", data["images"], "file_name")
    entries |= _by_id("category", data["categories"], "name")
    found = []
    for position, note in enumerate(notes):
        with source.entry(place := f"annotation {note.get('id', position)}"):
            if has_object(note):
                kind, image = (
                    entries[f"{key} {note[key + '_id']}"] for key in ("category", "image")
                )
                found.append(_object(note, kind, image, place))
    return found


def _object(note: Any, kind: Any, image: Any, place: str) -> Landmarks:
    category = str(kind["name"]).strip()
    names = tuple(str(name).strip() for name in kind.get("keypoints") or [])
    numbers = np.array(note["keypoints"], float).ravel()
    count = len(names) or len(numbers) // 3
    if len(numbers) != 3 * count:
        raise ValueError(
            f"{category} needs {count} times x, y and visibility, not {len(numbers)} numbers"
        )
    rows = numbers.reshape(-1, 3)
    if not np.isfinite(rows[rows[:, 2] > 0]).all():
        raise ValueError("a visible keypoint is not a finite number")
    hidden = (rows == [0, 0, 1]).all(1)  # said to be covered, but given no place
    points = np.where((rows[:, 2:] > 0) & ~hidden[:, None], rows[:, :2], np.nan)
    box = as_box(note["bbox"]) if any(note.get("bbox") or []) else None
    width, height = (float(image.get(side) or 0) for side in ("width", "height"))
    size = (width, height) if width > 0 and height > 0 else None
    rated = np.array(note.get("keypoint_scores") or [], float)
    confidence = rated if rated.shape == (count,) else None
    path = as_path(image["file_name"])
    return Landmarks(path, points, names, confidence, category, box, size, place)
