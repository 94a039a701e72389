"""A view is the parallelogram of a picture that is stretched into the square frame."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ...data.frames import clipped, frame
from ...data.landmarks import Box, Points
from .shapes import Places, Pose, places_of, points_of


class View(NamedTuple):
    corner: complex
    across: complex
    down: complex
    box: Box | None = None  # if it is no more than this part of the picture

    @classmethod
    def upright(cls, image: Image.Image, box: Box | None) -> "View":
        x, y, width, height = box = clipped(box, image.size)
        return cls(complex(x, y), complex(width), 1j * height, box)

    @classmethod
    def posed(cls, sides: complex, pose: Pose) -> "View":
        """Where a pose takes a box at the origin, whose width and height are `sides`."""
        corner, right, bottom = pose(np.array([0, sides.real, 1j * sides.imag]))
        return cls(corner, right - corner, bottom - corner)

    @property
    def area(self) -> float:
        return abs((self.across.conjugate() * self.down).imag)

    @property
    def mirrored(self) -> bool:
        return bool((self.across.conjugate() * self.down).imag < 0)

    def places(self, positions: Points) -> Places:
        """From the frame, which runs from 0 to 1, to pixels."""
        return np.asarray(
            self.corner + positions[..., 0] * self.across + positions[..., 1] * self.down
        )

    def positions(self, points: Points) -> Points:
        axes = np.array([[side.real, side.imag] for side in (self.across, self.down)])
        offsets = places_of(points) - self.corner
        return np.c_[offsets.real, offsets.imag] @ np.linalg.inv(axes)  # type: ignore[no-any-return]

    def flipped(self) -> tuple["View", "View"]:
        """Left to right, and top to bottom."""
        corner, across, down, _ = self
        return View(corner + across, -across, down), View(corner + down, across, -down)

    def around(self, places: Places, room: float) -> "View":
        """Shifted, and widened if that is not enough, so that the places have room on all sides."""
        positions = self.positions(points_of(places))
        low, high = np.nanmin(positions, 0) - room, np.nanmax(positions, 0) + room
        sides = (high - low).clip(1, 1 + 2 * room)
        corner = self.places(np.clip(0, high - sides, np.maximum(low, high - sides)))
        return View(complex(corner), sides[0] * self.across, sides[1] * self.down)

    def show(self, image: Image.Image, size: int) -> Image.Image:
        """What lies outside the picture is grey, as in training."""
        if self.box:
            return frame(image, np.zeros((0, 2)), self.box, size)[0]
        factor = max(1, round(self.area**0.5 / size))  # a transform does not smooth
        columns = np.array([self.across / size, self.down / size, self.corner]) / factor
        return image.reduce(factor).transform(
            (size, size),
            Image.Transform.AFFINE,
            [*columns.real, *columns.imag],
            Image.Resampling.BICUBIC,
            fillcolor="grey",
        )
