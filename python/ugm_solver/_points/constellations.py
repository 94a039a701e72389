"""Poses from a few points that lie to each other exactly as some of the other set do.

A constellation is a triangle, or d + 2 points under an affine motion. Those of one shape give a
pose each (Groth 1986). This finds sets with little in common, if they are hardly bent.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, permutations

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .cloud import Cloud, spread_out
from .consensus import Consensus, Judge
from .layout import Layout
from .pose import LEAST_POINTS

_BUDGETS = (4_000, 50_000, 300_000)  # constellations of the larger set, in ever wider searches
_QUERIES = 20_000  # constellations of the smaller set
_LEAST_NEIGHBOURS = 4  # a constellation is a point with some of at least so many of its nearest
_ALIKE = 3  # constellations of the larger set that each of the smaller votes for
_TRIED = 200  # poses by votes, and as many by shape
# Of a few points that may lie anywhere among many, so many triangles are sought on so many sides.
_FEW, _MANY, _SOUGHT, _BASES = 12, 2000, 4, 3000
_TINY = 1e-12


def by_constellations(
    one: Layout, two: Layout, motion: str, hands: Reals
) -> Iterator[list[Consensus]]:
    """The best poses that lay one set on the other, of ever wider searches."""
    moving, still = one.cloud, two.cloud
    if len(moving) > len(still):
        for found in by_constellations(two, one, motion, hands):
            yield [
                c._replace(pose=c.pose.inverse(), noise=c.noise * float(c.pose.scale))
                for c in found
            ]
        return
    size = moving.dimensions + 2 if motion == "affine" else LEAST_POINTS
    if len(moving) < size:
        return
    judge, reached = Judge(one, two, motion), 0
    for budget in _BUDGETS:
        neighbours = _neighbours(len(still), size, budget)
        if neighbours <= reached or neighbours < min(_LEAST_NEIGHBOURS, len(still) - 1):
            continue
        reached, most = neighbours, min(budget, _QUERIES)
        fewer = max(_neighbours(len(moving), size, most), _LEAST_NEIGHBOURS)
        own = _constellations(moving, size, min(neighbours, fewer))
        own, others = _alike(
            moving.points,
            own[:: 1 + len(own) // (2 * most)],
            still.points,
            _constellations(still, size, neighbours),
            motion,
        )
        yield [found for hand in hands for found in judge.best_of(own, others, hand)]
    if motion == "rigid" and len(moving) <= _FEW and reached + 1 < len(still) <= _MANY:
        own, others = _congruent(moving.points, still.points)
        yield [found for hand in hands for found in judge.best_of(own, others, hand)]


def _neighbours(count: int, size: int, budget: int) -> int:
    """How many of its nearest each point may form constellations with."""
    if math.comb(count, size) <= budget:
        return count - 1
    neighbours = 0
    while count * math.comb(neighbours + 1, size - 1) <= budget:
        neighbours += 1
    return neighbours


@lru_cache(maxsize=8)
def _choices(count: int, size: int) -> Indices:
    return np.fromiter(chain(*combinations(range(count), size)), np.int64).reshape(-1, size)


def _constellations(cloud: Cloud, size: int, neighbours: int) -> Indices:
    if neighbours >= len(cloud) - 1:
        return _choices(len(cloud), size)
    near = cloud.nearest(cloud.points, neighbours + 1)[0]
    arms = _choices(neighbours, size - 1) + 1
    rows = np.sort(near[:, np.c_[np.zeros(len(arms), np.int64), arms]].reshape(-1, size))
    keys = rows @ len(cloud) ** np.arange(size)  # they may wrap around, and still differ
    return np.asarray(rows[np.unique(keys, return_index=True)[1]])


def _roles(corners: Reals) -> Reals:
    """A number for each corner, in ratios that the motion keeps: the opposite side's square or,
    among d + 2 points, the signed volume of the others."""
    size = corners.shape[1]
    if size == LEAST_POINTS:
        sides = corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]]
        return np.asarray(np.einsum("ckd,ckd->ck", sides, sides))
    volumes = []
    for left_out in range(size):
        first, *others = (corners[:, k] for k in range(size) if k != left_out)
        a, b, *c = (other - first for other in others)
        volume = (np.cross(a, b) * c[0]).sum(1) if c else a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
        volumes.append((-1) ** left_out * volume)
    return np.column_stack(volumes)


def _shapes(roles: Reals, motion: str) -> Reals:
    """Two or three coordinates that the motion keeps, from roles with the largest first."""
    ratios = roles[:, 1:] / np.where(abs(roles[:, :1]) > _TINY, roles[:, :1], _TINY)
    if motion == "affine":
        return np.ascontiguousarray(ratios[:, :-1])
    along = (1 + ratios[:, 0] - ratios[:, 1]) / 2
    apex = np.c_[along, np.sqrt(np.maximum(ratios[:, 0] - along**2, 0))]
    if motion == "similarity":
        return np.asarray(apex)
    return np.asarray(np.c_[apex, np.ones(len(apex))] * np.sqrt(roles[:, :1]))


def _described(points: Reals, rows: Indices, motion: str, few: int = 0) -> tuple[Indices, Reals]:
    """The constellations with their corners in the order of their roles, and their shapes.

    Noise decides the order of equal roles, so a few constellations are listed in every order."""
    roles, size = _roles(points[rows]), rows.shape[1]
    if len(rows) * math.factorial(size) <= few:
        orders = list(permutations(range(size)))
        rows, roles = rows[:, orders].reshape(-1, size), roles[:, orders].reshape(-1, size)
    else:
        order = np.argsort(-abs(roles), kind="stable")
        rows, roles = np.take_along_axis(rows, order, 1), np.take_along_axis(roles, order, 1)
    return rows, _shapes(roles, motion)


def _alike(
    points: Reals, rows: Indices, other_points: Reals, other_rows: Indices, motion: str
) -> tuple[Indices, Indices]:
    """Pairs of constellations: the most alike, and those whose sides are paired most often."""
    count = max(_ALIKE, _TRIED // len(rows))
    rows, shapes = _described(points, rows, motion, few=10 * _TRIED)
    other_rows, other_shapes = _described(other_points, other_rows, motion)
    near, squares = Cloud(other_shapes).nearest(shapes, count)
    closest = np.argsort(squares.ravel(), kind="stable")
    own, rank = np.divmod(closest, near.shape[1])
    own, others = rows[own], other_rows[near[own, rank]]

    voting = np.flatnonzero(rank < _ALIKE)
    matches = own[voting] * len(other_points) + others[voting]
    ends = matches, np.roll(matches, 1, 1)
    sides = np.minimum(*ends) * len(points) * len(other_points) + np.maximum(*ends)
    _, side, votes = np.unique(sides.ravel(), return_inverse=True, return_counts=True)
    support = np.log(votes)[side].reshape(sides.shape).sum(1)
    favoured = voting[np.argsort(-support, kind="stable")[:_TRIED]]
    tried = np.union1d(favoured, np.arange(min(_TRIED, len(own))))
    return own[tried], others[tried]


def _congruent(points: Reals, other_points: Reals) -> tuple[Indices, Indices]:
    """Pairs of triangles with the same sides, however far apart the other points are."""
    others = np.zeros((len(other_points),) * 2)
    for axis in other_points.T:
        others += (axis[:, None] - axis) ** 2
    others = np.sqrt(others)
    own, found = _choices(len(points), LEAST_POINTS), []
    own = own[spread_out(len(own), _SOUGHT)]
    for across, along, base in np.sqrt(_roles(points[own])):
        a, b = np.divmod(np.argpartition(abs(others.ravel() - base), _BASES)[:_BASES], len(others))
        c, misses = np.empty_like(a), abs(others[a, b] - base)
        for part in pieces(len(a), len(others)):
            wrong = abs(others[a[part]] - along) + abs(others[b[part]] - across)
            c[part], misses[part] = wrong.argmin(1), misses[part] + wrong.min(1)
        found.append(np.c_[a, b, c][np.argsort(misses)[:_TRIED]])
    return np.repeat(own, _TRIED, 0), np.concatenate(found)
