"""Generated point sets that only the tests use. Further ones are in bench/points.py."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from bench.instance import Indices, Reals
from bench.points import moved
from ugm_solver import Atlas


def notched_grid(side: int = 10) -> Reals:
    """A square grid that lacks a corner of 2 x 3 points, so that only one pose is right."""
    return np.array([(x, y) for x in range(side) for y in range(side) if x > 1 or y > 2], float)


class Overlap(NamedTuple):
    """Two lists of points with few in common, in a strip that is five times as long as wide."""

    sizes: tuple[int, int]
    common: int
    dimensions: int = 2
    motion: str = "rigid"
    noise: float = 0.001  # per coordinate, in widths of the strip

    def drawn(self, seed: int) -> tuple[Reals, Reals, Indices]:
        rng, (n, m), d = np.random.default_rng(seed), self.sizes, self.dimensions
        sky = rng.random((n + m - self.common, d)) * [5, 1, 1][:d]
        second = np.r_[sky[: self.common], sky[n:]] + rng.normal(0, self.noise, (m, d))
        order = rng.permutation(m)
        truth = np.r_[np.argsort(order)[: self.common], np.full(n - self.common, -1)]
        return sky[:n], moved(rng, second, self.motion)[order], truth


class Crowd(NamedTuple):
    """Specimens whose noise, in spacings, is so large that neighbours trade places."""

    points: int
    dimensions: int
    noise: float
    specimens: int
    strays: int = 0  # so many points are lost, and so many are new

    def named(self, seeds: Iterable[int]) -> tuple[Reals, Reals]:
        """The confidence of each name that an atlas gives, and 1 where it is right."""
        rows, d = [], self.dimensions
        for seed in seeds:
            rng = np.random.default_rng(seed)
            shape = rng.random((self.points, d))
            noise = self.noise * np.median(KDTree(shape).query(shape, [2])[0])
            *specimens, new = shape + rng.normal(0, noise, (self.specimens + 1, *shape.shape))
            points = np.r_[rng.random((self.strays, d)), new[self.strays :]]
            naming = Atlas.fit(specimens).label(moved(rng, points, "similarity"), threads=1)
            right = (naming.labels == np.arange(self.points)) & (naming.labels >= self.strays)
            rows.append(np.c_[naming.confidence, right][naming.labels >= 0])
        sure, right = np.concatenate(rows).T
        return sure, right
