"""The .dd format. The extension does the parsing.

Other programs know no prices, full matchings or infinite costs. So the 'a' and 'e' lines state a
problem without those that has the same best matchings, and notes below them restore the original.
"""

import math
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from .. import _core
from .._input.convert import Reals
from .._input.pace import OutOfTimeError, pieces
from .listing import LINE, Listing, lines

Models: TypeAlias = dict[tuple[int, int], _core.Model]  # by their pairs of graphs

_LARGEST = 1e80  # pylibmgm forbids with 1e99, which no sum of costs may reach
_RESOLUTION = 1e-6  # how much of the gap between a node's best two options rounding may take


def parse(text: Iterable[str]) -> Models:
    reader = _core.DdReader()
    try:
        for piece in text:
            reader.feed(piece)
        return reader.finish()
    except OutOfTimeError as late:
        late.shape = reader.shape
        raise


def text(model: _core.Model) -> Iterator[str]:
    problem = Listing(model)
    if problem.count(3):
        return _extended(problem, "has ternary terms")
    if problem.largest_cost() <= _LARGEST and (plain := _Plain(problem)).is_faithful():
        return plain.text()
    return _extended(problem, "has costs too far apart")


def _header(problem: Listing, notes: bool) -> str:
    """Leading zeros announce the notes, in a way that no other reader minds."""
    n, m = problem.shape
    return f"p {n} {m} {len(problem.cost)} {'00' * notes}{problem.count(2)}\n"


def _assignments(problem: Listing, piece: slice, costs: Reals) -> Iterator[str]:
    ids = np.arange(piece.start, piece.stop)
    return lines("a", ids, problem.node[piece], problem.label[piece], costs)


def _prices(problem: Listing, prefix: str) -> Iterator[str]:
    if problem.full:
        yield f"{prefix}full\n"
    else:
        priced = np.flatnonzero(problem.prices)
        yield from lines(f"{prefix}u", priced, problem.prices[priced])


def _extended(problem: Listing, cause: str) -> Iterator[str]:
    """pylibmgm would skip the lines that it does not know, but refuses this first line."""
    yield f"c\nc This problem {cause}, so only ugm_solver reads it.\n"
    yield _header(problem, notes=True)
    yield from _prices(problem, "")
    for piece in pieces(len(problem.cost), LINE):
        yield from _assignments(problem, piece, problem.cost[piece])
    for kind, order in ("e", 2), ("t", 3):
        for ids, costs in problem.terms(order):
            yield from lines(kind, *ids.T, costs)
    yield "c: end\n"


class _Plain:
    """A node's price is taken off its costs. A match that is needed earns a reward, and a pair that
    is forbidden pays it: the reward is more than the other costs can make up for."""

    def __init__(self, problem: Listing) -> None:
        self._problem = problem
        needed = np.isinf(problem.prices) | problem.takes_all_labels
        prices = np.where(needed, 0, problem.prices)
        self._least = self._over_nodes(np.minimum, np.where(needed, np.inf, prices))
        span = self._over_nodes(np.maximum, prices) - np.minimum(self._least, prices)
        spans, self._forbids = [float(span.sum())], False
        for ids, costs in problem.terms(2):
            self._forbids |= bool(np.isinf(costs).any())
            finite = np.where(np.isinf(costs), 0, costs)
            starts = np.flatnonzero(np.diff(problem.node[ids], axis=0, prepend=-1).any(1))
            spans.append(np.maximum.reduceat(finite, starts).clip(min=0).sum())
            spans.append(-np.minimum.reduceat(finite, starts).clip(max=0).sum())
        self._reward = 2.0 ** math.frexp(1.5 * sum(spans))[1]
        self._shift = np.where(needed, self._reward, prices)

    def _over_nodes(self, best: np.ufunc, start: Reals, above: Reals | None = None) -> Reals:
        """The least or greatest of each node's costs, of those that exceed `above`."""
        found, problem = start.copy(), self._problem
        for piece in pieces(len(problem.cost), 8):
            nodes, costs = problem.node[piece], problem.cost[piece]
            kept = slice(None) if above is None else costs > above[nodes]
            best.at(found, nodes[kept], costs[kept])
        return found

    def _shifted(self) -> Iterator[tuple[slice, Reals, Reals]]:
        """Pieces of the assignments' costs, and exactly what adding the shift again leaves out."""
        problem = self._problem
        for piece in pieces(len(problem.cost), LINE):
            shift = self._shift[problem.node[piece]]
            costs = problem.cost[piece] - shift
            yield piece, costs, problem.cost[piece] - (costs + shift)

    def is_faithful(self) -> bool:
        """Whether the shifts leave enough digits to tell a node's options apart."""
        second = self._over_nodes(np.minimum, np.full_like(self._least, np.inf), self._least)
        gaps = second[second < np.inf] - self._least[second < np.inf]
        allowed = _RESOLUTION * np.median(gaps) if len(gaps) else np.inf
        return all(
            (abs(rest) <= np.maximum(allowed, 4 * np.spacing(abs(self._problem.cost[piece])))).all()
            for piece, _, rest in self._shifted()
        )

    def text(self) -> Iterator[str]:
        problem = self._problem
        notes = problem.full or self._forbids or bool(self._shift.any())
        yield _header(problem, notes)
        for piece, costs, _ in self._shifted():
            yield from _assignments(problem, piece, costs)
        for ids, costs in problem.terms(2):
            yield from lines("e", *ids.T, np.where(np.isinf(costs), self._reward, costs))
        if notes:
            yield from self._notes()

    def _notes(self) -> Iterator[str]:
        yield "c The lines above have the best matchings of the problem that these notes restore.\n"
        yield from _prices(self._problem, "c: ")
        shifted = np.flatnonzero(self._shift)
        yield from lines("c: shift", shifted, self._shift[shifted])
        for piece, _, rest in self._shifted():
            yield from lines("c: rest", piece.start + np.flatnonzero(rest), rest[rest != 0])
        for ids, costs in self._problem.terms(2) if self._forbids else ():
            yield from lines("c: e", *ids[np.isinf(costs)].T, costs[np.isinf(costs)])
        yield "c: end\n"
