"""Tables of points in 2-D or 3-D."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..._input.convert import Reals
from ..._io.cells import MISSING, SEPARATORS, TOTALS, Rows, number, refuse_thousands
from ..._io.files import format_suffix
from .graphs import format_of
from .text import Table, decoded, filled, is_numbering, table, title, whole

_WORDS = r"(pos|position|coord|coordinate|centroid|center|centre|location|point)"
_UNIT = r"([_ .]?([(\[].*[)\]]|px|pixels?|[mcnuµμ]?m))?"
_AXIS = re.compile(rf"({_WORDS}[-_ .]?)?(?P<axis>[xyz])([-_ .]?{_WORDS})?{_UNIT}|axis-(?P<k>\d)")
_NAMES = "name", "label", "id"


class PointSet(NamedTuple):
    names: list[str] | list[int]
    """Those of the file where they tell the points apart, or else their places from 0."""
    points: Reals


def read_points(file: str, columns: list[str] | None) -> PointSet:
    """`columns` are the titles of the coordinates, or their numbers from 1."""
    with whole(Path(file)) as data:
        if format_of(file):
            raise ValueError("it holds graphs, not points: see python -m ugm_solver --help")
        if format_suffix(Path(file)) == ".npy":
            return _of_array(np.load(io.BytesIO(data), allow_pickle=False))
        wanted = [title(column) for column in columns or () if not column.isdecimal()]
        found = table(
            filled(decoded(data)),
            SEPARATORS,
            lambda titles: set(wanted) <= set(titles) if wanted else bool(_axes(titles)),
        )
        if wanted and not found.header:
            raise ValueError(f"no header has the columns {', '.join(wanted)}")
        return _of_table(found, columns)


def _of_array(array: Reals) -> PointSet:
    if getattr(array, "ndim", 0) != 2 or array.shape[1] not in (2, 3):
        raise ValueError("the array must have a row of 2 or 3 coordinates for each point")
    return PointSet(list(range(len(array))), array)


def _axes(titles: list[str]) -> list[int]:
    """The columns of x, y and any z. Empty without the first two."""
    found: dict[str, list[int]] = {}
    for k, own in enumerate(titles):
        if match := _AXIS.fullmatch(own):
            axis = match["axis"] or dict(enumerate("xyz")).get(int(match["k"]), "")
            found.setdefault(axis, []).append(k)
    if not {"x", "y"} <= found.keys():
        return []
    if "" in found or any(len(own) > 1 for own in found.values()):
        raise ValueError("several columns may be the coordinates; name them with --columns")
    return [found[axis][0] for axis in sorted(found)]


def _of_table(found: Table, given: list[str] | None) -> PointSet:
    header, rows, separator = found
    rows = dict(rows)
    for line, cells in found.rows.items():
        if not _is_preamble(cells, rows, bool(header)):
            break
        del rows[line]
    while rows and title(rows[last := next(reversed(rows))][0]).rstrip(":") in TOTALS:
        del rows[last]
    if not rows:
        raise ValueError("it has no row with the coordinates of a point")
    if given:
        axes = [int(own) - 1 if own.isdecimal() else header.index(title(own)) for own in given]
    else:
        axes = _axes(header) or _untitled_axes(rows)
    width = len(header) or min(map(len, rows.values()))
    for line, cells in rows.items():
        for k in axes:
            if not 0 <= k < len(cells) or number(cells[k]) is None:
                cell = f"has {cells[k]!r}" if 0 <= k < len(cells) and cells[k] else "is empty"
                raise ValueError(f"line {line}: column {k + 1} {cell}, but must be a coordinate")
    for line, cells in rows.items():
        if len(cells) > width and separator in " ,":
            raise ValueError(
                f"line {line} has {len(cells)} cells, but another has {width}; "
                "quote a cell that holds the separator"
            )
    refuse_thousands(((line, cells[k]) for line, cells in rows.items() for k in axes), separator)
    points = np.array([[number(cells[k]) for k in axes] for cells in rows.values()], np.float64)
    return PointSet(_names(header, rows, axes), points)


def _is_preamble(cells: list[str], rows: Rows, below_header: bool) -> bool:
    """A title, a row of units, other titles of columns, or the number of the points."""
    numbers = [cell for cell in cells if number(cell) is not None]
    if not numbers:
        return not any(cell and cell.lower() in MISSING for cell in cells)
    if below_header:
        return False
    if is_numbering(cells):
        return not cells[0] or not any("".join(own).isdecimal() for own in [*rows.values()][1:])
    if len(cells) == 1:
        return cells[0] in (str(len(rows) - 1), str(len(rows) - 2))
    return len(numbers) == 1 and len(cells) != len(next(reversed(rows.values()))) and all(cells)


def _untitled_axes(rows: Rows) -> list[int]:
    """The columns of numbers, but for a first one that counts the rows."""
    axes = []
    for k in range(max(map(len, rows.values()))):
        values = [number(cells[k]) if k < len(cells) else None for cells in rows.values()]
        if 2 * values.count(None) < len(values):
            axes.append(k)
    if len(axes) > 2 and _counts(rows, axes[0]):
        del axes[0]
    if len(axes) not in (2, 3):
        raise ValueError(
            f"it has {len(axes)} columns of numbers; title the coordinates x, y and z, "
            "or give their numbers with --columns"
        )
    return axes


def _counts(rows: Rows, column: int) -> bool:
    """Whether it has 0 or 1 and each number from there on, in any order."""
    cells = [cell for cells in rows.values() for cell in cells[column : column + 1]]
    values = sorted(int(cell) for cell in cells if cell.isdecimal())
    return values in (list(range(len(rows))), list(range(1, len(rows) + 1)))


def _names(header: list[str], rows: Rows, axes: list[int]) -> list[str] | list[int]:
    titled = [header.index(name) for name in _NAMES if name in header]
    for k in titled + [k for k in range(max(map(len, rows.values()))) if k not in axes]:
        names = [cells[k] for cells in rows.values() if any(cells[k : k + 1])]
        named = k in titled or any(number(name) is None for name in names) or _counts(rows, k)
        if named and len(set(names)) == len(rows):
            return names
    return list(range(len(rows)))
