"""A set of points, and what is near what."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals, as_array, reals
from .._input.pace import pieces

MAX_POINTS = 200_000
_FARTHEST = 1e15  # in spacings: a point beyond has no neighbours that a float could tell apart
POINT = 128  # the work on a point, such as a search for its neighbours, in entries of a piece
_SAMPLE = 1000  # points that give a median
_CROWD = 12  # neighbours that give a density: fewer are noisy, and more blur a set's outline


def checked(name: str, given: Any, most: int = MAX_POINTS) -> Reals:
    array = as_array(name, given)
    if array.ndim == 2 and len(array):
        if array.shape[1] not in (2, 3):
            raise ValueError(f"{name} must have shape (n, 2) or (n, 3), not {array.shape}")
        if len(array) > most:
            raise ValueError(f"{name} has {len(array)} points: the limit is {most}")
    return reals(name, array, ("n", "2 or 3"))


def finite(name: str, given: Any) -> Reals:
    points = checked(name, given)
    for row in np.flatnonzero(~np.isfinite(points).all(1))[:1]:
        raise ValueError(f"{name} must be finite, but row {row} is {points[row]}")
    return points


class Frame(NamedTuple):
    """Coordinates of ordinary size, for points of any magnitude."""

    origin: Reals
    unit: float

    @classmethod
    def around(cls, points: Reals) -> "Frame":
        origin = np.partition(points, len(points) // 2, axis=0)[len(points) // 2].copy()
        return cls(origin, float(abs(points / 2 - origin / 2).max()) or 1.0)

    def entered(self, points: Reals) -> Reals:
        with np.errstate(over="ignore"):
            offsets = (points / 2 - self.origin / 2) / self.unit * 2
        return np.asarray(np.clip(offsets, -_FARTHEST, _FARTHEST))

    def left(self, points: Reals) -> Reals:
        return np.asarray((points / 2 * self.unit + self.origin / 2) * 2)


def spread_out(count: int, most: int) -> Indices:
    """Indices of a sample that is the same every time, or of all if they are few."""
    if count <= most:
        return np.arange(count, dtype=np.int64)
    return np.sort(np.random.default_rng(0).permutation(count)[:most]).astype(np.int64)


def distinct(points: Reals) -> tuple[Indices, Indices]:
    """The first of each set of equal rows, and for each row which of those it equals."""
    tied = np.argsort(points[:, 0], kind="stable")
    same = points[tied[1:], 0] == points[tied[:-1], 0]
    tied = tied[np.r_[same, False] | np.r_[False, same]]
    tied = tied[np.lexsort(points[tied].T)]
    new = np.r_[True, (points[tied[1:]] != points[tied[:-1]]).any(1)][: len(tied)]
    leader = np.arange(len(points), dtype=np.int64)
    leader[tied] = tied[new][np.cumsum(new) - 1]
    first = leader == np.arange(len(points))
    return np.flatnonzero(first), (np.cumsum(first) - 1)[leader]


def ball(dimensions: int) -> float:
    """The area or volume within a distance of 1."""
    return math.pi * (1 if dimensions == 2 else 4 / 3)


class Cloud:
    """At least one point."""

    def __init__(self, points: Reals) -> None:
        self.points = points
        self.dimensions: int = points.shape[1]

    @cached_property
    def tree(self) -> _core.PointTree:
        return _core.PointTree(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def nearest(
        self, points: Reals, count: int, whiteners: Reals | None = None, limit: float = math.inf
    ) -> tuple[Indices, Reals]:
        """Up to `count` indices for each point, the closest first, and their squared distances.

        A distance is the length of `offset @ whitener`, with a whitener for each point.
        Squares from `limit` on are infinite, and their indices mean nothing.
        """
        count = min(count, len(self))
        flat = points.reshape(-1, self.dimensions)
        found = [
            self.tree.nearest(
                flat[rows], count, None if whiteners is None else whiteners[rows], limit
            )
            for rows in pieces(max(len(flat), 1), POINT)
        ]
        near, squares = map(np.concatenate, zip(*found, strict=True)) if found[1:] else found[0]
        return near.reshape(*points.shape[:-1], count), squares.reshape(*points.shape[:-1], count)

    @cached_property
    def around(self) -> tuple[Indices, Reals]:
        """Each point's nearest, which it is one of."""
        return self.nearest(self.points, _CROWD + 1)

    @cached_property
    def spacing(self) -> float:
        """The median distance from a point to the nearest that is somewhere else."""
        squares = self.around[1][:, min(1, len(self) - 1)]
        if not squares.all():
            apart = self.points[distinct(self.points)[0]]
            squares = Cloud(apart).nearest(apart, 2)[1][:, -1]
        return math.sqrt(np.median(squares)) or 1.0

    @cached_property
    def density(self) -> Reals:
        """Points per unit of area or volume, around each."""
        (near, squares), d = self.around, self.dimensions
        volume = ball(d) * np.maximum(squares[:, -1], self.spacing**2) ** (d / 2)
        return np.asarray(max(near.shape[1] - 1, 1) / volume)

    @cached_property
    def axes(self) -> tuple[Reals, Reals]:
        """The standard deviations along the principal axes, longest first, and the axes as rows.

        The axes are right-handed, and no deviation is far below a spacing.
        """
        centred = self.points - self.points.mean(0)
        variances, columns = np.linalg.eigh(centred.T @ centred / len(self))
        rows = columns.T[::-1].copy()
        rows[-1] *= np.sign(np.linalg.det(rows))
        return np.sqrt(np.maximum(variances[::-1], (self.spacing / 4) ** 2)), rows

    @cached_property
    def radius(self) -> float:
        """About the standard deviation along all axes together, but for far strays."""
        sample = self.points[spread_out(len(self), _SAMPLE)]
        usual = np.median(np.linalg.norm(sample - np.median(sample, 0), axis=1)) + self.spacing
        return float(min(np.linalg.norm(self.axes[0]), 2 * usual))

    def edges(self, neighbours: int) -> Indices:
        """Each point is joined to its nearest. Rows (i, j) have i < j."""
        near = self.around[0][:, : neighbours + 1]
        own = np.arange(len(self), dtype=np.int64)[:, None]
        keys = np.sort((np.minimum(own, near) * len(self) + np.maximum(own, near))[near != own])
        return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(self)))
