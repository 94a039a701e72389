"""Geometric costs for two point sets: neighbours should move alike, and not far."""

from typing import Any

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals, builder, reals, whole
from .cloud import Cloud, finite, frame, in_frame
from .noise import whiteners
from .pose import MOTIONS
from .rivals import Contest
from .template import Template
from .terms import listed, pair_rows

_MAX_TERMS = 200_000_000
_NEIGHBOURS = 6
_STEP = 1 << 20  # pair terms that are looked at in one go


def model(
    points1: Any, points2: Any, motion: str, mirror: bool, candidates: int, slack: Any, prices: Any
) -> _core.Model:
    if motion not in MOTIONS:
        raise ValueError(f"motion must be one of {', '.join(map(repr, MOTIONS))}, not {motion!r}")
    if (candidates := whole("candidates", candidates)) < 1:
        raise ValueError(f"candidates must be at least 1, not {candidates}")
    if slack is not None and not 1e-6 <= (slack := reals("slack", slack, ()).item()) <= 1e6:
        raise ValueError(f"slack is in spacings, and must be from 1e-6 to 1e6, not {slack}")
    first, second = finite("points1", points1), finite("points2", points2)
    shape = len(first), len(second)
    if 0 in shape:
        return builder("points1", np.zeros(shape), prices).finish()
    if first.shape[1] != second.shape[1]:
        raise ValueError(f"points1 are {first.shape[1]}-D, but points2 are {second.shape[1]}-D")
    if len(first) * _NEIGHBOURS * min(candidates, max(shape)) ** 2 > _MAX_TERMS:
        raise ValueError(
            f"{len(first)} points with {candidates} candidates each may need more than "
            f"{_MAX_TERMS} pair terms, which is the limit"
        )
    one, two, related = _overlaid(first, second, motion, mirror)
    # If every point of the second set must be matched, it is those that need candidates.
    swapped = prices is None and len(first) > len(second)
    source, target = (two, one) if swapped else (one, two)
    near = target.nearest(source.points, candidates)[0]
    if prices is None:
        _add_spares(near, source, target)
    moves = (target.points[near] - source.points[:, None]) / max(source.spacing, target.spacing)
    edges = source.edges(_NEIGHBOURS)
    slack = slack or _usual_slack(moves[:, 0], edges)

    costs = listed(near, _unary(moves, edges, slack, related), len(target), prices, swapped)
    parts = [
        _pair_terms(part, near, moves, slack)
        for part in np.array_split(edges, 1 + len(edges) * near.shape[1] ** 2 // _STEP)
    ]
    rows, values = map(np.concatenate, zip(*parts, strict=True))
    costs.add_pairs(rows[:, [1, 0, 3, 2]] if swapped else rows, values)
    return costs.finish()


def _overlaid(first: Reals, second: Reals, motion: str, mirror: bool) -> tuple[Cloud, Cloud, bool]:
    """Both sets in one frame, in which the noise is round, and whether they have much in common."""
    if len(first) > len(second):
        two, one, related = _overlaid(second, first, motion, mirror)
        return one, two, related
    (origin, unit), (other_origin, other_unit) = frame(first), frame(second)
    if motion in ("rigid", "none"):
        unit = other_unit = unit if len(first) > 1 else other_unit
    if motion == "none":
        other_origin = origin
    template = Template.of(Cloud(in_frame(first, origin, unit)), motion)
    cloud = Cloud(in_frame(second, other_origin, other_unit))
    fit = Contest(template, cloud, motion, mirror).winner().fit
    rounding = np.linalg.inv(fit.pose.linear) @ whiteners(fit.blur)
    related = not fit.is_chance(template, cloud)
    return Cloud(fit.places(template) @ rounding), Cloud(cloud.points @ rounding), related


def _add_spares(near: Indices, source: Cloud, target: Cloud) -> None:
    """Makes sure of a full matching. Of the points that share their nearest, all but the closest
    give up their last candidate for one of the points that are nobody's nearest."""
    order = np.argsort(np.linalg.norm(target.points[near[:, 0]] - source.points, axis=1))
    taken, closest = np.unique(near[order, 0], return_index=True)
    others = np.delete(order, closest)
    spares = np.delete(np.arange(len(target.points)), taken)[: len(others)]
    missing = (near[others] != spares[:, None]).all(1)
    near[others[missing], -1] = spares[missing]


def _usual_slack(moves: Reals, edges: Indices) -> float:
    """From how differently neighbours move, if each goes to its nearest point."""
    apart = np.linalg.norm(moves[edges[:, 0]] - moves[edges[:, 1]], axis=1)
    return float(np.clip(3 * np.quantile(apart, 0.25), 0.2, 1)) if len(edges) else 1.0


def _unary(moves: Reals, edges: Indices, slack: float, related: bool) -> Reals:
    """A match pays for its length, and must earn that back from its neighbours."""
    degree = np.bincount(edges.ravel(), minlength=len(moves))[:, None]
    return np.asarray(
        np.log1p((moves**2).sum(2) / slack**2) / 4 + ((degree - 1) / 10 if related else degree / 2)
    )


def _pair_terms(edges: Indices, near: Indices, moves: Reals, slack: float) -> tuple[Any, Reals]:
    """Two neighbours earn 1 if they move alike, and nothing if they differ by `slack`."""
    i, j = edges.T
    costs = ((moves[i, :, None] - moves[j, None]) ** 2).sum(3) / slack**2 - 1
    return pair_rows(edges, near, costs)
