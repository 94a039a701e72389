"""How far points stray. It follows Student's t distribution: a few go much further than most."""

import math

import numpy as np

from .. import _core
from .._convert import Reals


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


def credence(squares: Reals, d: int) -> Reals:
    """The weight of an offset in least squares, by its whitened squared length."""
    return 2 * _core.TAIL_POWER / (_freedom(d) + squares)
