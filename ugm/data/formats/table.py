"""Tables of points, with a row for each point or for each object."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ugm_solver._io.cells import TOTALS, Rows, number, positive, refuse_thousands, unguarded

from ...io.folders import as_path
from ...io.images import PICTURE_SUFFIXES
from ..landmarks import Landmarks
from . import bare
from .axes import Axes, Written
from .header import Header, Pair, find_header
from .sheet import Sheet, has_number, is_comment
from .source import Source

# The titles of columns that name a point, a picture, a frame of a film or stack, and an object.
_NAME = re.compile(r"(name|(keypoint|landmark|node|body_?part|point)(_name)?)")
_PICTURE = re.compile(r"(image|img|picture|photo|file|video)(_?(name|path|file|id))?|path")
_FRAME = re.compile(r"(frame|slice|image)(_?(idx|index|id|no|number))?|t|position_t")
_ID = re.compile("id")
_CLASS = re.compile("class")
_OBJECT = re.compile(r"(object|specimen|individual|animal|instance|track)(_?(idx|id|name))?")
# ImageJ's labels go on after the file's name, as in "leaf.tif:0001-0002".
_FILE = re.compile(rf"(?i).*?({'|'.join(map(re.escape, PICTURE_SUFFIXES))})(?=:|$)")
SCENE = "single"  # DeepLabCut's individual for what belongs to no animal
_SLEAP = {"track", "frame_idx"}
_IMAGEJ_SUMMARY = ["mean", "sd", "min", "max"]


def read(source: Source) -> list[Written]:
    sheet = Sheet(source)
    header = find_header(sheet.rows)
    found = _objects(sheet, header)
    if header and _is_ml_morph(header):
        column = header.titles.index("id")
        ids = [cell for row in sheet.rows.values() for cell in row[column : column + 1] if cell]
        if any(_FILE.match(name) or source.folder.picture_called(name) for name in ids):
            return [Written(_with_suffix(source, each), Axes(upward=True)) for each in found]
    # DeepLabCut's and SLEAP's tables refer to the stored pixels.
    unturned = bool(header and (header.titles[0] == "coords" or set(header.titles) >= _SLEAP))
    return [Written(each, Axes(unturned=unturned)) for each in found]


def _is_ml_morph(header: Header) -> bool:
    """Its input has id, X1, Y1 and so on, with a picture as id and tpsDig's y. Its output also
    has boxes, and counts from the top."""
    numbered = all(pair.name.isdigit() for pair in header.pairs)
    return header.wide and numbered and "id" in header.titles and "box_top" not in header.titles


def _with_suffix(source: Source, each: Landmarks) -> Landmarks:
    """ml-morph's id may be a picture's name without its suffix."""
    return replace(each, image=each.image or source.folder.picture_called(each.specimen))


def _objects(sheet: Sheet, header: Header | None) -> list[Landmarks]:
    if header is None:
        if all(map(is_comment, sheet.rows.values())):
            raise ValueError("it has only comments; for no points, give just the header x,y")
        return [Landmarks(None, bare.read(sheet))]
    rows = {k: r for k, r in sheet.rows.items() if k > header.line and not is_comment(r, header)}
    if sheet.rows[header.line][0].startswith("#"):
        if len(header.titles) == 2:  # titles may follow a comment
            return [Landmarks(None, bare.read(sheet)[:, header.pairs[0][:2]])]
        if len(header.titles) != len(next(filter(has_number, rows.values()), [])):
            return [Landmarks(None, bare.read(sheet))]  # it only speaks of x and y
    if not rows and sheet.separator == " " and len(header.titles) > 2:
        return [Landmarks(None, bare.read(sheet))]  # a sentence about x and y
    rows = _without_summary(_filled(sheet, header, rows), header)
    axes = [column for pair in header.pairs for column in pair[:2]]
    refuse_thousands(((k, row[c]) for k, row in rows.items() for c in axes), sheet.separator)
    return (_wide if header.wide else _long)(sheet, header, rows)


def is_clip(path: Path) -> bool:
    """Whether a file lies in a DeepLabCut project, beside the frames of one video."""
    return path.absolute().parent.parent.name == "labeled-data"


def _columns(header: Header, pattern: re.Pattern[str]) -> list[int]:
    return [column for column, title in enumerate(header.titles) if pattern.fullmatch(title)]


def _filled(sheet: Sheet, header: Header, rows: Rows) -> Rows:
    """Each with a cell for every title."""
    width, filled = len(header.titles), {}
    needed = width if sheet.separator == " " else 1 + max(max(p[:2]) for p in header.pairs)
    # A row of separators alone is a missing point, unless such a point would have a name.
    named = header.wide or sum(map(any, zip(*rows.values(), strict=False))) > 2
    for k, row in rows.items():
        with sheet.source.entry(f"line {k}"):
            if any(row[width:]):
                raise ValueError(f"it has more cells than the header on line {header.line}")
            if any(row) and len(row) < needed:
                sheet.point(k, [], f"; the header has {width} cells")
            if any(row) or not named:
                filled[k] = row + [""] * (width - len(row))
    return filled


def _wide(sheet: Sheet, header: Header, rows: Rows) -> list[Landmarks]:
    """An object for each row and individual."""
    individuals = defaultdict(list)
    for pair in header.pairs:
        individuals[pair.individual].append(pair)
    found, pictures = [], _picture_columns(header, rows)
    for k, row in rows.items():
        image = _image(row, pictures)
        specimen = "".join(unguarded(row[c]) for c in _columns(header, _ID)[:1] if not image)
        for individual, pairs in individuals.items():
            cells = [(row[pair.x], row[pair.y]) for pair in pairs]
            if len(individuals) > 1 and not any(map(any, cells)):
                continue
            with sheet.source.entry(place := f"line {k}"):
                points = np.array([sheet.point(k, xy) if any(xy) else [np.nan] * 2 for xy in cells])
                names = tuple(pair.name for pair in pairs)
                rated = _confidence([(row, pair) for pair in pairs])
                category = SCENE if individual == SCENE else "object"
                each = Landmarks(image, points, names, rated, category, place=place)
                found.append(replace(each, individual=individual, specimen=specimen))
    return found


def _long(sheet: Sheet, header: Header, rows: Rows) -> list[Landmarks]:
    """An object for each group of rows."""
    (pair,), pictures = header.pairs, _picture_columns(header, rows)
    naming, classing = _columns(header, _NAME)[:1], _columns(header, _CLASS)
    found = []
    for group in _groups(header, rows, pictures) or [{}]:
        points = sheet.points((k, (row[pair.x], row[pair.y])) for k, row in group.items())
        members = list(group.values())
        names = tuple(unguarded(row[c]) for c in naming for row in members)
        classes = {unguarded(row[c]) for c in classing for row in members}
        category = classes.pop() if len(classes) == 1 else "object"
        image = _image(members[0], pictures) if members else None
        rated = _confidence([(row, pair) for row in members])
        each = Landmarks(image, points, names, rated, category)
        ours = members and {"image", "name", "confidence"} <= set(header.titles)
        found.append(_with_notes(each, header, members) if ours else each)
    return found


def _with_notes(each: Landmarks, header: Header, rows: list[list[str]]) -> Landmarks:
    """What else our own tables say about an object."""
    cells = dict(zip(header.titles, rows[0], strict=False))
    if "radius" in cells:
        column = header.titles.index("radius")
        each = replace(each, radius=np.array([number(row[column]) for row in rows], float))
    frame, rank = (number(cells.get(title, "")) for title in ("frame", "object"))
    scale = positive(cells.get("scale", ""))
    who = unguarded(cells.get("object", "")) if rank is None else ""
    return replace(each, individual=who, scale=scale, frame=None if frame is None else int(frame))


def _groups(header: Header, rows: Rows, pictures: list[int]) -> list[Rows]:
    """The rows of each picture, frame and object. An empty cell repeats the one above."""
    objects = _columns(header, _OBJECT)
    if not (pictures and _columns(header, _NAME)):  # a column without repeats numbers the points
        objects = [c for c in objects if len({row[c] for row in rows.values()}) < len(rows)]
    columns = [*_columns(header, _PICTURE), *_columns(header, _FRAME), *header.slices, *objects]
    groups: dict[object, Rows] = defaultdict(dict)
    key: list[object] = [None] * (1 + len(columns))
    for k, row in rows.items():
        values = [row[c] if (value := number(row[c])) is None else value for c in columns]
        own = zip([_image(row, pictures), *values], key, strict=True)
        key = [above if value in (None, "") else value for value, above in own]
        groups[tuple(key)][k] = row
    return list(groups.values())


def _without_summary(rows: Rows, header: Header) -> Rows:
    """ImageJ's four rows are known. Any other row of totals may as well be a point."""
    last = list(rows)[-len(_IMAGEJ_SUMMARY) :]
    labels = [[cell.lower().rstrip(":") for cell in rows[k]] for k in last]
    for cells in labels:
        if header.path and _FILE.match(cells[header.path[-1]]):  # its folders may have any name
            cells[: len(header.path)] = [""] * len(header.path)
    if _IMAGEJ_SUMMARY in map(list, zip(*labels, strict=False)):
        return {k: row for k, row in rows.items() if k < last[0]}
    for k, cells in zip(last, labels, strict=True):
        if TOTALS & set(cells[:2]):
            raise ValueError(f"line {k} looks like a row of totals; remove or rename it")
    return rows


def _picture_columns(header: Header, rows: Rows) -> list[int]:
    first = next(iter(rows.values()), [])
    files = [column for column, cell in enumerate(first) if _FILE.match(cell)]
    return header.path or (_columns(header, _PICTURE) + files)[:1]


def _image(row: list[str], columns: list[int]) -> Path | None:
    name = "/".join(unguarded(row[column]) for column in columns if row[column])
    return as_path(match[0] if (match := _FILE.match(name)) else name) if name else None


def _confidence(places: list[tuple[list[str], Pair]]) -> NDArray[np.float64] | None:
    values = [
        None if pair.confidence is None else number(row[pair.confidence]) for row, pair in places
    ]
    return None if values.count(None) == len(values) else np.array(values, float)
