"""Training pictures that are a test picture saved again, turned or mirrored, and annotated anew."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..landmarks import Points
from ..samples import Dataset, Sample
from .entries import Report
from .pictures import Picture, Pictures

_CELLS = 4  # along a side of the picture, by whose grey levels candidates are found
_NEAR = 10  # grey levels, over all cells and the object's place
_PLACE = 300  # grey levels that a shift across the whole picture counts for
_NEIGHBOURS = 8
_CLOSER = 5  # times as close as its neighbours usually are: a film's frames are all alike


def without_leaks(dataset: Dataset, stated: bool, pictures: Pictures, report: Report) -> Dataset:
    """Their objects test too, unless the user has `stated` what tests."""
    leaks = dict(_lookalikes(dataset, pictures)) if dataset.train else {}
    train = [sample for sample in dataset.train if sample.image not in leaks]
    leaked = [sample for sample in dataset.train if sample.image in leaks]
    if not stated:
        return Dataset(train, dataset.test + leaked)
    for sample in leaked:
        line = f"{sample.image} looks like {leaks[sample.image]}"
        report.note("training objects on a test picture", line)
    return Dataset(train, dataset.test)


def _lookalikes(dataset: Dataset, pictures: Pictures) -> Iterator[tuple[Path, Path]]:
    train = dataset.train
    tree = KDTree([_key(pictures[s.image].thumbnail, _middle(s, pictures)) for s in train])
    for tested in dataset.test:
        for turn, (seen, middle) in enumerate(_poses(tested, pictures)):
            key = _key(seen.thumbnail, middle)
            if tree.query(key, distance_upper_bound=_NEAR)[0] > _NEAR:
                continue
            distances, nearest = tree.query(key, range(1, min(_NEIGHBOURS, len(train)) + 1))
            images = [train[k].image for k in nearest]
            changes = {image: seen.change(pictures[image]).max() for image in images}
            usual = np.median(list(changes.values()))
            for image in images[: (distances <= _NEAR).sum()]:
                other, change = pictures[image], int(changes[image])
                explained = turn or not change or seen.may_be_altered(other)
                if explained and _CLOSER * change < usual and seen.looks_like(other):
                    yield image, tested.image


def _middle(sample: Sample, pictures: Pictures) -> Points:
    """From the picture's centre, in shares of its sides."""
    return np.asarray(sample.points.mean(0) / pictures[sample.image].size - 0.5)


def _poses(sample: Sample, pictures: Pictures) -> Iterator[tuple[Picture, Points]]:
    """The picture as it is, and then in its seven other quarter turns and mirror images."""
    picture, (x, y) = pictures[sample.image], _middle(sample, pictures)
    for small, middle in (picture.thumbnail, (x, y)), (picture.thumbnail.T, (y, x)):
        for across, down in (1, 1), (-1, 1), (1, -1), (-1, -1):
            posed = picture._replace(thumbnail=small[::down, ::across])
            yield posed, np.multiply(middle, [across, down])


def _key(thumbnail: NDArray[np.uint8], middle: Points) -> Points:
    side = len(thumbnail) // _CELLS
    cells = thumbnail.reshape(_CELLS, side, _CELLS, side).mean((1, 3))
    return np.concatenate([cells.ravel(), _PLACE * middle])
