"""Part maps say how much each cell of a picture shows of each part of an object. A matched filter
lays the parts' usual arrangement on them in every pose. Places and lengths are in cells."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import gaussian_filter, maximum_filter
from torch.nn.functional import grid_sample

from ..assignment import Reals
from .shapes import Places, Pose, points_of

_PARTS, _LEAST_GAP = 8, 0.15  # the most, and how far apart as a share of the object's length
_WIDTH = 0.13  # a part's deviation, as such a share
_LEAST_WIDTH = 0.45
_TURNS = 24
_SHAPELESS = 2.5  # a shorter object shows too little of its pose for that many
_BATCH = 4096  # centres that are tried at once
_NEAR = 0.3  # in lengths, and in their logarithm
_SAME = 0.6  # the share of one object's parts that lie on another's if the two are one


class Detection(NamedTuple):
    pose: Pose  # of the mean shape, at a length of 1
    strength: float  # how high the maps are under its parts; at most about 1
    rival: Pose  # the best one there of the other handedness
    lead: float  # over that, as a share of its strength


def parts_of(shape: Places) -> Places:
    """Places that are spread evenly over a shape of length 1: keypoints, and midpoints of two."""
    places = _midpoints(shape[np.isfinite(shape)])
    chosen = [places[abs(places - places.mean()).argmax()]]
    while len(chosen) < _PARTS:
        if (gaps := abs(places[:, None] - chosen).min(1)).max() < _LEAST_GAP:
            break
        chosen.append(places[gaps.argmax()])
    return np.array(chosen)


def _width(length: float) -> float:
    return float(np.hypot(_WIDTH * length, _LEAST_WIDTH))


def drawn(parts: Places, pose: Pose, cells: tuple[int, ...]) -> Reals:
    """(rows, columns, parts): the maps of one object."""
    rows, columns = np.indices(cells[:2]) + 0.5
    distances = abs((columns + 1j * rows)[..., None] - pose(parts))
    return np.asarray(np.exp(-0.5 * (distances / _width(abs(pose.turn))) ** 2, dtype=np.float32))


def coincide(parts: Places, first: Pose, second: Pose) -> bool:
    """Whether the shorter of two objects lies on the other, in any unit of length."""
    short, long = sorted((first, second), key=lambda pose: abs(pose.turn))
    gaps = abs(short(parts)[:, None] - long(_midpoints(parts))).min(1)
    return bool((gaps < _WIDTH * abs(long.turn)).mean() >= _SAME)


def _midpoints(places: Places) -> Places:
    """Of every two, and the places themselves."""
    return ((places + places[:, None]) / 2).ravel()


def _strengths(maps: Reals, places: Places, length: float) -> Reals:
    """`places` is (parts, poses, centres), and the result lacks its first axis."""
    width = _width(length)
    soft = torch.from_numpy(gaussian_filter(maps, (width, width, 0), mode="constant"))
    grid = torch.tensor(2 * points_of(places) / maps.shape[1::-1] - 1, dtype=torch.float32)
    heights = grid_sample(soft.permute(2, 0, 1)[:, None], grid, align_corners=False)
    return np.asarray(2 * heights.mean(0)[0])  # smoothing halves a peak of that width


def _peaks(maps: Reals, parts: Places, length: float, least: float) -> Iterator[Detection]:
    step = max(0.5, length / 14)
    rows, columns = np.meshgrid(*(np.arange(0, n, step) for n in maps.shape[:2]), indexing="ij")
    lit = maximum_filter(maps.max(2), 1 + 2 * round(length / 6)) > least
    centres = (columns + 1j * rows)[tried := lit[rows.astype(int), columns.astype(int)]]
    if not len(centres):
        return
    count = _TURNS if length > _SHAPELESS else _TURNS // 3
    turns = length * np.exp(2j * np.pi * np.arange(count) / count)
    offsets = np.concatenate([side[:, None] * turns for side in (parts, parts.conj())], 1)
    batches = np.array_split(centres, -(-len(centres) // _BATCH))
    found = np.hstack([_strengths(maps, offsets[..., None] + own, length) for own in batches])
    found = found.reshape(2, count, -1)
    best = np.zeros(tried.shape)
    best[tried] = found.max((0, 1))
    for k in np.flatnonzero(((best == maximum_filter(best, 3)) & (best >= least))[tried]):
        heights, angles = found[..., k].max(1), found[..., k].argmax(1)
        poses = [Pose(turns[angle], centres[k], side == 1) for side, angle in enumerate(angles)]
        side, lead = int(heights.argmax()), float(1 - heights.min() / heights.max())
        yield Detection(poses[side], float(heights[side]), poses[1 - side], lead)


def _at_own_size(peaks: list[Detection]) -> list[Detection]:
    """Those that explain more than any of about their place and size. Beyond that, the larger must
    not win: it may lie across two objects."""
    centres = np.array([peak.pose.shift for peak in peaks])
    lengths = np.array([abs(peak.pose.turn) for peak in peaks])
    gains = np.array([peak.strength * _width(abs(peak.pose.turn)) for peak in peaks])

    def is_best(k: int) -> bool:
        near = abs(centres - centres[k]) <= max(_NEAR * lengths[k], 0.75)
        return bool(gains[k] >= gains[near & (abs(np.log(lengths / lengths[k])) < _NEAR)].max())

    return [peak for k, peak in enumerate(peaks) if is_best(k)]


def _precedence(peak: Detection) -> float:
    """Of two that are about as strong, the smaller may be a part of the larger."""
    return float(peak.strength * _width(abs(peak.pose.turn)) ** 0.25)


def detections(
    maps: Reals, parts: Places, lengths: Iterable[float], least: float
) -> Iterator[Detection]:
    """The strongest come first. Each must still be strong in what the others leave."""
    maps = maps.clip(0)
    peaks = [peak for length in lengths for peak in _peaks(maps, parts, length, least)]
    taken: list[Pose] = []
    for peak in sorted(_at_own_size(peaks), key=_precedence, reverse=True):
        pose = peak.pose
        if any(coincide(parts, pose, other) for other in taken):
            continue
        if _strengths(maps, pose(parts)[:, None, None], abs(pose.turn)).item() >= least:
            yield peak
            taken.append(pose)
            maps = maps * (1 - 2 * drawn(parts, pose, maps.shape)).clip(0)
