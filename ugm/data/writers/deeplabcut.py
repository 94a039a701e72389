"""Writes DeepLabCut's tables, as its own reader takes them: a row for each picture or frame."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ugm_solver._io.cells import guarded, unguarded

from ..formats.source import parsed_yaml
from ..formats.table import SCENE, is_clip
from ..landmarks import Landmarks
from ..samples import reading
from .tables import as_csv, numbers, path_cell
from .unturning import on_stored_pixels

_FORMULA = re.compile(r"\s*[-=+@]")
# What pandas, and so DeepLabCut, reads as a value that it then spells otherwise.
_NOT_KEPT = re.compile(r"(?i)(?![1-9]\d{0,17}$|0$)(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|na|nan|null|none")

_Row = dict[str, Landmarks]  # by individual, which is "" if there is just one animal
_Rows = dict[tuple[str, int], _Row]  # by file and frame
_Columns = dict[str, list[str]]  # each individual's body parts


class _Project(NamedTuple):
    config: Path
    columns: _Columns


def scorer_of(path: Path) -> str:
    """Empty unless the file is named as labels are."""
    prefix, _, scorer = path.stem.partition("_")
    return scorer if prefix == "CollectedData" else ""


def write(objects: Sequence[Landmarks], path: Path) -> str:
    """As its predictions, or as its labels if the file is called CollectedData_SCORER.csv."""
    scorer = scorer_of(path)
    project = _project(path) if scorer else None
    rows = _rows(on_stored_pixels(objects), path, list(project.columns) if project else [])
    columns = _checked(project, rows) if project else _columns(rows)
    if any(frame for _, frame in rows):
        rows = _every_frame(rows, bool(scorer))
        places = [[str(frame)] for _, frame in rows]
    else:
        places = _places([image for image, _ in rows], path, bool(scorer))
    axes = ["x", "y"] if scorer else ["x", "y", "likelihood"]
    cells = [(who, part, axis) for who in columns for part in columns[who] for axis in axes]
    header = {
        "scorer": [scorer or "ugm"] * len(cells),
        "individuals": [who for who, _, _ in cells],
        "bodyparts": [part for _, part, _ in cells],
        "coords": [axis for _, _, axis in cells],
    }
    if not any(columns):
        del header["individuals"]
    gap = [""] * (len(places[0]) - 1 if places else 0)
    table: list[Sequence[object]] = [[key, *gap, *map(_name, row)] for key, row in header.items()]
    for place, row in zip(places, rows.values(), strict=True):
        values = _values(row, columns, len(axes))
        # pandas takes a first row of empty cells for a part of the header.
        blank = len(table) == len(header) and all(map(math.isnan, values))
        table.append([*place, *(["NaN"] * len(values) if blank else values)])
    return as_csv(table)


def _name(text: str) -> str:
    """As it is, so that DeepLabCut knows it, unless a spreadsheet would run it."""
    plain = text.isprintable() and not _FORMULA.match(text) and unguarded(text) == text
    return text if plain else guarded(text)


def _project(path: Path) -> _Project | None:
    """The individuals and body parts of the project that these labels are for."""
    if not is_clip(path) or not (config := path.absolute().parents[2] / "config.yaml").is_file():
        return None
    with reading(config):
        settings = parsed_yaml(config, as_text=True)

        def listed(key: str) -> list[str]:
            names = settings.get(key)
            return list(map(str, names)) if isinstance(names, list) else []

        if str(settings.get("multianimalproject")).lower() != "true":
            return _Project(config, {"": listed("bodyparts")}) if listed("bodyparts") else None
        columns = {who: listed("multianimalbodyparts") for who in listed("individuals")}
        columns[SCENE] = listed("uniquebodyparts")
    return _Project(config, {who: parts for who, parts in columns.items() if parts})


def _rows(objects: Iterable[Landmarks], path: Path, known: list[str]) -> _Rows:
    """By picture. An animal without a name gets the first that is free in its picture."""
    groups = defaultdict(list)
    for each in objects:
        if len(set(each.labels)) < len(each.points):
            raise ValueError("DeepLabCut's table needs a name of its own for each keypoint")
        who = each.individual or (SCENE if each.category == SCENE else "")
        groups[each.image_from(path), each.frame or 0].append(replace(each, individual=who))
    several = any(len(group) > 1 or group[0].individual for group in groups.values())
    rows: _Rows = {}
    for (image, frame), group in groups.items():
        taken = {each.individual for each in group} | {SCENE}
        names = known or ((f"individual{k}" for k in count(1)) if several else [""])
        free = (who for who in names if who not in taken - {""})
        row = rows.setdefault((image, frame), {})
        for each in group:
            if (name := each.individual or next(free, None)) is None:
                raise ValueError(f"{image} has more animals than the project has individuals")
            if name in row:
                raise ValueError(f"{image} has the individual {name} twice")
            row[name] = each
    return rows


def _every_frame(rows: _Rows, labels: bool) -> _Rows:
    """Readers count a video's rows, so a frame without objects has one too."""
    film, last = max(rows, key=lambda place: place[1])
    if labels:
        raise ValueError(f"DeepLabCut's labels are for single pictures, and {film} has frames")
    if other := next((image for image, _ in rows if image != film), None):
        cause = f"DeepLabCut's table holds one video, not {film} and {other}"
        raise ValueError(f"{cause}; give one at a time, or choose a .slp file or the plain CSV")
    return {(film, frame): rows.get((film, frame), {}) for frame in range(last + 1)}


