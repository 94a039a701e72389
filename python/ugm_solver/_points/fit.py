"""Lays a template on points whose matches are unknown, by expectation maximisation.

The points are the template's, moved by a pose, a bend and noise, with some missing, among clutter.
A step matches softly, with no point taken twice, and then fits pose and bend by least squares.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .._input.convert import Reals
from .cloud import Cloud
from .noise import surprise, whiteners
from .pose import Pose, generators
from .template import Template

CANDIDATES = 8  # per point of the template
# Shares of the smaller set that are matched. Belief propagation is slow to settle on all of it.
_FIRST_FOUND, _LEAST_FOUND, _MOST_FOUND = 0.8, 0.05, 0.95
_OVERSHOOT = 1.5  # soft matches hold a step back, so it goes further; from 2 it would diverge
_MOST_TURN = 0.4  # in a step, in radians: the linear model holds no further
_TRUST = 0.1  # a learned noise counts as much as this share of the points
# In spacings. A bend that is left over must not break an exact fit, and a vast noise is no fit.
_LEAST_NOISE, _MOST_NOISE = 0.01, 1.5
_LEAST_EXACT_NOISE = 1e-6  # without a bend
_FIRST_HEIGHT, _MOST_HEIGHT = 1.0, 10.0  # of a bend, likewise
_ROUND, _ROUND_POINTS = 0.1, 10  # noise counts as round by this share, and by so many points
_ROUNDING = 1e-12  # of a curvature, which must not drown the prior unseen
_ALIKE = 0.25  # the bend's height along one axis counts this much for the others


@dataclass
class Fit:
    pose: Pose
    blur: Reals
    """(d, d): the covariance of the offsets, once the template's own noise is divided out."""
    heights: Reals
    """(d,): the standard deviation of mode j of the bend is `heights[j % d]`."""
    bend: Reals = field(default_factory=lambda: np.zeros(0))
    found: float = _FIRST_FOUND
    """The share of the smaller set that is matched."""
    evidence: float = -math.inf
    """The logarithm of how much likelier the points are under this fit than as mere clutter.

    It includes `price`."""
    price: float = 0
    """Of having chosen the pose and the bend, by Laplace's approximation."""

    @classmethod
    def starting(cls, template: Template, pose: Pose, noise: float) -> "Fit":
        d = len(pose.linear)
        return cls(pose, noise**2 * np.eye(d), np.full(d, 1 if template.learned else _FIRST_HEIGHT))

    @classmethod
    def settled(cls, template: Template, pose: Pose, noise: float, found: float) -> "Fit":
        """From inliers that need no bend."""
        fit = cls.starting(template, pose, max(noise, _LEAST_EXACT_NOISE))
        if not template.learned:
            fit.heights = np.full(len(fit.heights), np.clip(2 * noise, _LEAST_NOISE, _FIRST_HEIGHT))
        return replace(fit, found=min(found, _MOST_FOUND))

    def places(self, template: Template) -> Reals:
        return self.pose(template.bent(self.bend))


class Pins(NamedTuple):
    """Points of a template whose places are known."""

    template: Template
    places: Reals

    def surprise(self, fit: Fit) -> float:
        squares = ((fit.places(self.template) - self.places) ** 2).sum(1) / fit.pose.scale**2
        return float(surprise(squares, self.places.shape[1]).sum())


def odds(presence: Reals, matches: float, most: float) -> Reals:
    """That each point of a template is there, if about so many are."""
    chance = np.minimum(presence * matches / presence.sum(), most)
    return np.asarray(chance / (1 - chance))


