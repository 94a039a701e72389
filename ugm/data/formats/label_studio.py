"""Label Studio's exports, JSON and JSON-MIN. Positions are percentages of the picture's size."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ...io.folders import as_path
from ...io.images import PICTURE_SUFFIXES
from ..landmarks import Landmarks

_SHAPES = {"height", "radiusX", "points", "rle", "vertices"}  # of regions that are not points


@dataclass
class _Region:
    """What the control tags say of one mark. KeyPoint gives its place, and Labels its name."""

    fields: dict[str, Any]
    control: str

    @property
    def is_point(self) -> bool:
        return {"x", "y"} <= set(self.fields) and not _SHAPES & set(self.fields)

    @property
    def name(self) -> str:
        keys = sorted(key for key in self.fields if key.endswith("labels"))
        return next((str(self.fields[key][0]) for key in keys if self.fields[key]), "")


def pixels(fields: dict[str, Any]) -> list[float]:
    if not (fields.get("original_width") and fields.get("original_height")):
        raise ValueError("Label Studio's percentages need original_width and original_height")
    sides = ("x", "original_width"), ("y", "original_height")
    return [float(fields[axis]) * float(fields[side]) / 100 for axis, side in sides]


def read(task: Any) -> list[Landmarks]:
    """Nothing, if this is not a task with keypoints."""
    if not isinstance(task, dict):
        return []
    notes = task.get("annotations", task.get("completions"))
    if not isinstance(notes, list):
        return list(_objects(_short(task), [], task))
    kept = [note for note in notes if not (note.get("was_cancelled") or note.get("skipped"))]
    results = [note.get("result") or [] for note in kept]
    return [each for own in results for each in _objects(_full(own), own, task.get("data") or {})]


def _full(results: list[Any]) -> dict[object, _Region]:
    """The results of one region have one id."""
    regions: dict[object, _Region] = {}
    for k, result in enumerate(results):
        if "value" in result:
            region = _Region({}, str(result.get("from_name")))
            regions.setdefault(result.get("id", k), region).fields |= result | result["value"]
    return regions


def _short(task: dict[str, Any]) -> dict[object, _Region]:
    """Each control tag lists its regions under its own name, and may repeat another's."""
    regions: dict[object, _Region] = {}
    places: dict[object, list[_Region]] = defaultdict(list)
    for control, rows in task.items():
        for k, row in enumerate(rows if isinstance(rows, list) else []):
            if isinstance(row, dict) and "original_width" in row:
                region, here = _Region(dict(row), control), places[row.get("x"), row.get("y")]
                if same := next((other for other in here if _repeats(region, other)), None):
                    same.fields |= row
                else:
                    here.append(regions.setdefault(row.get("id") or (control, k), region))
    return regions


def _repeats(region: _Region, other: _Region) -> bool:
    both_named = "keypointlabels" in region.fields and "keypointlabels" in other.fields
    return region.control != other.control and region.is_point == other.is_point and not both_named


def _owners(regions: dict[object, _Region], results: list[Any]) -> dict[object, object]:
    """Each point's outermost parent, or the shape that a relation ties it to."""
    parents = {key: region.fields.get("parentID") for key, region in regions.items()}
    for result in results:
        ends = result.get("from_id"), result.get("to_id")
        for point, shape in (ends, ends[::-1]) if set(ends) <= set(regions) else ():
            if regions[point].is_point and not regions[shape].is_point:
                parents[point] = parents[point] or shape
    owners, families = {}, set(parents.values())
    for key in (key for key, region in regions.items() if region.is_point):
        chain = {key: None}
        while (parent := parents.get(next(reversed(chain)))) and parent not in chain:
            chain[parent] = None
        owners[key] = next(reversed(chain)) if len(chain) > 1 or key in families else None
    return owners


def _objects(regions: dict[object, _Region], results: list[Any], data: Any) -> Iterator[Landmarks]:
    pictures: dict[object, dict[object, list[_Region]]] = defaultdict(lambda: defaultdict(list))
    for key, owner in _owners(regions, results).items():
        fields = regions[key].fields
        pictures[fields.get("to_name"), fields.get("item_index")][owner].append(regions[key])
    for groups in pictures.values():
        if None in groups and len(groups) > 2:
            raise ValueError("some keypoints have no parent region, so their object is not known")
        if None in groups:
            groups = {None: [point for group in groups.values() for point in group]}
        for owner, group in groups.items():
            category = (
                regions[owner].name if owner in regions and not regions[owner].is_point else ""
            )
            for points in _by_control(group):
                names = tuple(point.name for point in points)
                places = np.array([pixels(point.fields) for point in points])
                image = _picture(data, points[0].fields)
                yield Landmarks(image, places, names * all(names), None, category or "object")


def _by_control(points: list[_Region]) -> list[list[_Region]]:
    """Names that come again are another object's, which a control tag of its own may tell."""

    def is_one(group: list[_Region]) -> bool:
        names = [point.name for point in group if point.name]
        return len(set(names)) in (1, len(names))

    if is_one(points):
        return [points]
    groups = defaultdict(list)
    for point in points:
        groups[point.control].append(point)
    if not all(map(is_one, groups.values())):
        raise ValueError(
            "its keypoints' names repeat, as with several objects; make each object's keypoints "
            "the children of a region, and export JSON"
        )
    return list(groups.values())


def _picture(data: dict[str, Any], fields: dict[str, Any]) -> Path | None:
    names = [data[key] for key in [fields.get("to_name")] if key in data] or data.values()
    paths = [as_path(unquote(name.split("?d=")[-1])) for name in names if isinstance(name, str)]
    paths = [path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES]
    return paths[0] if len(paths) == 1 else None
