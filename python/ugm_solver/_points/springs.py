"""Pairs of neighbours that stray together, and how one usually lies to the other."""

from typing import NamedTuple

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .cloud import Cloud
from .noise import OFFSET, PRIOR_SPECIMENS, Seen, covariances, whiteners

_POOL, _CHOSEN = 20, 6  # of its nearest, each point is tied to those that tell most about it
_NEARER = 0.5  # over the number of specimens: what a place in that order counts against this
_TIGHTER = 2 / 3  # a spring weighs more by this power of the volume that it saves
_HALF_NORMAL, _FAR = 0.8, 3  # the mean length of a whitened coordinate, and where it is cut off
_FREEDOM = 10  # of the offsets' t distribution
_REWARD = 16  # a spring earns this less its offset's surprise, and never below nothing


class Springs(NamedTuple):
    """The offset of edge (i, j) is i's from where it is expected, less j's."""

    edges: Indices
    axes: Reals
    """(E, d, d): whiteners whose columns lie along the offsets' principal axes."""
    centres: Reals
    """(E, d): the medians along those."""
    spreads: Reals
    """(E, 2, d): below the centre and above. Things that are named by their order are lopsided."""
    weights: Reals

    def tables(self, offsets: Reals) -> Reals:
        """From each point's (k, c, d) candidate offsets, each edge's (c, c) costs."""
        (i, j), d = self.edges.T, offsets.shape[2]
        one, two = offsets[i] @ self.axes - self.centres[:, None], offsets[j] @ self.axes
        squares = np.zeros((len(i), offsets.shape[1], offsets.shape[1]))
        for axis in range(d):
            apart = one[:, :, None, axis] - two[:, None, :, axis]
            below, above = self.spreads[:, :, axis].T[..., None, None]
            squares += np.maximum(apart / -below, apart / above) ** 2
        surprise = (_FREEDOM + d) / 2 * np.log1p(squares / _FREEDOM)
        return np.asarray(np.minimum(surprise - _REWARD, 0) * self.weights[:, None, None])

    def sums(self, values: Reals) -> Reals:
        """For each point, the weighted sum of its neighbours' values."""
        weighted = values[self.edges[:, ::-1]] * self.weights[:, None]
        return np.asarray(
            np.bincount(self.edges.ravel(), weighted.ravel(), len(values)), np.float64
        )

    def most_earned(self, count: int) -> Reals:
        """By each point, if the two ends share."""
        return self.sums(np.full(count, _REWARD / 2))


def learned_springs(mean: Reals, noise: Reals, left: Reals, seen: Seen) -> Springs:
    """`left` is what the bend leaves of each specimen, and `noise` its covariance."""

    def between(i: Indices, j: Indices) -> tuple[Reals, Reals, Reals]:
        """The offsets, their covariances, and the logarithm of the volume that those save."""
        both = seen[:, i] & seen[:, j]
        offsets, alone = np.empty((*both.shape, left.shape[2])), noise[i] + noise[j]
        for some in pieces(len(left), OFFSET * len(i)):
            offsets[some] = (left[some][:, i] - left[some][:, j]) * both[some, :, None]
        together = covariances(offsets, both, alone.mean(0))
        return offsets, together, np.linalg.slogdet(alone)[1] - np.linalg.slogdet(together)[1]

    own = np.arange(len(mean), dtype=np.int64)
    rounded = mean @ whiteners(noise.mean(0))
    near = Cloud(rounded).nearest(rounded, _POOL + 1)[0][:, 1:]
    told = np.column_stack([between(own, others)[2] for others in near.T])
    best = np.argsort(np.arange(near.shape[1]) * _NEARER / len(left) - told, kind="stable")
    chosen = np.take_along_axis(near, best[:, :_CHOSEN], 1)
    pairs = np.sort(np.c_[np.repeat(own, chosen.shape[1]), chosen.ravel()])
    edges = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)

    offsets, together, saved = between(*edges.T)
    variances, directions = np.linalg.eigh(together)
    axes, weights = directions / np.sqrt(variances)[:, None], np.exp(_TIGHTER * saved)
    there = (seen[:, edges[:, 0]] & seen[:, edges[:, 1]]).T[..., None]
    sides = [
        _sides(np.where(there[part], offsets[:, part].transpose(1, 0, 2) @ axes[part], np.nan))
        for part in pieces(len(edges), OFFSET * len(left))
    ]
    centres, spreads = map(np.concatenate, zip(*sides, strict=True))
    return Springs(edges, axes, centres, spreads, weights / weights.mean())


def _sides(along: Reals) -> tuple[Reals, Reals]:
    """The centres and spreads of (edges, specimens, d) whitened offsets, with NaN where missing."""
    centres = np.nanmedian(np.pad(along, [(0, 0), (0, PRIOR_SPECIMENS), (0, 0)]), 1)
    along = along - centres[:, None]
    prior = 2 * PRIOR_SPECIMENS
    spreads = [
        (np.minimum(abs(along), _FAR).sum(1, where=side) / _HALF_NORMAL + prior)
        / (side.sum(1) + prior)
        for side in (along < 0, along > 0)
    ]
    return centres, np.stack(spreads, 1)
