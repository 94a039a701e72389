"""What every loader returns."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]  # rows (x, y)
Ids = NDArray[np.int64]
Box = tuple[float, float, float, float]  # x, y, width, height

MAX_NODES = 160  # each ordered pair of them has an embedding: 133 train in 2 GB, 256 in 10 GB


@dataclass(frozen=True, eq=False)
class Sample:
    """One object. `ids` says which of its class's keypoints each point is."""

    image: Path
    category: str
    points: Points
    ids: Ids
    box: Box | None = None  # None for the whole image
    mirror: tuple[int, ...] | None = None  # what each id becomes in a mirror, if that is known
    names: tuple[str, ...] = ()  # of all its class's keypoints, by id; empty if they have none

    def __post_init__(self) -> None:
        if not np.isfinite(self.points).all():
            raise ValueError(f"a keypoint of {self.image.name} is not a finite number")
        if self.box and not (np.isfinite(self.box).all() and min(self.box[2:]) > 0):
            raise ValueError(f"the box {self.box} of {self.image.name} has no area")
        if self.box and max(self.box) <= 1 < self.points.max(initial=0):
            raise ValueError(f"the box {self.box} of {self.image.name} must be in pixels")

    def numbered_as(self, names: Sequence[str]) -> "Sample":
        """With the ids of a run, whose data may have had more keypoints or another order."""
        if not self.names or len(set(names)) < len(names) or not set(self.names) <= set(names):
            return self
        new = np.array([names.index(name) for name in self.names])
        swaps = dict(zip(new.tolist(), new[list(self.mirror or ())].tolist(), strict=False))
        mirror = self.mirror and tuple(swaps.get(k, k) for k in range(len(names)))
        return replace(self, ids=new[self.ids], mirror=mirror, names=tuple(names))


@dataclass(frozen=True)
class Dataset:
    train: list[Sample]
    test: list[Sample]
    # What the files have and the set has not: for each kind of thing, a line on each.
    left_out: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def split(cls, samples: Sequence[Sample], tested: Container[Path] | None = None) -> "Dataset":
        """Objects in the `tested` images test. By default, every fifth image of a class does."""
        if tested is None:
            groups = by_category(samples).values()
            tested = {i for group in groups for i in sorted({s.image for s in group})[4::5]}
        train = [sample for sample in samples if sample.image not in tested]
        return cls(train, [sample for sample in samples if sample.image in tested])

    def named_up_to(self, nodes: int) -> "Dataset":
        """A stored run may have no nodes for a class's last keypoints, if no object shows them."""
        parts = self.train, self.test
        train, test = ([replace(s, names=s.names[:nodes]) for s in part] for part in parts)
        return replace(self, train=train, test=test)

    @property
    def names(self) -> dict[str, tuple[str, ...]]:
        """Each class's keypoint names, by id. Classes without any are left out."""
        return {s.category: s.names for s in self.train + self.test if s.names}

    @property
    def nodes(self) -> int:
        samples = self.train + self.test
        return max(max(int(s.ids.max()) + 1, len(s.mirror or ()), len(s.names)) for s in samples)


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
