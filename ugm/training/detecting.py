"""Learns a class's detector, by ridge regression on small views of its objects in every pose."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageEnhance

from ..data.samples import Sample
from ..io.images import image_size
from ..io.tensors import Tensors, cached
from ..model.assignment import Reals
from ..model.backbone import Backbone
from ..model.landmarks.detector import CELL, CLOSE_UP, Detector, appearance, features
from ..model.landmarks.parts import drawn, parts_of
from ..model.landmarks.prior import ShapePrior
from ..model.landmarks.shapes import Pose, laid, length_of, places_of
from ..model.landmarks.views import View
from ..progress import progress
from .held_out import Reader

_VERSION = 1  # of how views are drawn
_LONGEST = 11  # cells, of an object in a view; the shortest has one
_ELSEWHERE = 0.12  # the share of views that show any part of the picture
_RIDGE = 0.1
_PROBES = 24  # views in which the usual strength, likeness and stretch are measured
_GOLDEN = 0.618  # steps by this share spread any number of values evenly


def _border(image: Image.Image) -> tuple[int, ...]:
    """The usual colour along its edge."""
    small = np.asarray(image.resize((32, 32), Image.Resampling.NEAREST))
    edge = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    return tuple(np.median(edge, 0).astype(int).tolist())


def _view(backbone: Backbone, image: Image.Image, sample: Sample, name: str, k: int) -> Tensors:
    """Its features, and the pose that takes its cells to the picture's pixels."""
    rng, places = np.random.default_rng([k, *name.encode()]), places_of(sample.points)
    length = _LONGEST ** ((int(name[:4], 16) / 2**16 + _GOLDEN * k) % 1)
    turn = np.exp(2j * np.pi * rng.random()) if rng.random() < 0.7 else 1
    grid = Pose(turn * length_of(places) / length, 0, rng.random() < 0.5)
    within = CLOSE_UP / 2 + rng.uniform(-1, 1, 2) * max(1, (CLOSE_UP - length) / 2)
    centre = complex(*rng.uniform(0, image.size)) if rng.random() < _ELSEWHERE else places.mean()
    grid = grid._replace(shift=complex(centre - grid(places_of(within))))
    fill = _border(image) if rng.random() < 0.6 else "grey"
    shown = View.posed(complex(CLOSE_UP, CLOSE_UP), grid).show(image, CELL * CLOSE_UP, fill)
    if rng.random() < 0.25:  # as a small object is when it is enlarged
        shown = shown.reduce(int(rng.integers(2, 5))).resize(shown.size, Image.Resampling.BICUBIC)
    for quality in ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color:
        shown = quality(shown).enhance(rng.uniform(0.7, 1.3))
    numbers = [grid.turn.real, grid.turn.imag, grid.shift.real, grid.shift.imag, grid.mirrored]
    cells = torch.from_numpy(features(backbone, [shown])[0]).half()
    return {"cells": cells, "grid": torch.tensor(np.array(numbers, float))}


def _views(
    backbone: Backbone, samples: Sequence[Sample], each: int, folder: Path, read: Reader
) -> Iterator[tuple[Sample, Reals, Pose]]:
    """With the pose from pixels to cells. They are kept on disk, for when a run learns more."""
    for sample in progress(samples, "detector"):
        content = sample.image.read_bytes() + repr((_VERSION, sample.points.tolist())).encode()
        name = hashlib.sha256(content).hexdigest()[:24]

        def make(k: int, sample: Sample = sample, name: str = name) -> Tensors:
            return _view(backbone, read(sample.image), sample, name, k)

        for k in range(each):
            view = cached(folder / "detector" / f"{name}-{k}.safetensors", partial(make, k))
            a, b, x, y, mirrored = view["grid"].tolist()
            grid = Pose(complex(a, b), complex(x, y), bool(mirrored))
            yield sample, view["cells"].float().numpy(), grid.inverse


def learn_detector(
    backbone: Backbone,
    prior: ShapePrior,
    samples: Sequence[Sample],
    views: int,
    folder: Path,
    read: Reader,
) -> Detector | None:
    """From all the objects of a class. None if they have no shape, as with a single keypoint."""
    shape = prior.mean
    fits = {sample: laid(shape, prior.places_of(sample)) for sample in samples}
    poses = {sample: pose for sample, pose in fits.items() if pose}
    if not (chosen := list(poses)[:: -(-len(poses) // views) or 1]):
        return None
    parts, inputs, targets, clear = parts_of(shape), [], [], []
    for sample, cells, inward in _views(backbone, chosen, -(-views // len(chosen)), folder, read):
        shown = [inward.after(pose) for s, pose in poses.items() if s.image == sample.image]
        inputs.append(cells)
        targets.append(np.max([drawn(parts, pose, cells.shape) for pose in shown], 0))
        pose = inward.after(poses[sample])
        if abs(pose.turn) > 3.5 and abs(pose.shift - (1 + 1j) * CLOSE_UP / 2) < 3:
            clear.append((cells, pose))
    if not clear:
        return None
    x, y = (np.reshape(own, (-1, own[0].shape[-1])) for own in (inputs, targets))
    weights = np.linalg.solve(x.T @ x / len(x) + _RIDGE * np.eye(x.shape[1]), x.T @ y / len(x))
    looks = np.array([appearance(cells, parts, pose) for cells, pose in clear])
    look = looks.mean(0) / np.linalg.norm(looks.mean(0))
    lengths = np.array([abs(poses[sample].turn) for sample in chosen])
    share = np.median(lengths / [np.prod(image_size(s.image)) ** 0.5 for s in chosen])
    detector = Detector(shape, weights.astype("f"), look, float(np.median(lengths)), float(share))
    probes = [(detector.in_close_up(cells), pose) for cells, pose in clear[:_PROBES]]
    if not (rows := [(d.strength, abs(pose.turn / d.pose.turn)) for d, pose in probes if d]):
        return None
    strength, stretch = np.median(rows, 0).tolist()
    likeness = float(np.median(looks @ look))
    return replace(detector, strength=strength, likeness=likeness, stretch=stretch)
