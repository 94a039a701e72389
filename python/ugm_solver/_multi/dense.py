"""Linear algebra on tall matrices, piece by piece, because Ctrl-C cannot end a call of LAPACK.

SciPy's pivoted QR and its eigensolvers would each keep it waiting for seconds.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces

_PRODUCTS_PER_ENTRY = 128  # of a matrix product, in the time that copying an entry takes
_BLOCK = 64  # columns that are made orthogonal at once


def row_pieces(matrix: Reals, columns: int = 0) -> Iterator[slice]:
    """For a pass over the matrix, or its product with one of so many columns."""
    return pieces(len(matrix), matrix.shape[1] * (2 + columns / _PRODUCTS_PER_ENTRY))


def times(tall: Reals, other: Reals) -> Reals:
    product = np.empty((len(tall), other.shape[1]))
    for rows in pieces(len(tall), other.shape[1] + _work(tall, other)):
        product[rows] = tall[rows] @ other
    return product


def inner(one: Reals, two: Reals) -> Reals:
    """`one.T @ two`."""
    product = np.zeros((one.shape[1], two.shape[1]))
    for columns in pieces(one.shape[1], two.shape[1]):
        own = one[:, columns]
        for rows in pieces(len(one), two.shape[1] + _work(own, two)):
            product[columns] += own[rows].T @ two[rows]
    return product


def _work(tall: Reals, other: Reals) -> float:
    return float(tall.shape[1] * (1 + other.shape[1] / _PRODUCTS_PER_ENTRY))


def orthonormalise(basis: Reals) -> None:
    """Keeps the span of the columns, which must be independent."""
    for start in range(0, basis.shape[1], _BLOCK):
        done, block = basis[:, :start], basis[:, start : start + _BLOCK]
        overlap = inner(done, block)
        for rows in row_pieces(done, _BLOCK):
            block[rows] -= done[rows] @ overlap
        squares, directions = np.linalg.eigh(inner(block, block))
        whitener = directions / np.sqrt(np.maximum(squares, 1e-15 * squares[-1]))
        for rows in row_pieces(block, _BLOCK):
            block[rows] = block[rows] @ whitener


def same_span(one: Reals, two: Reals, tolerance: float) -> bool:
    """Of two orthonormal bases."""
    overlap = inner(two, one)
    return all(
        np.abs(one[rows] - two[rows] @ overlap).max() < tolerance
        for rows in row_pieces(one, one.shape[1])
    )


def normalise_rows(matrix: Reals) -> None:
    for rows in row_pieces(matrix):
        matrix[rows] /= np.linalg.norm(matrix[rows], axis=1, keepdims=True) + 1e-12


def far_apart(matrix: Reals) -> Indices:
    """As many rows as there are columns, each the furthest from the span of those before it."""
    count = matrix.shape[1]
    rest = np.concatenate([(matrix[rows] ** 2).sum(1) for rows in row_pieces(matrix)])
    chosen, directions = np.empty(count, np.int64), np.empty((count, count))
    for k in range(count):
        chosen[k] = rest.argmax()
        direction: Any = matrix[chosen[k]]
        direction = direction - (directions[:k] @ direction) @ directions[:k]
        directions[k] = direction / (np.linalg.norm(direction) + 1e-12)
        rest -= times(matrix, directions[k, :, None])[:, 0] ** 2
    return chosen
