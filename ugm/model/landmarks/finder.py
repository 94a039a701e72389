"""Finds the view in which an object looks as it did in training, and places its keypoints there.

An upright object takes one look. Otherwise the picture is turned and mirrored until the peaks
form a known shape, whose pose then gives the view. So training needs to show no turns.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import torch
from PIL.Image import Image
from scipy.special import expit, logit
from torch.nn.functional import logsigmoid

from ...data.samples import Box, Points
from ..head import Head
from ..heatmap.network import HeatMapNetwork
from ..network import Sight
from .guide import Guide
from .peaks import Picks, pick
from .shapes import Pose, fitted, points_of
from .views import View

# Of a look's quality: the search ends; the view needs no correction.
_FOUND, _AT_HOME = 0.7, 0.85
_MARGIN = 0.15  # by which a view must beat the one that is likelier beforehand
_CORRECTIONS = 2
_TURN_PRICE = 0.02  # in misfit per radian, so that of like training objects the nearest wins
_ROOM = 0.08  # of the frame, between the keypoints and its edge
_UNCOVERED = 0.98  # a network that has seen no covered keypoint is too sure of that
_LEAST_CONFIDENCE = 0.02


class Look(NamedTuple):
    view: View
    picks: Picks
    quality: float = 1  # that of a training object is 1
    home: View | None = None  # the view that lays the peaks on the training shape most like them
    familiar: bool = False  # they fit that shape


_QUALITY = attrgetter("quality")


@dataclass(frozen=True)
class Finder:
    """For one object of one class. Without a guide it takes the object to be upright."""

    head: Head
    guide: Guide | None
    image: Image
    box: Box | None

    def upright(self) -> Look:
        return self._look(View.upright(self.image, self.box))

    def in_any_pose(self) -> Look:
        look = self._search()
        if not (_FOUND <= look.quality < _AT_HOME and self.guide) or self.guide.sided:
            return look
        # The mirror image of a nearly symmetric object passes for it, though not as well.
        flipped = max(map(self._glance, look.view.flipped()), key=_QUALITY)
        if flipped.quality > look.quality:
            flipped = self.corrected(flipped)
        return flipped if flipped.quality >= look.quality + _MARGIN else look

    def _search(self) -> Look:
        best = first = self.upright()
        if first.quality >= _FOUND:
            return first
        unclear = []
        for look in self._guesses(first):
            if look.familiar:
                best = max(best, self.corrected(look), key=_QUALITY)
                if best.quality >= _FOUND:
                    return best
            else:
                unclear.append(look)
        if unclear:
            best = max(best, self.corrected(max(unclear, key=_QUALITY)), key=_QUALITY)
        return best if best.quality >= min(_FOUND, first.quality + _MARGIN) else first

    def corrected(self, look: Look) -> Look:
        """Looks again where its shape says that the object is, while that helps."""
        for _ in range(_CORRECTIONS):
            if look.quality >= _AT_HOME or not look.home:
                break
            if (again := self._look(look.home)).quality <= look.quality:
                break
            look = again
        return look

    def place(self, look: Look) -> tuple[Points, Points]:
        """Points in pixels, with NaN for the hidden ones, and their confidences."""
        places, there = look.view.places(look.picks.positions), look.picks.visible
        if self.guide:
            places, evidence = self.guide.templates.refine(self.image, places)
            there = expit(logit(there.clip(max=_UNCOVERED)) + evidence)
        points = points_of(places)
        inside = ((points >= 0) & (points <= self.image.size)).all(1)
        confidence = there * look.picks.sure * inside * np.clip(look.quality / _FOUND, 0, 1) ** 2
        points[(there < 0.5) | (confidence < _LEAST_CONFIDENCE)] = np.nan
        return points, confidence

    def _pick(self, view: View, sight: Sight) -> Look:
        guide = self.guide
        picks = pick(self.head, sight, len(guide.names) if guide else self.head.network.size)
        if not guide or not guide.usual:
            return Look(view, picks)
        home, misfit = self._homeward(view, picks)
        oddness = max(0, misfit - guide.tolerance / 2) if home else 0
        return Look(
            view, picks, picks.score / guide.usual - oddness, home, misfit < guide.tolerance
        )

    def _look(self, view: View) -> Look:
        return self._pick(view, next(self.head.look([view.show(self.image, self.head.frame_size)])))

    @torch.inference_mode()
    def _glance(self, view: View) -> Look:
        """A look without its close-up."""
        assert isinstance(self.head.network, HeatMapNetwork)
        maps = self.head.backbone.see([view.show(self.image, self.head.backbone.size)])
        heat, visible = self.head.network.locate(maps)
        return self._pick(view, Sight([heat[0] + logsigmoid(visible[0])], maps.whole))

    def _guesses(self, first: Look) -> Iterator[Look]:
        """Around the same centre, with the same area, and in the shape of a training frame."""
        assert self.guide
        yield first
        frames, centre = self.guide.frames, first.view.places(np.full(2, 0.5))
        aspect = np.median(frames.real / frames.imag)
        sides = complex(aspect, 1) * (first.view.area / aspect) ** 0.5
        for eighths in (0, 2, 6, 4), (1, 3, 5, 7):
            for mirrored in (False,) if self.guide.sided else (False, True):
                for turn in np.exp(0.25j * np.pi * np.array(eighths)):
                    if mirrored or turn != 1:
                        shift = centre - Pose(turn, 0, mirrored)(np.array(sides / 2))
                        yield self._glance(View.posed(sides, Pose(turn, complex(shift), mirrored)))

    def _homeward(self, view: View, picks: Picks) -> tuple[View | None, float]:
        """With the misfit of the peaks in it."""
        assert self.guide
        best: tuple[View | None, float] = None, np.inf
        places, least = view.places(picks.highest), np.inf
        flipped = (view.across.conjugate() * view.down).imag < 0
        for shape, sides in zip(self.guide.shapes, self.guide.frames, strict=True):
            if fit := fitted(shape, places, robust=True, mirrors=not self.guide.sided):
                new = View.posed(sides, fit[0])
                turned = abs(np.angle(new.across / view.across)) + (fit[0].mirrored != flipped)
                if (price := fit[1] + _TURN_PRICE * turned) < least:
                    best, least = (new.around(places, _ROOM), fit[1]), price
        return best
