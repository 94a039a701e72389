"""Makes one data set of a folder's annotation files, and reports the objects that it leaves out."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..io.folders import Folder, is_for_testing
from ..io.images import Stored
from .formats.landmarks import Landmarks
from .formats.source import Source
from .samples import MAX_NODES, Box, Dataset, Points, Sample, as_box
from .sides import mirror_of

_SHOWN = 5  # faults in a report
_TIGHT, _ROOM = 0.03, 0.1  # a box with less than the first share to spare gets the second
_LEAST_ROOM = 8  # pixels, for an object of one point
_FAR = 1e7  # pixels: beyond any picture


class _Entry(NamedTuple):
    source: Source
    landmarks: Landmarks
    image: Path
    testing: bool


class Collection:
    """`data` is a folder, or one annotation file in it."""

    def __init__(self, data: Path, folder: Path | None = None) -> None:
        self.data = data
        self.folder = Folder(folder or (data.parent if data.is_file() else data))
        self.mirror: tuple[int, ...] | None = None  # if the files state one
        self._entries: list[_Entry] = []
        self._faults: list[str] = []
        self._rescaled: dict[Path, str] = {}

    def source(self, path: Path) -> Source:
        return Source(path, self.folder, faults=self._faults)

    def add(
        self,
        source: Source,
        objects: Iterable[Landmarks],
        testing: bool | None = None,
        opened: bool = True,
    ) -> None:
        """By default a file's path says whether it is for `testing`. Unless pictures are to be
        `opened`, only those are whose size is stated."""
        if testing is None:
            testing = is_for_testing(source.path.relative_to(self.folder.path))
        for each in objects:
            if each.seen.any():
                with source.entry(each.place):
                    if each.image is None:
                        raise ValueError("it names no picture")
                    image = source.folder.find(each.image, source.path)
                    placed = self._placed(each, image, opened)
                    self._entries.append(_Entry(source, placed, image, testing))

    def _placed(self, each: Landmarks, image: Path, opened: bool) -> Landmarks:
        """In the pixels of its picture, as a viewer shows it."""
        if (
            not np.abs(
                [*each.points[each.seen].ravel(), *(each.box or ()), *(each.size or ())]
            ).max()
            < _FAR
        ):
            raise ValueError(f"its keypoints, box and size must be numbers below {_FAR:.0f}")
        if each.box:
            _check_box(each.box, each.points[each.seen], image)
        if opened or each.size:
            stored = self.folder.stored(image)
            if each.size and each.size != stored.upright_size:
                each = self._fitted(each, each.size, stored, image)
            if not _inside(each.points, (0, 0, *stored.upright_size)).any():
                raise ValueError(
                    f"its keypoints lie outside the {_shown(stored.upright_size)} of {image.name}"
                )
        return each

    def _fitted(
        self, each: Landmarks, size: Sequence[float], stored: Stored, image: Path
    ) -> Landmarks:
        """The picture was resized since, or was annotated without its camera's rotation."""
        x, y, width, height = each.box or (0, 0, 0, 0)
        points = np.r_[each.points, [[x, y], [x + width, y + height]]]
        actual = stored.upright_size
        sizes = f"{image.name} has {_shown(actual)}, but is said to have {_shown(size)}"
        if tuple(size) == stored.size:
            points = stored.upright(points)
        elif min(size) >= 1 and abs(actual[0] * size[1] - actual[1] * size[0]) <= max(
            *actual, *size
        ):
            points = points * actual / np.array(size)
            self._rescaled[image] = sizes
        else:
            raise ValueError(sizes)
        box = each.box and as_box([*points[-2:].min(0), *np.ptp(points[-2:], axis=0)])
        return replace(each, points=points[:-2], box=box)

    def dataset(self, what: str) -> Dataset:
        """Without objects for both training and testing, every fifth picture tests."""
        entries = sorted(self._entries, key=lambda entry: entry.testing)
        classes = _classes(entry.landmarks for entry in entries)
        mirrors = {name: self.mirror or mirror_of(names) for name, (_, names) in classes.items()}
        parts: tuple[dict[object, Sample], ...] = {}, {}
        for source, each, image, testing in entries:
            with source.entry(each.place):
                count, names = classes[each.category]
                ids = _ids(each, count, names)[each.seen]
                order = np.argsort(ids)
                points, mirror = each.points[each.seen][order], mirrors[each.category]
                box = each.box and _roomy(each.box, points)
                sample = Sample(image, each.category, points, ids[order], box, mirror, names)
                # A full export often lies beside its parts.
                parts[testing][image, each.category, points.tobytes()] = sample
        test = list(parts[True].values())
        tested = {sample.image for sample in test}
        train = [sample for sample in parts[False].values() if sample.image not in tested]
        self._report(len(train + test), what)
        boxed = _boxed(train + test)
        return (
            Dataset(boxed[: len(train)], boxed[len(train) :])
            if train and test
            else Dataset.split(boxed)
        )

    def _report(self, kept: int, what: str) -> None:
        faults = self._faults
        lines = faults[:_SHOWN] + [f"and {len(faults) - _SHOWN} more"] * (len(faults) > _SHOWN)
        listed = "".join(f"\n  {line}" for line in lines)
        if not kept:
            raise ValueError(
                f"no object of {self.data} can be used:{listed}"
                if faults
                else f"found no {what} in {self.data}"
            )
        if faults:
            warnings.warn(
                f"left out {len(faults)} of {len(faults) + kept} objects:{listed}", stacklevel=2
            )
        if self._rescaled:
            count, example = len(self._rescaled), next(iter(self._rescaled.values()))
            warnings.warn(f"scaled the keypoints to fit {count} pictures: {example}", stacklevel=2)


