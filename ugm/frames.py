"""The square that the model sees: an object's box, stretched. Positions in it run from 0 to 1."""

import numpy as np
from PIL import Image, ImageEnhance

from .data.samples import Box, Ids, Points, Sample, as_box, reading
from .images import as_image


def frame(
    image: Image.Image, points: Points, box: Box | None, size: int
) -> tuple[Image.Image, Points]:
    """The box is clipped to the image."""
    x, y, width, height = box or (0, 0, *image.size)
    low, high = np.maximum([x, y], 0), np.minimum([x + width, y + height], image.size)
    if not (high > low).all():
        raise ValueError(f"the box {box} covers nothing of an image of size {image.size}")
    corners = low[0], low[1], high[0], high[1]
    return image.resize((size, size), Image.Resampling.BICUBIC, corners), (points - low) / (
        high - low
    )


def box_around(points: Points, image: Image.Image) -> Box | None:
    """A guess at the object's box, or None if the points say too little."""
    points = points.clip(0, image.size)
    if len(points) < 3 or (extent := np.ptp(points, axis=0)).max() < 16:
        return None
    margin = 0.1 * extent.max()
    return as_box([*(points.min(0) - margin), *(extent + 2 * margin)])


def plain_view(sample: Sample, size: int) -> tuple[Image.Image, Points, Ids]:
    image = as_image(sample.image)
    with reading(sample.image):
        return *frame(image, sample.points, sample.box, size), sample.ids


def augmented_view(
    sample: Sample, size: int, rng: np.random.Generator
) -> tuple[Image.Image, Points, Ids]:
    """Turned, stretched, shifted, recoloured and perhaps mirrored. Points may drop out."""
    image, points, ids = plain_view(sample, size)
    angle, scales = rng.normal(0, 0.15), np.exp(rng.normal(-0.05, 0.12) + rng.normal(0, 0.1, 2))
    matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * scales
    if sample.mirror and rng.random() < 0.5:
        matrix[0] *= -1
        ids = np.array(sample.mirror)[ids]
    shift = 0.5 - matrix.sum(1) / 2 + rng.normal(0, 0.05, 2)
    back = np.linalg.inv(matrix)
    coefficients = np.c_[back, -back @ shift * size].ravel().tolist()
    image = image.transform(
        image.size, Image.Transform.AFFINE, coefficients, Image.Resampling.BICUBIC, fillcolor="grey"
    )
    for quality in ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color:
        image = quality(image).enhance(rng.uniform(0.6, 1.4))
    points = points @ matrix.T + shift
    inside = (abs(points - 0.5) <= 0.5).all(1)
    return image, points[inside], ids[inside]
