"""How well known matchings between generated point sets are recovered."""

import argparse
import time
from collections.abc import Iterable
from itertools import product
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ugm_solver import Atlas, Problem, match_points, solve

from .instance import Indices, Reals
from .tables import duration, markdown

SEEDS, MORE_SEEDS = range(100, 105), range(7100, 7120)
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
        second = moved(rng, second, self.motion, self.mirror)
        order = rng.permutation(len(second))
        truth = np.r_[np.argsort(order)[: self.points], np.full(len(strays[0]), -1)]
        return np.r_[common, strays[0]], second[order], truth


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


def f1(labels: Indices, truth: Indices) -> float:
    right = ((labels == truth) & (truth >= 0)).sum()
    return float(2 * right / ((labels >= 0).sum() + (truth >= 0).sum()))


def _row(scene: Scene) -> list[str]:
    scores, building, solving, results = [], [], [], []
    for seed in SEEDS:
        first, second, truth = scene.drawn(seed)
        start = time.process_time()
        problem = Problem.from_points(first, second, motion=scene.motion)
        building.append(time.process_time() - start)
        results.append(solve(problem, threads=1))
        solving.append(time.process_time() - start - building[-1])
        scores.append(f1(results[-1].labels, truth))
    return [
        *map(str, scene),
        f"{fmean(scores):.2f} ({min(scores):.2f})",
        duration(median(building)),
        duration(median(solving)),
        str(sum(result.status == "optimal" for result in results)),
    ]


def _grids(turns: int = 72) -> str:
    rng, grid, right = np.random.default_rng(MORE_SEEDS[0]), notched_grid(), 0
    for angle in (np.arange(turns) + rng.random()) * 2 * np.pi / turns:
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        order = rng.permutation(len(grid))
        turned = grid[order] @ turn + rng.normal(0, 0.02, grid.shape)
        right += (solve(Problem.from_points(turned, grid)).labels == order).all()
    return f"A notched grid of 10 x 10: every point right in {right} of {turns} turns."


def _unrelated() -> str:
    rng, sizes = np.random.default_rng(MORE_SEEDS[0]), (3, 4, 6, 10, 20, 60)
    kinds = list(product(LAYOUTS, sizes, (2, 3), ("rigid", "similarity", "affine", "none")))
    matches = [
        len(match_points(*(scattered(rng, layout, n, d) for _ in "12"), motion=motion).pairs()[0])
        for layout, n, d, motion in kinds
    ]
    wrong = [f"{count} in {kind}" for kind, count in zip(kinds, matches, strict=True) if count]
    return f"Unrelated sets: matches in {len(wrong)} of {len(kinds)} pairs. {'; '.join(wrong)}"


def _overlap_row(overlap: Overlap) -> list[str]:
    right, matches, seconds = 0, 0, []
    for seed in MORE_SEEDS:
        first, second, truth = overlap.drawn(seed)
        start = time.process_time()
        found = match_points(first, second, motion=overlap.motion, threads=1)
        right += ((found.labels == truth) & (truth >= 0)).sum()
        matches += (found.labels >= 0).sum()
        seconds.append(time.process_time() - start)
    shares = right / max(matches, 1), right / overlap.common / len(MORE_SEEDS)
    return [*map(str, overlap), *(f"{share:.1%}" for share in shares), duration(median(seconds))]


def _crowd_row(crowd: Crowd) -> list[str]:
    sure, right = crowd.named(MORE_SEEDS)
    above = (f"{right[sure > p].mean():.1%} of {(sure > p).sum()}" for p in (0, 0.9, 0.99))
    return [*map(str, crowd), f"{sure.mean():.3f}", *above]


def _scenes() -> str:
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
    return markdown(header, map(_row, scenes))


def _overlaps() -> str:
    overlaps = [
        Overlap((45, 66), 16),
        Overlap((45, 66), 16, motion="similarity"),
        Overlap((45, 66), 16, motion="affine"),
        Overlap((45, 66), 16, 3),
        Overlap((45, 66), 8),
        Overlap((4, 12), 4),
        Overlap((4, 12), 4, motion="similarity"),
    ]
    return markdown([*Overlap._fields, "precision", "recall", "time"], map(_overlap_row, overlaps))


def _crowds() -> str:
    crowds = [Crowd(60, 2, 0.5, 1), Crowd(60, 2, 0.5, 10), Crowd(100, 3, 0.2, 3, strays=10)]
    header = [*Crowd._fields, "mean confidence", "right", "above 0.9", "above 0.99"]
    return markdown(header, map(_crowd_row, crowds))


def main() -> None:
    parts = {part.__name__[1:]: part for part in (_scenes, _grids, _overlaps, _unrelated, _crowds)}
    parser = argparse.ArgumentParser("python -m bench.points", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="by default, all")
    for name in parser.parse_args().only:
        print(parts[name](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
