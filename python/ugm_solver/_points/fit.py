"""Lays a template on points whose matches are unknown, by expectation maximisation.

The points are the template's, moved by a pose, a bend and noise, with some missing, among clutter.
A step matches softly, with no point taken twice, and then fits pose and bend by least squares.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .. import _core
from .._input.convert import Reals
from .cloud import Cloud
from .noise import surprise
from .pose import Pose, generators
from .template import Template

_FIRST_FOUND = 0.8  # the share of the smaller set that is matched
_FIRST_HEIGHT = 1.0  # of a bend, in spacings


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
        fit = cls.starting(template, pose, max(noise, _core.LEAST_EXACT_NOISE))
        if not template.learned:
            height = np.clip(2 * noise, _core.LEAST_NOISE, _FIRST_HEIGHT)
            fit.heights = np.full(len(fit.heights), height)
        return replace(fit, found=min(found, _core.MOST_FOUND))

    def places(self, template: Template) -> Reals:
        return self.pose(template.bent(self.bend))


class Pins(NamedTuple):
    """Points of a template whose places are known."""

    template: Template
    places: Reals

    def surprise(self, fit: Fit) -> float:
        squares = ((fit.places(self.template) - self.places) ** 2).sum(1) / fit.pose.scale**2
        return float(surprise(squares, self.places.shape[1]).sum())


class Fitter:
    """For one template, one cloud and one number of modes."""

    def __init__(
        self, template: Template, cloud: Cloud, motion: str, modes: int, exact: bool = False
    ) -> None:
        """An `exact` fit may have next to no noise, and next to no matches."""
        self.template, self.cloud = template, cloud
        self.whiteners, self.most = template.whiteners(modes), min(len(template.mean), len(cloud))
        self._native = _core.PointFitter(
            template.mean,
            np.tensordot(template.fields, template.mixing[..., :modes], 1),
            self.whiteners,
            template.presence,
            generators(motion, cloud.dimensions),
            cloud.radius,
            template.learned,
            exact,
        )

    def step(self, fit: Fit, clutter: Reals | None = None) -> None:
        """Improves the fit in place. Its evidence is that from before the change.

        `clutter` is the density of unrelated points at each of the cloud's, by default its own.
        """
        tree, clutter = self.cloud.tree, self.cloud.density if clutter is None else clutter
        linear, shift, fit.blur, fit.heights, fit.bend, fit.found, fit.evidence, fit.price = (
            self._native.stepped(
                tree, clutter, *fit.pose, fit.blur, fit.heights, fit.bend, fit.found
            )
        )
        fit.pose = Pose(linear, shift)