class Fitter:
    """For one template, one cloud and one number of modes."""

    def __init__(
        self, template: Template, cloud: Cloud, motion: str, modes: int, exact: bool = False
    ) -> None:
        """An `exact` fit may have next to no noise, and next to no matches."""
        self.template, self.cloud = template, cloud
        self.modes, self.whiteners = template.modes[..., :modes], template.whiteners(modes)
        self.generators = generators(motion, cloud.dimensions)
        self.most = min(len(template.mean), len(cloud))
        self.least_noise = _LEAST_EXACT_NOISE if exact else _LEAST_NOISE
        self.least_found = min(_LEAST_FOUND, 1 / self.most) if exact else _LEAST_FOUND
        self.size, self.shifts = cloud.radius, self.generators[:, -1].any(1)

    def step(self, fit: Fit, clutter: Reals | None = None) -> None:
        """Improves the fit in place. Its evidence is that from before the change.

        `clutter` is the density of unrelated points at each of the cloud's, by default its own.
        """
        (k, d, modes), free = self.modes.shape, len(self.generators)
        bend = np.concatenate([fit.bend, np.zeros(modes - len(fit.bend))])
        shape, sharpen = self.template.bent(bend), whiteners(fit.blur)
        whiten = (self.whiteners.reshape(-1, d) @ sharpen).reshape(k, d, d)
        there = odds(self.template.presence, fit.found * self.most, _MOST_FOUND)
        spurious = 1 - fit.found * self.most / len(self.cloud)
        weight, pull, taken, scatter, log_total = self.cloud.tree.soft_match(
            fit.pose(shape),
            np.linalg.inv(fit.pose.linear) @ whiten,
            there,
            spurious * (self.cloud.density if clutter is None else clutter),
            CANDIDATES,
        )

        # The unknowns are the pose's change and the bend, each in units of its prior's deviation.
        # A pose may be anywhere: shifted by the cloud's size, and turned or stretched by a radian.
        vagueness = np.where(self.shifts, self.size / fit.pose.scale, 1.0)
        units = np.concatenate([vagueness, np.resize(fit.heights, modes)])
        now = np.concatenate([np.zeros(free), bend]) / units
        root = np.sqrt(weight + 1e-300)[:, None]
        design = self._slopes(shape, whiten * root[..., None]) * units
        curvature = design.T @ design + np.eye(len(units))
        curvature += np.diag(np.diag(curvature)) * _ROUNDING
        covariance = np.linalg.inv(curvature)
        change = covariance @ ((pull / root).ravel() @ design - now) * units * _OVERSHOOT

        expected = len(self.cloud) * (math.log(spurious) + 1 - spurious) - np.log1p(there).sum()
        fit.price = float(now @ now + np.linalg.slogdet(curvature)[1]) / 2
        fit.evidence = float(log_total + expected - fit.price)
        move = (change[:free] @ self.generators.reshape(free, (d + 1) * d)).reshape(d + 1, d)
        brake = _MOST_TURN / max(_MOST_TURN, float(np.linalg.norm(move[:d])))
        fit.pose, fit.bend = fit.pose.nudged(brake * move), bend + brake * change[free:]

        matches, settled = float(taken.sum()), 1 - np.diag(covariance)
        fit.found = min(max(matches / self.most, self.least_found), _MOST_FOUND)
        back = np.linalg.inv(sharpen)
        fit.blur = self._blur(back.T @ scatter @ back, max(matches - settled.sum() / d, 1))
        if modes and not self.template.learned:
            fit.heights = _heights(fit.bend.reshape(-1, d), settled[free:].reshape(-1, d))

    def _slopes(self, shape: Reals, whiten: Reals) -> Reals:
        """How each unknown changes each whitened coordinate."""
        (k, d), free = shape.shape, len(self.generators)
        flat = self.generators.transpose(1, 2, 0).reshape(d + 1, d * free)
        moves = np.concatenate([(shape @ flat[:d] + flat[d]).reshape(k, d, free), self.modes], 2)
        return np.reshape(np.swapaxes(whiten, 1, 2) @ moves, (k * d, moves.shape[2]))

    def _blur(self, scatter: Reals, count: float) -> Reals:
        unit = np.eye(len(scatter))
        even, mean = min(_ROUND + _ROUND_POINTS / count, 1), float(np.trace(scatter)) / len(scatter)
        scatter = (1 - even) * scatter + even * mean * unit
        if self.template.learned:
            return (scatter + _TRUST * self.most * unit) / (count + _TRUST * self.most)
        return scatter / max(count, mean / _MOST_NOISE**2) + self.least_noise**2 * unit


def _heights(bend: Reals, settled: Reals) -> Reals:
    """Those of the greatest evidence (MacKay 1992), from how far the data settle each mode."""
    squares, counts = (sums + _ALIKE * sums.mean() for sums in ((bend**2).sum(0), settled.sum(0)))
    return np.asarray(
        np.clip(np.sqrt(squares / np.maximum(counts, 1e-9)), _LEAST_NOISE, _MOST_HEIGHT)
    )
