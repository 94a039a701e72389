"""Rectangles of a matrix of edit distances, each with all that it takes to fill it in."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._input.convert import Reals
from .._input.options import options_for
from .._running.callbacks import hook_for, on_main_thread
from .request import Request

Side: TypeAlias = tuple[_core.Graph, list[int]]  # with its fixed nodes


class Tile(NamedTuple):
    """It holds no object of the user's, so it always pickles."""

    rows: list[Side]
    columns: list[Side]
    nodes: _core.EditCosts
    edges: _core.EditCosts
    triangle: bool
    """Whether the cells below its diagonal are copies of those above."""
    seconds: float
    """Each cell's share of the time that reading and pricing the graphs took."""


class Place(NamedTuple):
    """Where a tile lies in the matrix."""

    rows: slice
    columns: slice
    mirrored: bool
    """Whether its transpose lies across the matrix's diagonal."""


def cut(place: Place, tile: Tile, cells: int) -> Iterator[tuple[Place, Tile]]:
    """Into tiles of at most so many cells. Squares have the fewest graphs to send."""
    n, m = len(tile.rows), len(tile.columns)
    height = width = math.isqrt(cells)
    if not tile.triangle:
        height = min(n, max(height, cells // m))
        width = cells // height
    for r in range(0, n, height):
        for c in range(r if tile.triangle else 0, m, width):
            rows, columns = tile.rows[r : r + height], tile.columns[c : c + width]
            top, left = place.rows.start + r, place.columns.start + c
            mirrored = place.mirrored or (tile.triangle and c > r)
            yield (
                Place(slice(top, top + len(rows)), slice(left, left + len(columns)), mirrored),
                tile._replace(rows=rows, columns=columns, triangle=tile.triangle and c == r),
            )


class Comparer:
    """The options for every pair. A worker calls it on a tile."""

    def __init__(self, request: Request) -> None:
        request.check_for_matrix()  # which raises here, and not on a worker, if they are bad
        hook_for(request.callback, None)
        self._keywords, self._callback = request.keywords(), request.callback
        self._time_limit = request.time_limit

    def __call__(self, tile: Tile) -> Reals:
        answers = np.empty((4, len(tile.rows), len(tile.columns)))
        self.fill(answers, tile, None)
        return answers

    def fill(self, answers: Reals, tile: Tile, report: Callable[[int], None] | None) -> None:
        """With each pair's distance, bound, status and seconds."""
        limit = None if self._time_limit is None else max(0, self._time_limit - tile.seconds)
        error = _core.compare_all(
            tile.rows,
            tile.columns,
            tile.nodes,
            tile.edges,
            options_for((0, 0), time_limit=limit, **self._keywords),
            hook_for(self._callback, None),
            report,
            on_main_thread(),
            tile.triangle,
            answers,
        )
        answers[3] += tile.seconds
        if error is not None:
            raise error
