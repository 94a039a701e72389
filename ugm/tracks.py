"""Follows objects from frame to frame, and links them into tracks."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from ugm_solver import Problem, solve

from .data.landmarks import Found, Landmarks, Points
from .io.videos import frames_of

Object = TypeVar("Object", bound=Landmarks[Any])

_SEARCH_EVERY = 32  # frames, for objects that have come into view
_PATIENCE = 100  # frames without its object, after which a track ends
_USUAL_STEP = 0.1  # of an object's size, from one frame to the next
_LONGEST_STEP = 3.0  # likewise
_COASTING = 5  # frames for which a hidden object is taken to keep its velocity
_TAIL = 4  # the power by which a step's density falls; animals jump, so it is no Gaussian
_NEW_TRACK = 1000.0  # dearer than any link that is allowed


def track_name(number: int) -> str:
    """As DeepLabCut calls animals, from 1."""
    return f"individual{number}"


def _size(points: Points) -> float:
    return max(1.0, math.hypot(*np.nanmax(points, 0) - np.nanmin(points, 0)))


def _offsets(start: Points, end: Points) -> Points:
    """Of the keypoints that both have, or else of their centres."""
    shared = (end - start)[np.isfinite(end - start).all(1)]
    return shared if len(shared) else np.array([np.nanmean(end, 0) - np.nanmean(start, 0)])


@dataclass
class _Track:
    name: str
    category: str
    points: Points  # a keypoint that is hidden moves along with the others
    frame: int  # in which it was last seen
    velocity: Points  # in pixels per frame

    def cost(self, each: Landmarks[Any], frame: int, longest: float) -> float:
        """The negative log-density of the step to this object. A long gap spreads it widely."""
        if each.category != self.category:
            return math.inf
        gap = frame - self.frame
        misses = _offsets(self.points, each.points) - min(gap, _COASTING) * self.velocity
        size = max(_size(self.points), *(each.box or ())[2:], _size(each.points))
        step = np.linalg.norm(misses, axis=1).mean() / size / math.sqrt(gap)
        if step > longest:
            return math.inf
        return math.log(gap) + _TAIL * math.log1p(step / _USUAL_STEP)

    def extend(self, each: Landmarks[Any], frame: int) -> None:
        shift = np.median(_offsets(self.points, each.points), 0)
        self.points = np.where(each.seen[:, None], each.points, self.points + shift)
        self.velocity = (self.velocity + shift / (frame - self.frame)) / 2
        self.frame = frame


class Linker:
    """Names the objects of one frame after another.

    With a known number of `objects`, no track ends and no step is too long.
    """

    def __init__(self, objects: int | None = None) -> None:
        self.objects, self.tracks = objects, list[_Track]()
        self._frames, self._numbers = count(), count(1)

    def link(self, found: Sequence[Object]) -> list[Object]:
        """With their tracks' names as `individual`, the oldest track first."""
        frame, longest = next(self._frames), math.inf if self.objects else _LONGEST_STEP
        self.tracks = [t for t in self.tracks if self.objects or frame - t.frame <= _PATIENCE]
        labels: Iterable[int] = [-1] * len(found)
        if found and self.tracks:
            costs = [[track.cost(each, frame, longest) for track in self.tracks] for each in found]
            labels = solve(Problem(costs, unmatched_cost=_NEW_TRACK)).labels
        linked = {}
        for each, label in zip(found, labels, strict=True):
            if label < 0:
                label, name = len(self.tracks), track_name(next(self._numbers))
                self.tracks.append(_Track(name, each.category, each.points, frame, np.zeros(2)))
            else:
                self.tracks[label].extend(each, frame)
            linked[label] = replace(each, individual=self.tracks[label].name)
        return [linked[label] for label in sorted(linked)]


class Tracker(Generic[Object]):
    """Gives the objects of one frame after another. A frame starts from the last, and is searched
    only now and then: soon after an object was lost, and then ever more rarely."""

    def __init__(self, locate_all: Callable[..., list[Object]], objects: int | None) -> None:
        self._locate_all, self._objects, self._linker = locate_all, objects, Linker(objects)
        self._last: list[Object] = []
        self._pause, self._waited = _SEARCH_EVERY, 0  # in frames, from one search to the next

    def __call__(self, frame: Any) -> list[Object]:
        last, self._waited = self._last, self._waited + 1
        found: list[Object] = []
        if not last or (self._waited >= self._pause and len(last) != self._objects):
            self._pause, self._waited = min(2 * self._pause, _SEARCH_EVERY), 0
            found = self._locate_all(frame, objects=self._objects)
        if len(found) < len(last):
            found = self._locate_all(frame, near=last)
        if len(found) < len(last):
            self._pause, self._waited = 1, 0
        self._last = self._linker.link(found)
        return self._last


def tracked(tracker: Tracker[Found], video: Any) -> Iterator[list[Found]]:
    """The objects of each frame of a file, or of each of several images."""
    path = Path(video) if isinstance(video, str | os.PathLike) else None
    for number, frame in enumerate(frames_of(path) if path else video):
        yield [replace(each, image=path, frame=number) for each in tracker(frame)]
