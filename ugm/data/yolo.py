"""Ultralytics' YOLO pose: a YAML file, and for each picture a text file with a line per object."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ugm_solver._io.cells import number

from ..io.folders import Claim, Folder, are_siblings, as_path, files_below, is_foreign
from ..io.images import PICTURE_SUFFIXES
from .checks import Annotations
from .collecting import Collection
from .formats.axes import Written
from .formats.source import Source, parsed_yaml
from .landmarks import Landmarks
from .samples import MAX_NODES, as_box, reading

_BEYOND = 0.5  # a fraction that lies further outside the picture is taken for pixels
_HEAD = 2 << 20  # bytes: more than a data set's YAML file may have


@dataclass(frozen=True)
class _Settings:
    count: int
    numbers: int  # for each keypoint: x, y and perhaps visibility
    classes: dict[str, str]
    names: dict[str, tuple[str, ...]]  # by the class's number or name
    mirror: tuple[int, ...] | None


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("a list stands where a name or a path belongs")
    return str(value).strip()


def _table(value: Any) -> dict[str, Any]:
    """A list is a table by position."""
    pairs = enumerate(value) if isinstance(value, list) else (value or {}).items()
    return {str(key): entry for key, entry in pairs}


def _settings(notes: dict[Any, Any]) -> _Settings:
    shape = notes["kpt_shape"]
    if not (
        isinstance(shape, list) and shape[1:] in ([2], [3]) and shape[0] in range(1, MAX_NODES + 1)
    ):
        raise ValueError(f"kpt_shape must be [K, 2] or [K, 3], for up to {MAX_NODES} keypoints")
    count, numbers = map(int, shape)
    classes = {
        key: key if name is None else _text(name)
        for key, name in _table(notes.get("names")).items()
    }
    lists = notes.get("kpt_names") or {}
    if isinstance(lists, list) and not isinstance(lists[0], list):  # one list for all classes
        lists = dict.fromkeys(classes or "0", lists)
    if any(not isinstance(own, list) or len(own) != count for own in _table(lists).values()):
        raise ValueError(f"kpt_names must list {count} names for each class")
    names = {key: tuple(map(_text, own)) for key, own in _table(lists).items()}
    same = list(range(count))
    flip = list(map(int, notes.get("flip_idx") or same))
    if sorted(flip) != same or [flip[k] for k in flip] != same:
        raise ValueError(f"flip_idx must pair up the numbers from 0 to {count - 1}")
    return _Settings(count, numbers, classes, names, None if flip == same else tuple(flip))


def _parts(notes: dict[Any, Any]) -> dict[str, list[Path]]:
    """The folders, or lists of pictures, of each part of the set."""
    stated = {"train": notes.get("train"), "val": notes.get("val") or notes.get("validation")}
    stated["test"] = notes.get("test")
    lists = {part: own if isinstance(own, list) else [own] for part, own in stated.items()}
    return {part: [as_path(_text(name)) for name in own if name] for part, own in lists.items()}


def _place(name: Path, root: Path) -> Path | None:
    """Exports have a stray "../", or a full path from the machine that made them."""
    starts = range(len(name.parts)) if is_foreign(name) else [0]
    places = (root.joinpath(*name.parts[k:]) for k in starts)
    return next((place for place in places if os.path.exists(place)), None)


def _root(stated: Path, home: Path, names: list[Path]) -> Path:
    """The folder that `path:` means, for a YAML file in `home`.

    Ultralytics starts a relative one at its working folder or at a folder of data sets, and the
    file records neither. One that is nowhere was the file's own folder before a move.
    """
    starts = home, Path.cwd(), home.parent, home / "datasets"
    there = list({p.resolve(): p for s in starts[::-1] if os.path.isdir(p := s / stated)}.values())
    full = [root for root in there if all(_place(name, root) for name in names)]
    if len(full) > 1 and stated != Path():
        raise ValueError(f"its path may mean {full[0]} or {full[1]}; give the full path")
    if there:
        return home if stated == Path() and home in full else (full or there)[-1]
    for start in home, home.parent:
        if (start / stated.name).is_dir():
            return start / stated.name
    if are_siblings(stated.name, home.name):
        raise ValueError(f"there is no folder {stated}, which is its path")
    return home


def _labels_for(folder: Path) -> Path:
    """The last "images" in a path becomes "labels", in a link's name or else in its target's."""
    for parts in list(folder.parts), list(folder.resolve().parts):
        if "images" in parts:
            parts[-1 - parts[::-1].index("images")] = "labels"
            if os.path.isdir(Path(*parts)):
                return Path(*parts)
    return folder


def _subset(place: Path, objects: Collection) -> Iterator[tuple[Path, Claim]]:
    """Each label file and its picture, for a folder or a list of pictures."""
    if place.is_dir():
        pictures = [p for p in files_below(place) if p.suffix.lower() in PICTURE_SUFFIXES]
        claims = [Claim(picture, place, picture) for picture in pictures]
        wanted = files_below(_labels_for(place), ".txt")
    else:
        claims, wanted, listing = [], [], objects.source(place)
        for k, line in listing.lines():
            with listing.entry(f"line {k}"):
                claims.append(objects.folder.find(as_path(line.strip()), place))
    folders = {folder: _labels_for(folder) for folder in {claim.path.parent for claim in claims}}
    found = [(folders[c.path.parent] / f"{c.path.stem}.txt", c) for c in claims]
    for labels, claim in found:
        if os.path.isfile(labels):
            yield labels, claim
        else:
            objects.report.note("pictures without a label file", f"{claim.path}: {labels}")
    for labels in sorted(set(wanted) - {labels for labels, _ in found}):
        if labels.name != "classes.txt" and labels.stat().st_size:
            with objects.source(labels).entry("line 1"):
                raise ValueError(f"{place} has no picture of that name")


def _places(parts: dict[str, list[Path]], root: Path) -> Iterator[tuple[Path, str]]:
    """Each folder or list that is there, and its part of the set."""
    taken: dict[Path, Path] = {}
    for part, names in parts.items():
        for name in names:
            place = _place(name, root)
            if place and not os.path.exists(root / name) and taken.get(place, name) != name:
                place = None  # it is another's, and only ends alike
            if place:
                taken[place] = name
                yield place, part
            elif part != "test":  # which exports name even if there is none
                raise ValueError(f"there is no {name} in {root} for its {part!r}")


def _object(line: str, settings: _Settings, image: Path, source: Source, place: str) -> Landmarks:
    values, expected = list(map(number, line.split())), 5 + settings.count * settings.numbers
    if len(values) != expected or None in values:
        raise ValueError(f"expected {expected} numbers, not {line[:60]!r}")
    numbers = np.array(values, float)
    if (key := f"{numbers[0]:g}") not in settings.classes and settings.classes:
        raise ValueError(f"there is no name for class {key}")
    rows = numbers[5:].reshape(settings.count, -1)
    seen = np.asarray(rows[:, 2] > 0 if settings.numbers == 3 else (rows >= 0).all(1) & rows.any(1))
    seen &= (rows[:, :2] != -1).any(1) & (rows != [0, 0, 1][: settings.numbers]).any(1)  # padding
    if np.abs(np.r_[numbers[1:5], rows[seen, :2].ravel()] - 0.5).max() > 0.5 + _BEYOND:
        raise ValueError("positions must be fractions of the picture's size, from 0 to 1")
    size = np.array(source.folder.stored(image).upright_size)
    points = np.where(seen[:, None], rows[:, :2], np.nan) * size
    centre, extent = numbers[1:3] * size, numbers[3:5] * size
    box = as_box([*(centre - extent / 2), *extent]) if extent.any() else None
    category = settings.classes.get(key, key)
    names = settings.names.get(key) or settings.names.get(category, ())
    return Landmarks(image, points, names, None, category, box, place=place)


def _mentions_keypoints(path: Path) -> bool:
    """Other programs' settings, such as a camera's calibration, need not be plain YAML."""
    with path.open("rb") as file:
        return b"kpt_shape" in file.read(_HEAD).replace(b"\0", b"")


def _description(data: Path) -> tuple[Path, dict[Any, Any]]:
    paths = [data] if data.is_file() else files_below(data, ".yaml") + files_below(data, ".yml")
    found = []
    for path in paths:
        with reading(path):
            if _mentions_keypoints(path) and "kpt_shape" in (notes := parsed_yaml(path)):
                found.append((path, notes))
    if len(found) > 1:
        raise ValueError(f"both {found[0][0]} and {found[1][0]} describe a data set; name one")
    if not found:
        raise ValueError(f"found no YAML file with a kpt_shape in {data}")
    return found[0]


def load(data: Path) -> Annotations:
    """The YAML file's `train` trains, and its `val` and `test` test."""
    path, notes = _description(data)
    listed: dict[str, dict[tuple[Path, Path], Claim]] = defaultdict(dict)
    with reading(path):
        settings, parts = _settings(notes), _parts(notes)
        root = Path(os.path.abspath(path)).parent
        if notes.get("path"):
            root = _root(as_path(_text(notes["path"])), root, parts["train"])
        objects = Collection(data, Folder(root))
        for place, part in _places(parts, root):
            listed[part] |= {(labels, c.path): c for labels, c in _subset(place, objects)}
    train = listed["train"].keys()
    tested: set[tuple[Path, Path]] = set()
    for own in listed["val"].keys(), listed["test"].keys():
        tested |= own - train if train <= own else own  # `val` often just repeats `train`
    objects.mirror = settings.mirror
    for key, claim in (listed["train"] | listed["val"] | listed["test"]).items():
        source, found = objects.source(key[0]), []
        with source.entry("line 1"):
            for k, line in source.lines():
                with source.entry(where := f"line {k}"):
                    found.append(_object(line, settings, claim.file, source, where))
        for each in found:
            objects.add(source, Written(each), key in tested, claim, sized=True)
    return objects.annotations("YOLO labels with keypoints")
