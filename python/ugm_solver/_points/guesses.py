"""The poses that fits start from."""

import math
from collections.abc import Iterator
from itertools import chain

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


def first_fits(
    template: Template, own: Cloud, cloud: Cloud, motion: str, hand: float, deadline: Deadline
) -> Iterator[list[Fit]]:
    """In batches, of which the later are only for when the earlier fail.

    `own` has the template's points."""
    if motion == "none":
        yield [unmoved(template)]
        return
    fits, hands = [], np.array([hand])
    shapeless = template.learned and template.usual_noise * math.sqrt(own.dimensions) > _SHAPELESS
    if min(len(own), len(cloud)) >= LEAST_POINTS and not shapeless and not deadline.passed():
        poses = _from_details(own, cloud, motion, hands, deadline).with_hand(hand)
        # On a lattice, details give the turn up to its symmetries, but not the shift.
        centred = Pose(poses.linear, cloud.points.mean(0) - own.points.mean(0)[None] @ poses.linear)
        fits += _each(template, poses.at(slice(_DETAILED)), _SHARP)
        fits += _each(template, centred.at(slice(_RECENTRED)), _SHARP)
    yield fits + outline_fits(template, own, cloud, motion, hand)
    if is_ball(own):
        yield _each(template, by_spins(own, cloud, motion, hands))


def outline_fits(
    template: Template, own: Cloud, cloud: Cloud, motion: str, hand: float
) -> list[Fit]:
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


def _from_details(own: Cloud, cloud: Cloud, motion: str, hands: Reals, deadline: Deadline) -> Pose:
    """The most promising first."""
    searches = [by_details(own, cloud, motion, hands)]
    if motion == "affine":
        searches.append(by_whitened_details(own, cloud, hands))
    found, convincing = [], _CONVINCING + 1 / math.sqrt(min(len(own), len(cloud)))
    for poses, shares in chain.from_iterable(zip(*searches, strict=True)):
        found.append((poses, shares))
        if shares.max() > convincing or deadline.passed():
            break
    best = np.argsort(-np.concatenate([shares for _, shares in found]), kind="stable")
    return stacked([poses for poses, _ in found]).at(best)
