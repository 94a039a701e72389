"""A file's rows of cells, and the points in them."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from ugm_solver._io.cells import SEPARATORS, number, position, split

from ..landmarks import Points
from ..samples import reading
from .header import Header
from .source import Source

_CELLS_PER_POINT = 1000  # leaves room for many measurements beside x and y
_COORDS = re.compile(r'"?coords"?([,;\t])')  # DeepLabCut's header shows the separator
_SPREADSHEET_ERROR = re.compile(r"#([A-Z/0]+[!?]|N/A)")


class Sheet:
    def __init__(self, source: Source) -> None:
        most = source.most_points and 2 * source.most_points
        remaining = ((k, line) for k, line in source.lines() if line[:4].lower() != "sep=")
        self.source, self.lines = source, dict(islice(remaining, most))
        if not self.lines:
            raise ValueError("the file is empty; for no points, give just the header x,y")
        if any(line.strip(',; \t"') for _, line in remaining):
            raise ValueError(f"it has over {most} lines; the limit is {source.most_points} points")
        stated = (m[1] for line in islice(self.lines.values(), 9) if (m := _COORDS.match(line)))
        self.rows, self.separator = split(self.lines, next(stated, SEPARATORS))
        if most and sum(map(len, self.rows.values())) > _CELLS_PER_POINT * most / 2:
            raise ValueError(f"it has too many cells; the limit is {source.most_points} points")
        while self.rows and not any(self.rows[next(reversed(self.rows))]):
            self.rows.popitem()

    def point(self, k: int, cells: Sequence[str], hint: str = "") -> list[float]:
        """Cells of line `k` as x and y. The `hint` explains a wrong number of cells."""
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

    def points(self, rows: Iterable[tuple[int, Sequence[str]]], hint: str = "") -> Points:
        """A point from each of the numbered lines."""
        found = []
        for k, cells in rows:
            with reading(f"line {k}"):
                found.append(self.point(k, cells, hint))
        return np.reshape(found, (-1, 2))


def has_number(cells: Iterable[str]) -> bool:
    return any(number(cell) is not None for cell in cells)


def is_comment(row: list[str], header: Header | None = None) -> bool:
    """A row named "#1" is none, and neither is a spreadsheet's "#DIV/0!"."""
    if not row[0].startswith("#") or _SPREADSHEET_ERROR.match(row[0]):
        return False
    if header is None or 0 in header.pairs[0][:2]:  # no column for names comes first
        return row[0][1:2] in " #" or not has_number(row)
    cells = [cell for pair in header.pairs for c in pair[:2] for cell in row[c : c + 1]]
    return not (has_number(cells) or (row[0][1:2] != " " and position(cells[:2])))
