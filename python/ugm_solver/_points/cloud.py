"""A set of points, and what is near what."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals, as_array, reals

MAX_POINTS = 200_000
_FARTHEST = 1e15  # in spacings: a point beyond has no neighbours that a float could tell apart
_QUERIES = 1 << 15  # in one call of the extension, so that Ctrl-C is heard in between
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


def frame(points: Reals) -> tuple[Reals, float]:
    """An origin among the points and their spacing, for coordinates of any magnitude."""
    origin = np.sort(points, axis=0)[len(points) // 2]
    size = float(abs(points / 2 - origin / 2).max()) or 1.0
    return origin, Cloud(in_frame(points, origin, size)).spacing * size


def in_frame(points: Reals, origin: Reals, unit: float) -> Reals:
    with np.errstate(over="ignore"):
        return np.asarray(np.clip((points / 2 - origin / 2) / unit * 2, -_FARTHEST, _FARTHEST))


def spread_out(count: int, most: int) -> Indices:
    """Indices of a sample that is the same every time, or of all if they are few."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most]).astype(np.int64)


class Cloud:
    """At least one point."""

    def __init__(self, points: Reals) -> None:
        self.points, self.tree = points, _core.PointTree(points)
        self.dimensions: int = points.shape[1]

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
        parts = [
            self.tree.nearest(
                flat[rows], count, None if whiteners is None else whiteners[rows], limit
            )
            for rows in (slice(k, k + _QUERIES) for k in range(0, len(flat), _QUERIES))
        ]
        near, squares = map(np.concatenate, zip(*parts, strict=True))
        return near.reshape(*points.shape[:-1], count), squares.reshape(*points.shape[:-1], count)

    @cached_property
    def around(self) -> tuple[Indices, Reals]:
        """Each point's nearest, which it is one of."""
        return self.nearest(self.points, _CROWD + 1)

    @cached_property
    def spacing(self) -> float:
        """The median distance from a point to the nearest that is somewhere else."""
        squares = self.nearest(self.points, 2)[1][:, -1]
        if not squares.all():
            distinct = np.unique(self.points, axis=0)
            squares = Cloud(distinct).nearest(distinct, 2)[1][:, -1]
        return math.sqrt(np.median(squares)) or 1.0

    @cached_property
    def density(self) -> Reals:
        """Points per unit of area or volume, around each."""
        near, squares = self.around
        ball = math.pi * (1 if self.dimensions == 2 else 4 / 3)
        volume = ball * np.maximum(squares[:, -1], self.spacing**2) ** (self.dimensions / 2)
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

    def edges(self, neighbours: int) -> Indices:
        """Each point is joined to its nearest. Rows (i, j) have i < j."""
        near = self.around[0][:, : neighbours + 1]
        own = np.arange(len(self), dtype=np.int64)[:, None]
        keys = np.unique((np.minimum(own, near) * len(self) + np.maximum(own, near))[near != own])
        return np.column_stack(np.divmod(keys, len(self)))
