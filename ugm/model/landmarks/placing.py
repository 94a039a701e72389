"""From the views of an object to its keypoints, their radii and their confidences."""

from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from ...data.landmarks import Found, Points
from ...data.samples import as_box
from .errors import Signs
from .finder import AT_HOME, FOUND, Object
from .prior import ShapePrior
from .shapes import Places, length_of, points_of

_AS_GOOD = 0.15  # a view's quality may be this much below the best one's, for it to count
_SAME_PEAK = 0.06  # of the frame
_UNCOVERED = 4  # log-odds: a network that has seen no covered keypoint is too sure of that
_DENIED = -4  # log-odds: if most templates say this, a doubtful object is none
_BORDER = 0.015  # of the object's length: a keypoint this far outside the picture is on its edge
_FINEST = 0.004  # of the object's length: smaller signs of doubt tell nothing more
_PIXEL = 0.7  # no place is known better
_ROOM = 0.1  # around the keypoints in their box, as a share of the object's length


class Measured(NamedTuple):
    """Every keypoint that has a peak, however unlikely it is in view."""

    rough: Places  # before the shape has a say
    places: Places
    length: float  # of the object
    quality: float
    signs: Signs

    def fused_by(self, prior: ShapePrior) -> "Measured":
        places, misfit = prior.fused(self.rough, self.signs.view[:, 0] > 0)
        doubt = np.c_[self.signs.doubt[:, :-1], _logged(misfit, self.length)]
        return self._replace(places=places, signs=self.signs._replace(doubt=doubt))


def _logged(distances: Points, length: float) -> Points:
    return np.log(np.hypot(distances / length, _FINEST))


def _joined(views: Object) -> tuple[Places, Points, Points, Points]:
    """Each keypoint at the mean of the views that show its surest peak. With its log-odds of being
    in view, how sure that peak is, and its spread in pixels."""
    good = [each for each in views if each.quality >= views[0].quality - _AS_GOOD]
    places = np.array([each.view.places(each.picks.positions) for each in good])
    sure = np.array([each.picks.sure for each in good])
    spread = np.array([each.picks.spread * each.view.area**0.5 for each in good])
    surest = np.take_along_axis(places, sure.argmax(0)[None], 0)
    counted = abs(places - surest) < _SAME_PEAK * views[0].view.area ** 0.5
    shares = counted / np.where(counted.any(0), counted.sum(0), np.nan)
    mean, spread = ((shares * np.nan_to_num(own)).sum(0) for own in (places, spread))
    return mean, np.mean([each.picks.odds for each in good], 0), sure.mean(0), spread


def measured(prior: ShapePrior, image: Image, views: Object) -> Measured:
    coarse, odds, sure, spread = _joined(views)
    trusted = np.isfinite(coarse) & (odds > 0)
    length = prior.length(np.where(trusted, coarse, np.nan)) or views[0].view.area ** 0.5
    fine = prior.refined(image, coarse, trusted)
    gaps = unknown = np.full(len(coarse), np.nan)
    if len(views) > 1:
        first, second = (each.view.places(each.picks.positions) for each in views[:2])
        gaps = abs(first - second)
    distances = _logged(np.c_[spread, gaps, fine.spread], length)
    doubt = np.c_[distances, np.log(1.05 - sure), -fine.likeness, unknown]
    view = np.c_[odds.clip(-2 * _UNCOVERED, _UNCOVERED), fine.evidence, sure - 1, fine.likeness]
    return Measured(
        fine.places, fine.places, length, views[0].quality, Signs(doubt, view)
    ).fused_by(prior)


def placed(prior: ShapePrior, image: Image, views: Object | None, category: str) -> Found:
    """No views give no points."""
    if not views:
        nothing = np.full((len(prior.names), 2), np.nan)
        names, confidence = list(prior.names), np.zeros(len(nothing))
        return Found(nothing, names, confidence, category, radius=nothing[:, 0].copy())
    _, places, length, quality, signs = measured(prior, image, views)
    if quality < AT_HOME and np.median(signs.view[signs.view[:, 0] > 0, 1].tolist() or 0) < _DENIED:
        return placed(prior, image, None, category)
    points, errors = points_of(places), prior.errors
    inside = points.clip(0, image.size)
    there = errors.in_view(signs.view) * (abs(inside - points).max(1) <= _BORDER * length)
    radius = np.hypot(errors.radius(signs.doubt) * length, _PIXEL)
    confidence = there * errors.right(radius / length) * min(1, 1.25 * quality / FOUND)
    inside[hidden := there < errors.threshold], radius[hidden] = np.nan, np.nan
    box = None
    if not hidden.all():
        room = _ROOM * max(length_of(places[~hidden]), length)
        low = (np.nanmin(inside, 0) - room).clip(0)
        box = as_box([*low, *(np.minimum(np.nanmax(inside, 0) + room, image.size) - low)])
    mirrored = views[0].view.mirrored
    return Found(
        inside, list(prior.names), confidence, category, box, radius=radius, mirrored=mirrored
    )
