"""TPS files, as tpsDig and geomorph write them. Their y counts from the bottom of the picture."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ugm_solver._io.cells import number, position, positive, refuse_thousands

from ...io.folders import as_path
from ...io.images import PICTURE_SUFFIXES
from ..landmarks import Landmarks
from .axes import Axes, Written
from .source import Source, parsed_json

START = re.compile(r"(?im)^[ \t]*LM3?[ \t]*=")
CURVES = re.compile(r"(?im)^[ \t]*POINTS[ \t]*=[ \t]*[1-9]")
_NAMES = "landmarks "  # and then a JSON list, in a COMMENT: the format has no field for names
_TRACES = ("CURVES", "OUTLINES", "POINTS", "RADII", "RADIIXY", "CHAIN")

_Lines = list[tuple[int, str]]


def _specimens(source: Source) -> Iterator[_Lines]:
    specimen: _Lines = []
    for k, line in source.lines():
        if START.match(line):
            yield from [specimen] if specimen else []
            specimen = [(k, line)]
        elif specimen and not line.lstrip().startswith("#"):
            specimen.append((k, line))
        elif position(line.split()):
            raise ValueError(f"line {k}: a point comes before the first LM=")
    if not specimen:
        raise ValueError("it has no line LM=, with which each specimen begins")
    yield specimen


def read(source: Source) -> list[Written]:
    found, specimens = [], list(_specimens(source))
    if source.most_points and len(specimens) > 1:
        raise ValueError(f"it holds {len(specimens)} specimens; a points file holds one")
    for lines in specimens:
        with source.entry(place := f"line {lines[0][0]}"):
            found.append(_specimen(lines, place))
    if CURVES.search(source.text):
        advice = "to use them, append them to the landmarks with tpsUtil"
        warnings.warn(f"{source.path}: curves and outlines are left out; {advice}", stacklevel=2)
    return _with_pictures(source, found)


def _with_pictures(source: Source, found: list[Landmarks]) -> list[Written]:
    """tpsDig names a picture in IMAGE=. geomorph does in ID=, and shows its stored pixels.

    Other IDs may be a picture's name without its suffix, unless they just count the specimens.
    If no specimen names a picture, all are in the one that is named like the file.
    """
    namesake = any(not each.image for each in found) and source.folder.picture_called(
        source.path.stem
    )
    numbers = [number(each.specimen) for each in found]
    counted = all(value is not None and value <= len(found) for value in numbers)
    by_stem = not (counted or (namesake and len(found) == 1))
    named = []
    for each in found:
        path, axes = as_path(each.specimen), Axes(upward=True)
        if not each.image and path.suffix.lower() in PICTURE_SUFFIXES:
            each, axes = replace(each, image=path), Axes(upward=True, unturned=True)
        elif not each.image and by_stem:
            each = replace(each, image=source.folder.picture_called(each.specimen))
        named.append(Written(each, axes))
    if namesake and not any(written.landmarks.image for written in named):
        return [Written(replace(each, image=namesake), Axes(upward=True)) for each in found]
    return named


def _specimen(lines: _Lines, place: str) -> Landmarks:
    fields: dict[str, str] = {}
    rows: dict[int, list[str]] = {}
    for k, line in lines:
        key, equals, value = (part.strip() for part in line.partition("="))
        if not equals and not any(trace in fields for trace in _TRACES):
            rows[k] = re.split(r",\s+|[\s;]+", key)
        elif equals and key.upper() == "IMAGE" and "IMAGE" in fields:
            raise ValueError(f"line {k} names a second picture; an LM= may be missing")
        elif equals:
            fields[key.upper()] = value
    if "LM" not in fields:
        raise ValueError("LM3 has three dimensions; a picture's landmarks have two")
    points = np.empty((len(rows), 2))
    for row, (k, cells) in enumerate(rows.items()):
        if not (point := position(cells)):
            raise ValueError(f"expected x and y on line {k}, not {' '.join(cells)[:60]!r}")
        points[row] = point
    refuse_thousands(((k, cell) for k, cells in rows.items() for cell in cells), " ")
    if fields["LM"].lstrip("0") != str(len(points)).lstrip("0"):
        raise ValueError(f"LM={fields['LM'][:20]} is followed by {len(points)} points")
    points[(points[:, 0] < 0) & (points[:, 0] == points[:, 1])] = np.nan  # -1 -1, perhaps scaled
    if not np.nan_to_num(points).any():  # geomorph starts each specimen as zeros
        points[:] = np.nan
    image = as_path(name) if (name := fields.get("IMAGE", "").strip('"')) else None
    names, scale = _names(fields.get("COMMENT", ""), len(points)), positive(fields.get("SCALE", ""))
    specimen = fields.get("ID", "").strip('"')
    return Landmarks(image, points, names, place=place, specimen=specimen, scale=scale)


def _names(comment: str, count: int) -> tuple[str, ...]:
    if not comment.startswith(_NAMES + '["'):
        return ()
    names = tuple(map(str, parsed_json(comment.removeprefix(_NAMES).encode())))
    if len(names) != count:
        raise ValueError(f"its COMMENT names {len(names)} landmarks, but it has {count}")
    return names
