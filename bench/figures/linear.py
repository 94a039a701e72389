"""Linear assignments beside scipy, on one thread. Each time is the least of several."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import scipy.optimize

from ugm_solver import linear_sum_assignment, solve, solve_batch

from ..instance import Reals
from .measuring import Bench, Figure, against, least_seconds

_BATCH = 256  # different matrices, since a processor learns the branches of a single one


def linear(bench: Bench) -> Iterator[Figure]:
    """Four kinds of matrices of 1,000 x 1,000."""
    rng = np.random.default_rng(0)
    first, second = rng.random((2, 1000, 1, 2))
    matrices = {
        "uniform costs": rng.random((1000, 1000)),
        "distances between points": np.linalg.norm(first - second[:, 0], axis=2),
        "costs i * j": np.outer(*[np.arange(1000.0)] * 2),
        "products of random numbers": np.outer(*rng.random((2, 1000))),
    }
    for kind, matrix in matrices.items():
        own, theirs = least_seconds(
            partial(solve, matrix, threads=1), partial(scipy.optimize.linear_sum_assignment, matrix)
        )
        yield from against(kind, own, "scipy", theirs)


def _each(function: Callable[[Reals], object], matrices: list[Reals]) -> list[object]:
    return [function(matrix) for matrix in matrices]


def _per_matrix(name: str, job: Callable[[], object], matrices: Reals) -> Iterator[Figure]:
    loop = partial(_each, scipy.optimize.linear_sum_assignment, list(matrices))
    own, theirs = least_seconds(job, loop, repeats=30)
    yield from against(name, own / len(matrices), "scipy", theirs / len(matrices))


def small_linear(bench: Bench) -> Iterator[Figure]:
    """Matrices so small that the call can cost more than the solve."""
    rng = np.random.default_rng(0)
    for size, count in (10, _BATCH), (30, _BATCH), (100, 16), (300, 2):
        matrices = rng.normal(size=(count, size, size))
        job = partial(_each, linear_sum_assignment, list(matrices))
        yield from _per_matrix(f"linear_sum_assignment, {size} x {size}", job, matrices)
    matrices = rng.normal(size=(_BATCH, 10, 10))
    batch = partial(solve_batch, matrices, threads=1)
    yield from _per_matrix("solve_batch, 10 x 10", batch, matrices)


MEASUREMENTS = linear, small_linear