def _columns(rows: _Rows) -> _Columns:
    """All animals have the same body parts. The scene's own come last."""
    found = [pair for row in rows.values() for pair in row.items()]

    def parts(scene: bool) -> list[str]:
        names = (name for who, each in found if (who == SCENE) == scene for name in each.labels)
        return list(dict.fromkeys(names))

    everyone = sorted(dict.fromkeys(who for who, _ in found), key=SCENE.__eq__)
    return {who: parts(who == SCENE) for who in everyone}


def _checked(project: _Project, rows: _Rows) -> _Columns:
    """DeepLabCut drops, without a word, the columns that its project does not list."""
    for who, parts in _columns(rows).items():
        if who not in project.columns:
            raise ValueError(f"{project.config} has no individual {who!r}")
        if unknown := [part for part in parts if part not in project.columns[who]]:
            raise ValueError(f"{project.config} has no body part {unknown[0]!r}")
        if frail := [name for name in (who, *parts) if _name(name) != name]:
            cause = f"a spreadsheet would take {frail[0]!r} for a formula"
            raise ValueError(f"{cause}; rename it in {project.config}")
    return project.columns


def _places(images: list[str], path: Path, labels: bool) -> list[list[str]]:
    """Within a project, paths start from its top, and have a cell for each part."""
    if is_clip(path):
        folder = path.absolute().parent
        strays = [name for name in images if (folder / name).parent.resolve() != folder.resolve()]
        if not strays:
            return [["labeled-data", _part(folder.name), _part(Path(n).name)] for n in images]
        if labels:
            cause = "DeepLabCut keeps frames beside their labels"
            raise ValueError(f"{cause}; copy {os.path.normpath(folder / strays[0])} to {folder}")
    return [[path_cell(name)] for name in images]


def _part(name: str) -> str:
    frail = _NOT_KEPT.fullmatch(name) or _name(name) != name or name[0].isspace()
    return f"./{name}" if frail else name


def _values(row: _Row, columns: _Columns, width: int) -> list[float]:
    known: dict[tuple[str, str], list[float]] = {}
    for who, each in row.items():
        known |= {(who, n): values for n, values in zip(each.labels, numbers(each), strict=True)}
    cells = (known.get((who, part), [math.nan] * 3) for who in columns for part in columns[who])
    return [value for cell in cells for value in cell[:width]]
