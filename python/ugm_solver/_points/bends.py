"""Smooth bends of a point set: sums of a few fields, each moving the points along an axis."""

from itertools import product
from typing import NamedTuple

import numpy as np

from .._input.convert import Indices, Reals
from .cloud import Cloud
from .pose import generators

_WAVES, _POINTS_PER_WAVE = 40, 3  # at most: more waves only follow the noise
_ACROSS = 8  # the highest order along any axis but the longest
_STRETCH = 0.5  # a long axis gets more waves than a short one, by this power of their ratio
_DECAY = 1.25  # a wave's height falls with this power of its frequency
_SLOPE = 0.5  # the height of a linear field, about that of the first wave
_ENDS, _MARGIN = 0.005, 1.2  # the waves span all but stray points, and are not flat at the ends


class Fields(NamedTuple):
    """Functions of a place, each as high as it is likely to be.

    First come a constant and d linear fields. The rest are ever finer cosines along a set's
    principal axes, with the spectrum of a Matérn process.
    """

    centre: Reals
    axes: Reals
    deviations: Reals
    middle: Reals
    span: Reals
    orders: Indices
    heights: Reals

    @classmethod
    def over(cls, cloud: Cloud) -> "Fields":
        (deviations, axes), centre = cloud.axes, cloud.points.mean(0)
        low, high = np.quantile((cloud.points - centre) @ axes.T, [_ENDS, 1 - _ENDS], axis=0)
        across = [range(_ACROSS)] * (cloud.dimensions - 1)
        orders = np.array(list(product(range(_WAVES + 1), *across)))
        squares = ((orders * (deviations[0] / deviations) ** _STRETCH) ** 2).sum(1)
        count = min(_WAVES, len(cloud) // _POINTS_PER_WAVE)
        chosen = np.argsort(squares, kind="stable")[1 : 1 + count]
        span, heights = _MARGIN * (high - low) + cloud.spacing, (1 + squares) ** (-_DECAY / 2)
        return cls(
            centre, axes, deviations, (low + high) / 2, span, orders[chosen], heights[chosen]
        )

    def __call__(self, points: Reals) -> Reals:
        """A row for each point, and a column for each field."""
        along = (points - self.centre) @ self.axes.T
        angles = np.pi * ((along - self.middle) / self.span + 0.5)
        waves = np.tile(self.heights, (len(points), 1))
        for angle, orders in zip(angles.T, self.orders.T, strict=True):
            waves *= np.cos(angle[:, None] * np.arange(orders.max(initial=0) + 1))[:, orders]
        return np.column_stack([np.ones(len(points)), _SLOPE * along / self.deviations, waves])


def beside_pose(points: Reals, fields: Reals, motion: str) -> Reals:
    """The projection of the fields' flattened (q, d) weights that takes out what a pose can do.

    Without it, a pose and a bend that undo each other drift apart.
    """
    (k, q), d = fields.shape, points.shape[1]
    affine = np.zeros((q, d + 1))
    affine[: d + 1] = np.linalg.lstsq(fields[:, : d + 1], np.c_[points, np.ones(k)], rcond=1e-9)[0]
    moves = (affine @ generators(motion, d)).reshape(-1, q * d)
    overlaps = moves @ np.kron(fields.T @ fields, np.eye(d))
    return np.asarray(
        np.eye(q * d) - moves.T @ np.linalg.pinv(overlaps @ moves.T, 1e-12) @ overlaps
    )
