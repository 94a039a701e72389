"""The problem that names points once an atlas lies on them. Its nodes are the names.

A name pays for its point's distance from where it is expected, and two neighbours earn the more,
the more their points lie to each other as usual. Costs are logarithms of probabilities.
"""

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals
from .cloud import Cloud
from .fit import Fit, odds
from .learning import Knowledge
from .noise import peak, surprise, whiteners
from .terms import listed, pair_rows

_CANDIDATES, _REACH = 12, 300  # per name, and their squared distance: more change nothing
_ESTIMATES, _ROUNDS = 4, 20  # of the number of matches, and of belief propagation for each
# A name pays part of each neighbour's reward back, so that it does not take just any point. It pays
# less, the surer it is to be there. Above half of the usual reward, no matching would pay.
_MOST_DUE, _DUE, _RELIEF = 5, 13.5, 0.8
_SURE = 15  # a larger logarithm of odds would drown the other terms of a sum
_OVERCOUNT = 5  # the costs count the same evidence about this many times


class Costs:
    def __init__(self, knowledge: Knowledge, cloud: Cloud, fit: Fit, wanted: list[Indices]) -> None:
        """Each of `wanted` has a point or -1 for each name, and those become candidates too."""
        (template, springs, _), d = knowledge, cloud.dimensions
        self.edges, self.points = springs.edges, len(cloud)
        back, sharpen = np.linalg.inv(fit.pose.linear), whiteners(fit.blur)
        whiten, self.places = (
            back @ template.whiteners(len(fit.bend)) @ sharpen,
            fit.places(template),
        )
        near, squares = cloud.nearest(self.places, _CANDIDATES, whiten, _REACH)
        allowed = np.isfinite(squares)
        for points in wanted:
            new = (points >= 0) & ~((near == points[:, None]) & allowed).any(1)
            near, allowed = np.c_[near, np.maximum(points, 0)], np.c_[allowed, new]
        self.near, offsets = near, cloud.points[near] - self.places[:, None]
        far = np.where(allowed, surprise(((offsets @ whiten) ** 2).sum(2), d), np.inf)

        gain, self._alone = self._gains(template.presence, cloud, peak(whiten), far, fit.found)
        due = springs.sums(self._alone.sum(1))[:, None] * np.clip(
            _DUE - _RELIEF * gain, 0, _MOST_DUE
        )
        self.unary = far - gain + due
        if fit.is_chance(template, cloud):
            self.unary = far + springs.most_earned(len(near))[:, None] + 1
            self._alone[:] = 0
        i, j = self.edges.T
        both = allowed[i, :, None] & allowed[j, None]
        self.tables = springs.tables(offsets @ back @ sharpen) * both

    def _gains(
        self, presence: Reals, cloud: Cloud, peaks: Reals, far: Reals, found: float
    ) -> tuple[Reals, Reals]:
        """How much likelier each candidate would be than clutter if it lay just where it is
        expected, and how likely it is by its own place alone."""
        matches = found * min(len(far), len(cloud))
        for _ in range(_ESTIMATES):
            there = odds(presence, matches + 0.5, 1 - 1 / (len(far) + 2))
            clutter = cloud.density * (max(len(cloud) - matches, 0) + 1) / (len(cloud) + 1)
            gain = np.log(peaks * there)[:, None] - np.log(clutter)[self.near]
            alone = self._probabilities(gain - far)
            matches = float(alone.sum(1).sum())
        return gain, alone

    def _probabilities(self, logarithms: Reals) -> Reals:
        weights = np.exp(np.minimum(logarithms, 2 * _SURE))
        return _core.match_probabilities(self.near, weights, self.points, _ROUNDS)

    def model(self) -> _core.Model:
        costs = listed(self.near, self.unary, self.points, 0)
        costs.add_pairs(*pair_rows(self.edges, self.near, self.tables))
        return costs.finish()

    def first_guess(self, held: dict[int, int]) -> Indices:
        """Each name takes its likeliest point, unless a surer or a held one has it."""
        chances = np.where(np.isfinite(self.unary), self._alone, 0)
        sure, points = chances.max(1), self.near[np.arange(len(chances)), chances.argmax(1)]
        sure[list(held)], points[list(held)] = np.inf, list(held.values())
        order = np.argsort(-sure, kind="stable")[: np.count_nonzero(sure)]
        winners = order[np.unique(points[order], return_index=True)[1]]
        labels = np.full(len(points), -1, np.int64)
        labels[winners] = points[winners]
        return labels

    def confidence(self, labels: Indices) -> Reals:
        """For each name, how likely its point is the right one, if its neighbours' are."""
        chosen = ((self.near == labels[:, None]) & np.isfinite(self.unary)) * 1.0
        (i, j), given = self.edges.T, self.unary.copy()
        np.add.at(given, i, np.einsum("eab,eb->ea", self.tables, chosen[j]))
        np.add.at(given, j, np.einsum("eab,ea->eb", self.tables, chosen[i]))
        given -= np.minimum(given.min(1, keepdims=True) + _SURE * _OVERCOUNT, 0)
        return np.asarray((self._probabilities(-given / _OVERCOUNT) * chosen).sum(1))
