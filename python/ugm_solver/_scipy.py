"""scipy.optimize's two assignment functions, with its arguments, results and errors.

Programs catch scipy's errors by their words, so our messages contain those.
"""

import math
import operator
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._input.convert import (
    Indices,
    as_array,
    builder,
    converted,
    extremes,
    indices,
    is_sparse,
    reals,
)
from ._input.options import takes_options
from ._input.pace import OutOfTimeError, pieces
from ._problem import Problem
from ._result import InfeasibleError, Status
from ._running.deadline import Deadline
from ._solve import solve

_COMMON_OPTIONS = {"maximize", "partial_match", "rng"}
_OWN_OPTIONS = {"faq": {"P0", "maxiter", "shuffle_input", "tol"}, "2opt": {"partial_guess"}}
# The solver takes larger costs for infinite. A power of two brings any double below, exactly.
_LARGEST, _SHRINK = 1e290, 2.0**-64


class _NotNumbersError(TypeError, ValueError):
    """scipy raises the one, and the rest of this package the other."""


class QuadraticAssignment(NamedTuple):
    """As with scipy's result, `found["fun"]` and `dict(found)` work too."""

    col_ind: Indices
    fun: float
    nit: int
    bound: float
    """No permutation's `fun` is lower than this, or higher when maximising."""
    status: Status

    def __getitem__(self, key: Any) -> Any:
        return self._asdict()[key] if isinstance(key, str) else tuple(self)[key]

    def __contains__(self, key: object) -> bool:
        return key in self._fields

    def get(self, key: str, default: Any = None) -> Any:
        return self._asdict().get(key, default)

    def keys(self) -> Any:
        return self._asdict().keys()

    def values(self) -> Any:
        return self._asdict().values()

    def items(self) -> Any:
        return self._asdict().items()


def linear_sum_assignment(cost_matrix: Any, maximize: bool = False) -> tuple[Indices, Indices]:
    """The best linear assignment, in place of scipy's function of this name.

    Args:
        cost_matrix: (n, m), with any finite costs. `inf` forbids, or `-inf` when maximising. A
            sparse matrix allows only its stored entries, zeros included.
        maximize: Find the highest sum.

    Returns:
        The rows, in order, and their columns. Constant costs give the identity, as in scipy; other
            ties may be broken differently.

    Raises:
        InfeasibleError: The smaller side cannot be matched in full.
        ValueError: It is no matrix, or has NaN. The messages contain scipy's words.
    """
    return _core.assign(cost_matrix, maximize) or _assign_any(cost_matrix, maximize)


def _assign_any(given: Any, maximize: bool) -> tuple[Indices, Indices]:
    """Of lists, tensors, and large, sparse, faulty or nearly tied matrices."""
    matrix = _as_matrix(given)
    if matrix is not given and (found := _core.assign(matrix, maximize)):
        return found
    costs, entries = _with_entries(matrix)
    sign = -1.0 if maximize else 1.0
    ends = extremes(entries)
    if not all(sign * end > -math.inf for end in ends):
        raise _invalid_entry(costs, sign)
    if max(map(abs, ends)) > _LARGEST and _has_huge(entries.ravel()):
        sign *= _SHRINK
    model = builder("cost_matrix", _times(costs, sign), None).finish()
    # Whatever the tolerance, the first solve is on the finest grid. One above 0 makes the
    # solver look again where huge costs have hidden the small ones.
    try:
        return solve(Problem._of(model), time_limit=math.inf).pairs()
    except InfeasibleError as error:
        raise InfeasibleError(f"cost matrix is {error}") from None


def _has_huge(entries: Any) -> bool:
    parts = (abs(entries[piece]) for piece in pieces(len(entries)))
    return any(((part > _LARGEST) & (part < math.inf)).any() for part in parts)


def _times(matrix: Any, factor: float) -> Any:
    if factor == 1:
        return matrix
    return (
        matrix * np.float64(factor) if is_sparse(matrix) else converted(matrix, np.float64, factor)
    )


