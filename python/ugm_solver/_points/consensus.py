"""The inliers of a pose that needs no bend.

They are the points whose closeness chance explains least, so that the noise need not be known
(Moisan and Stival 2004).
"""

import math
from typing import NamedTuple

import numpy as np

from .._input.convert import Indices, Reals
from .cloud import spread_out
from .layout import Layout
from .pose import LEAST_POINTS, Pose, fitted, generators

HOPELESS = -1  # a pose with less surprise is not worth a fit
_REFINED, _KEPT = 24, 4  # of the poses that are tried
_PROBES, _SAMPLE = 48, 400  # points that judge a pose at first, and at most
_REFITS = 2
_SAME = 0.7  # a pose that explains this share of another's inliers is the same
_EXACT = 1e3  # a weight so large that an affine pose leans on no similarity
_TINY = 1e-12


class Consensus(NamedTuple):
    pose: Pose
    noise: float
    """The inliers' standard deviation, in the moving set's units."""
    share: float
    """Of the smaller set that are inliers."""
    surprise: float = 0
    """Minus the logarithm of how many poses have such inliers by chance."""


def consensus(moving: Layout, still: Layout, motion: str, pose: Pose) -> Consensus:
    """The pose near this one that the inliers give."""
    probes = spread_out(len(moving.cloud), _SAMPLE)
    return Judge(moving, still, motion).grown(pose, [probes] * (_REFITS + 1))


class _Inliers(NamedTuple):
    """Of a stack of poses."""

    surprise: Reals
    chosen: Reals
    """1 for each probe that is an inlier."""
    closest: Indices
    squares: Reals


class Judge:
    def __init__(self, moving: Layout, still: Layout, motion: str) -> None:
        self.moving, self.still, self.motion = moving.cloud, still.cloud, motion
        self.layouts, d = (moving, still), self.moving.dimensions
        self.spent = len(generators(motion, d)) / d
        """The points that any pose fits."""

    def best_of(self, own: Indices, others: Indices, hand: float) -> list[Consensus]:
        points = self.moving.points
        ends = points[own], self.still.points[others]
        if own.shape[1] == LEAST_POINTS > self.moving.dimensions and len(own) > _REFINED:
            # In the plane, two triangles tell the hand.
            turns = [np.linalg.det(corners[:, 1:] - corners[:, :1]) for corners in ends]
            rows = turns[0] * turns[1] * hand > -_TINY
            own, ends = own[rows], (ends[0][rows], ends[1][rows])
        poses = fitted(*ends, np.full(own.shape, _EXACT), self.motion, np.array(hand))
        probes = self.moving.nearest(ends[0].mean(1), _PROBES)[0]
        sound = np.linalg.det(poses.linear) * hand > _TINY
        if not sound.any():
            return []
        poses, probes = poses.at(sound), probes[sound]
        best = np.argsort(-self._inliers(poses, probes).surprise, kind="stable")[:_REFINED]
        poses, probes = poses.at(best), probes[best]
        for _ in range(_REFITS):
            poses = self._refitted(poses, probes)
        inliers = self._inliers(poses, probes)

        found: list[Consensus] = []
        least = max(inliers.surprise.max() / 2 + HOPELESS, HOPELESS)
        for k in np.argsort(-inliers.surprise, kind="stable"):
            if len(found) == _KEPT or inliers.surprise[k] < least:
                break
            rows = inliers.chosen[k] > 0
            sources, targets = points[probes[k, rows]], inliers.closest[k, rows]
            if not any(self._explains(known.pose, sources, targets) for known in found):
                found.append(self.grown(poses.at(k), self._outwards(sources.mean(0))))
        return found

    def grown(self, pose: Pose, stages: list[Indices]) -> Consensus:
        """Fits the pose to the inliers among each stage's probes in turn."""
        poses = Pose(pose.linear[None], pose.shift[None])
        for probes in stages:
            poses = self._refitted(poses, probes[None])
        surprise, chosen, _, squares = self._inliers(poses, stages[-1][None])
        freedom = max(chosen.sum() - self.spent, 1) * self.moving.dimensions
        noise = math.sqrt((chosen * squares).sum() / freedom) / float(poses.scale[0])
        share = chosen.mean() * max(1, len(self.moving) / len(self.still))
        return Consensus(poses.at(0), noise, float(share), float(surprise[0]))

    def _outwards(self, centre: Reals) -> list[Indices]:
        order = np.argsort(((self.moving.points - centre) ** 2).sum(1))
        sizes = [_PROBES]
        while sizes[-1] < len(order):
            sizes.append(4 * sizes[-1])
        return [order[spread_out(min(size, len(order)), _SAMPLE)] for size in sizes]

    def _explains(self, pose: Pose, sources: Reals, targets: Indices) -> bool:
        return bool((self.still.nearest(pose(sources), 1)[0][:, 0] == targets).mean() > _SAME)

    def _refitted(self, poses: Pose, probes: Indices) -> Pose:
        if self.motion == "none":
            return poses
        inliers, hands = self._inliers(poses, probes), np.sign(np.linalg.det(poses.linear))
        ends = self.moving.points[probes], self.still.points[inliers.closest]
        new = fitted(*ends, inliers.chosen * _EXACT, self.motion, hands)
        sound = (np.linalg.det(new.linear) * hands > _TINY)[:, None, None]
        return Pose(*(np.where(sound, a, b) for a, b in zip(new, poses, strict=True)))

    def _inliers(self, poses: Pose, probes: Indices) -> _Inliers:
        """The k probes that are closest to a point, for the k that chance explains least."""
        count = probes.shape[1]
        closest, squares = self.still.nearest(poses(self.moving.points[probes]), 1)
        closest, squares = closest[..., 0], squares[..., 0]
        # A set that is shrunk to a speck is close to one point, but that is a single match.
        (moving, still), lengths = self.layouts, np.sqrt(squares)
        chance = np.maximum(
            still.crowding[closest] * lengths**still.dimensions,
            moving.crowding[probes] * (lengths / poses.scale[:, None]) ** moving.dimensions,
        )
        ordered, k = np.sort(chance), np.arange(1, count + 1)
        ways = np.cumsum(np.log((count + 1 - k) / k)) + self.spent * math.log(len(self.still))
        surprises = -(k - self.spent) * np.log(np.clip(ordered, _TINY, 1)) - ways
        surprises[:, : min(int(self.spent), count - 1)] = -np.inf
        best, rows = surprises.argmax(1), np.arange(len(probes))
        chosen = (chance <= ordered[rows, best, None]).astype(np.float64)
        return _Inliers(surprises[rows, best], chosen, closest, squares)
