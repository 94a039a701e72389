"""First guesses from two sets' details, which need only a part in common.

A small triangle of one set is laid on the triangles of the other that have its shape. The poses
under which its neighbours fit best are refined on ever more points, by iterated closest points.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .cloud import Cloud, spread_out
from .pose import Pose, fitted, stacked

# Triangles of the moving set that are tried in one go and at most. In a large set, more are lost
# among look-alikes.
_AT_ONCE, _ANCHORS, _LARGE, _ANCHORS_IF_LARGE = 8, 40, 1000, 120
_CORNERS = 6  # the other set's triangles join a point to two of this many neighbours
_ALIKE, _ALIKE_SHARE = 600, 0.02  # of those, so many are laid on each anchor, or this share if more
# The anchor's nearest points judge them: so many of these points leave so many poses.
_TRIALS, _LAST_TRIAL = ((6, 120), (12, 20)), (24, 3)
_FIRST, _SAMPLE = 16, 200  # refinement starts from so many points, and a step fits at most so many
_TRIANGLE = 16  # the work on one, in entries of a piece
_NEAR = 0.4  # in spacings
_TINY = 1e-12


def by_details(
    moving: Cloud, still: Cloud, motion: str, hands: Reals
) -> Iterator[tuple[Pose, Reals]]:
    """Stacks of poses, with the share of the smaller set that each explains. Both need 3 points."""
    if len(moving) > len(still):
        for poses, shares in by_details(still, moving, motion, hands):
            yield poses.inverse(), shares
        return
    search = _Search(moving, still, motion)
    anchors = np.random.default_rng(0).permutation(len(moving))
    anchors = anchors[: _ANCHORS_IF_LARGE if len(moving) > _LARGE else _ANCHORS]
    for first in range(0, len(anchors), _AT_ONCE):
        yield search.poses_around(anchors[first : first + _AT_ONCE], hands)


def by_whitened_details(moving: Cloud, still: Cloud, hands: Reals) -> Iterator[tuple[Pose, Reals]]:
    """For an affine motion. Made equally long along every axis, two like sets are near similar."""
    there, back = (
        Pose(cloud.axes[1].T / cloud.axes[0], np.zeros((1, cloud.dimensions)))
        for cloud in (moving, still)
    )
    whitened = Cloud(there(moving.points)), Cloud(back(still.points))
    for poses, shares in by_details(*whitened, "affine", hands):
        yield there.then(poses).then(back.inverse()), shares


def _lengths(vectors: Reals) -> Reals:
    return np.asarray(np.sqrt(np.einsum("...k,...k->...", vectors, vectors)))


def _unit(vectors: Reals) -> Reals:
    return vectors / (_lengths(vectors)[..., None] + _TINY)


def _frames(corners: Reals) -> Reals:
    """Right-handed axes as rows: along a triangle's longer arm, and then across it."""
    along = _unit(corners[..., 2, :] - corners[..., 0, :])
    if corners.shape[-1] == 2:
        return np.stack([along, along[..., ::-1] * [-1, 1]], -2)
    normal = _unit(np.cross(along, corners[..., 1, :] - corners[..., 0, :]))
    return np.stack([along, np.cross(normal, along), normal], -2)


def _sides(corners: Reals) -> Reals:
    return _lengths(corners - corners.take([2, 0, 1], -2))


class _Search:
    def __init__(self, moving: Cloud, still: Cloud, motion: str) -> None:
        self.moving, self.still, self.motion = moving, still, motion
        around = still.around[0][:, : _CORNERS + 1]
        choices = [(0, *arms) for arms in combinations(range(1, around.shape[1]), 2)]
        self.triangles = around[:, choices].reshape(-1, 3)
        self.shapes = np.empty((len(self.triangles), 3))
        for part in pieces(len(self.triangles), _TRIANGLE):
            self.shapes[part] = self._shapes(still.points.take(self.triangles[part], 0))
        self.squares = _lengths(self.shapes) ** 2

    def _shapes(self, corners: Reals) -> Reals:
        sides = _sides(corners)
        return sides if self.motion == "rigid" else _unit(sides)

    def _closeness(self, poses: Pose, scales: Reals, points: Reals) -> tuple[Reals, Indices]:
        """From 0 to 1 for each moved point, and the point that it is closest to."""
        reach = 3 * _NEAR * self.still.spacing
        closest, squares = self.still.nearest(poses(points), 1, limit=reach**2)
        unit = _NEAR * np.minimum(self.still.spacing, scales * self.moving.spacing)[:, None]
        return 1 / (1 + squares[..., 0] / (unit**2 + _TINY)) ** 2, closest[..., 0]

    def poses_around(self, anchors: Indices, hands: Reals) -> tuple[Pose, Reals]:
        points = self.moving.points
        orders = [np.argsort(_lengths(points - points[anchor])) for anchor in anchors]
        seeds = [(self._seeds(points[o[: _LAST_TRIAL[0]]], h), o, h) for o in orders for h in hands]
        owners = np.repeat(np.arange(len(seeds)), [len(poses.linear) for poses, _, _ in seeds])
        poses, hand = (
            stacked([poses for poses, _, _ in seeds]),
            np.array([s[2] for s in seeds])[owners],
        )
        for step in range(max(0, int(np.log2(len(points) / _FIRST))) + 4):
            sample = spread_out(min(_FIRST << step, len(points)), _SAMPLE)
            reached = points[np.array([order[sample] for _, order, _ in seeds])[owners]]
            weights, closest = self._closeness(poses, poses.scale, reached)
            poses = fitted(reached, self.still.points[closest], weights, self.motion, hand)
        return poses, self._closeness(poses, poses.scale, reached)[0].mean(1)

    def _seeds(self, outward: Reals, hand: float) -> Pose:
        """The best ways to lay the first three points on a triangle, as the others judge them."""
        triangle = outward[:3]
        unlike = self.squares - self.shapes @ (2 * self._shapes(triangle))
        count = min(max(_ALIKE, int(_ALIKE_SHARE * len(unlike))), len(unlike))
        alike = self.triangles.take(np.argpartition(unlike, count - 1)[:count], 0)
        targets = self.still.points.take(alike, 0)
        scales = np.ones(count)
        if self.motion != "rigid":
            scales = (_sides(targets).sum(1) + _TINY) / (_sides(triangle).sum() + _TINY)
        frames = _frames(np.concatenate([triangle[None], targets]))
        own = frames[0].T
        own[:, -1] *= hand
        linear = own @ frames[1:] * scales[:, None, None]
        shift = np.einsum("tcd->td", targets) / 3 - np.einsum("c,tcd->td", triangle.mean(0), linear)
        return self._judged(Pose(linear, shift[:, None]), scales, outward, hand)

    def _judged(self, poses: Pose, scales: Reals, outward: Reals, hand: float) -> Pose:
        def best(poses: Pose, scales: Reals, probes: int, kept: int) -> Indices:
            scores = self._closeness(poses, scales, outward[:probes])[0].sum(1)
            return np.argsort(-scores, kind="stable")[:kept]

        more = max(1, len(scales) // _ALIKE)
        for probes, kept in _TRIALS:
            rows = best(poses, scales, probes, kept * more)
            poses, scales = poses.at(rows), scales[rows]
        # Three points give a shaky pose, so those that are left are steadied before the last cut.
        weights, closest = self._closeness(poses, scales, near := outward[: _TRIALS[-1][0]])
        motion = "rigid" if self.motion == "rigid" else "similarity"
        poses = fitted(near, self.still.points[closest], weights, motion, np.array(hand))
        return poses.at(best(poses, poses.scale, *_LAST_TRIAL))
