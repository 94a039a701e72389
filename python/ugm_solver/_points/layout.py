"""How a set's points lie to each other, and so how close unrelated points come to them by chance.

Real sets have edges, lie on curves and surfaces, come in clumps or sit on a lattice. All of that
brings unrelated points closer than an even scatter would.
"""

import math
from functools import cached_property

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .cloud import POINT, Cloud, ball, spread_out

_SAMPLE = 200  # points that tell how a set is laid out
_ROUNDED = 10  # points that tell how the coordinates are rounded
_THINNEST = 0.5  # no set is thinner than this share of the noise's variance
# A set is thin along an axis if its smallest neighbourhoods are flatter there than this, about half
# of what an even scatter gives. They must also be flatter than larger ones, or wholly flat.
_FLAT, _FLATTER, _WHOLLY_FLAT = {2: [0.12], 3: [0.25, 0.15]}, 0.75, 0.02
_CLUMPS = {1: 6, 2: 3, 4: 2}  # so many neighbours are a clump, if so many times denser than usual
_OVERFITTED = 2  # per dimension: with this, an even scatter gets its true density
_ROOM = 0.85, 1.25  # around a point, over its share: a scatter has less, and packed points more
_ON_LATTICE = 4  # in deviations of the noise
_ROUTES, _SURE = 8, 2  # a parallelogram is found in so many ways, and so many are no chance
_FULL_LATTICE = 0.3  # if more of those steps end on a point, a lattice is itself the pattern


class Layout:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud, self._near = cloud, cloud.around[0]

    @cached_property
    def dimensions(self) -> int:
        """1 for a curve and 2 for a surface, whatever space they lie in."""
        near, d = self._near[spread_out(len(self.cloud), _SAMPLE)], self.cloud.dimensions

        def flatness(count: int) -> Reals:
            variances = np.linalg.eigvalsh(_spreads(self.cloud.points[near[:, :count]]))[:, ::-1]
            return np.asarray(np.sqrt(abs(variances[:, 1:]) / (variances[:, :1] + 1e-300)).mean(0))

        small, large = flatness(2 * d - 1), flatness(near.shape[1])
        thin = small < np.maximum(np.minimum(_FLAT[d], _FLATTER * large), _WHOLLY_FLAT)
        return d - int(np.logical_or.accumulate(thin).sum())

    @cached_property
    def crowding(self) -> Reals:
        """Times a small distance to the power of `dimensions`, the chance that an unrelated point
        comes so close to each."""
        squares, most = self.cloud.around[1] + 1e-30, self._near.shape[1] - 1
        counts = {count: usual for count, usual in _CLUMPS.items() if count < most} | {most: 1}
        power = self.dimensions / 2
        return np.asarray(np.max([k / by / squares[:, k] ** power for k, by in counts.items()], 0))

    @cached_property
    def regularity(self) -> float:
        """0 for a scatter, and 1 for points that keep their distance, as packed cells do."""
        squares = self.cloud.around[1]
        if squares.shape[1] < 2:
            return 0.0
        ratio = np.median(squares[:, 1] / (squares[:, -1] + 1e-30))
        return float(
            np.interp(ratio ** (self.dimensions / 2) * (squares.shape[1] - 1), _ROOM, [0, 1])
        )

    def density(self, whiten: Reals, rows: Indices | slice = slice(None)) -> Reals:
        """At those points, as seen through a noise that `whiten` makes round and 1."""
        near = self._near[rows]
        densest = np.empty(len(near))
        for part in pieces(len(near), POINT):
            around = self.cloud.points[near[part]]
            densest[part] = np.maximum(
                self._filling(around, whiten), self._clumping(around, whiten)
            )
        return np.asarray(densest * abs(np.linalg.det(whiten)))

    def _filling(self, around: Reals, whiten: Reals) -> Reals:
        """Of the ellipsoid that each neighbourhood fills."""
        (_, count, d), spreads = around.shape, _spreads(around)
        if self.dimensions < d:
            variances, axes = np.linalg.eigh(spreads)
            variances[:, : d - self.dimensions] = 0
            spreads = (axes * variances[:, None]) @ np.swapaxes(axes, 1, 2)
        spreads = (d + 2) * (whiten.T @ spreads @ whiten + _THINNEST * np.eye(d))
        volume = ball(d) * np.sqrt(np.maximum(np.linalg.det(spreads), ((d + 2) * _THINNEST) ** d))
        return np.asarray(count**2 / (count + _OVERFITTED * d) / volume)

    def _clumping(self, around: Reals, whiten: Reals) -> Reals:
        (_, most, d), densest = around.shape, np.zeros(len(around))
        offsets = ((around - around[:, :1]).reshape(-1, d) @ whiten).reshape(around.shape)
        squares = np.sort(np.einsum("pkd,pkd->pk", offsets, offsets))
        for count, usual in _CLUMPS.items():
            if count < most:
                radius, thin = np.sqrt(np.maximum(squares[:, count], d)), d - self.dimensions
                volume = ball(d) * radius**self.dimensions * np.sqrt(d) ** thin
                densest = np.maximum(densest, count / volume / usual)
        return densest

    def on_lattice(self, noise: float) -> float:
        """The chance that an unrelated point of the same lattice lies on one of these, or 0.

        On a lattice, a step between two neighbours often leads from a third point to a fourth."""
        reach, misses = _ON_LATTICE * noise, self._misses
        hits, near_hits = (misses < reach).sum(), (misses < 2 * reach).sum()
        even = (near_hits - hits) / (2**self.dimensions - 1)
        taken = float(self.cloud.density.mean()) * self._rounding**self.cloud.dimensions
        if hits > 2 * even + _SURE * _ROUTES and 2 * reach < self.cloud.spacing:
            taken = float(hits - even) / len(misses)
        return taken if taken < _FULL_LATTICE else 0.0

    @cached_property
    def _rounding(self) -> float:
        """The step that the coordinates are multiples of, as whole pixels are, or next to 0."""
        points, step = self.cloud.points[spread_out(len(self.cloud), _ROUNDED)], 0.0
        lengths = abs(points - points[0]).ravel()
        for length in lengths.tolist():
            while length > 1e-8 * lengths.max():
                step, length = length, abs(math.remainder(step, length))
        return step

    @cached_property
    def _misses(self) -> Reals:
        near, points = self._near[spread_out(len(self.cloud), _SAMPLE // 4)], self.cloud.points
        b, c = np.nonzero(1 - np.eye(near.shape[1] - 1))
        ends = points[near[:, :1]] + points[near[:, 1 + b]] - points[near[:, 1 + c]]
        return np.sqrt(self.cloud.nearest(ends, 1)[1].ravel())


def _spreads(points: Reals) -> Reals:
    centred = points - np.einsum("pkd->pd", points)[:, None] / points.shape[1]
    return np.asarray(np.swapaxes(centred, 1, 2) @ centred / max(points.shape[1] - 1, 1))
