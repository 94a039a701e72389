"""Affinities between the points of two pictures, from frozen features and geometry alone.

Places are complex numbers here, so that a turn with a change of scale is one product.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.spatial import KDTree
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import normalize

from ..data.frames import clipped, frame
from ..data.landmarks import Box, Ids, Landmarks, Points
from ..data.samples import as_box
from .assignment import Affinities, Reals, Rules, assign, compose
from .backbone import Backbone, interpolate
from .confidence import log_odds
from .landmarks.shapes import Places, places_of
from .memory import Memory

BACKBONE, SIZE = "facebook/dinov2-small", 336

# These were chosen on Willow's training images. Lengths are shares of the picture's side.
_SHARPNESS, _COSINE_WEIGHT, _USUAL_COSINE = 25, 3, 0.6
_COMMON_SHARPNESS, _USUAL_COMMONNESS = 10, 12  # a point that looks like many places is no keypoint
_PRICE, _EDGE_WEIGHT = 3, 0.2  # what a match must gain, and what its edges count
_BONUS = {True: 4.0, False: 1.5}  # per point for matching all, if the counts are equal or not
_SLACK, _STRETCH = 0.02, 0.1  # of an edge: a length, and a share of its own
_WORST_EDGE, _UNLIKE = -6, -30
_SMALL = 0.25  # points that span less than this in both pictures get a close-up
_SWEEPS = 100

_SEEDS, _JUDGES = 24, 40  # matches that propose poses, two by two, and points that score them
_FIT = 0.025  # how far from its partner a point may land under the right pose
_TURN, _ZOOM, _ODD_POSE = 0.3, 0.5, 16  # usual differences; the price of any turn, or a mirror
_STIFFNESS = 0.05  # keeps the affine map near a similarity
_ALL_EDGES = 32  # more points than this are joined to their neighbours only


class Seen(NamedTuple):
    cells: Tensor  # unit features of the whole frame, one row per cell
    features: Tensor  # those of the points
    places: Places  # in a frame of area 1


class Paired(NamedTuple):
    labels: Ids
    confidence: NDArray[np.float64]
    energies: tuple[Reals, Reals]


class Untrained:
    def __init__(self, backbone: Backbone) -> None:
        self.backbone, self.maps = backbone, Memory[Tensor]()

    def match(self, first: Landmarks[Image], second: Landmarks[Image]) -> Paired:
        objects = first, second
        if all(closer := [_close_up(each) for each in objects]):
            objects = replace(first, box=closer[0]), replace(second, box=closer[1])
        return paired(*map(self.see, objects))

    def see(self, marked: Landmarks[Image]) -> Seen:
        image, positions = frame(marked.image, marked.points, marked.box, SIZE)
        (cells,) = self.maps.map(
            lambda new: normalize(self.backbone.see(new).late.float(), dim=3).cpu(), [image]
        )
        features = interpolate(cells[None], torch.tensor(positions[None], dtype=torch.float32))[0]
        sides = np.array(clipped(marked.box, marked.image.size)[2:])
        places = places_of(positions * sides / sides.prod() ** 0.5)
        return Seen(cells.flatten(0, 1), normalize(features), places)


def _close_up(marked: Landmarks[Image]) -> Box | None:
    """A box for points that take up little of their picture."""
    if marked.box or len(marked.points) < 3:
        return marked.box
    points = marked.points.clip(0, marked.image.size)
    low, high = points.min(0), points.max(0)
    if not 8 <= (extent := max(high - low)) <= _SMALL * max(marked.image.size):
        return None
    return as_box([*((low + high) / 2 - extent), 2 * extent, 2 * extent])


def paired(first: Seen, second: Seen) -> Paired:
    """The smaller set is matched into the larger, so the order of the two does not matter."""
    count, others = len(first.places), len(second.places)
    if count > others:
        back = paired(second, first)
        labels = compose(np.arange(count), back.labels)
        return Paired(labels, np.r_[back.confidence, 0][labels], back.energies[::-1])
    image = affinities(first, second)
    rules = Rules("priced", -_PRICE, _EDGE_WEIGHT, count * _BONUS[count == others])
    (labels,) = assign([image], rules, _SWEEPS)
    energies = image.energies, -image.nodes.max(0, initial=_UNLIKE)
    return Paired(labels, expit(log_odds(image, labels, rules)), energies)


def affinities(seen: Seen, target: Seen) -> Affinities:
    nodes, there = _likeness(seen, target), target.places
    here, scale = _overlaid(nodes, seen.places, there) if nodes.size else (seen.places, 1.0)
    here, there = here / scale**0.5, there / scale**0.5
    sparse = len(there) > _ALL_EDGES
    edges, targets = _edges(here, 3 if sparse else _ALL_EDGES), _edges(there, 6 if sparse else 99)
    targets = np.concatenate([targets, targets[:, ::-1]])
    first, second = (
        np.diff(places[pairs]).astype(np.complex64)
        for places, pairs in [(here, edges), (there, targets)]
    )
    variance = _SLACK**2 + _STRETCH**2 * (abs(first) ** 2 + abs(second.T) ** 2) / 2
    evidence = _closeness(first - second.T, variance) + np.float32(np.log(0.1))
    if sparse:  # most pairs of targets have no edge, and that must not look better than a poor one
        nodes = nodes + _closeness(here[:, None] - there, _FIT**2) + np.log(_FIT**2) + _PRICE
    evidence = evidence.clip(0 if sparse else _WORST_EDGE)
    return Affinities(nodes, evidence, -nodes.max(1, initial=_UNLIKE), edges, targets)


def _likeness(first: Seen, second: Seen) -> Reals:
    """How much more like each other two points look than like the rest of the other's picture."""

    def background(own: Seen, other: Seen) -> Tensor:
        rivals = (_SHARPNESS * own.features @ other.cells.T).logsumexp(1) - np.log(len(other.cells))
        common = (_COMMON_SHARPNESS * own.features @ own.cells.T).logsumexp(1)
        usual = common.numpy().min(initial=np.inf).clip(_USUAL_COMMONNESS)  # or the rarest point's
        return rivals / 2 + common - usual  # type: ignore[no-any-return]

    cosines = first.features @ second.features.T
    likeness = _SHARPNESS * cosines + _COSINE_WEIGHT * (cosines - _USUAL_COSINE)
    return (likeness - background(first, second)[:, None] - background(second, first)).numpy()


