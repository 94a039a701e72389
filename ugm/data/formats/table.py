"""Tables of points, with a row for each point or for each object."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...io.folders import as_path
from ...io.images import PICTURE_SUFFIXES
from .cells import TOTALS, Rows, number, position, refuse_thousands, split, unguarded
from .header import Header, Pair, find_header
from .landmarks import Landmarks
from .source import Source

# The titles of columns that name a point, a picture, a frame of a film or stack, and an object.
_NAME = re.compile(r"(name|(keypoint|landmark|node|body_?part|point)(_name)?)")
_PICTURE = re.compile(r"(image|img|picture|photo|file|video)(_?(name|path|file|id))?|path")
_FRAME = re.compile(r"(frame|slice|image)(_?(idx|index|id|no|number))?|t|position_t")
_OBJECT = re.compile(r"(object|specimen|individual|animal|instance|track)(_?(idx|id|name))?")
# ImageJ's labels go on after the file's name, as in "leaf.tif:0001-0002".
_FILE = re.compile(rf"(?i).*?({'|'.join(map(re.escape, PICTURE_SUFFIXES))})(?=:|$)")
_SPREADSHEET_ERROR = re.compile(r"#([A-Z/0]+[!?]|N/A)")
_IMAGEJ_SUMMARY = ["mean", "sd", "min", "max"]


def read(source: Source) -> list[Landmarks]:
    most = source.most_points and 2 * source.most_points
    remaining = ((k, line) for k, line in source.lines() if not line.lower().startswith("sep="))
    lines = dict(islice(remaining, most))
    if not lines:
        raise ValueError("the file is empty; for no points, give just the header x,y")
    if any(line.strip(',; \t"') for _, line in remaining):
        raise ValueError(f"it has over {most} lines; the limit is {source.most_points} points")
    rows, separator = split(lines)
    if separator == " ":
        rows = {
            k: ["# " + row[1], *row[2:]] if row[0] == "#" and row[1:] else row
            for k, row in rows.items()
        }
    while rows and not any(rows[next(reversed(rows))]):
        rows.popitem()
    table = _Table(source, lines, separator)
    header = find_header(rows)
    if header is None:
        return [table.bare(rows, swapped=False)]
    remark = rows[header.line][0].startswith("#")
    below = {k: row for k, row in rows.items() if k > header.line}
    if remark:
        first = next((row for row in below.values() if _has_number(row) and row[0][:1] != "#"), [])
        if len(header.titles) == 2 or len(first) != len(header.titles):
            return [table.bare(rows, swapped=header.pairs[0].x > header.pairs[0].y)]
    return table.headed(header, below)


def is_clip(path: Path) -> bool:
    """Whether a file lies in a DeepLabCut project, beside the frames of one video."""
    return path.absolute().parent.parent.name == "labeled-data"


def _has_number(cells: Iterable[str]) -> bool:
    return any(number(cell) is not None for cell in cells)


def _is_comment(row: list[str], header: Header | None) -> bool:
    """A row named "#1" is none, and neither is a spreadsheet's "#DIV/0!"."""
    if not row[0].startswith("#") or _SPREADSHEET_ERROR.match(row[0]):
        return False
    if header is None or 0 in header.pairs[0][:2]:  # no column for names comes first
        return row[0][1:2] in " #" or not _has_number(row)
    cells = [cell for pair in header.pairs for c in pair[:2] for cell in row[c : c + 1]]
    return not (_has_number(cells) or (row[0][1:2] != " " and position(cells[:2])))


def _columns(header: Header, pattern: re.Pattern[str]) -> list[int]:
    return [column for column, title in enumerate(header.titles) if pattern.fullmatch(title)]