def _as_matrix(given: Any) -> Any:
    if not is_sparse(given):
        try:
            given = as_array("cost_matrix", given)
        except ValueError as error:
            if "real numbers" in str(error):
                raise _NotNumbersError(f"Cannot cast array data: {error}") from None
            raise
        given = given.reshape(0, 0) if given.shape == (0,) else given
    if given.ndim != 2:
        raise ValueError(f"expected a matrix, but cost_matrix has shape {given.shape}")
    return given


def _with_entries(given: Any) -> tuple[Any, Any]:
    """In double precision, and its entries."""
    _core.check_size(given.shape[0], given.shape[1], given.nnz if is_sparse(given) else given.size)
    if not is_sparse(given):
        return (reals("cost_matrix", given, given.shape),) * 2
    listed = given.tocoo()
    entries = reals("cost_matrix", listed.data, ("k",))
    return type(listed)((entries, (listed.row, listed.col)), given.shape), entries


def _invalid_entry(costs: Any, sign: float) -> ValueError:
    entries = costs.data if is_sparse(costs) else costs.ravel()
    first = int(np.argmin(sign * entries > -math.inf))
    where = (
        (costs.row[first], costs.col[first]) if is_sparse(costs) else divmod(first, costs.shape[1])
    )
    return ValueError(
        "matrix contains invalid numeric entries: "
        f"{str(entries[first]).replace('nan', 'NaN')} in cost_matrix[{where[0]}, {where[1]}]"
    )


@takes_options(but=["fixed"])
def quadratic_assignment(
    A: Any, B: Any, method: str = "faq", options: Mapping[str, Any] | None = None, **limits: Any
) -> QuadraticAssignment:
    """The permutation p with the best sum of `A[i, j] * B[p[i], p[j]]`, in place of scipy's.

    Args:
        A: (n, n), dense or sparse.
        B: The same.
        method: scipy's "faq" or "2opt". It is checked, and has no effect.
        options: scipy's. "maximize" and "partial_match" count. Those that steer its heuristics are
            checked, and have no effect. An unknown one gives an `OptimizeWarning`.
        **limits: Options of `solve`, such as a `time_limit` for the whole call, but for `fixed`.

    Returns:
        A named tuple, which also works as in `found["fun"]`. `col_ind` is p, `fun` its sum, and
            `nit` the solver's iterations. No permutation's sum is better than `bound`, and `status`
            is as for `Result`.

    Raises:
        ValueError: The matrices or the options are faulty. The messages contain scipy's words.
    """
    deadline = Deadline(limits.pop("time_limit", None))
    options, method = options or {}, str(method).lower()
    if method not in _OWN_OPTIONS:
        raise ValueError(f"method must be 'faq' or '2opt', not {method!r}")
    if unknown := set(options).difference(_COMMON_OPTIONS, *_OWN_OPTIONS.values()):
        _warn_of(unknown)
    A, B = _square("A", A), _square("B", B)
    if A.shape != B.shape:
        raise ValueError(
            f"`A` and `B` matrices must be of equal size, not {A.shape[0]} and {B.shape[0]}"
        )
    size = A.shape[0]
    fixed = _pairs("partial_match", "seeds", options, size)
    if method == "faq":
        _check_faq(options, size - len(fixed))
    else:
        _pairs("partial_guess", "entries", options, size)
    sign = -1.0 if options.get("maximize") else 1.0
    labels = _in_order(fixed, size)  # wins a tie, so that constant costs give the identity
    try:
        with deadline.enforced():
            problem = Problem.from_qap(_times(A, sign), B)
    except OutOfTimeError:
        return QuadraticAssignment(labels, _fun(A, B, labels), 0, -sign * math.inf, "time_limit")
    energy = problem.energy(labels)
    result = solve(problem, fixed=fixed, time_limit=deadline.left(), **limits)
    if result.energy < energy:
        labels, energy = result.labels.copy(), result.energy
    fun, bound = sign * energy + 0.0, sign * result.lower_bound + 0.0  # never -0.0
    iterations = result.iterations if len(fixed) < size else 0
    return QuadraticAssignment(labels, fun, iterations, bound, result.status)


