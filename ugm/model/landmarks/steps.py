"""Ever finer linear regressions from the gradients around a place to its keypoint, as in the
supervised descent method (Xiong and De la Torre, 2013). They reach further than a template, and
learn which differences between objects do not matter. Lengths are in the pixels of a template."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image
from scipy.ndimage import gaussian_filter

from ..assignment import Reals
from .shapes import Places, Pose, places_of, points_of
from .templates import sampled, square

_CELLS = 3, 1.3, 0.8  # for each step, the side of a cell in which gradients are taken
_TAPS = np.arange(-12, 13, 4)  # the cells that describe a place, along each axis
_REACH = 4  # cells, by which training shifts a keypoint
_DIRECTIONS = np.exp(2j * np.pi * np.arange(8) / 8)[:, None, None]
_RIDGE = 1e-3
_SHIFTS = np.array(
    [z for z in square(_REACH).ravel() if abs(z) < 4.2 and (z.real + z.imag) % 2 == 0]
)


def _described(image: Image, places: Places, pose: Pose, shifts: Places) -> Reals:
    """(places, shifts, features): pooled gradients in each direction, and a constant. The pose's
    unit is a cell."""
    grey = sampled(image, places, pose, middle := _TAPS[-1] + _REACH + 2)
    down, across = np.gradient(gaussian_filter(grey, (0, 0.7, 0.7)), axis=(1, 2))
    slopes = (across + 1j * down)[:, None]
    along = ((slopes * _DIRECTIONS.conj()).real / (abs(slopes) + 1e-6)).clip(0)
    pooled = gaussian_filter((np.sqrt(abs(slopes)) * along**3).astype(np.float32), (0, 0, 2, 2))
    columns, rows = points_of(shifts).astype(int).T[..., None] + middle + _TAPS
    taps = pooled[:, :, rows[:, :, None], columns[:, None]].swapaxes(1, 2)
    taps = taps.reshape(len(places), len(shifts), -1)
    taps /= np.linalg.norm(taps, axis=2, keepdims=True) + 1e-3
    return np.concatenate([taps, np.ones_like(taps[..., :1])], 2)


def examples(image: Image, places: Places, pose: Pose) -> Reals:
    """Of one annotated object, step after step. Those of hidden keypoints are 0."""
    described = (_described(image, places, pose.after(Pose(cell)), _SHIFTS) for cell in _CELLS)
    return np.concatenate([own * np.isfinite(places)[:, None, None] for own in described])


def learn_steps(objects: Sequence[Reals]) -> Reals:
    """(steps, keypoints, features, 2), from the objects' examples."""
    targets, weights = np.tile(-points_of(_SHIFTS), (len(objects), 1)), []
    for rows in zip(*objects, strict=True):
        inputs = np.concatenate(rows)
        ridge = _RIDGE * max(1, inputs[:, -1].sum()) * np.eye(inputs.shape[1])
        weights.append(np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ targets))
    return np.array(weights, np.float32).reshape(len(_CELLS), -1, *weights[0].shape)


def stepped(weights: Reals, image: Image, places: Places, pose: Pose) -> Places:
    for cell, own in zip(_CELLS, weights, strict=True):
        cells = pose.after(Pose(cell))
        seen = _described(image, places, cells, np.zeros(1, complex))
        places = places + cells._replace(shift=0)(places_of((seen @ own)[:, 0].astype(float)))
    return places
