"""An object's keypoints: as annotated, as placed, and as files are read and written."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Generic

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, TypeVar

Points = NDArray[np.float64]  # rows (x, y)
Ids = NDArray[np.int64]
Box = tuple[float, float, float, float]  # x, y, width, height
Picture_co = TypeVar("Picture_co", covariant=True, default=Path | None)

DECIMALS = 3  # of written positions and confidences


@dataclass(frozen=True, eq=False)
class Landmarks(Generic[Picture_co]):
    """The keypoints of one object in one picture.

    Attributes:
        image: The picture's path.
        points: (k, 2), x and y in pixels. A row of NaN is a keypoint that is not seen.
        names: Of all its class's keypoints; empty if they are only numbered.
        confidence: For each row, from 0 to 1.
        category: Its class.
        box: x, y, width and height; None for the whole picture.
        size: The width and height of the picture that the points refer to, if stated.
        place: Where in its file it was read.
        individual: Which animal or track it is, where a picture may show several.
        specimen: The `ID=` of a TPS file.
        scale: The length of a pixel, in your unit.
        frame: Counted from 0, in a video or a stack.
        radius: For each row that a run has placed, in pixels. The place that you would annotate
            lies within it nine times in ten.
        mirrored: Whether it is a mirror image of the objects that trained.
        mirror: Which keypoint each becomes in a mirror, if that is known.
        subset: Which keypoints the rows are, unless they are all, in order.
    """

    image: Picture_co
    points: Points
    names: Sequence[str] = ()
    confidence: NDArray[np.floating] | None = None
    category: str = "object"
    box: Box | None = None
    size: tuple[float, float] | None = None
    place: str = ""
    individual: str = ""
    specimen: str = ""
    scale: float | None = None
    frame: int | None = None
    _: KW_ONLY
    radius: NDArray[np.floating] | None = None
    mirrored: bool = False
    mirror: tuple[int, ...] | None = None
    subset: Ids | None = None

    @property
    def ids(self) -> Ids:
        """Which of its class's keypoints each row is."""
        return np.arange(len(self.points)) if self.subset is None else self.subset

    @property
    def count(self) -> int:
        """How many keypoints its class has, as far as this object tells."""
        return max(int(self.ids.max(initial=-1)) + 1, len(self.names), len(self.mirror or ()))

    @property
    def seen(self) -> NDArray[np.bool_]:
        """For each row, whether it has a position."""
        return np.asarray(np.isfinite(self.points).all(1))

    @property
    def labels(self) -> Sequence[str]:
        """The names, or else numbers from 1."""
        return self.names or numbered(self.count)

    def in_full(self) -> Self:
        """Fills in the keypoints that `subset` leaves out.

        Returns:
            The object with a row for every keypoint, in order.
        """
        if self.subset is None:
            return self

        def spread(rows: NDArray[np.floating], missing: float) -> Points:
            full = np.full((self.count, *rows.shape[1:]), missing)
            full[self.subset] = rows
            return full

        return replace(
            self,
            points=spread(self.points, np.nan),
            confidence=None if self.confidence is None else spread(self.confidence, 0.0),
            radius=None if self.radius is None else spread(self.radius, np.nan),
            subset=None,
        )

    def numbered_as(self, names: Sequence[str]) -> Self:
        """Renumbers it for a run, whose data may have had more keypoints or another order.

        Args:
            names: The run's.

        Returns:
            The object with those names, or as it is if they do not hold its own.
        """
        if not self.names or len(set(names)) < len(names) or not set(self.names) <= set(names):
            return self
        new = np.array([names.index(name) for name in self.names])
        swaps = dict(zip(new.tolist(), new[list(self.mirror or ())].tolist(), strict=False))
        mirror = self.mirror and tuple(swaps.get(k, k) for k in range(len(names)))
        return replace(self, subset=new[self.ids], mirror=mirror, names=tuple(names))

    def image_from(self: "Landmarks", file: Path) -> str:
        """The picture's path, as a file of landmarks should give it.

        Args:
            file: That file.

        Returns:
            A relative path, unless the two lie far apart.

        Raises:
            ValueError: The object has no `image`.
        """
        if self.image is None:
            raise ValueError("landmarks that are to be written need an image")
        paths = Path(self.image).absolute(), file.absolute()
        image, file = (p.parent.resolve() / p.name if ".." in p.parts else p for p in paths)
        folder = file.parent
        if not image.is_relative_to(folder):  # ".." leads out of a link's target
            folder = folder.resolve()
        near = image.is_relative_to(folder.parent)
        return (Path(os.path.relpath(image, folder)) if near else image).as_posix()


@dataclass(frozen=True, eq=False)
class Found(Landmarks):
    """`Landmarks` that a run has placed, with a `radius` for each and a `box` around them.

    Attributes:
        image: The path of the picture or film, if one was given. `write_landmarks` needs it.
        names: Those of the annotations, or else "1", "2" and so on.
        confidence: The probability that each landmark is in view and placed right: within three
            times the run's median error, but from 2% to 10% of the object's length.
    """

    image: Path | None = field(default=None, kw_only=True)
    names: list[str] = field()
    confidence: NDArray[np.float64] = field()


def numbered(count: int) -> tuple[str, ...]:
    return tuple(str(k + 1) for k in range(count))
