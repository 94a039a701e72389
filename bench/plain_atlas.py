"""The atlas that a lab writes for itself, as a peer: a Gaussian per cell and a linear assignment.

It lays the principal axes on each other, tries 24 turns about the longest, and refines them by
affine iterated closest points. It suits long animals in 3-D with no cell missing in training.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from .instance import Indices, Reals

_ROLLS, _STEPS, _FINALISTS, _ASSIGNMENTS = 12, 6, 3, 5


def _affine(source: Reals, target: Reals, points: Reals) -> Reals:
    """`points`, under the affine map that best takes `source` to `target`."""
    fit = np.linalg.lstsq(np.c_[source, np.ones(len(source))], target, rcond=None)[0]
    return np.asarray(points @ fit[:-1] + fit[-1])


def _upright(points: Reals) -> Reals:
    """Along the principal axes, with a deviation of 1 along the longest."""
    centred = points - points.mean(0)
    axes = np.linalg.svd(centred, full_matrices=False)[2]
    turned = centred @ axes.T * [1, 1, np.linalg.det(axes)]
    return np.asarray(turned / turned[:, 0].std())


class PlainAtlas:
    def __init__(self, specimens: Reals) -> None:
        self.mean = _upright(specimens[0])
        for _ in range(3):
            aligned = np.array([_affine(points, self.mean, points) for points in specimens])
            self.mean = _upright(aligned.mean(0))
        aligned = np.array([_affine(points, self.mean, points) for points in specimens])
        self.mean, offsets = aligned.mean(0), aligned - aligned.mean(0)
        covariances = np.einsum("ska,skb->kab", offsets, offsets) / len(offsets)
        self.whiteners = np.linalg.cholesky(np.linalg.inv(covariances))
        self.usual = np.linalg.cholesky(np.linalg.inv(covariances.mean(0)))

    def label(self, points: Reals) -> Indices:
        upright, tree, starts = _upright(points), KDTree(self.mean @ self.usual), []
        for angle in np.arange(_ROLLS) * 2 * np.pi / _ROLLS:
            cos, sin = np.cos(angle), np.sin(angle)
            for end in 1, -1:
                moved = upright @ [[end, 0, 0], [0, end * cos, sin], [0, -end * sin, cos]]
                for _ in range(_STEPS):
                    distances, closest = tree.query(moved @ self.usual)
                    moved = _affine(moved, self.mean[closest], moved)
                starts.append((distances.mean(), moved))
        starts.sort(key=lambda start: start[0])
        finals = [self._assigned(moved) for _, moved in starts[:_FINALISTS]]
        return min(finals, key=lambda final: final[0])[1]

    def _assigned(self, moved: Reals) -> tuple[float, Indices]:
        for _ in range(_ASSIGNMENTS):
            costs = (((moved - self.mean[:, None]) @ self.whiteners) ** 2).sum(2)
            cells, points = linear_sum_assignment(costs)
            moved = _affine(moved[points], self.mean[cells], moved)
        labels = np.full(len(moved), -1)
        labels[points] = cells
        return float(costs[cells, points].sum()), labels