def _shown(size: Sequence[float]) -> str:
    return f"{size[0]:g} x {size[1]:g} pixels"


def _keys(names: Sequence[str]) -> list[str]:
    """Empty unless the names tell the keypoints apart."""
    for keys in [name.casefold() for name in names], list(names):
        if len(set(keys)) == len(keys):
            return keys
    return []


def _classes(objects: Iterable[Landmarks]) -> dict[str, tuple[int, tuple[str, ...]]]:
    """Each class's number of keypoints, and their names in the order in which they first appear."""
    lists: dict[str, Counter[tuple[int, tuple[str, ...]]]] = defaultdict(Counter)
    for each in objects:
        lists[each.category][len(each.points), tuple(each.names)] += 1
    classes = {}
    for category, counts in lists.items():
        names: dict[str, str] = {}
        for _, own in counts:
            named = dict(zip(_keys(own), own, strict=False))
            if (new := [n for key, n in named.items() if key not in names]) and set(names) - set(
                named
            ):
                old = next(n for key, n in names.items() if key not in named)
                both = f"some files of {category} have {old!r} and others {new[0]!r}"
                warnings.warn(f"{both}; they are taken for different keypoints", stacklevel=2)
            names |= {key: name for key, name in named.items() if key not in names}
        count = len(names) or counts.most_common(1)[0][0][0]
        classes[category] = count, tuple(names.values())
    return classes


def _ids(each: Landmarks, count: int, names: tuple[str, ...]) -> NDArray[np.int64]:
    if count > MAX_NODES:
        raise ValueError(f"{each.category} has {count} keypoints; the limit is {MAX_NODES}")
    if tuple(each.names) != names and _keys(each.names):
        index = {name.casefold(): k for k, name in enumerate(names)} | {
            n: k for k, n in enumerate(names)
        }
        return np.array(
            [index.get(name, index.get(name.casefold())) for name in each.names], np.int64
        )
    if len(each.points) != count:
        raise ValueError(f"it has {len(each.points)} keypoints, where the others have {count}")
    return np.arange(count)


def _inside(points: Points, box: Sequence[float], slack: float = 1) -> NDArray[np.bool_]:
    low = np.array(box[:2])
    return np.asarray(((points >= low - slack) & (points <= low + box[2:] + slack)).all(1))


def _check_box(box: Box, points: Points, image: Path) -> None:
    """A flat box is fine around points that lie in a line."""
    inside = _inside(points, box)
    if min(box[2:]) < 0 or (min(box[2:]) == 0 and not inside.all()):
        raise ValueError(f"{image.name}: the box {box} has no area")
    if max(box) <= 1 < points.max():
        raise ValueError(f"{image.name}: the box {box} must be in pixels")
    if not inside.any():
        raise ValueError(f"{image.name}: the box {box} holds none of its keypoints")


def _roomy(box: Box | None, points: Points) -> Box:
    """Tools draw boxes through the outermost keypoints, whose surroundings the model must see."""
    low, high = points.min(0), points.max(0)
    start, end = (np.array(box[:2]), np.add(box[:2], box[2:])) if box else (low, high)
    if box and (np.minimum(low - start, end - high) > _TIGHT * (end - start)).all():
        return box
    room = max(_ROOM * (np.maximum(end, high) - np.minimum(start, low)).max(), _LEAST_ROOM)
    start, end = np.minimum(start, low - room), np.maximum(end, high + room)
    return as_box([*start, *(end - start)])


def _boxed(samples: list[Sample]) -> list[Sample]:
    """All objects get a box if any has one, or if pictures show several objects far apart."""
    first: dict[Path, Sample] = {}
    pairs = [(first.setdefault(sample.image, sample), sample) for sample in samples]
    if not any(sample.box or _apart(other, sample) for other, sample in pairs):
        return samples
    return [replace(sample, box=sample.box or _roomy(None, sample.points)) for sample in samples]


def _apart(first: Sample, second: Sample) -> bool:
    """As opposed to one specimen that was annotated twice."""
    if first is second:
        return False
    _, own, other = np.intersect1d(first.ids, second.ids, return_indices=True)
    distances = np.linalg.norm(first.points[own] - second.points[other], axis=1)
    return not len(own) or bool(np.median(distances) > _ROOM * np.ptp(first.points, axis=0).max())
