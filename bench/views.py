"""Many noisy views of one set of points, and the problems between every two of them."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial import Delaunay

from ugm_solver import Problem

from .instance import Indices

Problems = dict[tuple[int, int], Problem]


@dataclass
class Views:
    """Points in the unit square. In each view, `outliers` of them are replaced by strays."""

    count: int
    size: int = 20
    noise: float = 0.02
    outliers: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        rng = np.random.default_rng(self.seed)
        shape = rng.random((self.size, 2))
        self.points, self.truth = [], []
        for _ in range(self.count):
            truth = rng.permutation(self.size)
            points = shape[truth] + rng.normal(0, self.noise, shape.shape)
            strays = rng.permutation(self.size)[: self.outliers]
            points[strays], truth[strays] = rng.random((self.outliers, 2)), -1
            self.points.append(points)
            self.truth.append(truth)

    def by_points(self) -> Problems:
        return {
            (i, j): Problem.from_points(self.points[i], self.points[j], motion="none")
            for i, j in combinations(range(self.count), 2)
        }

    def by_edges(self) -> Problems:
        """Delaunay graphs: every match is allowed, and edges of like direction and length gain."""
        edges = [_delaunay(points) for points in self.points]
        both_ways = [np.r_[own, own[:, ::-1]] for own in edges]

        def problem(i: int, j: int) -> Problem:
            one = np.diff(self.points[i][edges[i]], axis=1)
            two = np.diff(self.points[j][both_ways[j]], axis=1)[:, 0]
            costs = -np.exp(-((one - two) ** 2).sum(2) / (4 * self.noise) ** 2)
            prices = np.full((self.size, self.size), 0.3)
            return Problem.from_graphs(prices, edges[i], both_ways[j], costs, unmatched_cost=0)

        return {(i, j): problem(i, j) for i, j in combinations(range(self.count), 2)}

    def f1(self, labels: list[Indices]) -> float:
        """Of the matches between every two views."""
        found, truth = np.concatenate(labels), np.concatenate(self.truth)
        both = np.where((found < 0) | (truth < 0), -1, found * self.size + truth)
        return 2 * _matches(both) / (_matches(found) + _matches(truth))


def _delaunay(points: np.ndarray) -> Indices:
    corners = np.sort(Delaunay(points).simplices)
    return np.unique(corners[:, [0, 1, 0, 2, 1, 2]].reshape(-1, 2), axis=0)


def _matches(labels: Indices) -> int:
    uses = np.bincount(labels[labels >= 0])
    return int((uses * (uses - 1) // 2).sum())
