"""The problem that names points once an atlas lies on them. Its nodes are the names.

A name pays for its point's distance from where it is expected, and two neighbours earn the more,
the more their points lie to each other as usual. Costs are logarithms of probabilities.
"""

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .learning import Knowledge
from .noise import peak, surprise, whiteners
from .repeats import Places, Targets
from .search import Verdict
from .springs import Springs
from .terms import Calibration, Costs, listed, pair_rows, with_wanted

_CANDIDATES, _REACH = 12, 300  # per name, and their squared distance: more change nothing
_ESTIMATES, _ROUNDS = 4, 20  # of the number of matches, and of belief propagation for each
# A name pays part of each neighbour's reward back, so that it does not take just any point. It pays
# less, the surer it is to be there. Above half of the usual reward, no matching would pay.
_MOST_DUE, _DUE, _RELIEF = 5, 13.5, 0.8
_SURE = 30  # a larger logarithm of odds would drown the other terms of a sum
_CALIBRATION = Calibration(-0.6, 0.05, 0.28)


def naming_costs(
    knowledge: Knowledge,
    places: Places,
    verdict: Verdict,
    wanted: list[Indices],
    banned: list[int],
) -> Costs:
    """Each of `wanted` has a point or -1 for each name, and those become candidates too.

    The `banned` points get no name.
    """
    (template, springs, _), fit, d = knowledge, verdict.fit, places.cloud.dimensions
    back, sharpen = np.linalg.inv(fit.pose.linear), whiteners(fit.blur)
    whiten, expected = back @ template.whiteners(len(fit.bend)) @ sharpen, fit.places(template)
    targets = Targets(places.points)
    near, squares = targets.cloud.nearest(expected, _CANDIDATES, whiten, _REACH)
    near, allowed = with_wanted(targets.offered(near, squares), np.isfinite(squares), wanted)
    allowed &= ~np.isin(near, banned)
    offsets = targets.points[near] - expected[:, None]
    far = np.where(allowed, surprise(((offsets @ whiten) ** 2).sum(2), d), np.inf)

    gain, alone = _gains(template.presence, places, near, peak(whiten), far, fit.found)
    due = springs.sums(alone.sum(1))[:, None] * np.clip(_DUE - _RELIEF * gain, 0, _MOST_DUE)
    unary = far - gain + due
    if not verdict.related:
        unary, alone = far + springs.most_earned(len(near))[:, None] + 1, np.zeros(near.shape)

    costs, whitened = listed(near, unary, len(targets.points), 0), offsets @ back @ sharpen
    for part in pieces(len(springs.edges), 2 * near.shape[1] ** 2):
        some = Springs._make(array[part] for array in springs)
        both = allowed[some.edges[:, 0], :, None] & allowed[some.edges[:, 1], None]
        costs.add_pairs(*pair_rows(some.edges, near, some.tables(whitened) * both))
    return Costs.of(costs.finish(), _CALIBRATION, near, alone)


def _gains(
    presence: Reals, places: Places, near: Indices, peaks: Reals, far: Reals, found: float
) -> tuple[Reals, Reals]:
    """How much likelier each candidate would be than clutter if it lay just where it is expected,
    and how likely it is by its own place alone."""
    count, density = len(places.cloud), places.cloud.density[places.place[near]]
    matches = found * min(len(far), count)
    for _ in range(_ESTIMATES):
        there = np.minimum(presence * (matches + 0.5) / presence.sum(), 1 - 1 / (len(far) + 2))
        clutter = density * (max(count - matches, 0) + 1) / (count + 1)
        gain = np.log(peaks * there / (1 - there))[:, None] - np.log(clutter)
        weights = np.exp(np.minimum(gain - far, _SURE))
        alone = _core.match_probabilities(near, weights, len(places.place), _ROUNDS)
        matches = float(alone.sum(1).sum())
    return gain, alone
