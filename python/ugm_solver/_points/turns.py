"""First guesses from two sets' outlines: their principal axes are laid on each other.

Where two axes are about equally long they tell nothing, and every turn between them is tried.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from .._input.convert import Reals
from .cloud import Cloud
from .pose import Pose, stacked

_DISTINCT = 2.5  # an axis that is this many times as long as the next is found again in a like set
_ROLLS = 12  # turns about one axis: a fit finds its way from 15 degrees off
_SPINS = 300  # turns in space, which leave about 25 degrees
_CLUTTERED = 1.2  # with so many times the points, a set's outline may be its clutter's
_ENDS = 0.01  # the share of points at each end of an axis that may be strays


class _Outline(NamedTuple):
    centre: Reals
    sizes: Reals
    axes: Reals


def _rolls(d: int, a: int, b: int, count: int) -> Reals:
    angles = np.arange(count) * 2 * np.pi / count
    turns = np.tile(np.eye(d), (count, 1, 1))
    turns[:, a, a] = turns[:, b, b] = np.cos(angles)
    turns[:, a, b], turns[:, b, a] = np.sin(angles), -np.sin(angles)
    return turns


def _spins() -> Reals:
    """Spread evenly, along a super-Fibonacci spiral of unit quaternions (Alexa 2022)."""
    s = np.arange(_SPINS) + 0.5
    inner, outer = np.sqrt(s / _SPINS), np.sqrt(1 - s / _SPINS)
    alpha, beta = 2 * np.pi * s / np.sqrt(2), 2 * np.pi * s / 1.533751168755204
    vector = np.c_[inner * np.sin(alpha), inner * np.cos(alpha), outer * np.sin(beta)]
    cross = np.cross(vector[:, None], np.eye(3))
    return np.asarray(
        np.eye(3) + 2 * ((outer * np.cos(beta))[:, None, None] * cross + cross @ cross)
    )


def _turns(cloud: Cloud) -> Reals:
    """Of the principal axes. A ball in space has too many, which `by_spins` keeps for later."""
    deviations, d = cloud.axes[0], cloud.dimensions
    alike = deviations[:-1] < _DISTINCT * deviations[1:]
    if is_ball(cloud) or not alike.any():
        return np.array([np.diag(s) for s in product([1.0, -1.0], repeat=d) if np.prod(s) > 0])
    if d == 2:
        return _rolls(2, 0, 1, 2 * _ROLLS)
    first = int(alike.argmax())
    rolls = _rolls(3, first, first + 1, _ROLLS)
    return np.concatenate([rolls, rolls @ np.diag([-1.0, 1, -1])])


def is_ball(cloud: Cloud) -> bool:
    deviations = cloud.axes[0]
    return cloud.dimensions == 3 and bool((deviations[:-1] < _DISTINCT * deviations[1:]).all())


def _moments(cloud: Cloud) -> _Outline:
    return _Outline(cloud.points.mean(0), *cloud.axes)


def _ends(cloud: Cloud) -> _Outline:
    """Clutter within a set does not move these."""
    deviations, axes = cloud.axes
    low, high = np.quantile(cloud.points @ axes.T, [_ENDS, 1 - _ENDS], axis=0)
    return _Outline((low + high) / 2 @ axes, np.maximum(high - low, deviations), axes)


def _laid(own: _Outline, other: _Outline, turns: Reals, motion: str) -> Pose:
    if motion == "affine":
        turns = turns / own.sizes[:, None] * other.sizes
    elif motion == "similarity":
        turns = turns * np.linalg.norm(other.sizes) / np.linalg.norm(own.sizes)
    linear = own.axes.T @ turns @ other.axes
    return Pose(linear, other.centre - own.centre[None] @ linear)


def _with_mirrors(turns: Reals, hands: Reals) -> Reals:
    return np.concatenate([turns * np.r_[np.ones(len(turns[0]) - 1), hand] for hand in hands])


def by_outline(moving: Cloud, still: Cloud, motion: str, hands: Reals) -> Pose:
    outlines = [(_moments(moving), _moments(still)), (_ends(moving), _ends(still))]
    if len(still) > _CLUTTERED * len(moving):  # clutter around a set tends to be thinner
        densest = np.argsort(-still.density, kind="stable")[: len(moving)]
        outlines.append((_ends(moving), _ends(Cloud(still.points[densest]))))
    turns = _with_mirrors(_turns(moving), hands)
    return stacked([_laid(own, other, turns, motion) for own, other in outlines])


def by_spins(moving: Cloud, still: Cloud, motion: str, hands: Reals) -> Pose:
    return _laid(_moments(moving), _moments(still), _with_mirrors(_spins(), hands), motion)


def in_place(cloud: Cloud, motion: str, hands: Reals) -> Pose:
    """Poses that turn a set and leave its outline about as it is."""
    return _laid(_ends(cloud), _ends(cloud), _with_mirrors(_turns(cloud), hands), motion)
