"""Gathers the objects of a folder's annotation files, on their pictures and in their classes."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..io.folders import Claim, Folder, is_for_testing
from ..io.images import Stored
from .checks.boxes import check_box, roomy
from .checks.entries import Annotations, Entry, Report
from .formats.axes import Axes, Written, shown, without_padding
from .formats.source import Source
from .landmarks import Landmarks, Points
from .samples import MAX_NODES, annotated, as_box
from .sides import mirror_of

_FAR = 1e7  # pixels: beyond any picture


class _Placed(NamedTuple):
    source: Source
    landmarks: Landmarks  # in pixels of the upright picture
    written: Points
    testing: bool
    entry: Callable[..., Entry]  # which still needs the sample and its written points


class Collection:
    """`data` is a folder, or one annotation file in it."""

    def __init__(self, data: Path, folder: Folder | None = None) -> None:
        self.data, self.report = data, Report()
        self.folder = folder or Folder(data.parent if data.is_file() else data)
        self.mirror: tuple[int, ...] | None = None  # if the files state one
        self._placed: list[_Placed] = []
        self._rescaled: dict[Path, str] = {}

    def source(self, path: Path) -> Source:
        return Source(path, self.folder, faults=self.report.faults)

    def add(
        self,
        source: Source,
        written: Written,
        testing: bool | None = None,
        claim: Claim | None = None,
        *,
        sized: bool = False,
        individual: str | None = None,
        frame: tuple[str, int] | None = None,
    ) -> None:
        """By default a file's path says whether it is for `testing`. With a `claim`, the object's
        picture has been found already. The rest is what the tool tells of its `Entry`."""
        if testing is None:
            testing = is_for_testing(source.path.relative_to(self.folder.path))
        each = without_padding(written.landmarks)
        if not each.seen.any():
            self.report.note("objects without a point", f"{source.path}, {each.place}")
            return
        with source.entry(each.place):
            if not (image := each.image):
                raise ValueError("it names no picture")
            if claim is None:
                image = (claim := source.folder.find(image, source.path)).file
            sized, axes = sized or bool(each.size), written.axes
            each = self._unpadded(source, replace(each, image=image), sized)
            origin = claim, source.path, each.place, testing, axes, sized, individual, frame
            entry = partial(Entry, *origin)
            self._placed.append(
                _Placed(source, self._on(image, each, axes), each.points, testing, entry)
            )

    def _unpadded(self, source: Source, each: Landmarks, sized: bool) -> Landmarks:
        """Scripts write 0 0 or -999 -999 for a missing point. A lone 0 0 is believed of tools
        that state a size, for they also have a way to say that a point is missing."""
        x, y = each.points.T
        zeros = (x == 0) & (y == 0)
        padded = (x == y) & ((x < -1) | np.isin(x, [9999, 99999])) | zeros & (zeros.sum() > sized)
        for value in x[padded]:
            line = f"{source.path}, {each.place}: {value:g}, {value:g}"
            self.report.note("points that stand for a missing one", line)
        if padded[each.seen].all():
            raise ValueError("all its points stand for missing ones")
        return replace(each, points=np.where(padded[:, None], np.nan, each.points))

    def _on(self, image: Path, each: Landmarks, axes: Axes) -> Landmarks:
        numbers = [*each.points[each.seen].ravel(), *(each.box or ()), *(each.size or ())]
        if not np.abs(numbers).max() < _FAR:
            raise ValueError(f"its keypoints, box and size must be numbers below {_FAR:.0f}")
        if each.box:
            check_box(each.box, each.points[each.seen], image)
        if axes != Axes():
            return Written(each, axes).upright(self.folder.stored(image))
        if each.size and each.size != (stored := self.folder.stored(image)).upright_size:
            return self._fitted(each, each.size, stored, image)
        return each

    def _fitted(
        self, each: Landmarks, size: Sequence[float], stored: Stored, image: Path
    ) -> Landmarks:
        """The picture was resized since, or was annotated without its camera's rotation."""
        x, y, width, height = each.box or (0, 0, 0, 0)
        points = np.r_[each.points, [[x, y], [x + width, y + height]]]
        actual = stored.upright_size
        sizes = f"{image.name} has {shown(actual)}, but is said to have {shown(size)}"
        skew = abs(actual[0] * size[1] - actual[1] * size[0])
        if tuple(size) == stored.size:
            points = stored.upright(points)
        elif min(size) >= 1 and skew <= max(*actual, *size):
            points = points * actual / np.array(size)
            self._rescaled[image] = sizes
        else:
            raise ValueError(sizes)
        box = each.box and as_box([*points[-2:].min(0), *np.ptp(points[-2:], axis=0)])
        return replace(each, points=points[:-2], box=box)

    def annotations(self, kind: str, by_names: bool = False) -> Annotations:
        """`by_names`, the keypoints' names make a class, whatever the files call it."""
        placed = sorted(self._placed, key=lambda each: each.testing)
        objects = _in_classes([each.landmarks for each in placed], by_names)
        classes, entries = _classes(objects), []
        mirrors = {name: self.mirror or mirror_of(names) for name, (_, names) in classes.items()}
        for (source, _, written, _, entry), each in zip(placed, objects, strict=True):
            with source.entry(each.place):
                assert each.image
                count, names = classes[each.category]
                ids = _ids(each, count, names)
                order = np.flatnonzero(each.seen)[np.argsort(ids[each.seen])]
                points, mirror = each.points[order], mirrors[each.category]
                box = each.box and roomy(each.box, points)
                sample = annotated(
                    each.image, each.category, points, ids[order], box, mirror, names
                )
                entries.append(entry(sample=sample, written=written[order]))
        if self._rescaled:
            count, example = len(self._rescaled), next(iter(self._rescaled.values()))
            warnings.warn(f"scaled the keypoints to fit {count} pictures: {example}", stacklevel=2)
        return Annotations(self.data, kind, entries, self.report)


def _in_classes(objects: list[Landmarks], by_names: bool) -> list[Landmarks]:
    """Classes with the same keypoints are one if they differ in case alone, or `by_names`."""
    firsts: dict[object, str] = {}

    def category(each: Landmarks) -> str:
        keys = frozenset(_keys(each.names))
        key = keys if by_names and keys else (each.category.casefold(), keys)
        return firsts.setdefault(key, each.category)

    return [replace(each, category=category(each)) for each in objects]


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
