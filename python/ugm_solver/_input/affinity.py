"""pygmtools' affinity matrix K: row and column `s * n1max + i` stand for node i taking label s."""

from typing import Any

import numpy as np

from .. import _core
from .convert import (
    as_array,
    builder,
    check_terms,
    extremes,
    gathered,
    indices,
    is_sparse,
    reals,
    whole,
)
from .pace import pieces

_LARGEST = 1e290


def models(K: Any, n1: Any, n2: Any, n1max: Any, n2max: Any, prices: Any) -> list[_core.Model]:
    """One for each matrix of a batch, or just one."""
    K = K.tocoo() if is_sparse(K) else K
    if K.ndim not in ((2,) if is_sparse(K) else (2, 3)):
        raise ValueError(
            f"K must have shape (n1 * n2, n1 * n2), or be a dense batch of such, not {K.shape}"
        )
    count = len(K) if K.ndim == 3 else 1
    rows, n1max = _sizes("n1", n1, n1max, count)
    columns, n2max = _sizes("n2", n2, n2max, count)
    if count and K.shape[-2:] != (n1max * n2max,) * 2:
        raise ValueError(
            f"K has shape {K.shape}, but graphs of {n1max} and {n2max} nodes need "
            f"{n1max * n2max} rows and columns; if it is padded further, give n1max and n2max"
        )
    found = []
    for b, (n, m) in enumerate(zip(rows, columns, strict=True)):
        costs = builder("K", np.broadcast_to(0.0, (n, m)), prices)
        if is_sparse(K):
            _add_listed(costs, K, n1max)
        else:
            _add_dense(costs, K[b] if K.ndim == 3 else K, n1max, f"{b}, " * (K.ndim == 3))
        found.append(costs.finish())
    return found


def _sizes(name: str, given: Any, padded: Any, count: int) -> tuple[list[int], int]:
    array = as_array(name, given)
    sizes = indices(name, np.full(count, array) if array.ndim == 0 else array, (count,)).tolist()
    largest = max(sizes, default=0) if padded is None else whole(f"{name}max", padded)
    if not all(0 <= size <= largest for size in sizes):
        raise ValueError(f"{name} must be from 0 to {name}max, which is {largest}, not {sizes}")
    return sizes, largest


def _add_dense(costs: _core.Builder, K: Any, n1max: int, item: str) -> None:
    n, m = costs.shape
    if len(K) == n * m:  # padding holds no terms
        check_terms("K", K)
    used = (np.arange(n)[:, None] + np.arange(m) * n1max).ravel()
    scores = gathered(K, used, used)
    check_terms("K", scores)
    if not extremes(scores)[1] <= _LARGEST:
        row, column = np.argwhere(~(scores <= _LARGEST))[0]
        raise _bad_score(scores[row, column], f"{item}{used[row]}, {used[column]}")
    for rows in pieces(n * m, n * m):
        scores[rows] *= -1
    costs.add_tensor("K", scores)


def _add_listed(costs: _core.Builder, K: Any, n1max: int) -> None:
    (s, i), (t, j) = (np.divmod(index, max(n1max, 1)) for index in (K.row, K.col))
    scores = reals("K", K.data, ("k",))
    used = (np.maximum(i, j) < costs.shape[0]) & (np.maximum(s, t) < costs.shape[1])
    for k in np.flatnonzero(used & ~(scores <= _LARGEST))[:1]:
        raise _bad_score(scores[k], f"{K.row[k]}, {K.col[k]}")
    costs.add_pairs(np.column_stack([i, s, j, t])[used], -scores[used])


def _bad_score(score: float, where: str) -> ValueError:
    shown = "NaN" if np.isnan(score) else score
    return ValueError(f"{shown} in K[{where}]: scores must be at most 1e290, and -inf forbids")
