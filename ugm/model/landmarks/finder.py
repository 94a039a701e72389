"""Finds the view in which an object looks as it did in training, and places its keypoints there.

An upright object takes one view. Otherwise the picture is turned and mirrored until the peaks
form a known shape, whose pose then gives the view. So training needs to show no turns.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.special import expit, logit
from torch_geometric.data import Data

from ...data.landmarks import Box, Points
from ..head import Head
from ..network import HeatMaps
from .peaks import Picks, pick
from .prior import ShapePrior
from .shapes import Places, Pose, fitted, points_of
from .views import View

# Of a candidate's quality: the search ends; the view needs no correction.
_FOUND, _AT_HOME = 0.7, 0.85
_MARGIN = 0.15  # by which a view must beat the one that is likelier beforehand
_CORRECTIONS = 2
_TURN_PRICE = 0.02  # in misfit per radian, so that of like training objects the nearest wins
_ROOM = 0.08  # of the frame, between the keypoints and its edge
_CUT_OFF = 0.2  # off the quality of a view that may hide a keypoint by its own edge
_UNCOVERED = 0.98  # a network that has seen no covered keypoint is too sure of that
_LEAST_CONFIDENCE = 0.02


class Candidate(NamedTuple):
    view: View
    picks: Picks
    quality: float = 1  # that of a training object is 1
    home: View | None = None  # the view that lays the peaks on the training shape most like them
    familiar: bool = False  # they fit that shape


def _merit(candidate: Candidate) -> float:
    """A symmetric object looks as good in a mirror, which would swap its sides."""
    return candidate.quality - _MARGIN * candidate.view.mirrored


def _fit(graph: Data) -> float:
    """How much its points look like keypoints."""
    return float(graph.x.clamp(min=0).amax(1).sum())


@dataclass(frozen=True)
class Finder:
    """For one object of one class. Without a prior it takes the object to be upright."""

    head: Head
    prior: ShapePrior | None
    image: Image
    box: Box | None

    def upright(self) -> Candidate:
        return self._fine(View.upright(self.image, self.box))

    def in_any_pose(self) -> Candidate:
        first = self.upright()
        if not self.prior or first.quality >= _AT_HOME:
            return first
        if first.quality >= _FOUND:  # a nearly symmetric object's mirror image passes for it
            flips = map(self._coarse, () if self.prior.sided else first.view.flipped())
            rival = self._best(
                first, (candidate for candidate in flips if candidate.quality > first.quality)
            )
            return rival if rival.view.mirrored and _merit(rival) > first.quality else first
        best = self._best(first, chain([first], self._turned(first.view, (0, 2, 6, 4))))
        if best.quality < _FOUND:
            best = self._best(best, self._turned(first.view, (1, 3, 5, 7)))
        return best if best.quality >= min(_FOUND, first.quality + _MARGIN) else first

    def graph(self, points: Points) -> Data:
        """Of given points, in the pose that is found, unless they fit the upright view better."""

        def seen(view: View) -> Data:
            return self.head.graph(self._heat_maps(view), view.positions(points))

        upright = View.upright(self.image, self.box)
        if not (self.prior and self.prior.usual) or (found := self.in_any_pose().view) == upright:
            return seen(upright)
        return max(seen(upright), seen(found), key=_fit)

    def _best(self, best: Candidate, guesses: Iterable[Candidate]) -> Candidate:
        """Follows up the guesses that show a known shape, and if need be the best other one."""
        unclear = []
        for candidate in guesses:
            if not candidate.familiar:
                unclear.append(candidate)
            elif (best := max(best, self.corrected(candidate), key=_merit)).quality >= _AT_HOME:
                return best
        if unclear:
            best = max(best, self.corrected(max(unclear, key=_merit)), key=_merit)
        return best

    def corrected(self, candidate: Candidate) -> Candidate:
        """Tries again where its shape says that the object is, while that helps."""
        for _ in range(_CORRECTIONS):
            if candidate.quality >= _AT_HOME or not candidate.home:
                break
            if (again := self._fine(candidate.home)).quality <= candidate.quality:
                break
            candidate = again
        return candidate

    def place(self, candidate: Candidate) -> tuple[Points, Points]:
        """Points in pixels, with NaN for the hidden ones, and their confidences."""
        places, there = candidate.view.places(candidate.picks.positions), candidate.picks.visible
        if self.prior:
            places, evidence = self.prior.templates.refine(self.image, places)
            there = expit(logit(there.clip(max=_UNCOVERED)) + evidence)
        points = points_of(places)
        confidence = there * candidate.picks.sure * self._inside(points)
        confidence *= np.clip(candidate.quality / _FOUND, 0, 1) ** 2
        points[(there < 0.5) | (confidence < _LEAST_CONFIDENCE)] = np.nan
        return points, confidence

    def _inside(self, points: Points) -> NDArray[np.bool_]:
        return np.asarray(((points >= 0) & (points <= self.image.size)).all(1))

    def _pick(self, view: View, maps: HeatMaps) -> Candidate:
        prior = self.prior
        picks = pick(self.head, maps, len(prior.names) if prior else self.head.network.size)
        if not prior or not prior.usual:
            return Candidate(view, picks)
        home, misfit, unseen = self._homeward(view, picks)
        oddness = max(0, misfit - prior.tolerance / 2) if home else 0
        if not view.box and (abs(view.positions(points_of(unseen)) - 0.5) > (1 - _ROOM) / 2).any():
            oddness += _CUT_OFF
        return Candidate(
            view, picks, picks.score / prior.usual - oddness, home, misfit < prior.tolerance
        )

    def _heat_maps(self, view: View) -> HeatMaps:
        return next(self.head.fine_pass([view.show(self.image, self.head.frame_size)]))

    def _fine(self, view: View) -> Candidate:
        return self._pick(view, self._heat_maps(view))

    def _coarse(self, view: View) -> Candidate:
        """Without the close-up."""
        picture = view.show(self.image, self.head.backbone.size)
        return self._pick(view, next(self.head.coarse_pass([picture])))

    def _turned(self, view: View, eighths: tuple[int, ...]) -> Iterator[Candidate]:
        """Around the same centre, with the same area, and in the shape of a training frame."""
        assert self.prior
        frames, centre = self.prior.frames, view.places(np.full(2, 0.5))
        aspect = np.median(frames.real / frames.imag)
        sides = complex(aspect, 1) * (view.area / aspect) ** 0.5
        for mirrored in (False,) if self.prior.sided else (False, True):
            for turn in np.exp(0.25j * np.pi * np.array(eighths)):
                if mirrored or turn != 1:
                    shift = centre - Pose(turn, 0, mirrored)(np.array(sides / 2))
                    yield self._coarse(View.posed(sides, Pose(turn, complex(shift), mirrored)))

    def _homeward(self, view: View, picks: Picks) -> tuple[View | None, float, Places]:
        """With the misfit of the peaks in it, and where in the picture it expects hidden ones."""
        assert self.prior
        best: tuple[View | None, float, Places] = None, np.inf, np.zeros(0, complex)
        places, least = view.places(picks.highest), np.inf
        for shape, sides in zip(self.prior.shapes, self.prior.frames, strict=True):
            if fit := fitted(shape, places, robust=True, mirrors=not self.prior.sided):
                new = View.posed(sides, fit[0])
                turned = abs(np.angle(new.across / view.across)) + (new.mirrored != view.mirrored)
                if (price := fit[1] + _TURN_PRICE * turned) < least:
                    unseen = fit[0](shape[np.isnan(places)])
                    unseen = unseen[self._inside(points_of(unseen))]
                    best, least = (new.around(np.r_[places, unseen], _ROOM), fit[1], unseen), price
        return best
