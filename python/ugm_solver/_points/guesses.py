"""The poses that fits start from."""

import math
from itertools import cycle

import numpy as np

from .._input.convert import Reals
from .._running.deadline import Deadline
from .cloud import Cloud
from .consensus import Consensus
from .fit import Fit, Pins
from .pose import LEAST_POINTS, Pose, fitted, stacked
from .template import Template
from .triangles import by_details, by_whitened_details
from .turns import by_outline, by_spins, in_place, is_ball

_DETAILED, _RECENTRED = 8, 24  # of the poses from details, so many enter as they are, and shifted
_CONVINCING = (
    0.45  # a pose that explains this share of the points, and more of few, ends the search
)
_SHARP, _BLURRED = 0.25, 0.7  # in spacings: the noise to start with, from details and from outlines
_JOLTS, _OUTLINE = 24, 2000  # rivals beside a fit, and the points that give its outline
_JOLT, _LEAST_JOLT = 0.1, 0.5  # along an axis: a share of the set's deviation, and in spacings
_SHAPELESS = 0.3  # in spacings: under a longer noise, small triangles keep no shape


def _starting(template: Template, pose: Pose, noise: float = _BLURRED) -> Fit:
    """A learned template starts with no less noise than it has learned."""
    if template.learned:
        noise = max(1, noise / template.usual_noise)
    return Fit.starting(template, pose, noise)


def from_consensus(template: Template, found: Consensus) -> Fit:
    noise = max(1, found.noise / template.usual_noise) if template.learned else found.noise
    return Fit.settled(template, found.pose, noise, found.share)


def unmoved(template: Template) -> Fit:
    d = template.mean.shape[1]
    return _starting(template, Pose(np.eye(d), np.zeros((1, d))))


def is_shapeless(template: Template) -> bool:
    """Whether its noise is known to be so large that a few neighbours keep no shape."""
    length = template.usual_noise * math.sqrt(template.mean.shape[1])
    return template.learned and length > _SHAPELESS


class Details:
    """First fits from small triangles, which are tried a few at a time."""

    def __init__(
        self, template: Template, own: Cloud, cloud: Cloud, motion: str, hand: float
    ) -> None:
        """`own` has the template's points."""
        self._template, self._centres = template, (own.points.mean(0)[None], cloud.points.mean(0))
        self._hand, hands, fewer = hand, np.array([hand]), min(len(own), len(cloud))
        searches = []
        if motion != "none" and fewer >= LEAST_POINTS and not is_shapeless(template):
            searches.append(by_details(own, cloud, motion, hands))
            if motion == "affine":
                searches.insert(0, by_whitened_details(own, cloud, hands))
        self._searches = cycle(searches)
        self._found: list[tuple[Pose, Reals]] = []
        self._given = 0
        self._enough = _CONVINCING + 1 / math.sqrt(fewer)

    def search(self, deadline: Deadline, batches: float = math.inf) -> bool:
        """Whether a pose convinces, within so many batches from the very first."""
        while not any(shares.max() > self._enough for _, shares in self._found):
            if deadline.passed() or len(self._found) >= batches:
                return False
            if (batch := next(next(self._searches, iter(())), None)) is None:
                return False
            self._found.append(batch)
        return True

    def fits(self, if_new: bool = False) -> list[Fit]:
        """From the most promising poses so far."""
        if len(self._found) == (self._given if if_new else 0):
            return []
        self._given = len(self._found)
        best = np.argsort(-np.concatenate([shares for _, shares in self._found]), kind="stable")
        poses = stacked([poses for poses, _ in self._found]).at(best).with_hand(self._hand)
        # On a lattice, details give the turn up to its symmetries, but not the shift.
        centred = Pose(poses.linear, self._centres[1] - self._centres[0] @ poses.linear)
        chosen = stacked([poses.at(slice(_DETAILED)), centred.at(slice(_RECENTRED))])
        return _each(self._template, chosen, _SHARP)


def spun_fits(template: Template, own: Cloud, cloud: Cloud, motion: str, hand: float) -> list[Fit]:
    """For a set whose outline tells nothing."""
    return _each(template, by_spins(own, cloud, motion, np.array([hand]))) if is_ball(own) else []


def outline_fits(
    template: Template, own: Cloud, cloud: Cloud, motion: str, hand: float
) -> list[Fit]:
    if motion == "none":
        return [unmoved(template)]
    return _each(template, by_outline(own, cloud, motion, np.array([hand])))


def _each(template: Template, poses: Pose, noise: float = _BLURRED) -> list[Fit]:
    return [_starting(template, poses.at(k), noise) for k in range(len(poses.linear))]


def pinned_fits(template: Template, pins: Pins, motion: str, hand: float) -> list[Fit]:
    if len(pins.places) < LEAST_POINTS:
        return []
    ends = pins.template.mean[None], pins.places, np.ones(len(pins.places))
    return _each(template, fitted(*ends, motion, np.array([hand])).with_hand(hand))


def further_fits(
    template: Template, leader: Fit, motion: str, random: np.random.Generator
) -> list[Fit]:
    """Rivals to a fit that may hold in parts only, or have the right place and the wrong turn."""
    own = Cloud(template.sample(_OUTLINE).mean)
    (deviations, axes), d = own.axes, own.dimensions
    fields = np.c_[np.ones(len(own)), own.points @ axes.T / deviations / 2]
    sizes = np.maximum(_JOLT * deviations, _LEAST_JOLT)
    jolted = own.points + fields @ (random.normal(size=(_JOLTS, d + 1, d)) * sizes) @ axes
    jolts = fitted(own.points, jolted, np.ones(len(own)), motion, np.ones(_JOLTS))
    poses = stacked([jolts.with_hand(1), in_place(own, motion, np.array([1.0]))]).then(leader.pose)
    return _each(template, poses)
