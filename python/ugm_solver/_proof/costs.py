"""A model's costs as the checker will read them from its file, and the grid to prove them on."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from .. import _core, check
from .._input.pace import heed

_HEADROOM = 8  # a multiplier may be this many times the costs that matter
_LAST_BIT = -1074  # of the smallest double


def listed(model: _core.Model) -> tuple[_core.Model, check.Problem]:
    """The same problem twice, with the same numbering. Refuses one that no proof covers."""
    if model.sizes[2]:
        raise ValueError("a proof covers unary and pair costs, but this problem has ternary ones")
    terms = _core.listed_for_proof(model, check.MOST_COSTS)
    problem = check.Problem(*terms.shape, _unary(terms), terms.shape != model.shape)
    rows, costs = terms.pairs()
    starts = np.flatnonzero(np.diff(rows[:, 0] * problem.n + rows[:, 2], prepend=-1))
    for start, end in pairwise([*starts, len(rows)]):
        heed()
        i, s, j, t = rows[start:end].T
        at = problem.labels[i[0]].searchsorted(s), problem.labels[j[0]].searchsorted(t)
        problem.table(int(i[0]), int(j[0]))[at] = costs[start:end]
    return terms, problem


def _unary(model: _core.Model) -> Iterator[dict[int, float]]:
    (first, label, cost), prices = model.candidates(), model.unmatched()
    for i, (start, end) in enumerate(pairwise(first)):
        heed()
        own = dict(zip(label[start:end].tolist(), cost[start:end].tolist(), strict=True))
        own[model.shape[1] + i] = math.inf if prices is None else prices[i]
        yield own


def turned(problem: check.Problem, labels: list[int], back: bool = False) -> list[int]:
    """From the user's nodes to the checker's, or back."""
    if not problem.swapped:
        return labels
    holder = {s: i for i, s in enumerate(labels)}
    return [holder.get(s, -1) for s in range(problem.m if back else problem.n)]


class _PacedGrid(check.Grid):
    def rounded(self, costs: check.Array) -> check.Array:
        heed()
        return super().rounded(costs)


def grid_for(problem: check.Problem, root: _core.Stepper) -> check.Grid:
    """On the costs' own unit if they have one that fits, and else as fine as 64 bits allow."""
    span = Fraction(max(root.span, root.ordinary, root.unit) or 1)
    tables, labels = np.zeros((2, problem.n), np.int64)  # that each node meets
    for i, j in problem.tables:
        tables[[i, j]] += 1
        labels[[i, j]] += len(problem.labels[j]), len(problem.labels[i])
    multipliers = int((tables + np.minimum(labels, problem.m + tables)).max(initial=0))
    finest = _HEADROOM * span / (most := 2**58 // (multipliers + 1))
    if (unit := Fraction(root.unit)) >= finest:
        return _PacedGrid(problem, unit, power_below(unit / finest), most)
    exponent = finest.numerator.bit_length() - finest.denominator.bit_length() + 1
    return _PacedGrid(problem, Fraction(2) ** max(exponent, _LAST_BIT), 1, most)


def power_below(number: float | Fraction) -> int:
    """The greatest power of two up to it, or 1."""
    return 1 << max(0, int(number).bit_length() - 1)
