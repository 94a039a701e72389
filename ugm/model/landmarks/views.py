"""A view is the parallelogram of a picture that is stretched into the square frame."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ...data.frames import clipped, frame
from ...data.landmarks import Box, Points
from .shapes import Places, Pose, places_of, points_of

Colour = str | tuple[int, ...]
_WIDEST = 1.5  # times its sides, when a view is widened
_CORNERS = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])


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

    def around(self, places: Places, room: float) -> "View":
        """Shifted, and widened if that is not enough, so that the places have room on all sides."""
        positions = self.positions(points_of(places))
        low, high = np.nanmin(positions, 0) - room, np.nanmax(positions, 0) + room
        sides = (high - low).clip(1, _WIDEST)
        corner = self.places(np.clip(0, high - sides, np.maximum(low, high - sides)))
        return View(complex(corner), sides[0] * self.across, sides[1] * self.down)

    def show(self, image: Image.Image, size: int, fill: Colour = "grey") -> Image.Image:
        """What lies outside the picture is grey, as in training."""
        if self.box:
            return frame(image, np.zeros((0, 2)), self.box, size)[0]
        factor = max(1, round(self.area**0.5 / size))  # a transform does not smooth
        corners = points_of(self.places(_CORNERS))
        low = (corners.min(0) - 3 * factor).clip(0, image.size).astype(int)
        high = (corners.max(0) + 3 * factor).clip(0, image.size).astype(int)
        if (high <= low).any():
            return Image.new(image.mode, (size, size), fill)
        columns = np.array([self.across / size, self.down / size, self.corner - complex(*low)])
        return image.reduce(factor, (low[0], low[1], high[0], high[1])).transform(
            (size, size),
            Image.Transform.AFFINE,
            [*columns.real / factor, *columns.imag / factor],
            Image.Resampling.BICUBIC,
            fillcolor=fill,
        )
