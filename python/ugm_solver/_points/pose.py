"""Motions, and poses from known matches. Points are rows, and poses come alone or in stacks."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from .._input.convert import Reals

MOTIONS = ("rigid", "similarity", "affine", "none")
LEAST_POINTS = 3  # that give a pose
_TINY = 1e-12


class Pose(NamedTuple):
    linear: Reals
    shift: Reals
    """A row for each pose, so of shape (..., 1, d)."""

    def __call__(self, points: Reals) -> Reals:
        return points @ self.linear + self.shift

    def inverse(self) -> "Pose":
        linear = np.asarray(np.linalg.inv(self.linear), np.float64)
        return Pose(linear, -self.shift @ linear)

    def then(self, other: "Pose") -> "Pose":
        return Pose(self.linear @ other.linear, other(self.shift))

    def at(self, index: object) -> "Pose":
        return Pose(self.linear[index], self.shift[index])  # type: ignore[call-overload]

    def with_hand(self, hand: float) -> "Pose":
        """Those of a stack that have it. An affine fit may come out mirrored or flat."""
        return self.at(np.linalg.det(self.linear) * hand > _TINY)

    @property
    def hand(self) -> float:
        """-1 for a single pose that mirrors, and else 1."""
        return -1.0 if np.linalg.det(self.linear) < 0 else 1.0

    @property
    def scale(self) -> Reals:
        return np.asarray(abs(np.linalg.det(self.linear)) ** (1 / self.linear.shape[-1]))


def stacked(poses: list[Pose]) -> Pose:
    return Pose(*map(np.concatenate, zip(*poses, strict=True)))


def generators(motion: str, d: int) -> Reals:
    """The small changes that a motion allows: `[point, 1] @ generator` is how a point moves."""
    units = np.eye((d + 1) * d).reshape(d + 1, d, d + 1, d)
    shifts = list(units[d])
    turns = [units[a, b] - units[b, a] for a, b in combinations(range(d), 2)]
    allowed = {
        "none": [],
        "rigid": shifts + turns,
        "similarity": [*shifts, *turns, np.eye(d + 1, d)],
        "affine": list(units.reshape(-1, d + 1, d)),
    }
    return np.array(allowed[motion]).reshape(-1, d + 1, d)


def fitted(source: Reals, target: Reals, weights: Reals, motion: str, hand: Reals) -> Pose:
    """By weighted least squares (Umeyama 1991). `hand` is -1 for a mirror image, and else 1.

    An affine pose leans on the best similarity, so that few or flat points still give one.
    """
    share = (weights + _TINY)[..., None] / (weights + _TINY).sum(-1)[..., None, None]
    centre, goal = (np.swapaxes(share, -1, -2) @ points for points in (source, target))
    weighted = np.swapaxes(share * (centred := source - centre), -1, -2)
    own, cross = weighted @ centred, weighted @ (target - goal)
    u, singular, vt = np.linalg.svd(cross)
    flip = hand * np.sign(np.linalg.det(u @ vt))
    u[..., -1] *= flip[..., None]
    singular[..., -1] *= flip
    linear, spread = u @ vt, np.trace(own, axis1=-2, axis2=-1)[..., None, None] + _TINY
    if motion != "rigid":
        linear *= np.maximum((singular.sum(-1)[..., None, None] + _TINY) / spread, 1e-6)
    if motion == "affine":
        lean = spread * np.eye(source.shape[-1]) / (weights.sum(-1)[..., None, None] ** 2 + 1)
        linear = np.linalg.solve(own + lean, cross + lean @ linear)
    return Pose(linear, goal - centre @ linear)
