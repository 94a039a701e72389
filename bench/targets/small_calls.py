"""Calls so small that the way to the solver and back can cost more than the solve."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import scipy.optimize
import scipy.spatial

from ugm_solver import Problem, graph_edit_distance, linear_sum_assignment, solve_batch

from ..earlier import Release
from ..graphs import Pair, load_pairs
from ..instance import Reals
from ..tables import duration
from .graphs import TINY
from .row import Bench, Row, least_seconds

_BATCH = 256  # different matrices, since a processor learns the branches of a single one
_REPEATS = 30


def _each(function: Callable[[Reals], object], matrices: list[Reals]) -> list[object]:
    return [function(matrix) for matrix in matrices]


def _against_scipy(work: str, job: Callable[[], object], matrices: Reals, most: float) -> Row:
    loop = partial(_each, scipy.optimize.linear_sum_assignment, list(matrices))
    own, theirs = (s / len(matrices) for s in least_seconds(job, loop, repeats=_REPEATS))
    measured = f"{own / theirs:.2f}x its time: {duration(own)} against {duration(theirs)} each"
    return Row(work, f"at most {most}x scipy's time", measured, own <= most * theirs)


def small_assignments(bench: Bench) -> Iterator[Row]:
    import torch

    from ugm import MatchingLayer

    rng = np.random.default_rng(0)
    for size, count, most in (10, _BATCH, 1.5), (30, _BATCH, 1), (100, 16, 1), (300, 2, 1):
        matrices = rng.normal(size=(count, size, size))
        job = partial(_each, linear_sum_assignment, list(matrices))
        yield _against_scipy(f"linear_sum_assignment, {size} x {size}", job, matrices, most)
    matrices = rng.normal(size=(_BATCH, 10, 10))
    batch = partial(solve_batch, matrices, threads=1)
    yield _against_scipy(f"solve_batch of {_BATCH}, 10 x 10", batch, matrices, 2)
    costs = torch.tensor(matrices, dtype=torch.float32, requires_grad=True)
    layer = partial(MatchingLayer(1, threads=1), costs)
    yield _against_scipy(f"MatchingLayer on {_BATCH}, 10 x 10", layer, matrices, 2)


def _image(rng: np.random.Generator, size: int = 10) -> tuple[Any, ...]:
    """A triangulation against a complete universe, with costs as in `generate.universe`."""
    corners = scipy.spatial.Delaunay(rng.random((size, 2))).simplices.astype(np.int64)
    sides = np.vstack([corners[:, :2], corners[:, 1:], corners[:, ::2]])
    edges1 = np.unique(np.vstack([sides, sides[:, ::-1]]), axis=0)
    edges2, truth = np.argwhere(~np.eye(size, dtype=bool)).copy(), rng.permutation(size)
    nodes, links = rng.normal(size=(size, 32)), rng.normal(size=(size, size, 32))

    def costs(seen: Reals, known: Reals) -> Any:
        seen = seen + rng.normal(0, 1.5, seen.shape)
        lengths = np.outer(np.linalg.norm(seen, axis=1), np.linalg.norm(known, axis=1))
        return (-seen @ known.T / lengths).astype(np.float32)

    edge_costs = costs(links[tuple(truth[edges1].T)], links[tuple(edges2.T)])
    return costs(nodes[truth], nodes), edges1, edges2, edge_costs


def _universes(images: list[tuple[Any, ...]]) -> float:
    def job() -> None:
        problems = [Problem.from_graphs(*image, unmatched_cost=-0.1) for image in images]
        solve_batch(problems, threads=1, max_iterations=2000, tolerance=1e-4)

    return least_seconds(job, repeats=2)[0] / len(images)


def _edit_distances(pairs: list[Pair]) -> float:
    jobs = (
        partial(graph_edit_distance, p.graph1, p.graph2, **p.costs.arguments(), threads=1)
        for p in pairs
    )
    return median(least_seconds(*jobs, repeats=1))


def _a_third(work: str, release: Release, job: Callable[[], float], repeats: int) -> Row:
    own, old = release.in_turns(job, repeats)
    measured = f"{own / old:.2f}x its time: {duration(own)} against {duration(old)}"
    return Row(work, "a third of the release's time", measured, 3 * own <= old)


def small_problems(bench: Bench) -> Iterator[Row]:
    if bench.release is None or bench.graphs is None:
        raise ValueError("the small problems need --release and --graphs")
    rng = np.random.default_rng(0)
    job = partial(_universes, [_image(rng) for _ in range(100)])
    yield _a_third("building and solving 10 points against 10", bench.release, job, _REPEATS)
    pairs = [pair for name in TINY for pair in load_pairs(bench.graphs, name)]
    work = f"one edit distance of up to 11 nodes, median of {len(pairs)}"
    yield _a_third(work, bench.release, partial(_edit_distances, pairs), 7)