@dataclass
class _Table:
    source: Source
    lines: dict[int, str]
    separator: str

    def _position(self, k: int, cells: Sequence[str], hint: str = "") -> list[float]:
        point = position(cells)
        if point and not math.isnan(point[0]):
            return point
        if self.lines[k].count('"') % 2:
            hint = "; a cell must not span lines"
        elif point and not self.source.most_points:
            return point
        elif point:
            hint = "; a point has no position, and to skip it would renumber the others"
        elif len(cells) == 2:
            hint = "; both must be finite numbers, without units or separators of thousands"
        raise ValueError(f"expected x and y, not {self.lines[k][:60]!r}{hint}")

    def _point(self, k: int, cells: Sequence[str], hint: str = "") -> list[float]:
        try:
            return self._position(k, cells, hint)
        except ValueError as error:
            raise ValueError(f"line {k}: {error}") from None

    def bare(self, rows: Rows, swapped: bool) -> Landmarks:
        """Two columns of numbers, perhaps below titles."""
        rows = {k: row for k, row in rows.items() if not _is_comment(row, None)}
        looked_at = 1 if self.separator == " " else None  # a title may have numbers in it
        start = next((k for k, row in rows.items() if _has_number(row[:looked_at])), 0)
        filled = {k: [cell for cell in row if cell] for k, row in rows.items()}
        if filled.get(start) == ["0", "1"]:
            raise ValueError(f"line {start} may be a point or column numbers; give the header x,y")
        titles = [k for k, row in filled.items() if k < start and row and not position(row)]
        if titles and len(filled[titles[-1]]) > 1 and self._is_header(filled[titles[-1]]):
            shown = f"line {titles[-1]}: {self.lines[titles[-1]][:60]!r}"
            raise ValueError(f"{shown} does not say which column is x and which is y")
        if titles:
            first = next(k for k, row in filled.items() if k > titles[-1] and row)
            filled = {k: row for k, row in filled.items() if k >= first}
        hint = "; with more columns, name two of them x and y in a header"
        points = [self._point(k, row or ["", ""], hint) for k, row in filled.items()]
        refuse_thousands(((k, cell) for k, row in filled.items() for cell in row), self.separator)
        return Landmarks(None, np.reshape(points, (-1, 2))[:, :: -1 if swapped else 1].copy())

    def _is_header(self, cells: list[str]) -> bool:
        """As opposed to a title, which has one cell, or words between spaces."""
        return self.separator != " " or (len(cells) == 2 and not _has_number(cells))

    def headed(self, header: Header, rows: Rows) -> list[Landmarks]:
        width, axes = len(header.titles), [c for pair in header.pairs for c in pair[:2]]
        rows = {k: row for k, row in rows.items() if not _is_comment(row, header)}
        # A row of separators alone is a missing point, unless such a point would have a name.
        if header.wide or sum(map(any, zip(*rows.values(), strict=False))) > 2:
            rows = {k: row for k, row in rows.items() if any(row)}
        for k, row in list(rows.items()):
            with self.source.entry(f"line {k}"):
                del rows[k]
                if any(row[width:]):
                    raise ValueError(f"it has more cells than the header on line {header.line}")
                if any(row) and len(row) < (width if self.separator == " " else max(axes) + 1):
                    self._position(k, [], f"; the header has {width} cells")
                rows[k] = row + [""] * (width - len(row))
        rows = _without_summary(rows)
        refuse_thousands(((k, row[c]) for k, row in rows.items() for c in axes), self.separator)
        return self._wide(header, rows) if header.wide else self._long(header, rows)

    def _wide(self, header: Header, rows: Rows) -> list[Landmarks]:
        individuals = defaultdict(list)
        for pair in header.pairs:
            individuals[pair.individual].append(pair)
        found, pictures = [], _picture_columns(header, rows)
        for k, row in rows.items():
            for individual, pairs in individuals.items():
                with self.source.entry(place := f"line {k}"):
                    cells = [(row[pair.x], row[pair.y]) for pair in pairs]
                    if len(individuals) > 1 and not any(map(any, cells)):
                        continue
                    points = [
                        self._position(k, both, "") if any(both) else [math.nan] * 2
                        for both in cells
                    ]
                    names = tuple(pair.name for pair in pairs)
                    rated = _confidence([(row, pair) for pair in pairs])
                    category = (
                        "single" if individual == "single" else "object"
                    )  # DeepLabCut's scene
                    image = _image(row, pictures)
                    if image and image.parts[:1] == ("labeled-data",) and is_clip(self.source.path):
                        image = Path(image.name)  # whatever the folder was called at the time
                    found.append(
                        Landmarks(image, np.array(points), names, rated, category, place=place)
                    )
        return found

    def _long(self, header: Header, rows: Rows) -> list[Landmarks]:
        (pair,), pictures = header.pairs, _picture_columns(header, rows)
        # A column of objects in which no value repeats only numbers the points.
        objects = [
            c for c in _columns(header, _OBJECT) if len({r[c] for r in rows.values()}) < len(rows)
        ]
        keys = [*_columns(header, _PICTURE), *_columns(header, _FRAME), *header.slices, *objects]
        groups: dict[object, Rows] = defaultdict(dict)
        key: tuple[object, ...] = (None,) * (1 + len(keys))
        for k, row in rows.items():  # people leave a cell empty to repeat the one above
            own = (
                _image(row, pictures),
                *(row[c] if number(row[c]) is None else number(row[c]) for c in keys),
            )
            key = tuple(
                old if new in (None, "") else new for new, old in zip(own, key, strict=True)
            )
            groups[key][k] = row
        found = []
        for group in groups.values() or [{}]:
            points = [self._point(k, (row[pair.x], row[pair.y])) for k, row in group.items()]
            members = list(group.values())
            names = [unguarded(row[c]) for c in _columns(header, _NAME)[:1] for row in members]
            classes = {row[c] for c in _columns(header, re.compile("class")) for row in members}
            found.append(
                Landmarks(
                    _image(members[0], pictures) if members else None,
                    np.reshape(points, (-1, 2)),
                    tuple(names),
                    _confidence([(row, pair) for row in members]),
                    unguarded(classes.pop()) if len(classes) == 1 else "object",
                )
            )
        return found


def _without_summary(rows: Rows) -> Rows:
    """ImageJ's four rows are known. Any other row of totals may as well be a point."""
    last = list(rows)[-len(_IMAGEJ_SUMMARY) :]
    labels = [[cell.lower().rstrip(":") for cell in rows[k][:2]] for k in last]
    if _IMAGEJ_SUMMARY in map(list, zip(*labels, strict=False)):
        return {k: row for k, row in rows.items() if k < last[0]}
    for k, cells in zip(last, labels, strict=True):
        if TOTALS & set(cells):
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
