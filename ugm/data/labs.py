"""Folders whose annotation files each stand alone: COCO JSON, and TPS from tpsDig or geomorph."""

from dataclasses import replace
from pathlib import Path

from ..io.folders import Folder, files_below
from .checks import Annotations
from .collecting import Collection
from .formats import coco, tps
from .formats.axes import Written
from .formats.source import parsed_json
from .samples import reading

_MAX_COCO_BYTES = 2 << 30


def _files(data: Path, suffix: str) -> list[Path]:
    return [data] if data.is_file() else files_below(data, suffix)


def load_coco(data: Path) -> Annotations:
    nested = data.is_file() and data.parent.name == "annotations"
    objects = Collection(data, Folder(data.parent.parent) if nested else None)
    for path in _files(data, ".json"):
        source = replace(objects.source(path), kind="a COCO file", max_bytes=_MAX_COCO_BYTES)
        with reading(path):
            notes = parsed_json(source.content)
            found = coco.read(source, notes) if coco.is_coco(notes) else []
        for each in found:
            objects.add(source, Written(each))
        if found and (count := sum(not coco.has_object(note) for note in notes["annotations"])):
            objects.report.note("files' crowds and objects without keypoints", f"{path}: {count}")
    return objects.annotations("COCO JSON with keypoint annotations")


def load_tps(data: Path) -> Annotations:
    """The specimens are one class, named after the first file."""
    objects, paths = Collection(data), _files(data, ".tps")
    for path in paths:
        with reading(path):
            found = tps.read(source := objects.source(path))
        if tps.CURVES.search(source.text):
            objects.report.note("files' curves and outlines", path)
        for each in found:
            objects.add(source, each.of_class(paths[0].stem))
    return objects.annotations("TPS file with landmarks")
