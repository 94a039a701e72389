"""DeepLabCut projects. What counts is in config.yaml: its scorer, videos and body parts."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..io.folders import Folder, as_path, caseless, files_below
from .checks import Annotations
from .checks.entries import Report
from .collecting import Collection
from .formats import table
from .formats.axes import Written
from .formats.sheet import Sheet
from .formats.source import parsed_yaml
from .landmarks import Landmarks
from .samples import reading

_FRAMES = "labeled-data"
_UNUSED = "files that config.yaml does not use"


@dataclass(frozen=True)
class _Project:
    """What its config.yaml does not state is not restricted."""

    task: str = "object"
    scorer: str = ""
    videos: frozenset[str] = frozenset()
    parts: frozenset[str] = frozenset()


def _names(value: Any, key: str) -> list[str]:
    if value in (None, "", "null", "~"):
        return []
    if not isinstance(value, list | dict) or not all(isinstance(name, str) for name in value):
        raise ValueError(f"{key} must be a list of names")
    return [name.strip() for name in value]


def _project(config: Path) -> _Project:
    if not config.is_file():
        return _Project()
    with reading(config):
        notes = parsed_yaml(config, as_text=True)
        several = str(notes.get("multianimalproject")).lower() in ("true", "yes")
        key = "multianimalbodyparts" if several else "bodyparts"
        videos = (as_path(name).stem for name in _names(notes.get("video_sets"), "video_sets"))
        task, scorer = (str(notes.get(name) or "").strip() for name in ("Task", "scorer"))
        parts = frozenset(_names(notes.get(key), key))
        return _Project(task or "object", scorer, frozenset(map(caseless, videos)), parts)


def _config_of(labels: Path) -> Path:
    folders = labels.absolute().parents[:3]
    found = (folder / "config.yaml" for folder in folders if (folder / "config.yaml").is_file())
    return next(found, labels.parent / "config.yaml")


def _collected(folder: Path) -> list[Path]:
    """Those of a project's videos, if there are any: training-datasets has older copies."""

    def labels(paths: Iterable[Path]) -> list[Path]:
        named = (path for path in paths if path.name.lower().startswith("collecteddata"))
        return sorted(path for path in named if path.suffix.lower() in (".csv", ".h5"))

    if own := labels(folder.glob(f"{_FRAMES}/[!.]*/*")):
        return own
    paths = labels(files_below(folder))
    return list(filter(table.is_clip, paths)) or paths


def _used(paths: list[Path], project: _Project, report: Report) -> list[Path]:
    """The scorer's tables of the listed videos, or of all if none is listed, as in DeepLabCut."""
    wanted = f"CollectedData_{project.scorer}".casefold()
    scored = [path for path in paths if not project.scorer or path.stem.casefold() == wanted]
    used = [path for path in scored if caseless(path.parent.name) in project.videos] or scored
    for path in paths:
        if path not in used and path.suffix.lower() == ".csv":
            cause = f"the scorer is {project.scorer}"
            cause = f"{path.parent.name} is not in video_sets" if path in scored else cause
            report.note(_UNUSED, f"{path}: {cause}")
    return used


def _tables(data: Path, report: Report) -> dict[Path, _Project]:
    if data.is_file() and data.suffix.lower() not in (".yaml", ".yml"):
        return {data: replace(_project(_config_of(data)), scorer="")}
    projects: dict[Path, list[Path]] = {}
    for path in _collected(data.parent if data.is_file() else data):
        projects.setdefault(data if data.is_file() else _config_of(path), []).append(path)
    used: dict[Path, _Project] = {}
    for config, paths in projects.items():
        project = _project(config)
        used |= dict.fromkeys(_used(paths, project, report), project)
    tables = {path: project for path, project in used.items() if path.suffix.lower() == ".csv"}
    covered = {path.with_suffix("") for path in tables}
    if lone := [path for path in used if path.with_suffix("") not in covered]:
        message = f"{lone[0]} has no CSV file beside it; save it again in DeepLabCut to get one"
        if not tables:
            raise ValueError(message)
        warnings.warn(f"left out the labels of {len(lone)} videos: {message}", stacklevel=2)
        for path in lone:
            report.note("videos without a CSV file", path)
    return tables


def _listed(each: Landmarks, project: _Project) -> Landmarks:
    """Without the body parts that have been taken out of the project."""
    kept = [k for k, name in enumerate(each.labels) if name in project.parts or not project.parts]
    names = tuple(each.labels[k] for k in kept)
    rated = None if each.confidence is None else np.take(each.confidence, kept)
    return replace(each, points=each.points[kept], names=names, confidence=rated)


def _root(path: Path, found: list[Written]) -> Path | None:
    """Rows name their frames from the project's folder. But a video's folder has been renamed if
    they all name another that has labels of its own, while such frames lie beside the table."""
    root, images = path.absolute().parents[2], [each.landmarks.image for each in found]
    folders = {root / image.parent for image in images if image}
    taken = len(folders) == 1 and (folders.pop() / path.name).is_file()
    beside = any(image and (path.parent / image.name).is_file() for image in images)
    return None if taken and beside else root


def _add(objects: Collection, path: Path, project: _Project) -> None:
    source = objects.source(path)
    with reading(path):
        found = table.read(source)
        scorers = next((row[1:] for row in Sheet(source).rows.values() if row[0] == "scorer"), [])
    if project.scorer and any(scorers) and project.scorer not in scorers:
        cause = f"its scorer is {max(scorers)}, not {project.scorer}"
        objects.report.note(_UNUSED, f"{path}: {cause}")
        return
    if table.is_clip(path):  # other videos have frames of the same names
        source = replace(source, folder=Folder(path.parent, False, _root(path, found)))
    animals = [each for each in found if each.landmarks.category != table.SCENE]
    if len(animals) < len(found):
        warnings.warn(f"{objects.data}: the scene's unique body parts are left out", stacklevel=2)
        objects.report.note("tables of unique body parts", path)
    names = {name for each in animals for name in each.landmarks.labels}
    for name in sorted(names - (project.parts or names)):
        objects.report.note("body parts that config.yaml does not list", f"{path}: {name}")
    for each in animals:
        listed = Written(_listed(each.landmarks, project), each.axes).of_class(project.task)
        objects.add(source, listed, testing=False, individual=each.landmarks.individual)


def load(data: Path) -> Annotations:
    """Projects, a config.yaml, or a part of labeled-data. The class is the project's task."""
    objects = Collection(data := data.resolve() if ".." in data.parts else data)
    for path, project in _tables(data, objects.report).items():
        _add(objects, path, project)
    return objects.annotations("CollectedData CSV file with labels", by_names=True)
