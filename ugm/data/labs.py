"""Folders as laboratories annotate them: in COCO JSON, with tpsDig or with DeepLabCut."""

import warnings
from dataclasses import replace
from pathlib import Path

from ..io.folders import Folder, files_below
from .collecting import Collection
from .formats import coco, table, tps
from .formats.source import parsed_json, parsed_yaml
from .samples import Dataset, reading

_MAX_COCO_BYTES = 2 << 30


def _files(data: Path, suffix: str) -> list[Path]:
    return [data] if data.is_file() else files_below(data, suffix)


def load_coco(data: Path) -> Dataset:
    nested = data.is_file() and data.parent.name == "annotations"
    objects = Collection(data, data.parent.parent if nested else None)
    for path in _files(data, ".json"):
        source = replace(objects.source(path), kind="a COCO file", max_bytes=_MAX_COCO_BYTES)
        with reading(path):
            notes = parsed_json(source.content)
            found = coco.read(source, notes) if coco.is_coco(notes) else []
        objects.add(source, found, opened=False)
    return objects.dataset("COCO JSON with keypoint annotations")


def load_tps(data: Path) -> Dataset:
    """The specimens are one class, named after the first file."""
    objects, paths = Collection(data), _files(data, ".tps")
    for path in paths:
        with reading(path):
            found = tps.read(source := objects.source(path))
        objects.add(source, (replace(each, category=paths[0].stem) for each in found))
    return objects.dataset("TPS file with landmarks")


def load_dlc(data: Path) -> Dataset:
    """A project, its config.yaml, or a part of its labeled-data. The class is its task."""
    data = data.parent if data.suffix.lower() == ".yaml" else data
    objects = Collection(data)
    paths = [data] if data.is_file() else _collected(data)
    category = _task(paths[0]) if paths else ""
    for path in paths:
        with reading(path):
            found = table.read(source := objects.source(path))
        if any(each.category == table.SCENE for each in found):
            warnings.warn(f"{data}: the scene's unique body parts are left out", stacklevel=2)
        if table.is_clip(path):  # other videos have frames of the same names
            source = replace(source, folder=Folder(path.parent, deep=False))
        animals = [
            replace(each, category=category) for each in found if each.category != table.SCENE
        ]
        objects.add(source, animals, testing=False)
    return objects.dataset("CollectedData CSV file with labels")


def _collected(folder: Path) -> list[Path]:
    """Those in labeled-data, if there are any: training-datasets has older copies."""
    paths = [path for path in files_below(folder) if path.name.lower().startswith("collecteddata")]
    paths = [path for path in paths if "labeled-data" in path.relative_to(folder).parts] or paths
    tables = [path for path in paths if path.suffix.lower() == ".csv"]
    covered = {path.with_suffix("") for path in tables}
    if lone := [p for p in paths if p.suffix.lower() == ".h5" and p.with_suffix("") not in covered]:
        message = f"{lone[0]} has no CSV file beside it; save it again in DeepLabCut to get one"
        if not tables:
            raise ValueError(message)
        warnings.warn(f"left out the labels of {len(lone)} videos: {message}", stacklevel=2)
    return tables


def _task(labels: Path) -> str:
    for folder in labels.absolute().parents[:3]:
        if (path := folder / "config.yaml").is_file():
            with reading(path):
                task = parsed_yaml(path).get("Task")
            return str(task) if isinstance(task, str | int) else "object"
    return "object"
