"""Which of the placed pictures a run would learn most from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..data.landmarks import Landmarks

_CANDIDATES = 2000  # the least sure objects, among which the choice is made
_EMPTY = 3  # at most one in so many suggestions is a picture in which nothing was found

_Shapes = NDArray[np.complex128]


def _confidence(each: Landmarks) -> float:
    return 1.0 if each.confidence is None else float(each.confidence.mean())


def _shapes(objects: list[Landmarks]) -> _Shapes:
    """One row each, centred and of length 1. A hidden keypoint lies in the centre."""
    shapes = np.zeros((len(objects), max(len(each.points) for each in objects)), complex)
    for shape, each in zip(shapes, objects, strict=True):
        places = each.points[each.seen] @ [1, 1j]
        shape[np.flatnonzero(each.seen)] = places - places.mean()
    return np.asarray(shapes / np.linalg.norm(shapes, axis=1, keepdims=True).clip(1e-9))


def _varied(objects: list[Landmarks]) -> Iterator[Landmarks]:
    """The least sure first, but one that has nearly the shape of an earlier one counts less."""
    objects = sorted(objects, key=_confidence)[:_CANDIDATES]
    if not objects:
        return
    shapes, doubts = _shapes(objects), np.array([1 - _confidence(each) for each in objects])
    distances = np.sqrt((1 - abs(shapes @ shapes.conj().T) ** 2).clip(0))  # Procrustes'
    novelty, usual = np.ones(len(objects)), max(np.median(distances), 1e-6)
    waiting = np.ones(len(objects), bool)
    while waiting.any():
        best = int(np.where(waiting, doubts * novelty, -1).argmax())
        waiting[best], novelty = False, np.minimum(novelty, distances[best] / usual)
        yield objects[best]


def _spread(objects: list[Landmarks]) -> Iterator[Landmarks]:
    """Each as far as can be from the earlier ones in the list, as a video's frames should be."""
    gaps = np.minimum(np.arange(len(objects)), np.arange(len(objects))[::-1]) + 1
    for _ in objects:
        gaps = np.minimum(gaps, abs(np.arange(len(objects)) - (best := int(gaps.argmax()))))
        yield objects[best]


def suggestions(objects: Iterable[Landmarks]) -> Iterator[tuple[Path, int | None]]:
    """Pictures and frames, the most worth annotating first.

    One without points may show an object that was missed, or none at all, so these are rationed.
    """
    found: dict[bool, list[Landmarks]] = defaultdict(list)
    for each in objects:
        found[bool(each.seen.any())].append(each)
    placed, empty, named = _varied(found[True]), _spread(found[False]), set[object]()
    while True:
        first, second = (empty, placed) if len(named) % _EMPTY == 1 else (placed, empty)
        if (chosen := next(first, None) or next(second, None)) is None:
            return
        if chosen.image and (place := (chosen.image, chosen.frame)) not in named:
            named.add(place)
            yield place
