"""A trained model, ready to match keypoints."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image

from .data.frames import box_around, frame
from .data.points import as_points
from .data.samples import Box, Ids, Points, as_box
from .devices import pick_device
from .io.images import as_image
from .model.assignment import Reals, compose
from .model.head import Labeling
from .model.routing import Router
from .runs import Run
from .weights import read_heads

_GRAPHS = 8  # per batch


@dataclass(frozen=True, eq=False)
class Match:
    labels: Ids
    """For each point of the first image, its index among the second's points, or -1."""
    universe1: Ids
    """The universe node of each point of the first image, or -1 for an outlier."""
    universe2: Ids
    energies1: Reals
    """The higher, the less a point looks like any keypoint."""
    energies2: Reals
    confidence: NDArray[np.float64]
    """For each of `labels`, from 0 to 1. It is 0 where there is no match."""

    @classmethod
    def between(cls, a: Labeling, b: Labeling) -> "Match":
        labels = compose(a.nodes, b.nodes)
        confidence = a.sure * np.r_[b.sure, 0][labels]
        return cls(labels, a.nodes, b.nodes, a.image.energies, b.image.energies, confidence)


class Matcher:
    """Points are (x, y) in pixels from the top left corner of the image as a viewer shows it."""

    def __init__(self, run: Run, device: torch.device) -> None:
        self.run, self.device = run, device
        self.heads = read_heads(run, device)  # the run's own, then one for each added class
        self.router, self.frame_size = Router(self.heads), self.heads[0].frame_size

    @property
    def classes(self) -> list[str]:
        """The kinds of object that it has been trained on."""
        return [name for head in self.heads for name in head.exemplars]

    def match(
        self,
        image1: Any,
        points1: Any,
        image2: Any,
        points2: Any,
        *,
        box1: Any = None,
        box2: Any = None,
    ) -> Match:
        """Matches two objects of one class. A box is (x, y, width, height) around the object."""
        objects = [(image1, points1, box1, "1"), (image2, points2, box2, "2")]
        return Match.between(*self._label(objects))

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """One universe labeling for each of several objects of one class."""
        boxes = [None] * len(images) if boxes is None else boxes
        if not len(images) == len(points) == len(boxes):
            raise ValueError(
                f"got {len(images)} images, {len(points)} sets of points and {len(boxes)} boxes"
            )
        objects = [(images[k], points[k], boxes[k], f"[{k}]") for k in range(len(images))]
        return [labeling.nodes for labeling in self._label(objects)] if objects else []

    def _label(self, objects: Sequence[tuple[Any, Any, Any, str]]) -> Iterator[Labeling]:
        """Only a few images are in memory at a time."""
        positions: dict[int, Points] = {}

        def images() -> Iterator[Image]:
            for k, each in enumerate(objects):
                image, positions[k] = self._view(*each)
                yield image

        head = self.router.choose(self.router.evidence(images(), len(objects)))
        graphs = [head.graph(sight, positions[k]) for k, sight in enumerate(head.look(images()))]
        whole = torch.cat([graph.whole for graph in graphs]).mean(0, keepdim=True)
        for graph in graphs:  # every batch then sees the class that all the images show
            graph.whole = whole
        for k in range(0, len(graphs), _GRAPHS):
            yield from head.label(graphs[k : k + _GRAPHS])

    def _view(self, image: Any, points: Any, box: Any, which: str) -> tuple[Image, Points]:
        points, image = as_points(points, f"points{which}"), as_image(image, f"image{which}")
        size = np.array(image.size)
        if (far := (abs(points - size / 2) > size).any(1)).any():
            raise ValueError(
                f"points{which} has {points[far][0]}, far outside its image of "
                f"{size[0]} x {size[1]}; expected x and y in pixels"
            )
        if len(points) > 2 and points.max() <= 1 < min(size) and np.ptp(points) > 0:
            raise ValueError(f"points{which} are all between 0 and 1; expected x and y in pixels")
        region: Box | None = box_around(points, image) if self.run.cropped else None
        if box is not None:
            try:
                region = as_box(box)
            except (TypeError, ValueError):
                raise ValueError(f"box{which} must be (x, y, width, height), not {box!r}") from None
        return frame(image, points, region, self.frame_size)


def load(run: str | os.PathLike[str], device: str | torch.device | None = None) -> Matcher:
    """Opens a run folder, on a CUDA device if there is one and no other is named."""
    return Matcher(Run.open(Path(run)), pick_device(device))
