"""Geometric costs for two point sets: neighbours should move alike, and not far."""

from typing import Any

import numpy as np
import scipy.sparse

from . import _core
from ._convert import Indices, Reals, builder, reals, whole
from ._pose import Cloud, aligned

MOTIONS = ("rigid", "similarity", "none")
_MAX_POINTS, _MAX_TERMS = 200_000, 200_000_000
_NEIGHBOURS = 6
_STEP = 1 << 20  # pair terms that are looked at in one go


def model(
    points1: Any, points2: Any, motion: str, candidates: int, slack: Any, prices: Any
) -> _core.Model:
    if motion not in MOTIONS:
        raise ValueError(f"motion must be one of {', '.join(map(repr, MOTIONS))}, not {motion!r}")
    if (candidates := whole("candidates", candidates)) < 1:
        raise ValueError(f"candidates must be at least 1, not {candidates}")
    if slack is not None and not 1e-6 <= (slack := reals("slack", slack, ()).item()) <= 1e6:
        raise ValueError(f"slack is in spacings, and must be from 1e-6 to 1e6, not {slack}")
    first, second = _checked("points1", points1), _checked("points2", points2)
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
    source, target = _overlaid(first, second, motion)
    # If every point of the second set must be matched, it is those that need candidates.
    swapped = prices is None and len(first) > len(second)
    if swapped:
        source, target = target, source
    near = target.nearest(source.points, candidates)
    if prices is None:
        _add_spares(near, source, target)
    moves = (target.points[near] - source.points[:, None]) / max(source.spacing, target.spacing)
    edges = _edges(source)
    slack = slack or _usual_slack(moves[:, 0], edges)

    ends = np.repeat(np.arange(len(near)), near.shape[1]), near.ravel()
    unary = _unary(moves, edges, slack).ravel()
    listed = scipy.sparse.coo_array((unary, ends[::-1] if swapped else ends), shape)
    costs = builder("points1", listed, prices)
    parts = [
        _pair_terms(part, near, moves, slack)
        for part in np.array_split(edges, 1 + len(edges) * near.shape[1] ** 2 // _STEP)
    ]
    rows, values = map(np.concatenate, zip(*parts, strict=True))
    costs.add_pairs(rows[:, [1, 0, 3, 2]] if swapped else rows, values)
    return costs.finish()


def _checked(name: str, given: Any) -> Reals:
    points = reals(name, given, ("n", "2 or 3"))
    if len(points) and points.shape[1] not in (2, 3):
        raise ValueError(f"{name} must have shape (n, 2) or (n, 3), not {points.shape}")
    if len(points) > _MAX_POINTS:
        raise ValueError(f"{name} has {len(points)} points: the limit is {_MAX_POINTS}")
    for row in np.flatnonzero(~np.isfinite(points).all(1))[:1]:
        raise ValueError(f"{name} must be finite, but row {row} is {points[row]}")
    return points


def _overlaid(first: Reals, second: Reals, motion: str) -> tuple[Cloud, Cloud]:
    """Both sets in one frame, whose unit is about a spacing."""
    size = max(abs(first).max(), abs(second).max()) or 1.0  # so that squares stay in range
    unit = Cloud(second / size).spacing
    one, two = Cloud(first / size / unit), Cloud(second / size / unit)
    if motion == "none":
        return one, two
    if len(first) <= len(second):
        return Cloud(aligned(one, two, motion == "similarity")), two
    return one, Cloud(aligned(two, one, motion == "similarity"))


def _add_spares(near: Indices, source: Cloud, target: Cloud) -> None:
    """Makes sure of a full matching. Of the points that share their nearest, all but the closest
    give up their last candidate for one of the points that are nobody's nearest."""
    order = np.argsort(np.linalg.norm(target.points[near[:, 0]] - source.points, axis=1))
    taken, closest = np.unique(near[order, 0], return_index=True)
    others = np.delete(order, closest)
    spares = np.delete(np.arange(len(target.points)), taken)[: len(others)]
    missing = (near[others] != spares[:, None]).all(1)
    near[others[missing], -1] = spares[missing]


def _edges(cloud: Cloud) -> Indices:
    around = cloud.nearest(cloud.points, _NEIGHBOURS + 1)
    edges = np.column_stack([np.repeat(np.arange(len(around)), around.shape[1]), around.ravel()])
    return np.unique(np.sort(edges[edges[:, 0] != edges[:, 1]], axis=1), axis=0)


def _usual_slack(moves: Reals, edges: Indices) -> float:
    """From how differently neighbours move, if each goes to its nearest point."""
    apart = np.linalg.norm(moves[edges[:, 0]] - moves[edges[:, 1]], axis=1)
    return float(np.clip(3 * np.quantile(apart, 0.25), 0.2, 1)) if len(edges) else 1.0


def _unary(moves: Reals, edges: Indices, slack: float) -> Reals:
    """A match pays for its length, and must earn that back from its neighbours."""
    degree = np.bincount(edges.ravel(), minlength=len(moves))[:, None]
    return np.asarray(np.log1p((moves**2).sum(2) / slack**2) / 4 + (degree - 1) / 10)


def _pair_terms(edges: Indices, near: Indices, moves: Reals, slack: float) -> tuple[Any, Reals]:
    """Two neighbours earn 1 if they move alike, and nothing if they differ by `slack`."""
    i, j = edges.T
    costs = ((moves[i, :, None] - moves[j, None]) ** 2).sum(3) / slack**2 - 1
    e, a, b = np.nonzero(costs < 0)
    return np.column_stack([i[e], near[i[e], a], j[e], near[j[e], b]]), costs[e, a, b]
