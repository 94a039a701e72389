"""What each keypoint looks like close up, which places it more finely than a heat map can.

Patches are cut in the pose of the class's mean shape, whose unit of length is one of their pixels.
Their correlations with the mean patches are weighed by how well they found the annotations of
images that were left out. Where the look of a keypoint varies much, they so count for nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy.fft import irfft2, rfft2
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ...data.landmarks import Ids, Points
from ..assignment import Reals
from .shapes import Places, Pose, fitted, points_of

_RADIUS, _WINDOW = 16, 9  # of a template, and the deviation of its Gaussian window
_REACH = 8  # how far a keypoint is looked for
_DOUBT = 3  # the deviation of a heat map's estimate along an axis
_SHARPER = 10  # the weights are fitted to annotations, whose own noise makes them too timid
_SOFTER = 3  # for a fit's spread
_FLAT = 1e-5  # a variance of grey values, from 0 to 1, that is only noise
_RIDGE = 0.02
_LEAST_SPREAD = 0.1  # of likenesses, which a few images would put too low
_MOST_EVIDENCE = 6  # in log-odds


def square(radius: int) -> Places:
    steps = np.arange(-radius, radius + 1)
    return steps + 1j * steps[:, None]


_OFFSETS = square(_REACH).ravel()
_PRIOR = -(abs(_OFFSETS) ** 2) / (2 * _DOUBT**2)
_WEIGHTS = softmax(-(abs(square(_RADIUS)) ** 2) / (2 * _WINDOW**2)).astype(np.float32)


def sampled(image: Image.Image, places: Places, pose: Pose, radius: int) -> Reals:
    """(places, side, side): the brightness around each, in steps of the pose's unit."""
    factor = max(1, round(abs(pose.turn)))
    around = np.where(np.isfinite(places), places, pose.shift)[:, None, None]
    points = points_of(around + pose(square(radius)) - pose.shift)
    low = (points.min((0, 1, 2)) - 2 * factor).clip(0, np.subtract(image.size, 1)).astype(int)
    high = (points.max((0, 1, 2)) + 2 * factor).clip(low + 1, image.size).astype(int)
    part = image.crop((low[0], low[1], high[0], high[1]))
    grey = np.asarray(part.convert("L").reduce(factor), np.float32) / 255
    x, y = np.moveaxis((points - low) / factor - 0.5, -1, 0)
    return map_coordinates(grey, [y, x], order=1, mode="nearest")  # type: ignore[no-any-return]


def _patches(image: Image.Image, places: Places, pose: Pose) -> Reals:
    """(places, 3, side, side): brightness, its fine detail, and the strength of its edges."""
    plain = sampled(image, places, pose, _RADIUS + _REACH)
    # Something stark nearby, such as the picture's border, must not drown the keypoint's own look.
    near = plain[:, _RADIUS:-_RADIUS, _RADIUS:-_RADIUS]
    plain = plain.clip(near.min((1, 2), keepdims=True), near.max((1, 2), keepdims=True))
    soft, blurred = (gaussian_filter(plain, (0, width, width)) for width in (1, 3))
    edges = np.sqrt(np.hypot(*np.gradient(soft, axis=(1, 2))))
    return np.stack([plain, soft - blurred, edges], 1)


def _centred(patches: Reals) -> Reals:
    """The middle of each, with mean 0 and variance 1 in the window."""
    middle = patches[..., _REACH:-_REACH, _REACH:-_REACH]
    middle = middle - (middle * _WEIGHTS).sum((-1, -2), keepdims=True)
    return middle / np.sqrt((middle**2 * _WEIGHTS).sum((-1, -2), keepdims=True) + _FLAT)  # type: ignore[no-any-return]


def _correlations(patches: Reals, templates: Reals) -> Reals:
    """(places, offsets, 3), from -1 to 1."""

    def slid(values: Reals, kernel: Reals) -> Reals:
        size, kept = values.shape[-2:], slice(2 * _REACH + 1)
        return irfft2(rfft2(values) * rfft2(kernel, size).conj(), size)[..., kept, kept]  # type: ignore[no-any-return]

    patches = patches - patches.mean((-1, -2), keepdims=True)
    variance = (slid(patches**2, _WEIGHTS) - slid(patches, _WEIGHTS) ** 2).clip(0)
    found = slid(patches, templates * _WEIGHTS) / np.sqrt(variance + _FLAT)
    return found.reshape(len(found), 3, -1).swapaxes(1, 2)  # type: ignore[no-any-return]


