"""Geometric costs for two point sets: a match should lie within the noise, and neighbours should
move alike."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals, builder, reals, whole
from .._input.pace import OutOfTimeError, pieces
from .._running.deadline import Deadline
from .cloud import Cloud, finite
from .noise import surprise
from .overlay import Overlay, overlaid
from .pose import MOTIONS
from .repeats import Targets
from .terms import Calibration, Costs, holders, listed, pair_rows, with_wanted

_MAX_TERMS = 200_000_000
_NEIGHBOURS = 6
_SLACK_IN_NOISES = 3
# A match pays for its odds against, by their logarithm. Beyond the knee it pays ever less more, so
# that a part which has moved as a whole can earn it back.
_PRICE, _KNEE = 0.5, 2
_DUE = 0.1  # and it pays this for each neighbour that is likely to have a match
_SURE = 30  # a larger logarithm of odds changes no probability
_ROUNDS = 5  # of belief propagation
_CLUMP, _CLUMP_RADIUS = 4, 0.6  # so many others within this share of the slack all move alike
_CALIBRATION = Calibration(-0.2, 0.28, 0.62)


class Request(NamedTuple):
    first: Reals
    second: Reals
    motion: str
    mirror: bool | None
    candidates: int
    slack: float | None
    prices: Any

    @classmethod
    def checked(
        cls,
        points1: Any,
        points2: Any,
        motion: str,
        mirror: bool | None,
        candidates: int,
        slack: Any,
        unmatched_cost: Any,
    ) -> "Request":
        if motion not in MOTIONS:
            names = ", ".join(map(repr, MOTIONS))
            raise ValueError(f"motion must be one of {names}, not {motion!r}")
        if (candidates := whole("candidates", candidates)) < 1:
            raise ValueError(f"candidates must be at least 1, not {candidates}")
        if slack is not None and not 1e-6 <= (slack := reals("slack", slack, ()).item()) <= 1e6:
            raise ValueError(f"slack is in spacings, and must be from 1e-6 to 1e6, not {slack}")
        first, second = finite("points1", points1), finite("points2", points2)
        n, m = len(first), len(second)
        if n and m and first.shape[1] != second.shape[1]:
            raise ValueError(f"points1 are {first.shape[1]}-D, but points2 are {second.shape[1]}-D")
        if m and n * _NEIGHBOURS * min(candidates, max(n, m)) ** 2 > _MAX_TERMS:
            raise ValueError(
                f"{n} points with {candidates} candidates each may need more than "
                f"{_MAX_TERMS} pair terms, which is the limit"
            )
        return cls(first, second, motion, mirror_option(mirror), candidates, slack, unmatched_cost)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.first), len(self.second)

    def overlay(self, pairs: Indices, deadline: Deadline) -> Overlay:
        return overlaid(self.first, self.second, self.motion, self.mirror, pairs, deadline)

    def without_costs(self) -> Costs:
        """For an empty set."""
        return Costs.without_matches(builder("points1", np.zeros(self.shape), self.prices).finish())


def mirror_option(mirror: Any) -> bool | None:
    if mirror not in (None, True, False):
        raise ValueError(f"mirror must be None, True or False, not {mirror!r}")
    return None if mirror is None else bool(mirror)


def whole_model(request: Request, deadline: Deadline) -> _core.Model:
    """From a search that has come to its end."""
    if 0 in request.shape:
        return request.without_costs().model
    overlay = request.overlay(np.zeros((0, 2), np.int64), deadline)
    if not overlay.verdict.complete:
        raise OutOfTimeError
    return costs_of(request, overlay, []).model


def costs_of(request: Request, overlay: Overlay, wanted: list[Indices]) -> Costs:
    """Each of `wanted` has a label or -1 for each node, and those become candidates too."""
    # If every point of the second set must be matched, it is those that need candidates.
    swapped = request.prices is None and len(request.first) > len(request.second)
    way = slice(None, None, -1 if swapped else 1)
    (source, target), (first, their_first) = overlay.sets[way], overlay.firsts[way]
    targets = Targets(target)
    near = targets.offered(*targets.cloud.nearest(source, request.candidates))
    if request.prices is None:
        near = _with_spares(near, source, target)
    wanted = [holders(labels, len(near)) for labels in wanted] if swapped else wanted
    near, allowed = with_wanted(near, np.ones(near.shape, bool), wanted)

    moves, against = np.empty((*near.shape, source.shape[1])), np.empty(near.shape)
    own_gain, their_gain = overlay.gains[way]
    for rows in pieces(len(near), 4 * near.shape[1]):
        moves[rows] = target[near[rows]] - source[rows, None]
        against[rows] = surprise((moves[rows] ** 2).sum(2), moves.shape[2])
        against[rows] -= own_gain[rows, None] + their_gain[near[rows]]
    odds = np.exp(np.minimum(-against, _SURE)) * allowed * overlay.verdict.related
    alone = _core.match_probabilities(near, odds, len(target), _ROUNDS)
    likely = alone.sum(1) if overlay.verdict.related else np.ones(len(near))

    places = Cloud(source[first])
    edges = first[places.edges(_NEIGHBOURS)]
    spacing = max(places.spacing, Cloud(target[their_first]).spacing)
    slack = (request.slack or 0) * spacing or _usual_slack(moves[:, 0], edges, likely, spacing)
    edges = edges[~np.isin(edges, first[_in_clumps(places, slack)]).any(1)]
    support = np.bincount(edges.ravel(), likely[edges[:, ::-1]].ravel(), len(near))[:, None]
    if overlay.verdict.related:
        unary = _PRICE * np.arcsinh(against / _KNEE) + _DUE * support
    else:  # no match can earn its cost back
        unary = _PRICE * np.arcsinh((against - against.min()) / _KNEE) + support / 2 + _DUE
    unary[~allowed] = np.inf

    costs = listed(near, unary, len(target), request.prices, swapped)
    for part in pieces(len(edges), 2 * near.shape[1] ** 2):
        i, j = edges[part].T
        tables = _alike(moves[i], moves[j], slack) * (allowed[i, :, None] & allowed[j, None])
        terms, values = pair_rows(edges[part], near, tables)
        costs.add_pairs(terms[:, [1, 0, 3, 2]] if swapped else terms, values)
    return Costs.of(costs.finish(), _CALIBRATION, near, alone, swapped)


def _with_spares(near: Indices, source: Reals, target: Reals) -> Indices:
    """Makes sure of a full matching. Of the points that share their nearest, all but the closest
    give up their last candidate for one of the points that are nobody's nearest."""
    order = np.argsort(np.linalg.norm(target[near[:, 0]] - source, axis=1))
    taken, closest = np.unique(near[order, 0], return_index=True)
    others = np.delete(order, closest)
    spares = np.delete(np.arange(len(target)), taken)[: len(others)]
    missing = (near[others] != spares[:, None]).all(1)
    near[others[missing], -1] = spares[missing]
    return near


def _usual_slack(moves: Reals, edges: Indices, likely: Reals, spacing: float) -> float:
    """From how differently neighbours move, if each goes to its nearest point and is an inlier."""
    edges = edges[(likely[edges] > 0.5).all(1)]
    apart = np.linalg.norm(moves[edges[:, 0]] - moves[edges[:, 1]], axis=1)
    usual = 3 * float(np.quantile(apart, 0.25)) if len(edges) else 0
    return min(max(usual, _SLACK_IN_NOISES), spacing)


def _in_clumps(cloud: Cloud, slack: float) -> Indices:
    """Points so close together that any order of theirs would earn the same. Rewards among them
    tell nothing, and make the proof slow."""
    return np.flatnonzero((cloud.around[1] < (_CLUMP_RADIUS * slack) ** 2).sum(1) > _CLUMP)


def _alike(one: Reals, two: Reals, slack: float) -> Reals:
    """Two neighbours earn 1 if they move alike, and nothing if they differ by `slack`."""
    squares = sum((one[:, :, None, k] - two[:, None, :, k]) ** 2 for k in range(one.shape[2]))
    return np.asarray(squares / slack**2 - 1)
