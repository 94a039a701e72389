"""A problem's costs in arrays, for the writers of text."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._input.convert import Indices, Reals
from .._input.pace import pieces

LINE = 32  # formatting a line is as much work as this many entries of an array


class Listing:
    """Assignments are numbered by node, and then by label."""

    def __init__(self, model: _core.Model) -> None:
        if model.has_networks:
            model = model.expanded()
        n, m = self.shape = model.shape
        self.first, self.label, self.cost = model.candidates()
        prices = model.unmatched()
        self.full = prices is None
        self.takes_all_labels = self.full and n > m
        self.prices: Reals = np.full(n, 0 if n > m else np.inf) if prices is None else prices
        self._terms = {2: model.pairs(), 3: model.triples()}
        self.node = np.empty(len(self.label), np.int32)
        self._keys = np.empty(len(self.label), np.int64)
        for piece in pieces(len(self.label), 8):
            nodes = np.searchsorted(self.first, np.arange(piece.start, piece.stop), "right") - 1
            self.node[piece], self._keys[piece] = nodes, nodes * m + self.label[piece]

    def count(self, order: int) -> int:
        return len(self._terms[order][1])

    def terms(self, order: int) -> Iterator[tuple[Indices, Reals]]:
        """Pieces of the pair or ternary terms, by their nodes: their assignments and costs."""
        rows, costs = self._terms[order]
        for piece in pieces(len(costs), LINE):
            keys = rows[piece, ::2] * self.shape[1] + rows[piece, 1::2]
            yield np.searchsorted(self._keys, keys), costs[piece]

    def largest_cost(self) -> float:
        """The greatest magnitude of those that are finite."""
        arrays = self.cost, self.prices, self._terms[2][1], self._terms[3][1]
        parts = (abs(array[piece]) for array in arrays for piece in pieces(len(array)))
        return max((float(part.max(initial=0, where=part < np.inf)) for part in parts), default=0)


def lines(start: str, *columns: NDArray[Any]) -> Iterator[str]:
    form = start + " %r" * len(columns) + "\n"
    for piece in pieces(len(columns[0]), LINE):
        rows = zip(*(column[piece].tolist() for column in columns), strict=True)
        yield "".join(form % row for row in rows)
