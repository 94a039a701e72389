"""What every format is read into and written from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..samples import Box, Points

DECIMALS = 3  # of written positions and confidences


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The keypoints of one object in one picture. A row of NaN is a keypoint that is not seen."""

    image: Path | None
    points: Points
    names: Sequence[str] = ()  # empty if the keypoints are only numbered
    confidence: NDArray[np.floating] | None = None
    category: str = "object"
    box: Box | None = None
    size: tuple[float, float] | None = None  # of the picture that the points refer to, if stated
    place: str = ""  # where in its file it was read
    individual: str = ""  # which animal it is, where a picture may show several
    specimen: str = ""  # the ID of a TPS file
    scale: float | None = None  # the length of a pixel, in the user's unit
    frame: int | None = None  # counted from 0, if the picture is a stack

    @property
    def seen(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.points).all(1))

    @property
    def labels(self) -> Sequence[str]:
        """The names, or else numbers from 1."""
        return self.names or numbered(len(self.points))

    def image_from(self, file: Path) -> str:
        """The picture's path as `file` should give it: relative, unless they lie far apart."""
        if self.image is None:
            raise ValueError("landmarks that are to be written need an image")
        paths = Path(self.image).absolute(), file.absolute()
        image, file = (p.parent.resolve() / p.name if ".." in p.parts else p for p in paths)
        folder = file.parent
        if not image.is_relative_to(folder):  # ".." leads out of a link's target
            folder = folder.resolve()
        near = image.is_relative_to(folder.parent)
        return (Path(os.path.relpath(image, folder)) if near else image).as_posix()


def numbered(count: int) -> tuple[str, ...]:
    return tuple(str(k + 1) for k in range(count))
