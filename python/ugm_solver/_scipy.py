"""scipy.optimize's two assignment functions, with its arguments and results."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._convert import Indices, builder, indices, is_sparse, reals
from ._problem import Problem
from ._result import Status
from ._solve import solve

# These steer scipy's own heuristics, and do not change the problem.
_IGNORED = {"P0", "maxiter", "partial_guess", "rng", "shuffle_input", "tol"}


class QuadraticAssignment(NamedTuple):
    col_ind: Indices
    fun: float
    nit: int
    bound: float
    """No permutation's `fun` is lower than this, or higher when maximising."""
    status: Status


def linear_sum_assignment(cost_matrix: Any, maximize: bool = False) -> tuple[Indices, Indices]:
    """The rows and columns of the best assignment. A sparse matrix allows only its entries."""
    if not is_sparse(cost_matrix):
        cost_matrix = reals("cost_matrix", cost_matrix, ("n", "m"))
    if maximize:
        cost_matrix = cost_matrix * np.float64(-1)
    costs = builder("-cost_matrix" if maximize else "cost_matrix", cost_matrix, None)
    return solve(Problem._of(costs.finish()), time_limit=np.inf, tolerance=0).pairs()


def quadratic_assignment(
    A: Any, B: Any, method: str = "faq", options: Mapping[str, Any] | None = None, **limits: Any
) -> QuadraticAssignment:
    """The permutation p with the best sum of `A[i, j] * B[p[i], p[j]]`.

    Of scipy's `options`, "maximize" and "partial_match" count. Its `method` and its other options
    are accepted and have no effect. Further keywords, such as `time_limit`, go to `solve`.
    """
    options = options or {}
    if str(method).lower() not in ("faq", "2opt"):
        raise ValueError(f"method must be 'faq' or '2opt', not {method!r}")
    if unknown := sorted(set(options) - _IGNORED - {"maximize", "partial_match"}):
        raise ValueError(f"unknown option {unknown[0]!r}; give solve's options as keywords")
    sign = -1.0 if options.get("maximize") else 1.0
    A, B = _square("A", A), _square("B", B)
    if A.shape != B.shape:
        raise ValueError(f"A and B must be of one size, not {len(A)} and {len(B)}")
    given = options.get("partial_match")
    pairs = indices("partial_match", [] if given is None or not np.size(given) else given, ("k", 2))
    if len(fixed := dict(pairs.tolist())) < len(pairs):
        raise ValueError("partial_match names a row of A twice")
    result = solve(Problem.from_qap(sign * A, B), fixed=fixed, **limits)
    energy, bound = sign * result.energy, sign * result.lower_bound
    return QuadraticAssignment(
        result.labels.copy(), energy, result.iterations, bound, result.status
    )


def _square(name: str, matrix: Any) -> Any:
    if is_sparse(matrix):
        _core.check_size(matrix.shape[0], matrix.shape[-1], math.prod(matrix.shape))
        matrix = matrix.toarray()
    matrix = reals(name, matrix, ("n", "n"))
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be square, not of shape {matrix.shape}")
    return matrix
