"""What both matchers take and give: users' objects, checked, and the match between two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from .data.landmarks import Ids, Landmarks
from .data.points import as_points
from .data.samples import as_box
from .io.images import as_image
from .model.assignment import Reals, compose
from .model.head import Labeling

Given = tuple[Any, Any, Any, str]  # an image, its points and box, and what errors call them


@dataclass(frozen=True, eq=False)
class Match:
    """The matching of two pictures' points.

    Attributes:
        labels: For each point of the first image, its index among the second's points, or -1.
        universe1: Which of the class's keypoints each point of the first image is, or -1 for an
            outlier.
        universe2: The same for the second image.
        energies1: For each point of the first image: the higher, the less it looks like any
            keypoint.
        energies2: The same for the second image.
        confidence: For each of `labels`, from 0 to 1, and 0 where there is no match. It ranks
            matches, and is not a calibrated probability.
        names: The keypoints' names, by universe node. There are none without a run.
    """

    labels: Ids
    universe1: Ids
    universe2: Ids
    energies1: Reals
    energies2: Reals
    confidence: NDArray[np.float64]
    names: Sequence[str] = ()

    @classmethod
    def between(cls, a: Labeling, b: Labeling, names: Sequence[str] = ()) -> "Match":
        """Joins two pictures' labelings, as a matcher makes them.

        Args:
            a: The first picture's.
            b: The second's.
            names: The keypoints' names.

        Returns:
            The matching of the points that have the same universe node.
        """
        labels = compose(a.nodes, b.nodes)
        confidence = a.sure * np.r_[b.sure, 0][labels]
        return cls(labels, a.nodes, b.nodes, a.image.energies, b.image.energies, confidence, names)


def listed(
    images: Sequence[Any], points: Sequence[Any], boxes: Sequence[Any] | None
) -> list[Given]:
    boxes = [None] * len(images) if boxes is None else boxes
    if not len(images) == len(points) == len(boxes):
        raise ValueError(
            f"got {len(images)} images, {len(points)} sets of points and {len(boxes)} boxes"
        )
    return [(images[k], points[k], boxes[k], f"[{k}]") for k in range(len(images))]


def checked(image: Any, points: Any, box: Any, which: str) -> Landmarks[Image]:
    given, image = image, as_image(image, f"image{which}")
    points = as_points(points, f"points{which}", given)  # a file's may depend on its rotation
    size = np.array(image.size)
    if (far := (abs(points - size / 2) > size).any(1)).any():
        raise ValueError(
            f"points{which} has {points[far][0]}, far outside its image of "
            f"{size[0]} x {size[1]}; expected x and y in pixels"
        )
    if len(points) > 2 and points.max() <= 1 < min(size) and np.ptp(points) > 0:
        raise ValueError(f"points{which} are all between 0 and 1; expected x and y in pixels")
    try:
        return Landmarks(image, points, box=None if box is None else as_box(box))
    except (TypeError, ValueError):
        raise ValueError(f"box{which} must be (x, y, width, height), not {box!r}") from None
