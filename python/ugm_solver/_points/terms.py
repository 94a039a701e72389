"""From rows of candidates to a problem's terms."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._input.convert import Indices, Reals, prices

_LIKELY = 0.25  # a smaller chance is not worth a guess


class Calibration(NamedTuple):
    """The logarithm of a match's odds, by logistic regression on sets whose truth is known."""

    bias: float = 0
    per_margin: float = 1
    per_log_odds: float = 0
    """Of the match by the points' places alone."""


class Costs(NamedTuple):
    model: _core.Model
    calibration: Calibration
    likeliest: Indices
    """Each node's label or -1, by the points' places alone."""
    chances: Reals
    """Of those."""

    @classmethod
    def of(
        cls,
        model: _core.Model,
        calibration: Calibration,
        near: Indices,
        chances: Reals,
        swapped: bool = False,
    ) -> "Costs":
        """From the chances of each node's candidates, or of each label's if `swapped`."""
        sure = chances.max(1)
        likeliest = np.where(sure > _LIKELY, near[np.arange(len(near)), chances.argmax(1)], -1)
        if swapped:
            likeliest = holders(likeliest, model.shape[0])
            sure = sure[likeliest]
        return cls(model, calibration, likeliest, sure * (likeliest >= 0))

    @classmethod
    def without_matches(cls, model: _core.Model) -> "Costs":
        nodes = model.shape[0]
        return cls(model, Calibration(), np.full(nodes, -1, np.int64), np.zeros(nodes))

    def first_guess(self, held: dict[int, int]) -> Indices:
        """Each node takes its likeliest label, unless a surer or a held one has it."""
        labels, sure = self.likeliest.copy(), self.chances.copy()
        sure[list(held)], labels[list(held)] = np.inf, list(held.values())
        order = np.argsort(-sure, kind="stable")
        winners = order[np.unique(labels[order], return_index=True)[1]]
        guess = np.full(len(labels), -1, np.int64)
        guess[winners] = labels[winners]
        return guess


def holders(labels: Indices, count: int) -> Indices:
    """For each of so many labels, the node that has it, or -1."""
    holder = np.full(count + 1, -1, np.int64)
    holder[labels] = np.arange(len(labels))
    return holder[:count].copy()


def with_wanted(
    near: Indices, allowed: NDArray[np.bool_], wanted: list[Indices]
) -> tuple[Indices, NDArray[np.bool_]]:
    """Each of `wanted` has a label or -1 for each row, and those become candidates too."""
    for labels in wanted:
        new = (labels >= 0) & ~((near == labels[:, None]) & allowed).any(1)
        near, allowed = np.c_[near, np.maximum(labels, 0)], np.c_[allowed, new]
    return near, allowed


def listed(
    near: Indices, unary: Reals, targets: int, unmatched_cost: Any, swapped: bool = False
) -> _core.Builder:
    """Node i may take label `near[i, a]` at the cost `unary[i, a]`, or the reverse if `swapped`."""
    order = np.argsort(near)
    near, unary = np.take_along_axis(near, order, 1), np.take_along_axis(unary, order, 1)
    allowed, (n, m) = np.isfinite(unary), (len(near), targets)
    nodes, labels, costs = np.nonzero(allowed)[0], near[allowed], unary[allowed]
    if swapped:
        order = np.argsort(labels, kind="stable")
        nodes, labels, costs, n, m = labels[order], nodes[order], costs[order], m, n
    first = np.searchsorted(nodes, np.arange(n + 1))
    return _core.Builder.sparse("points", first, labels, costs, m, prices(unmatched_cost, n))


def pair_rows(edges: Indices, near: Indices, tables: Reals) -> tuple[Indices, Reals]:
    """The rewards in each edge's table of candidates, as rows (i, s, j, t) and their costs."""
    e, a, b = np.nonzero(tables < 0)
    i, j = edges[e].T
    return np.column_stack([i, near[i, a], j, near[j, b]]), tables[e, a, b]
