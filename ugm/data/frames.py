"""The square that the model sees: an object's box, stretched. Positions in it run from 0 to 1."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageEnhance

from ..io.images import as_image
from .landmarks import Box, Points
from .samples import Sample, as_box, reading


def clipped(box: Box | None, size: tuple[int, int]) -> Box:
    """The part of an image of this size that the box covers."""
    x, y, width, height = box or (0, 0, *size)
    low, high = np.maximum([x, y], 0), np.minimum([x + width, y + height], size)
    if not (high > low).all():
        raise ValueError(f"the box {box} covers nothing of an image of size {size}")
    return as_box([*low, *(high - low)])


def frame(
    image: Image.Image, points: Points, box: Box | None, size: int
) -> tuple[Image.Image, Points]:
    """The box is clipped to the image."""
    x, y, width, height = clipped(box, image.size)
    corners = x, y, min(x + width, image.width), min(y + height, image.height)
    positions = (points - [x, y]) / [width, height]
    return image.resize((size, size), Image.Resampling.BICUBIC, corners), positions


def crop(image: Image.Image, box: Points, size: int) -> Image.Image:
    """A part of a frame, whose box runs from 0 to 1 like its positions."""
    return frame(image, np.zeros((0, 2)), as_box(image.width * box), size)[0]


def box_around(points: Points, image: Image.Image) -> Box | None:
    """A guess at the object's box, or None if the points say too little."""
    points = points.clip(0, image.size)
    if len(points) < 3 or (extent := np.ptp(points, axis=0)).max() < 16:
        return None
    margin = 0.1 * extent.max()
    return as_box([*(points.min(0) - margin), *(extent + 2 * margin)])


def plain_view(
    sample: Sample, size: int, read: Callable[[Path], Image.Image] = as_image
) -> tuple[Image.Image, Points]:
    image = read(sample.image)
    with reading(sample.image):
        return frame(image, sample.points, sample.box, size)


class Augmented(NamedTuple):
    image: Image.Image
    points: Points  # all of the sample's, even those outside the image
    mirrored: bool = False


def augmented_view(
    sample: Sample,
    size: int,
    rng: np.random.Generator,
    close: bool = False,
    distortion: float = 1.0,
    framed: Callable[[Sample, int], tuple[Image.Image, Points]] = plain_view,
) -> Augmented:
    """Turned, stretched, shifted, recoloured and perhaps mirrored. `close` zooms in first."""
    image, points = framed(sample, 2 * size if close else size)
    if close:
        image, points = frame(image, 2 * size * points, as_box(2 * size * close_up(points)), size)
    angle = distortion * rng.normal(0, 0.15)
    scales = np.exp(distortion * (rng.normal(-0.05, 0.12) + rng.normal(0, 0.1, 2)))
    matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * scales
    if mirrored := bool(sample.mirror and rng.random() < 0.5):
        matrix[0] *= -1
    shift = 0.5 - matrix.sum(1) / 2 + distortion * rng.normal(0, 0.05, 2)
    back = np.linalg.inv(matrix)
    coefficients = np.c_[back, -back @ shift * size].ravel().tolist()
    image = image.transform(
        image.size, Image.Transform.AFFINE, coefficients, Image.Resampling.BICUBIC, fillcolor="grey"
    )
    for quality in ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color:
        image = quality(image).enhance(rng.uniform(0.6, 1.4))
    return Augmented(image, points @ matrix.T + shift, mirrored)


def close_up(positions: Points) -> Points:
    """(x, y, width, height) of a part of the frame that holds the positions, with room around.
    Its sides lie on a coarse grid, so that nearly equal positions give the same picture."""
    positions = positions.clip(0, 1)
    room = 0.1 + 0.1 * np.ptp(positions, axis=0)
    low = np.round(8 * (positions.min(0) - room)).clip(0) / 8
    high = np.round(8 * (positions.max(0) + room)).clip(max=8) / 8
    return np.concatenate([low, high - low])
