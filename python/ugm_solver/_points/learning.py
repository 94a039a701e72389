"""Learns from specimens whose points are named."""

from typing import NamedTuple

import numpy as np

from .._input.convert import Reals
from .._input.pace import heed, pieces
from .bends import Fields, beside_pose
from .cloud import Cloud, Frame
from .noise import OFFSET, PRIOR_SPECIMENS, Seen, covariances
from .pose import LEAST_POINTS, fitted
from .springs import Springs, learned_springs
from .template import Template

_ROUNDS = 4  # of each estimate that is iterated; the last changes little
_GUESSED_NOISE, _GUESSED_BEND = 0.25, 0.5  # in spacings: all that a single specimen goes by
_MIRRORED = 0.5  # a specimen is a mirror image if that leaves less than this share of its error


class Knowledge(NamedTuple):
    template: Template
    springs: Springs
    mirrored: bool
    """Whether some specimens were mirror images of the others."""


def learned(specimens: Reals) -> Knowledge:
    """`specimens` is (count, k, d), with rows of NaN."""
    seen, (count, _, d) = ~np.isnan(specimens[..., 0]), specimens.shape
    aligned, mean, mirrored = _aligned(specimens, seen)
    fields = Fields.over(Cloud(mean))(mean)
    bends, heights, left, noise = _split(np.where(seen[..., None], aligned - mean, 0), seen, fields)

    flat, usual = bends.reshape(count, -1), np.diag(np.tile(heights, fields.shape[1]))
    covariance = (flat.T @ flat + PRIOR_SPECIMENS * usual) / (count - 1 + PRIOR_SPECIMENS)
    root = beside_pose(mean, fields, "similarity") @ np.linalg.cholesky(covariance)
    # The modes are the principal components of the moves that the bends cause.
    components = np.linalg.eigh(root.T @ np.kron(fields.T @ fields, np.eye(d)) @ root)[1]
    mixing = (root @ components[:, ::-1]).reshape(fields.shape[1], d, -1)

    presence = (seen.sum(0) + 1) / (count + 1)
    own = covariances(left, seen, np.diag(noise))
    template = Template(mean, fields, mixing, own, presence, learned=True)
    return Knowledge(template, learned_springs(mean, own, left, seen), mirrored)


def _aligned(specimens: Reals, seen: Seen) -> tuple[Reals, Reals, bool]:
    """Generalised Procrustes analysis: the specimens in one frame, and their mean."""
    own = np.zeros_like(specimens)
    for index, (points, rows) in enumerate(zip(specimens, seen, strict=True)):
        heed()
        if not np.ptp(points[rows], axis=0).any():
            raise ValueError(f"the points of specimens[{index}] are all in one place")
        within = Frame.around(points[rows]).entered(points[rows])
        own[index, rows] = within / Cloud(within).spacing
    first = seen.sum(1).argmax()
    mean, placed, rounds, joined = own[first], seen[first], 0, 0
    while rounds < _ROUNDS:
        shared = seen & placed
        joins = shared.sum(1) >= LEAST_POINTS
        if joined == joins.sum() < len(own):
            raise ValueError(
                f"specimens[{joins.argmin()}] cannot be laid on specimens[{first}]: it shares "
                f"fewer than {LEAST_POINTS} points with those that can"
            )
        joining = np.flatnonzero(joins)
        groups = (joining[part] for part in pieces(len(joining), OFFSET * len(mean)))
        laid = [_laid_on(mean, own[rows], shared[rows] * 1.0) for rows in groups]
        aligned, hands = map(np.concatenate, zip(*laid, strict=True))
        counts, joined = seen[joins].sum(0), joins.sum()
        mean = (aligned * seen[joins, :, None]).sum(0) / np.maximum(counts, 1)[:, None]
        placed, rounds = counts > 0, rounds + (joined == len(own))
    cloud = Cloud(mean)
    upright = cloud.axes[1].T / cloud.spacing
    upright[:, -1] *= 1 if hands.sum() >= 0 else -1
    centre = mean.mean(0)
    return (aligned - centre) @ upright, (mean - centre) @ upright, bool(np.ptp(hands))


def _laid_on(mean: Reals, specimens: Reals, weights: Reals) -> tuple[Reals, Reals]:
    """The specimens in the mean's frame, and -1 for those that had to be mirrored."""
    ones = np.ones(len(specimens))
    plain, mirror = (
        (
            ((fitted(mean, specimens, weights, "similarity", hand)(mean) - specimens) ** 2).sum(2)
            * weights
        ).sum(1)
        for hand in (ones, -ones)
    )
    hands = np.where(mirror + _GUESSED_NOISE**2 * weights.sum(1) < _MIRRORED * plain, -1.0, 1.0)
    return fitted(mean, specimens, weights, "similarity", hands).inverse()(specimens), hands


def _split(offsets: Reals, seen: Seen, fields: Reals) -> tuple[Reals, Reals, Reals, Reals]:
    """Each specimen's bend and what that leaves, each with its variance along each axis.

    This is ridge regression, in turns with estimates of the two variances (MacKay 1992).
    """
    d, free = offsets.shape[2], 1 - 1 / len(offsets)  # the mean has taken one specimen's worth
    noise, heights = np.full(d, _GUESSED_NOISE**2), np.full(d, _GUESSED_BEND**2)
    solved = []
    for rows in seen:
        heed()
        solved.append(np.linalg.eigh(fields[rows].T @ fields[rows]))
    spectra, bases = map(np.array, zip(*solved, strict=True))
    spectra = np.maximum(spectra, 0)[..., None]
    for _ in range(_ROUNDS):
        heed()
        damped = spectra + noise / heights
        bends = bases @ (np.swapaxes(bases, 1, 2) @ (fields.T @ offsets) / damped)
        left = np.where(seen[..., None], offsets - fields @ bends, 0)
        used = (spectra / damped).sum((0, 1))
        heights = ((bends**2).sum((0, 1)) + _GUESSED_BEND**2) / (used * free + 1)
        noise = ((left**2).sum((0, 1)) + _GUESSED_NOISE**2) / ((seen.sum() - used) * free + 1)
    return bends, heights, left * np.sqrt(seen.sum() / np.maximum(seen.sum() - used, 1)), noise
