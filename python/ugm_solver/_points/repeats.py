"""Points that are listed more than once, such as a scanner's zeros. They tell no more than one."""

from typing import NamedTuple

import numpy as np

from .._input.convert import Indices, Reals
from .cloud import Cloud, Frame, distinct

_SAME = 0.01  # points are one if they are closer than this share of a usual neighbourhood's radius
_LEAST_PLACES = 4  # a neighbourhood holds no more than one in so many of the points


class Places(NamedTuple):
    """A user's points, and the different places that they are in."""

    given: Reals
    frame: Frame
    cloud: Cloud
    """The places, in that frame."""
    place: Indices
    """Of each point."""
    first: Indices
    """A point in each place."""

    @classmethod
    def of(cls, given: Reals) -> "Places":
        """In a frame whose unit is their spacing."""
        frame = Frame.around(given)
        points = frame.entered(given)
        first, place = distinct(points)
        cloud = Cloud(points[first])
        near, squares = cloud.around
        radius = np.median(squares[:, min(len(cloud) // _LEAST_PLACES, near.shape[1] - 1)])
        same = squares <= _SAME**2 * radius
        if same[:, 1:].any():
            leader = np.where(same, near, len(cloud)).min(1)
            while (leader != (further := leader[leader])).any():
                leader = further
            kept, merged = np.unique(leader, return_inverse=True)
            cloud, place, first = Cloud(cloud.points[kept]), merged[place], first[kept]
        return cls(given, frame, cloud, place, first).within(
            frame._replace(unit=frame.unit * cloud.spacing)
        )

    @property
    def points(self) -> Reals:
        return self.frame.entered(self.given)

    def within(self, frame: Frame) -> "Places":
        if frame.unit == self.frame.unit and frame.origin is self.frame.origin:
            return self
        cloud = Cloud(frame.entered(self.given[self.first]))
        return self._replace(frame=frame, cloud=cloud)


class Targets:
    """Points that may be matched. Of equal ones, each seeker is offered one of its own."""

    def __init__(self, points: Reals) -> None:
        first, place = distinct(points)
        self.points, self.cloud = points, Cloud(points[first])
        self._by_place, self._counts = np.argsort(place, kind="stable"), np.bincount(place)
        self._starts = np.cumsum(self._counts) - self._counts

    def offered(self, near: Indices, squares: Reals) -> Indices:
        """From what `cloud.nearest` finds to indices of points."""
        if len(self.cloud) == len(self.points):
            return near
        order = np.lexsort((squares[:, 0], near[:, 0]))
        nearest, turn = near[order, 0], np.empty((len(near), 1), np.int64)
        turn[order, 0] = np.arange(len(near)) - np.searchsorted(nearest, nearest)
        return np.asarray(self._by_place[self._starts[near] + turn % self._counts[near]])
