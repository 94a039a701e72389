"""Which columns of a table are x and y. A header must say so beyond doubt."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ugm_solver._io.cells import Rows, number, unguarded

from ..samples import reading

_LONGEST = 200  # characters in a column's name; longer text is a remark
_PIXELS = re.compile(r"(?i)[\s_/]*(\(|\[|\bin |(?<![a-z]))(px|pix|pixels?)[)\]]?$")
_OTHER_UNIT = re.compile(
    r"(?i)[\s_/(\[]([nuµμmc]m|microns?|micromet\w+|inch(es)?|%|percent|norm(ali[sz]ed)?)[)\]]?$"
)
_AXIS_FIRST = re.compile(r"(?s)([xXyY])(?:[\W_]+|(?=\d|[A-Z][a-z]|pos|coord)|$)(.*)")
_AXIS_LAST = re.compile(r"(?s)(.*?)(?:[\W_]+|(?<=\d)|(?<=[a-z])(?=[XY]))([xXyY])[)\]]?")
# napari and scikit-image number an array's axes: the last two are y and x.
_NUMBERED = re.compile(r"(axis|centroid|centroid_weighted|weighted_centroid)[-_. ](\d)")
# Measurements that have an x and a y, but are not where a keypoint lies.
_MEASURE = re.compile(
    r"(?i)feret|b(ounding)?[\W_]?box|(?<![a-z])(box|roi|size|extent|offset|shift|delta|drift"
    r"|displacement|velocity|vel|speed|sigma|std|sd|error|err|uncertainty|resolution)(?![a-z])"
)
_SYNONYMS = [("col", "row"), ("column", "row"), ("cols", "rows"), ("c", "r"), ("xm", "ym")]


class Pair(NamedTuple):
    """The columns of one keypoint."""

    x: int
    y: int
    name: str = ""
    confidence: int | None = None
    individual: str = ""


@dataclass
class Header:
    line: int  # its last
    titles: list[str]  # in lower case, with "_" between words
    pairs: list[Pair]
    wide: bool = False  # each row is an object; otherwise each is a point
    slices: list[int] = field(default_factory=list)  # columns for the leading axes of a stack
    path: list[int] = field(default_factory=list)  # columns that together name the picture


def _plain(cell: str) -> str:
    return re.sub(r"[\s.]+", "_", cell.lower())


def find_header(rows: Rows) -> Header | None:
    """The first line that names both axes, or else a comment that does, as NumPy writes it."""
    above: dict[str, list[str]] = {}
    remark, previous = None, ""
    for k, cells in rows.items():
        first = cells[0].lower()
        if first == "coords" and "bodyparts" in above:
            return _deeplabcut(k, cells, above)
        if first in ("individuals", "bodyparts") and (above or previous == "scorer"):
            above[first] = cells
            continue
        previous = first or previous
        if first.startswith("#"):
            with suppress(ValueError):
                remark = _header(k, [cells[0][1:].strip(), *cells[1:]]) or remark
            continue
        with reading(f"line {k}"):
            if header := _header(k, cells):
                return header
        if first != "scorer" and sum(number(cell) is not None for cell in cells) > 1:
            break  # the data have begun
    return remark


def _header(line: int, cells: Sequence[str]) -> Header | None:
    names = [_PIXELS.sub("", unguarded(cell)) if len(cell) < _LONGEST else "" for cell in cells]
    titles = list(map(_plain, names))
    axes: dict[str, dict[str, list[int]]] = defaultdict(lambda: {"x": [], "y": []})
    for column, name in enumerate(names):
        if last := _AXIS_LAST.fullmatch(name):
            axes[last[1]][last[2].lower()].append(column)
        elif first := _AXIS_FIRST.fullmatch(name):
            axes[first[2]][first[1].lower()].append(column)
    paired = [name for name, found in axes.items() if found["x"] and found["y"]]
    measures = [name for name in axes if _MEASURE.search(name)]
    scaled = [name for name in paired if _OTHER_UNIT.search(" " + name)]

    def pair(name: str) -> Pair:
        x, y = axes[name]["x"], axes[name]["y"]
        if len(x) != 1 or len(y) != 1:
            which = f" for {name!r}" if name else ""
            raise ValueError(f"the header has {len(x)} x and {len(y)} y{which}; it needs one each")
        return Pair(x[0], y[0], name, scores.get(_plain(name)))

    rated = (re.fullmatch(r"(.*?)_?(score|likelihood|confidence)", title) for title in titles)
    scores = {match[1]: column for column, match in enumerate(rated) if match}
    if "" in paired:
        if again := next((name for name in paired if name.isdigit()), None):
            shown = cells[axes[again]["x"][0]]
            raise ValueError(f"the header has both x and {shown}; it needs one x for each point")
        return Header(line, titles, [pair("")])
    if header := _by_convention(line, titles, scores.get("")):
        return header
    if paired and set(paired) <= set(measures):
        shown = cells[axes[paired[0]]["x"][0]]
        raise ValueError(f"{shown!r} is not a point's position; add the columns x and y")
    if measured := [name for name in paired if name in measures and name not in scaled]:
        shown = cells[axes[measured[0]]["x"][0]]
        raise ValueError(f"{shown!r} may be a keypoint or a measurement; remove or rename it")
    if paired and paired == scaled:
        raise ValueError(f"{cells[axes[scaled[0]]['x'][0]]!r} is not in pixels")
    if not paired:
        return None
    pairs = [pair(name) for name in axes if name not in scaled]
    if len(pairs) == 1:
        return Header(line, titles, [pairs[0]._replace(confidence=scores.get(""))])
    return Header(line, titles, pairs, wide=True)


def _by_convention(line: int, titles: list[str], score: int | None) -> Header | None:
    """Rows and columns, an array's axes, or ImageJ's centre of mass."""
    found = [list(pair[::-1]) for pair in _SYNONYMS if set(pair) <= set(titles)]
    stems = defaultdict(list)
    for title in sorted(set(titles)):
        if match := _NUMBERED.fullmatch(title):
            stems[match[1]].append((int(match[2]), title))
    for axes in stems.values():
        if [k for k, _ in axes] != list(range(max(2, len(axes)))):
            raise ValueError(f"the header has {axes[-1][1]}, but not all of the other axes")
        found.append([title for _, title in axes])
    if not found:
        return None
    if len(found) > 1 or any(titles.count(title) > 1 for title in found[0]):
        raise ValueError(f"both {found[0][-1]} and {found[-1][-1]} may be x; keep one of them")
    *slices, y, x = map(titles.index, found[0])
    return Header(line, titles, [Pair(x, y, confidence=score)], slices=slices)


def _deeplabcut(line: int, coords: list[str], above: dict[str, list[str]]) -> Header:
    """Rows for the individual, the body part, and x, y or likelihood."""
    titles = list(map(_plain, coords))
    parts: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for column, title in enumerate(titles):
        if title in ("x", "y", "likelihood"):
            individual, name = (
                unguarded("".join(above.get(row, [])[column : column + 1]))
                for row in ("individuals", "bodyparts")
            )
            if not name or parts[individual, name].setdefault(title, column) != column:
                raise ValueError(f"line {line}: column {column + 1} needs a body part of its own")
    if not parts or not all({"x", "y"} <= set(columns) for columns in parts.values()):
        raise ValueError(f"line {line}: each body part needs one x and one y")
    pairs = [
        Pair(c["x"], c["y"], name, c.get("likelihood"), who) for (who, name), c in parts.items()
    ]
    start = min(min(columns.values()) for columns in parts.values())
    return Header(line, titles, pairs, wide=True, path=list(range(start)))
