"""One's own images, with keypoints in COCO JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .samples import MAX_NODES, Dataset, Sample, as_box, reading
from .sides import mirror_of

_MAX_BYTES = 2 << 30


class _Pictures:
    """Finds the file that a `file_name` means. Tools disagree on what it is relative to."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in self.folder.rglob("*"):
            paths[path.name].append(path)
        return paths

    def find(self, name: str, beside: Path) -> Path:
        given = PureWindowsPath(name)  # takes both kinds of slash
        for base in beside, self.folder, self.folder / "images":
            if (path := base / given.as_posix()).is_file():
                return path.resolve()
        found = self._by_name[given.name]
        if len(found) != 1:
            raise ValueError(f"{len(found) or 'no'} files in {self.folder} are called {given.name}")
        return found[0].resolve()


@contextmanager
def _parsing(place: object) -> Iterator[None]:
    with reading(place):
        try:
            yield
        except OSError as error:  # an impossible file name
            raise ValueError(error) from None


def parsed_json(content: bytes) -> Any:
    try:
        return json.loads(content)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"not valid JSON: {error}") from None


def _by_id(kind: str, entries: list[Any], key: str) -> dict[str, Any]:
    """Merged exports often repeat ids, and would pin annotations to the wrong entry."""
    found: dict[str, Any] = {}
    for position, entry in enumerate(entries):
        with reading(f"{kind} at position {position}"):
            if entry[key] is None:
                raise KeyError(key)
            if (other := found.setdefault(f"{kind} {entry['id']}", entry))[key] != entry[key]:
                raise ValueError(f"id {entry['id']} is both {other[key]!r} and {entry[key]!r}")
    return found


def _samples(path: Path, pictures: _Pictures) -> list[Sample]:
    with _parsing(path):
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError("the limit for a COCO file is 2 GB")
        data = parsed_json(path.read_bytes())
        if not isinstance(data, dict) or "annotations" not in data:
            return []
        notes = [
            n for n in data["annotations"] if n.get("keypoints") and not int(n.get("iscrowd") or 0)
        ]
        if not notes:
            return []
        images = _by_id("image", data["images"], "file_name")
        classes = _by_id("category", data["categories"], "name")
        parts = {str(c["name"]).strip(): c.get("keypoints") or [] for c in classes.values()}
        counts = {name: len(names) for name, names in parts.items()}
        mirrors = {name: mirror_of(names[:MAX_NODES]) for name, names in parts.items()}
    samples = []
    for position, note in enumerate(notes):
        with _parsing(f"{path}, annotation {note.get('id', position)}"):
            name = str(classes[f"category {note['category_id']}"]["name"]).strip()
            numbers = np.array(note["keypoints"], float).ravel()
            count = counts[name] = counts[name] or len(numbers) // 3
            if len(numbers) != 3 * count:
                raise ValueError(
                    f"{name} needs {count} times x, y and visibility, not {len(numbers)} numbers"
                )
            rows = numbers.reshape(-1, 3)
            ids = np.flatnonzero(rows[:, 2] > 0)
            if ids.max(initial=0) >= MAX_NODES:
                raise ValueError(f"{name} has {count} keypoints; the limit is {MAX_NODES}")
            box = as_box(note["bbox"]) if len(ids) and any(note.get("bbox") or []) else None
            image = pictures.find(images[f"image {note['image_id']}"]["file_name"], path.parent)
            samples.append(Sample(image, name, rows[ids, :2], ids, box, mirrors[name]))
    return samples


def _distinct(samples: list[Sample]) -> list[Sample]:
    """A full export often lies beside its parts."""
    return list({(s.image, s.category, s.points.tobytes()): s for s in samples}.values())


def load(data: Path) -> Dataset:
    """Files with "val" or "test" in their path test. Without any, every fifth image does."""
    folder = data.parent if data.is_file() else data
    if data.is_file() and folder.name == "annotations":
        folder = folder.parent
    paths = [data] if data.is_file() else sorted(data.rglob("[!.]*.[jJ][sS][oO][nN]"))
    train: list[Sample] = []
    test: list[Sample] = []
    pictures = _Pictures(folder)
    for path in paths:
        words = re.findall("[a-z]+", str(path.relative_to(folder)).lower())
        tests = {"val", "valid", "validation", "test"} & set(words)
        (test if tests else train).extend(_samples(path, pictures))
    if not train + test:
        raise ValueError(f"found no COCO JSON with keypoint annotations in {data}")
    test, tested = _distinct(test), {sample.image for sample in test}
    train = [sample for sample in _distinct(train) if sample.image not in tested]
    return Dataset(train, test) if train and test else Dataset.split(train + test)