def _trust(correlations: Reals) -> Points:
    """The three weights under which the annotations, at offset 0, are likeliest."""
    truth = softmax(-(abs(_OFFSETS) ** 2))

    def loss(weights: Points) -> tuple[float, Points]:
        logs = log_softmax(correlations @ weights + _PRIOR, 1)
        slope = np.einsum("po,poc->c", np.exp(logs) - truth, correlations)
        return _RIDGE * weights @ weights / 2 - (logs @ truth).sum(), slope + _RIDGE * weights

    return minimize(loss, np.zeros(3), jac=True, bounds=[(0, None)] * 3).x  # type: ignore[no-any-return]


def _likeness(correlations: Reals) -> Reals:
    return correlations.mean(2).max(1)  # type: ignore[no-any-return]


class Refined(NamedTuple):
    places: Places
    spread: Points  # of where the template fits, in pixels
    likeness: Points  # to the template, from -1 to 1
    evidence: Points  # what that adds to the log-odds that the keypoint is in view


@dataclass(frozen=True, eq=False)
class Templates:
    shape: Places  # the mean one
    patches: Reals  # (keypoints, 3, side, side)
    trust: Points  # in each of the three
    midway: Points  # for each keypoint, between its usual likeness and that of other places
    slope: Points  # from likeness to the log-odds that it is in view

    @classmethod
    def learn(cls, shape: Places, objects: Iterable[tuple[Image.Image, Places]]) -> "Templates":
        """Each image comes with one or more rows of places."""
        cut = []
        for image, rows in objects:
            fits = [(row, fit[0]) for row in rows if (fit := fitted(shape, row))]
            cut.append([(np.isfinite(row), _patches(image, row, pose)) for row, pose in fits])
        nothing = np.zeros((len(shape), 3, *_WEIGHTS.shape), np.float32)
        sums = [sum((_centred(p) * s[:, None, None, None] for s, p in own), nothing) for own in cut]
        counts = [sum((shown for shown, _ in own), np.zeros(len(shape), np.float32)) for own in cut]
        total, count = sum(sums), sum(counts)
        left_out = [np.zeros((0, len(_OFFSETS), 3), np.float32)]
        likeness = [np.full((2, len(shape)), np.nan)]  # in the right place, and at a neighbour
        for own, part, share in zip(cut, sums, counts, strict=True):
            others = (total - part) / (count - share).clip(1)[:, None, None, None]
            for shown, patches in own:
                left_out.append((found := _correlations(patches, others))[shown])
                astray = _correlations(np.roll(patches, 1, 0), others)
                counted = [shown, np.roll(shown, 1)]
                likeness.append(np.where(counted, [_likeness(found), _likeness(astray)], np.nan))
        table = np.ma.masked_invalid(likeness)
        median: Callable[..., Any] = np.ma.median  # which NumPy leaves without types
        right, wrong = median(table[:, 0], 0), median(table[:, 1])
        spread = (1.5 * median(abs(table[:, 0] - right), 0)).clip(_LEAST_SPREAD)
        slope, midway = ((right - wrong) / spread**2).filled(0), ((right + wrong) / 2).filled(0)
        patches = total / np.clip(count, 1, None)[:, None, None, None]
        return cls(shape, patches, _trust(np.concatenate(left_out)), midway, slope.clip(0))

    def without(self, image: Image.Image, rows: Places, counts: Ids) -> "Templates":
        """Takes one image out of the patches, each of which is the mean of so many."""
        total = self.patches * counts[:, None, None, None]
        for row in rows:
            if fit := fitted(self.shape, row):
                shown = np.isfinite(row)
                total[shown] -= _centred(_patches(image, row[shown], fit[0]))
                counts = counts - shown
        return replace(self, patches=(total / counts.clip(1)[:, None, None, None]).astype("f"))

    def refine(self, image: Image.Image, places: Places, pose: Pose) -> Refined:
        """The pose lays the mean shape on the object."""
        places, spread = places.copy(), np.full(len(places), np.nan)
        moving, likeness = np.isfinite(places), np.zeros(len(places))
        for _ in range(2):  # one that has moved far may have further to go
            found = _correlations(_patches(image, places[moving], pose), self.patches[moving])
            steps = softmax(_SHARPER * found @ self.trust + _PRIOR, 1) @ _OFFSETS
            chances = softmax(_SOFTER * found @ self.trust + _PRIOR, 1)
            spread[moving] = np.sqrt((chances * abs(_OFFSETS - steps[:, None]) ** 2).sum(1))
            places[moving] += pose(steps) - pose.shift
            likeness[moving] = _likeness(found)
            moving[moving.copy()] = abs(steps) > _REACH / 2
            if not moving.any():
                break
        evidence = (self.slope * (likeness - self.midway)).clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)
        return Refined(places, spread * abs(pose.turn), likeness, evidence)
