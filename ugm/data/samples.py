"""What every loader returns."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np

from .landmarks import Box, Ids, Landmarks, Points

MAX_NODES = 160  # each ordered pair of them has an embedding: 133 train in 2 GB, 256 in 10 GB

Sample = Landmarks[Path]
"""An object of a data set: `Landmarks` with rows for its seen keypoints only."""


def annotated(
    image: Path,
    category: str,
    points: Points,
    ids: Ids,
    box: Box | None = None,
    mirror: tuple[int, ...] | None = None,
    names: tuple[str, ...] = (),
) -> Sample:
    """Refuses what cannot train."""
    if not np.isfinite(points).all():
        raise ValueError(f"a keypoint of {image.name} is not a finite number")
    if box and not (np.isfinite(box).all() and min(box[2:]) > 0):
        raise ValueError(f"the box {box} of {image.name} has no area")
    if box and max(box) <= 1 < points.max(initial=0):
        raise ValueError(f"the box {box} of {image.name} must be in pixels")
    return Landmarks(image, points, names, None, category, box, mirror=mirror, subset=ids)


@dataclass(frozen=True)
class Dataset:
    """Annotated objects, each of which has rows for its seen keypoints only.

    Attributes:
        train: The objects that train.
        test: Those that test.
        left_out: What the files have and the set has not: for each kind of thing, a line on each.
        dealt: The files do not say what tests, so every fifth picture does.
    """

    train: list[Sample]
    test: list[Sample]
    left_out: dict[str, tuple[str, ...]] = field(default_factory=dict)
    dealt: bool = False

    @classmethod
    def split(cls, samples: Sequence[Sample], tested: Container[Path] | None = None) -> "Dataset":
        """Deals objects into those that train and those that test.

        Args:
            samples: All the objects.
            tested: The pictures whose objects test. By default, every fifth of each class.

        Returns:
            The data set.
        """
        if tested is None:
            groups = by_category(samples).values()
            tested = {i for group in groups for i in sorted({s.image for s in group})[4::5]}
        train = [sample for sample in samples if sample.image not in tested]
        return cls(train, [sample for sample in samples if sample.image in tested])

    @property
    def names(self) -> dict[str, Sequence[str]]:
        """Each class's keypoint names, by id. Classes without any are left out."""
        return {s.category: s.names for s in self.train + self.test if s.names}

    @property
    def nodes(self) -> int:
        """The most keypoints that a class has."""
        return max(sample.count for sample in self.train + self.test)


def by_category(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.category].append(sample)
    return dict(sorted(groups.items()))


def as_box(numbers: Iterable[Any]) -> Box:
    x, y, width, height = map(float, numbers)
    return x, y, width, height


def locate(folder: Path, landmark: str, what: str) -> Path:
    """The first match of a pattern, in the folder or as deep as archives unpack."""
    for depth in range(5):
        if found := sorted(folder.glob("*/" * depth + landmark)):
            return found[0]
    raise ValueError(f"{folder} does not hold {what}: found no {landmark}")


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Names the file or entry in whatever goes wrong while it is parsed."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{place}: {error} is missing") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError, ParseError) as error:
        raise ValueError(f"{place}: {error}") from None
