"""Finds the rotation, shift and scale that lay one point set on another, with no matches known.

A small triangle of one set is laid on the triangles of the other that have its shape. The poses
under which its neighbours fit best are refined on ever more points, by iterated closest points.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ._convert import Indices, Reals

_ANCHORS = 40  # triangles of the moving set that are tried, at most
_CORNERS = 6  # the other set's triangles join a point to two of this many neighbours
_ALIKE, _REFINED = 1500, 3  # poses per anchor that are scored, and that are refined
_PROBES, _SAMPLE = 12, 500  # points that score a pose, and that a step of refinement fits
_NEAR = 0.4  # in spacings


class Cloud:
    """Points, and their `spacing`: the median distance from one to the nearest other."""

    def __init__(self, points: Reals) -> None:
        self.points, self.tree = points, KDTree(points)
        distinct = np.unique(points, axis=0)
        gaps = KDTree(distinct).query(distinct, [2])[0]
        self.spacing = float(np.median(gaps)) if len(distinct) > 1 else 1.0

    def nearest(self, points: Reals, count: int) -> Indices:
        """The closest first; fewer than `count` if there are no more."""
        count = min(count, len(self.points))
        return np.reshape(self.tree.query(points, count)[1], (len(points), count))


class _Pose(NamedTuple):
    """One, or a stack of them."""

    linear: Reals
    shift: Reals
    scale: Reals

    def __call__(self, points: Reals) -> Reals:
        return points @ self.linear + self.shift


def _fitted(source: Reals, target: Reals, weights: Reals, scales: bool) -> _Pose:
    """By weighted least squares, and never a mirror (Umeyama 1991)."""
    share = (weights / weights.sum())[:, None]
    centre, goal = ((share * points).sum(-2, keepdims=True) for points in (source, target))
    u, singular, vt = np.linalg.svd((share * (source - centre)).T @ (target - goal))
    flip = np.sign(np.linalg.det(u @ vt))
    u[..., -1] *= flip[..., None]
    singular[..., -1] *= flip
    spread, scale = (share * (source - centre) ** 2).sum(), np.ones(flip.shape)
    if scales and spread > 1e-12:
        scale = np.maximum(singular.sum(-1) / spread, 1e-6)
    linear = u @ vt * scale[..., None, None]
    return _Pose(linear, goal - centre @ linear, scale)


class _Search:
    def __init__(self, moving: Cloud, still: Cloud, scales: bool) -> None:
        self.moving, self.still, self.scales = moving, still, scales
        around = still.nearest(still.points, _CORNERS + 1)
        self.corners = min(3, len(moving.points))
        choices = [(0, *c) for c in permutations(range(1, around.shape[1]), self.corners - 1)]
        self.triangles = around[:, choices].reshape(-1, self.corners)
        self.shapes = KDTree(self._shape(still.points[self.triangles]))

    def _shape(self, corners: Reals) -> Reals:
        sides: Reals = np.linalg.norm(corners - np.roll(corners, 1, -2), axis=-1)
        return sides / (sides.sum(-1, keepdims=True) + 1e-12) if self.scales else sides

    def _closeness(self, pose: _Pose, points: Reals) -> tuple[Reals, Indices]:
        """From 0 to 1 for each moved point, and the point that it is closest to."""
        distance, closest = self.still.tree.query(pose(points))
        unit = np.minimum(self.still.spacing, pose.scale * self.moving.spacing)[..., None]
        return 1 / (1 + (distance / (_NEAR * unit)) ** 2) ** 2, closest

    def poses_around(self, anchor: Reals) -> list[tuple[float, _Pose]]:
        """The most promising, each with the share of the moving points that it explains."""
        outward = self.moving.points[np.argsort(((self.moving.points - anchor) ** 2).sum(1))]
        triangle = outward[: self.corners]
        alike = self.shapes.query(self._shape(triangle), min(_ALIKE, len(self.triangles)))[1]
        targets = self.still.points[self.triangles[np.atleast_1d(alike)]]
        poses = _fitted(triangle, targets, np.ones(self.corners), self.scales)
        best = np.argsort(-self._closeness(poses, outward[:_PROBES])[0].sum(1), kind="stable")
        return [self._refined(_Pose(*(a[k] for a in poses)), outward) for k in best[:_REFINED]]

    def _refined(self, pose: _Pose, outward: Reals) -> tuple[float, _Pose]:
        doublings = max(0, int(np.log2(len(outward) / _PROBES)))
        for step in range(doublings + 5):
            reached = outward[: _PROBES << step]
            points = reached[:: 1 + len(reached) // _SAMPLE]
            weights, closest = self._closeness(pose, points)
            pose = _fitted(points, self.still.points[closest], weights + 1e-12, self.scales)
        return float(self._closeness(pose, points)[0].mean()), pose


def aligned(moving: Cloud, still: Cloud, scales: bool) -> Reals:
    """The moving points, laid on the still ones. Those must be at least as many."""
    search = _Search(moving, still, scales)
    found: list[tuple[float, _Pose]] = []
    for anchor in np.random.default_rng(0).permutation(moving.points)[:_ANCHORS]:
        found.append(max(search.poses_around(anchor), key=lambda scored: scored[0]))
        score, pose = max(found, key=lambda scored: scored[0])
        if score > 0.6 and len(found) >= 8:
            break
    return pose(moving.points)
