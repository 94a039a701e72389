"""How far points stray. It follows Student's t distribution: a few go much further than most."""

import math
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._input.convert import Reals
from .._input.pace import heed, pieces

Seen: TypeAlias = NDArray[np.bool_]

PRIOR_SPECIMENS = 4  # what is usual among all points counts as so many specimens of each
_REWEIGHTINGS = 3  # a fourth changes little
OFFSET = 16  # the work on one, in entries of a piece


def whiteners(covariances: Reals) -> Reals:
    """Matrices W that give `offset @ W` the identity as its covariance."""
    return np.swapaxes(np.linalg.inv(np.linalg.cholesky(covariances)), -1, -2)


def _freedom(d: int) -> int:
    return 2 * _core.TAIL_POWER - d


def surprise(squares: Reals, d: int) -> Reals:
    """How far the logarithm of the density is below its peak, at a whitened squared distance."""
    return _core.TAIL_POWER * np.log1p(squares / _freedom(d))


def peak(whitener: Reals) -> Reals:
    """The density at the centre."""
    d = whitener.shape[-1]
    standard = math.gamma(_core.TAIL_POWER) / math.gamma(_freedom(d) / 2)
    return np.asarray(standard / (_freedom(d) * math.pi) ** (d / 2) * abs(np.linalg.det(whitener)))


def covariances(offsets: Reals, seen: Seen, guess: Reals) -> Reals:
    """Of each column of the (specimens, k, d) offsets, which are 0 where not seen.

    Each is drawn towards that of all, and that towards the guess. Far offsets count for less.
    """
    columns, freedom = offsets.transpose(1, 0, 2), np.maximum(seen.sum(0) - 1, 0)[:, None, None]
    groups = list(pieces(len(columns), OFFSET * len(offsets)))
    scatter = np.concatenate([np.swapaxes(columns[k], 1, 2) @ columns[k] for k in groups])
    usual = (scatter.sum(0) + PRIOR_SPECIMENS * guess) / (freedom.sum() + PRIOR_SPECIMENS)
    for group, _ in product(groups, range(_REWEIGHTINGS)):
        heed()
        estimate = (scatter[group] + PRIOR_SPECIMENS * usual) / (freedom[group] + PRIOR_SPECIMENS)
        squares = ((columns[group] @ whiteners(estimate)) ** 2).sum(2, keepdims=True)
        credence = 2 * _core.TAIL_POWER / (_freedom(len(guess)) + squares)
        scatter[group] = np.swapaxes(columns[group] * credence, 1, 2) @ columns[group]
    return np.asarray((scatter + PRIOR_SPECIMENS * usual) / (freedom + PRIOR_SPECIMENS))
