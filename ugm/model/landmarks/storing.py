"""Shape priors as tensors and notes, for a head's file."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import torch

from ...io.tensors import Tensors
from .detector import Detector
from .errors import HeldOut
from .prior import ShapePrior
from .shapes import places_of, points_of
from .templates import Templates

_PLACES = {"shapes", "frames", "shape", "rough"}  # the fields that hold complex numbers
_FOLDERS = {"templates": "", "errors": "errors/", "detector": "detector/"}


def _packed(record: Any, folder: str, tensors: Tensors) -> dict[str, Any]:
    notes = {}
    for name, value in ((field.name, getattr(record, field.name)) for field in fields(record)):
        if isinstance(value, np.ndarray):
            real = points_of(value) if name in _PLACES else value
            tensors[folder + name] = torch.tensor(real, dtype=torch.float32)
        elif is_dataclass(value):
            notes[name] = _packed(value, folder + _FOLDERS[name], tensors)
        else:
            notes[name] = value
    return notes


def packed(priors: dict[str, ShapePrior]) -> tuple[Tensors, dict[str, Any]]:
    tensors: Tensors = {}
    notes = {name: _packed(prior, f"priors/{name}/", tensors) for name, prior in priors.items()}
    return tensors, notes


def _unpacked(kind: Any, folder: str, tensors: Tensors, notes: dict[str, Any]) -> Any:
    values = dict(notes)
    for name in (field.name for field in fields(kind) if field.name not in notes):
        array = tensors.pop(folder + name).numpy()
        values[name] = places_of(array.astype(float)) if name in _PLACES else array
    for name, part in ("templates", Templates), ("errors", HeldOut), ("detector", Detector):
        if notes.get(name) is not None:
            values[name] = _unpacked(part, folder + _FOLDERS[name], tensors, values[name])
    return kind(**values)


def unpacked(tensors: Tensors, notes: dict[str, Any]) -> dict[str, ShapePrior]:
    """Takes its own out of `tensors`."""
    priors = {n: _unpacked(ShapePrior, f"priors/{n}/", tensors, own) for n, own in notes.items()}
    for name, prior in priors.items():
        rows = prior.names, prior.shapes.T, prior.templates.shape, prior.templates.patches
        if len({len(own) for own in (*rows, prior.errors.shown.T)}) > 1:
            raise ValueError(f"the names of {name} do not fit its keypoints")
    return priors