def _closeness(misses: NDArray[np.complexfloating], variance: float | Reals) -> Reals:
    """A log-density with heavy tails, up to a constant."""
    return -np.log(variance) - 3 * np.log1p(abs(misses) ** 2 / (4 * variance))  # type: ignore[no-any-return]


def _edges(places: Places, neighbours: int) -> Ids:
    """Each once, from the lower index to the higher."""
    if (count := len(places)) < 2:
        return np.zeros((0, 2), np.int64)
    points = np.c_[places.real, places.imag]
    near = KDTree(points).query(points, min(count, neighbours + 1))[1]
    pairs = np.sort(np.c_[np.repeat(np.arange(count), near.shape[1]), near.ravel()])
    return np.unique(pairs[pairs[:, 0] < pairs[:, 1]], axis=0)


def _support(likeness: Reals, moved: Places, there: Places, scales: float | Points) -> Reals:
    """The log-odds of each match under a pose, or under each of several."""
    misses = (moved[..., None] - there) / np.sqrt(scales)
    return 0.7 * likeness + _closeness(misses, _FIT**2) - 4


def _overlaid(likeness: Reals, here: Places, there: Places) -> tuple[Places, float]:
    """The points under the affine map that the most good matches agree on, and its scale."""
    i, j = np.unravel_index(np.argsort(-likeness, None, "stable")[:_SEEDS], likeness.shape)
    u, v = np.nonzero(np.triu((here[i][:, None] != here[i]) & (there[j][:, None] != there[j])))
    judges, poses = np.argsort(-likeness.max(1), kind="stable")[:_JUDGES], []
    for side, price in (here, 0), (-here.conj(), _ODD_POSE):
        turns = np.r_[1, (there[j[u]] - there[j[v]]) / (side[i[u]] - side[i[v]])]
        shifts = np.r_[0, there[j[u]] - turns[1:] * side[i[u]]]
        moved, scales = turns[:, None] * side[judges] + shifts[:, None], abs(turns)
        gains = _support(likeness[judges], moved, there, scales[:, None, None]).clip(0)
        scores = np.minimum(gains.max(2).sum(1), gains.max(1).sum(1)) - price
        scores -= (np.angle(turns) ** 2 / _TURN**2 / 2).clip(max=_ODD_POSE)
        best = (scores := scores - np.log(scales) ** 2 / _ZOOM**2 / 2).argmax()
        poses.append((scores[best], side, turns[best], shifts[best]))
    _, side, turn, shift = max(poses, key=lambda pose: pose[0])
    rows, start = np.c_[side.real, side.imag, np.ones(len(side))], [turn, 1j * turn, shift]
    moved, stiffness = rows @ start, np.diag([_STIFFNESS, _STIFFNESS, 1e-3])
    for _ in range(3):
        odds = np.exp(_support(likeness, moved, there, abs(turn)).astype(float))
        weights = odds / (1 + odds.sum(0) + odds.sum(1)[:, None] - odds)
        normal = rows.T @ (weights.sum(1)[:, None] * rows) + stiffness
        moved = rows @ np.linalg.solve(normal, rows.T @ (weights @ there) + stiffness @ start)
    return moved, abs(turn)
