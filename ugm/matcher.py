"""A trained model, ready to match keypoints."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.special import expit
from torch import Tensor
from torch_geometric.data import Data

from .data.samples import Box, Ids, Points, as_box
from .devices import mixed_precision, pick_device
from .frames import box_around, frame
from .images import as_image
from .model.assignment import Reals, affinities, compose, universe_labels
from .model.backbone import pixels_of
from .model.confidence import log_odds
from .model.graphs import edges_of
from .points import as_points
from .runs import Run

_BATCH = 8  # images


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


class Matcher:
    """Points are (x, y) in pixels from the top left corner of the image as a viewer shows it."""

    def __init__(self, run: Run, device: torch.device) -> None:
        self.run, self.device = run, device
        backbone, universe, self.calibration = run.load()
        self.backbone, self.universe = backbone.to(device), universe.to(device)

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
        views = [self._view(image1, points1, box1, "1"), self._view(image2, points2, box2, "2")]
        return self.match_graphs(self._graphs(views))[0]

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """One universe labeling for each of several objects of one class."""
        boxes = [None] * len(images) if boxes is None else boxes
        if not len(images) == len(points) == len(boxes):
            raise ValueError(
                f"got {len(images)} images, {len(points)} sets of points and {len(boxes)} boxes"
            )
        graphs: list[Data] = []
        for first in range(0, len(images), _BATCH):
            chosen = range(first, min(first + _BATCH, len(images)))
            graphs += self._graphs(
                [self._view(images[k], points[k], boxes[k], f"[{k}]") for k in chosen]
            )
        if not graphs:
            return []
        whole = torch.cat([graph.whole for graph in graphs]).mean(0, keepdim=True)
        for graph in graphs:  # every batch then sees the class that all the images show
            graph.whole = whole
        batches = (graphs[k : k + _BATCH] for k in range(0, len(graphs), _BATCH))
        return [
            labels
            for batch in batches
            for labels in universe_labels(
                affinities(self.universe, batch), self.run.recipe, self.calibration
            )
        ]

    @torch.inference_mode()
    def features(self, views: Sequence[tuple[Image, Points]]) -> list[tuple[Tensor, Tensor]]:
        """For each framed image, the features of its points and of itself, on the device."""
        pixels = torch.cat([pixels_of(image) for image, _ in views]).to(self.device)
        positions = [torch.tensor(p, dtype=torch.float32, device=self.device) for _, p in views]
        with mixed_precision(self.device):
            x, whole = self.backbone(pixels, positions)
        return list(zip(x.split([len(p) for p in positions]), whole.split(1), strict=True))

    def graph(self, positions: Points, x: Tensor, whole: Tensor, group: int = 0) -> Data:
        edges = edges_of(positions, self.run.recipe.delaunay, self.run.nodes)
        pos = torch.tensor(positions, dtype=torch.float32)
        return Data(x=x, edge_index=edges, pos=pos, whole=whole, group=torch.tensor([group]))

    def match_graphs(self, graphs: Sequence[Data]) -> list[Match]:
        """Graphs 2k and 2k + 1 are a pair, and form a group."""
        images = affinities(self.universe, graphs)
        nodes = universe_labels(images, self.run.recipe, self.calibration)
        sure = [
            expit(log_odds(*each, self.run.recipe, self.calibration))
            for each in zip(images, nodes, strict=True)
        ]
        matches = []
        for a, b in zip(range(0, len(graphs), 2), range(1, len(graphs), 2), strict=True):
            labels = compose(nodes[a], nodes[b])
            confidence = sure[a] * np.r_[sure[b], 0][labels]
            matches.append(
                Match(
                    labels, nodes[a], nodes[b], images[a].energies, images[b].energies, confidence
                )
            )
        return matches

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
        return frame(image, points, region, self.backbone.size)

    def _graphs(self, views: Sequence[tuple[Image, Points]]) -> list[Data]:
        return [
            self.graph(positions, *features)
            for (_, positions), features in zip(views, self.features(views), strict=True)
        ]


def load(run: str | os.PathLike[str], device: str | torch.device | None = None) -> Matcher:
    """Opens a run folder, on a CUDA device if there is one and no other is named."""
    return Matcher(Run.open(Path(run)), pick_device(device))
