"""From the relaxation's multipliers to a line of the proof, with no more digits than it needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import _core
from ..check import Array, Grid, Subproblem
from .costs import power_below

KEEP_ALL = 2**64  # a limit that removes nothing

_COARSE = 8  # the first step, as a multiple of what each open factor may lose
_TRIES, _FINER = 4, 8  # so many roundings, each so many times finer


class Dual(NamedTuple):
    """The multipliers are `step * values`, and `after` is what the checker concludes from them."""

    limit: int
    step: int
    values: Array
    after: Subproblem

    def line(self) -> bytes:
        (places,) = self.values.nonzero()
        numbers = np.c_[np.diff(places, prepend=-1), self.values[places]].ravel().tolist()
        return b"dual %d %d%b\n" % (self.limit, self.step, b" %d" * len(numbers) % (*numbers,))


class Duals:
    def __init__(self, grid: Grid, tables: int) -> None:
        self._grid, self._tables = grid, tables
        self._unit = float(grid.unit)

    def roundings(
        self, sub: Subproblem, relaxation: _core.Stepper, spare: float, limit: int
    ) -> Iterator[Dual]:
        """Ever finer ones. The first is likely to cost the bound less than `spare` units."""
        grid, exact = self._grid, self._multipliers(relaxation)
        share = (np.bincount(grid.node[sub.alive]) > 1).mean() if grid.n else 0
        factors = 1 + share * grid.n + share**2 * self._tables
        step = power_below(min(grid.most, _COARSE * spare * grid.parts / factors))
        for _ in range(_TRIES):
            most = grid.most // step
            values = np.rint(exact / step).astype(np.int64).clip(-most, most)
            yield Dual(limit, step, values, grid.bounded(sub, step * values, limit))
            step = max(1, step // _FINER)

    def nothing(self, sub: Subproblem) -> Dual:
        """Without multipliers, the bound of a single matching is its total."""
        zeros = np.zeros(len(self._grid.signed), np.int64)
        return Dual(KEEP_ALL, 1, zeros, self._grid.bounded(sub, zeros, KEEP_ALL))

    def crowding(self, sub: Subproblem, limit: int) -> Dual:
        """Where some nodes have too few labels among them, a price on those raises the bound."""
        grid = self._grid
        options: list[list[int]] = [[] for _ in range(grid.n)]
        for i, s in zip(grid.node[sub.alive].tolist(), grid.label[sub.alive].tolist(), strict=True):
            options[i].append(s)
        values = np.zeros(len(grid.signed), np.int64)
        values[len(grid.owner) :][_contested(options)] = 1
        step = min(grid.most, max(1, limit) * grid.parts)
        return Dual(limit, step, values, grid.bounded(sub, step * values, limit))

    def _multipliers(self, relaxation: _core.Stepper) -> Array:
        """In parts of the unit, at their places in the format."""
        grid = self._grid
        owner, row, value = relaxation.multipliers()
        prices = len(grid.keys) + row - grid.n
        place = np.where(owner < 0, prices, grid.keys.searchsorted(owner * grid.rows + row))
        # The checker finds the best ones for later nodes by itself.
        given = (owner < 0) | (row >= grid.n) | (row < grid.node[owner])
        parts = value[given] / self._unit * grid.parts
        return np.bincount(place[given], parts, len(grid.signed)).clip(-grid.most, grid.most)


def _contested(options: list[list[int]]) -> list[int]:
    """The labels on the alternating paths from the first node that no matching has room for."""
    holder: dict[int, int] = {}
    held: dict[int, int] = {}
    for start in range(len(options)):
        came_from: dict[int, int] = {}
        queue, free = [start], None
        for node in queue:
            new = [label for label in options[node] if label not in came_from]
            came_from.update(dict.fromkeys(new, node))
            if (free := next((label for label in new if label not in holder), None)) is not None:
                break
            queue += (holder[label] for label in new)
        if free is None:
            return list(came_from)
        while free is not None:
            node = holder[free] = came_from[free]
            held[node], free = free, held.get(node)
    return []
