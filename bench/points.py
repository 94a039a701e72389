"""Generated point sets whose true matching is known."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from .instance import Indices, Reals

LAYOUTS = ("even", "clumps", "flat", "round", "lattice")


def rotation(rng: np.random.Generator, dimensions: int) -> Reals:
    turn = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0]
    turn[0] *= np.linalg.det(turn)
    return np.asarray(turn)


def moved(rng: np.random.Generator, points: Reals, motion: str, mirror: bool = False) -> Reals:
    if motion == "none":
        return points
    d = points.shape[1]
    points = points @ rotation(rng, d) * (1 if motion == "rigid" else 2.5)
    if motion == "affine":
        points = points * np.linspace(1, 2, d) @ rotation(rng, d)
    points[:, 0] *= -1 if mirror else 1
    return points + 7


def scattered(rng: np.random.Generator, layout: str, count: int, d: int) -> Reals:
    """One of `LAYOUTS`."""
    even, normal = rng.random((count, d)), rng.normal(size=(count, d))
    side = int((10 * count) ** (1 / d)) + 1
    sites = np.transpose(np.unravel_index(rng.permutation(side**d)[:count], (side,) * d))
    layouts = {
        "even": even,
        "clumps": even[rng.integers(count // 4 + 1, size=count)] + 0.01 * normal,
        "flat": even * np.arange(d) @ rotation(rng, d),
        "round": normal / np.linalg.norm(normal, axis=1, keepdims=True),
        "lattice": sites / side,
    }
    return np.asarray(layouts[layout])


class Scene(NamedTuple):
    """Points in the unit square or cube. Lengths are in spacings: median distances to the next."""

    points: int
    dimensions: int
    motion: str = "rigid"
    outliers: float = 0.2  # further points in each set, as a share of the common ones
    noise: float = 0.1  # per coordinate
    bend: float = 0  # the height of a smooth wave
    mirror: bool = False

    def drawn(self, seed: int) -> tuple[Reals, Reals, Indices]:
        """Both sets, and the true label of each point of the first."""
        rng = np.random.default_rng(seed)
        common = rng.random((self.points, self.dimensions))
        spacing = np.median(KDTree(common).query(common, [2])[0])
        strays = rng.random((2, int(self.points * self.outliers), self.dimensions))
        second = np.r_[common + rng.normal(0, self.noise * spacing, common.shape), strays[1]]
        second += self.bend * spacing * np.sin(4 * second[:, ::-1] + 6 * rng.random())
        second = moved(rng, second, self.motion, self.mirror)
        order = rng.permutation(len(second))
        truth = np.r_[np.argsort(order)[: self.points], np.full(len(strays[0]), -1)]
        return np.r_[common, strays[0]], second[order], truth


def f1(labels: Indices, truth: Indices) -> float:
    right = ((labels == truth) & (truth >= 0)).sum()
    return float(2 * right / ((labels >= 0).sum() + (truth >= 0).sum()))
