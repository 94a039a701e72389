"""How well `Problem.from_points` recovers a known matching between generated point sets."""

import time
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ugm_solver import Problem, solve

from .instance import Indices, Reals
from .tables import duration, markdown

SEEDS = range(100, 105)


def rotation(rng: np.random.Generator, dimensions: int) -> Reals:
    turn = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0]
    turn[0] *= np.linalg.det(turn)
    return np.asarray(turn)


def notched_grid(side: int = 10) -> Reals:
    """A square grid that lacks a corner of 2 x 3 points, so that only one pose is right."""
    return np.array([(x, y) for x in range(side) for y in range(side) if x > 1 or y > 2], float)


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
        if self.motion != "none":
            second = (
                second @ rotation(rng, self.dimensions) * (1 if self.motion == "rigid" else 2.5)
            )
            if self.motion == "affine":
                second = (
                    second * np.linspace(1, 2, self.dimensions) @ rotation(rng, self.dimensions)
                )
            second[:, 0] *= -1 if self.mirror else 1
            second += 7
        order = rng.permutation(len(second))
        truth = np.r_[np.argsort(order)[: self.points], np.full(len(strays[0]), -1)]
        return np.r_[common, strays[0]], second[order], truth


def f1(labels: Indices, truth: Indices) -> float:
    right = ((labels == truth) & (truth >= 0)).sum()
    return float(2 * right / ((labels >= 0).sum() + (truth >= 0).sum()))


def _row(scene: Scene) -> list[str]:
    scores, building, results = [], [], []
    for seed in SEEDS:
        first, second, truth = scene.drawn(seed)
        start = time.perf_counter()
        problem = Problem.from_points(first, second, motion=scene.motion, mirror=scene.mirror)
        building.append(time.perf_counter() - start)
        results.append(solve(problem, time_limit=1, threads=1))
        scores.append(f1(results[-1].labels, truth))
    return [
        *map(str, scene),
        f"{fmean(scores):.2f} ({min(scores):.2f})",
        duration(median(building)),
        duration(median(result.seconds for result in results)),
        str(sum(result.status == "optimal" for result in results)),
    ]


def _grids(turns: int = 72) -> str:
    rng, grid, right = np.random.default_rng(SEEDS[0]), notched_grid(), 0
    for angle in (np.arange(turns) + rng.random()) * 2 * np.pi / turns:
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        order = rng.permutation(len(grid))
        turned = grid[order] @ turn + rng.normal(0, 0.02, grid.shape)
        right += (solve(Problem.from_points(turned, grid)).labels == order).all()
    return f"A notched grid of 10 x 10: every point right in {right} of {turns} turns."


def _unrelated(pairs: int = 50) -> str:
    sets = np.random.default_rng(SEEDS[0]).random((pairs, 2, 60, 2))
    most = max((solve(Problem.from_points(*pair)).labels >= 0).sum() for pair in sets)
    return f"Unrelated sets of 60 points: at most {most} matches in {pairs} pairs."


def main() -> None:
    scenes = [
        Scene(30, 2),
        Scene(30, 2, "similarity", bend=0.5),
        Scene(200, 2, outliers=1, noise=0.02),
        Scene(200, 2, "none", bend=1.5),
        Scene(200, 3, bend=1),
        Scene(200, 2, "affine", bend=1),
        Scene(200, 3, "affine", mirror=True),
        Scene(5000, 2),
        Scene(5000, 3, "similarity"),
    ]
    header = [*Scene._fields, "mean F1 (least)", "from_points", "solve", f"proven of {len(SEEDS)}"]
    print(markdown(header, map(_row, scenes)), _grids(), _unrelated(), sep="\n\n")


if __name__ == "__main__":
    main()