def _fun(A: Any, B: Any, labels: Indices) -> float:
    A, B = (matrix.tocsr() if is_sparse(matrix) else matrix for matrix in (A, B))
    if is_sparse(A) and is_sparse(B):
        return float(A.astype(np.float64).multiply(B[labels][:, labels]).sum())
    total = 0.0
    for rows in pieces(len(labels), len(labels)):
        flows, distances = (
            part.toarray() if is_sparse(part) else part for part in (A[rows], B[labels[rows]])
        )
        total += float(np.multiply(flows, distances[:, labels], dtype=np.float64).sum())
    return total


def _in_order(fixed: dict[int, int], size: int) -> Indices:
    free = iter(sorted(set(range(size)).difference(fixed.values())))
    return np.array([fixed[i] if i in fixed else next(free) for i in range(size)], np.int64)


def _warn_of(unknown: set[str]) -> None:
    category: type[Warning] = UserWarning
    with suppress(ImportError):
        from scipy.optimize import OptimizeWarning

        category = OptimizeWarning
    names = ", ".join(sorted(map(str, unknown)))
    message = f"Unknown solver options: {names}. They are ignored; give those of solve as keywords."
    warnings.warn(message, category, stacklevel=4)


def _square(name: str, given: Any) -> Any:
    """Not yet copied."""
    matrix: Any = given if is_sparse(given) else np.atleast_2d(as_array(name, given))
    matrix = matrix.reshape(0, 0) if matrix.shape == (1, 0) else matrix
    if matrix.ndim != 2:
        raise ValueError(f"`A` and `B` must have exactly two dimensions, not {matrix.ndim}")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"`{name}` must be square, not of shape {matrix.shape}")
    _core.check_size(matrix.shape[0], matrix.shape[1], matrix.size)
    return matrix


def _pairs(name: str, noun: str, options: Mapping[str, Any], size: int) -> dict[int, int]:
    given = options.get(name)
    if given is None or not (given := np.atleast_2d(as_array(name, given))).size:
        return {}
    if given.ndim != 2:
        raise ValueError(f"`{name}` must have exactly two dimensions, not {given.ndim}")
    if given.shape[1] != 2:
        raise ValueError(f"`{name}` must have two columns, not {given.shape[1]}")
    if len(given) > size:
        raise ValueError(f"`{name}` can have only as many {noun} as there are nodes, {size}")
    pairs = indices(name, given, given.shape)
    if pairs.min() < 0:
        raise ValueError(f"`{name}` must contain only positive indices or 0, not {pairs.min()}")
    if pairs.max() >= size:
        raise ValueError(f"`{name}` entries must be less than number of nodes, {size}")
    if any(len(np.unique(column)) < len(pairs) for column in pairs.T):
        raise ValueError(f"`{name}` column entries must be unique, but it names a node twice")
    return dict(pairs.tolist())


def _check_faq(options: Mapping[str, Any], free: int) -> None:
    if operator.index(options.get("maxiter", 1)) <= 0:
        raise ValueError("'maxiter' must be a positive integer")
    if options.get("tol", 1) <= 0:
        raise ValueError("'tol' must be a positive float")
    start = options.get("P0", "barycenter")
    if isinstance(start, str):
        if start not in ("barycenter", "randomized"):
            raise ValueError(f"Invalid 'P0' parameter {start!r}: use 'barycenter' or 'randomized'")
    elif free > 0:
        start = np.atleast_2d(as_array("P0", start))
        if start.shape != (free, free):
            raise ValueError(f"`P0` matrix must have shape m' x m', where m'=n-m is {free}")
        if (start < 0).any() or not np.allclose([start.sum(0), start.sum(1)], 1):
            raise ValueError("`P0` matrix must be doubly stochastic")
