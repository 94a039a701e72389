"""One's own images, annotated only with matches between pairs of them."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ugm_solver import synchronise

from ..io.folders import Claim
from .aligning import aligned
from .checks import Annotations, Entry
from .formats.source import parsed_json
from .landmarks import Ids
from .points import as_points
from .samples import MAX_NODES, Sample, annotated, as_box, locate, reading

_MAX_BYTES = 256 << 20

Matchings = dict[tuple[int, int], Ids]


def _object(entry: dict[str, Any], folder: Path) -> Sample:
    points = as_points(entry["points"], "points")
    image = (folder / entry["image"].replace("\\", "/")).resolve()
    box = as_box(entry["box"]) if entry.get("box") else None
    return annotated(image, str(entry.get("class", "object")), points, np.arange(len(points)), box)


def _index(value: Any, count: int, what: str) -> int:
    if isinstance(value, bool) or value not in range(count):
        raise ValueError(f"there is no {what} {value!r}; they count from 0 to {count - 1}")
    return int(value)


def _matchings(entries: list[Any], objects: list[Sample], path: Path) -> Matchings:
    matchings: Matchings = {}
    for position, entry in enumerate(entries):
        with reading(f"{path}, match {position}"):
            i, j = (_index(k, len(objects), "object") for k in entry["objects"])
            if i == j or objects[i].category != objects[j].category:
                named = (f"{k} ({objects[k].category!r})" for k in (i, j))
                raise ValueError(f"{' and '.join(named)} are not two objects of one class")
            labels = matchings.setdefault((i, j), np.full(len(objects[i].ids), -1))
            for first, second in entry["points"]:
                first = _index(first, len(labels), f"object {i}'s point")
                second = _index(second, len(objects[j].ids), f"object {j}'s point")
                if labels[first] != second and (labels[first] >= 0 or second in labels):
                    raise ValueError(f"a point of [{first}, {second}] has another match already")
                labels[first] = second
    return {pair: labels for pair, labels in matchings.items() if (labels >= 0).any()}


def _labelled(objects: list[Sample], matchings: Matchings, keypoints: int | None) -> list[Sample]:
    """Points that no match supports are left out."""
    classes: dict[str, Matchings] = defaultdict(dict)
    for pair, labels in matchings.items():
        classes[objects[pair[0]].category][pair] = labels
    samples = [replace(each, points=each.points[:0], subset=each.ids[:0]) for each in objects]
    for name, own in classes.items():
        members, ends = np.unique(list(own), return_inverse=True)
        ends = ends.reshape(-1, 2)
        graph = coo_array((np.ones(len(ends)), tuple(ends.T)), shape=(len(members),) * 2)
        count, parts = connected_components(graph, directed=False)
        if count > 1:
            raise ValueError(
                f"no chain of matches leads from object {members[0]} to object "
                f"{members[parts.argmax()]}, though both are of class {name}"
            )
        sizes = [len(objects[k].ids) for k in members]
        renumbered = {(i, j): own[pair] for (i, j), pair in zip(ends.tolist(), own, strict=True)}
        found = synchronise(renumbered, sizes, universe=keypoints or min(max(sizes), MAX_NODES))
        for k, ids in zip(members, found, strict=True):
            samples[k] = replace(
                objects[k], points=objects[k].points[ids >= 0], subset=ids[ids >= 0]
            )
    return samples


def load(data: Path) -> Annotations:
    """Objects say whether they `test`. If none does, every fifth image tests."""
    path = data if data.is_file() else locate(data, "pairs.json", "pairwise matches")
    with reading(path):
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError("the limit for this file is 256 MB")
        notes = parsed_json(path.read_bytes())
        entries, matches = list(notes["objects"]), list(notes["matches"])
        if (keypoints := notes.get("keypoints")) not in (None, *range(1, MAX_NODES + 1)):
            raise ValueError(f"keypoints must be from 1 to {MAX_NODES}, not {keypoints!r}")
    objects = []
    for position, entry in enumerate(entries):
        with reading(f"{path}, object {position}"):
            objects.append(_object(entry, path.parent))
            if entry.get("test") not in (None, True, False):
                raise ValueError(f"test must be true or false, not {entry['test']!r}")
    matchings = _matchings(matches, objects, path)
    with reading(path):
        samples = aligned(_labelled(objects, matchings, keypoints and int(keypoints)))
    found = []
    for k, (sample, entry) in enumerate(zip(samples, entries, strict=True)):
        if len(sample.ids):
            if not sample.image.is_file():
                raise ValueError(f"{path}, object {k}: the image {sample.image} is missing")
            origin = (
                Claim(sample.image, path, sample.image),
                path,
                f"object {k}",
                bool(entry.get("test")),
            )
            found.append(Entry(*origin, sized=True, sample=sample, written=sample.points))
    stated = any("test" in entry for entry in entries)
    return Annotations(data, "object with a matched point", found, own_boxes=True, own_split=stated)
