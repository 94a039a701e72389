"""How far off a keypoint may be, and whether it is in view, as learned from held-out objects.

A regression on signs of doubt predicts each error's scale. The ratios of held-out errors to their
scales then give the radius, as in conformal prediction. Without objects the defaults hold.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import expit, logit

from ...data.landmarks import Points

COVERAGE = 0.9
_LEAST_ERROR = 0.002  # of an object's length, like all lengths here
_WEIGHTS = np.array([0.3, 0.1, 0.4, 0.1, 0.1, 0.1])  # on the signs, until objects say otherwise
_USUAL_SIGNS = np.array([-3.6, -4.6, -4.6, -2.5, 0, -3.9])
_USUAL_SCALE = -4.1
_FIRM, _FIRM_OFFSET = 30, 12  # observations that a default weight counts for, and an offset of 0
_FIRM_STRETCH = 6  # and that the scales need no stretch
_RATIOS = np.exp(0.42 * logit((np.arange(15) + 0.5) / 15) - 0.2)  # join those of the objects
_FOLDS = 8
_TOLERANCE = 3, 0.02, 0.1  # times the median error, but from and up to these
_HIDDEN_PLACED = 0.06  # of the held-out ones; half as many again may be on new pictures
_ENOUGH_HIDDEN = 8  # to choose a threshold by
_COVERED = 0.08, 0.4  # a likeness, or if that is more this share of the least in view
_STEEP = 50  # log-odds per likeness
_MOST_LOST = 0.3  # of the visible ones, for that threshold


class Signs(NamedTuple):
    """For each keypoint, after any axes for objects. NaN is unknown."""

    doubt: Points  # (keypoints, 6): the larger, the further off it tends to be
    view: Points  # (keypoints, 4): the log-odds of network and template, its peak, its likeness


def _filled(signs: Points, usual: Points) -> Points:
    return np.where(np.isfinite(signs), signs - usual, 0)


def _gamma(
    design: Points, errors: Points, start: Points, firmness: Points, least: Points
) -> Points:
    """Weights whose exponential is the mean error. A gross error counts like a large one."""

    def loss(weights: Points) -> tuple[float, Points]:
        logs = np.log(errors) - design @ weights
        capped = np.exp(logs.clip(max=1.4))
        pull = firmness * (weights - start)
        value = (capped * (1 + (logs - 1.4).clip(0)) - logs).sum() + pull @ (weights - start) / 2
        return value, design.T @ (1 - capped) + pull

    return np.asarray(minimize(loss, start, jac=True, bounds=Bounds(least, np.inf)).x)


def _stretch(logs: Points, errors: Points) -> tuple[float, float]:
    """A factor and a shift for the logarithms of scales, which the defaults have drawn together."""
    centre = logs.mean() if len(logs) else 0
    design, start = np.c_[logs - centre, np.ones(len(logs))], np.array([1, centre])
    factor = _gamma(design, errors, start, np.array([_FIRM_STRETCH, 0]), np.array([1, -np.inf]))[0]
    return factor, (1 - factor) * centre


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Objects that were placed by a network that had not trained on them, one per row."""

    rough: NDArray[np.complex128]  # (objects, keypoints): errors before the shape has a say
    errors: Points  # the final distances; NaN for a keypoint that is hidden or has no peak
    shown: Points  # 1 for a keypoint that is annotated, and otherwise 0
    doubt: Points
    view: Points

    @classmethod
    def none(cls, count: int) -> "HeldOut":
        rough, empty = np.zeros((0, count), np.complex128), np.zeros((0, count))
        return cls(rough, empty, empty, np.zeros((0, count, 6)), np.zeros((0, count, 4)))

    def __len__(self) -> int:
        return len(self.errors)

    @cached_property
    def tolerance(self) -> float:
        """A keypoint this near its place is placed right."""
        times, least, most = _TOLERANCE
        errors = self.errors[np.isfinite(self.errors)]
        return float(np.clip(times * np.median(errors), least, most)) if len(errors) else most / 2

    @cached_property
    def _usual(self) -> Points:
        """Each keypoint's mean signs, so that its offset and their weights are told apart."""
        known = np.isfinite(self.doubt) & np.isfinite(self.errors)[..., None]
        sums, counts = np.where(known, self.doubt, 0).sum(0), known.sum(0)
        pooled = (sums.sum(0) + _USUAL_SIGNS) / (counts.sum(0) + 1)
        return np.asarray((sums + pooled) / (counts + 1))

    def _design(self, doubt: Points) -> Points:
        signs = _filled(doubt, self._usual) + self._usual - _USUAL_SIGNS
        offsets = np.c_[np.eye(len(self._usual)), np.ones(len(self._usual))]
        offsets = np.broadcast_to(offsets, (*signs.shape[:-1], offsets.shape[1]))
        return np.concatenate([signs, offsets], -1)

    @cached_property
    def _scales(self) -> tuple[Points, Points]:
        """The regression's weights, and the sorted ratios of errors to scales that were fitted
        without their objects."""
        design, known = self._design(self.doubt), np.isfinite(self.errors)
        count, errors = known.shape[1], np.hypot(self.errors, _LEAST_ERROR)
        start = np.r_[_WEIGHTS, np.zeros(count), _USUAL_SCALE]
        firmness = np.r_[np.full(len(_WEIGHTS), _FIRM), np.full(count, _FIRM_OFFSET), 0.5]
        least = np.r_[np.zeros(len(_WEIGHTS)), np.full(count + 1, -np.inf)]
        folds, logs = np.arange(len(self))[:, None] % _FOLDS, np.zeros(known.shape)
        for fold in range(min(_FOLDS, len(self))):
            rest, own = known & (folds != fold), known & (folds == fold)
            logs[own] = design[own] @ _gamma(design[rest], errors[rest], start, firmness, least)
        factor, shift = _stretch(logs[known], errors[known])
        weights = factor * _gamma(design[known], errors[known], start, firmness, least)
        weights[-1] += shift
        ratios = self.errors[known] / np.exp(factor * logs[known] + shift)
        return weights, np.sort(np.r_[_RATIOS, ratios])

    @cached_property
    def _ratio(self) -> float:
        """Of a radius to its scale. A new error is one more among the ratios, hence the method."""
        return float(np.quantile(self._scales[1], COVERAGE, method="weibull"))

    def radius(self, doubt: Points) -> Points:
        return np.asarray(np.exp(self._design(doubt) @ self._scales[0]) * self._ratio)

    def right(self, radius: Points) -> Points:
        """The probability that a keypoint in view lies within the tolerance."""
        ratios = self._scales[1]
        shares = np.arange(len(ratios) + 1) / (len(ratios) + 1)
        allowed = self.tolerance / radius * self._ratio
        return np.interp(allowed, np.r_[0, ratios], shares)

    @cached_property
    def _sight(self) -> Points | None:
        """A logistic regression on the first three signs, if some keypoints have been hidden."""
        start, shown = np.array([1.0, 0, 0, 0]), self.shown.ravel()
        design = np.c_[self.view[..., :3].reshape(-1, 3), np.ones(len(shown))]

        def loss(weights: Points) -> tuple[float, Points]:
            odds, pull = design @ weights, np.array([2, 2, 1, 0.3]) * (weights - start)
            value = (np.logaddexp(0, odds) - shown * odds).sum() + pull @ (weights - start) / 2
            return value, design.T @ (expit(odds) - shown) + pull

        if (shown == 0).sum() < _ENOUGH_HIDDEN:
            return None
        bounds = [(0, None)] * 3 + [(None, None)]
        return minimize(loss, start, jac=True, bounds=bounds).x  # type: ignore[no-any-return]

    def in_view(self, view: Points) -> Points:
        """The probability. A keypoint is covered if its template fits far worse than any that was
        in view, and speaks against it."""
        usual = self.view[..., 3][(self.shown == 1) & np.isfinite(self.errors + self.view[..., 3])]
        least = max(_COVERED[0], _COVERED[1] * np.quantile(usual, 0.01) if len(usual) else 0)
        uncovered = np.fmax(_STEEP * (view[..., 3] - least), 2 * view[..., 1] + 6)
        if self._sight is None:  # keypoints are seldom hidden, so a template that fits is believed
            odds = view[..., 0] + view[..., 1].clip(0) / 2
        else:
            odds = view[..., :3] @ self._sight[:-1] + self._sight[-1]
        return np.asarray(expit(odds) * expit(uncovered))

    @cached_property
    def threshold(self) -> float:
        """A keypoint that is less likely in view is left out, so few hidden ones are placed."""
        chances = self.in_view(self.view)
        hidden, shown = chances[self.shown == 0], chances[self.shown == 1]
        if min(len(hidden), len(shown)) < _ENOUGH_HIDDEN:
            return 0.5
        strict = np.quantile(hidden, 1 - _HIDDEN_PLACED, method="weibull")
        return max(0.5, float(min(strict, np.quantile(shown, _MOST_LOST))))
