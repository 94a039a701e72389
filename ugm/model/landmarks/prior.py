"""What a run keeps of a class besides its weights: names, shapes and templates."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import torch

from ...data.frames import clipped
from ...data.landmarks import numbered
from ...data.samples import Sample
from ...io.images import as_image, image_size
from ...io.tensors import Tensors
from .shapes import Places, fitted, mean_shape, places_of, points_of
from .templates import Templates

_OBJECTS = 32  # per class; more improve a mean patch little
_PROBES, _LEAST_TOLERANCE = 8, 0.2
_PIXELS = 550  # a frame's side in the pixels of a template: about 12 to a cell of a heat map


@dataclass(frozen=True, eq=False)
class ShapePrior:
    names: list[str]
    sided: bool  # a mirror changes the keypoints' names, and training has shown such views
    shapes: Places  # of some training objects, in pixels from the corner of their frames
    frames: Places  # their width and height
    templates: Templates
    usual: float = 0  # the score of a training object's peaks; 0 if no pose is searched for

    @cached_property
    def tolerance(self) -> float:
        """The most misfit to the nearest training shape that is usual for a new object."""
        nearest = [0.0]
        for k, shape in enumerate(self.shapes[:_PROBES]):
            fits = (fitted(other, shape, robust=True) for other in np.delete(self.shapes, k, 0))
            nearest.append(min((fit[1] for fit in fits if fit), default=0))
        return max(_LEAST_TOLERANCE, 2 * max(nearest))

    @classmethod
    def learn(cls, samples: Sequence[Sample]) -> "ShapePrior":
        """From objects of one class."""
        count = max(sample.count for sample in samples)
        names = next((list(s.names) for s in samples if len(s.names) == count), None)
        chosen = samples[:: -(-len(samples) // _OBJECTS)]
        shapes = np.full((len(chosen), count), np.nan, complex)
        for shape, sample in zip(shapes, chosen, strict=True):
            shape[sample.ids] = places_of(sample.points)
        boxes = np.array([clipped(s.box, image_size(s.image)) for s in chosen])
        corners, frames = places_of(boxes[:, :2]), places_of(boxes[:, 2:])
        mean = mean_shape(shapes * _PIXELS / np.sqrt(frames.real * frames.imag)[:, None])
        mirror = chosen[0].mirror
        orders = [np.arange(count), *([mirror] if mirror and len(mirror) == count else [])]
        objects = ((as_image(s.image), shapes[k][np.array(orders)]) for k, s in enumerate(chosen))
        templates = Templates.learn(mean, objects)
        return cls(
            names or list(numbered(count)),
            bool(mirror),
            shapes - corners[:, None],
            frames,
            templates,
        )


def packed(priors: dict[str, ShapePrior]) -> tuple[Tensors, dict[str, Any]]:
    """As tensors and notes, for a head's file."""
    tensors = {}
    for name, prior in priors.items():
        arrays = {"shapes": prior.shapes, "frames": prior.frames} | vars(prior.templates)
        for key, array in arrays.items():
            real = points_of(array) if np.iscomplexobj(array) else array
            tensors[f"priors/{name}/{key}"] = torch.tensor(real, dtype=torch.float32)
    keys = "names", "sided", "usual"
    return tensors, {name: {key: vars(g)[key] for key in keys} for name, g in priors.items()}


def unpacked(tensors: Tensors, notes: dict[str, Any]) -> dict[str, ShapePrior]:
    """Takes its own out of `tensors`."""
    priors = {}
    for name, note in notes.items():
        keys = "shapes", "frames", *(field.name for field in fields(Templates))
        arrays = [tensors.pop(f"priors/{name}/{key}").numpy() for key in keys]
        shapes, frames, mean = (places_of(array.astype(float)) for array in arrays[:3])
        if not len(note["names"]) == shapes.shape[1] == len(mean) == len(arrays[3]):
            raise ValueError(f"the names of {name} do not fit its keypoints")
        names, templates = list(map(str, note["names"])), Templates(mean, *arrays[3:])
        priors[name] = ShapePrior(
            names, bool(note["sided"]), shapes, frames, templates, float(note["usual"])
        )
    return priors
