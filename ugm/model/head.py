"""A trained universe on its backbone: from framed images and points to labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.special import expit
from torch import Tensor
from torch.nn.functional import logsigmoid
from torch_geometric.data import Data

from ..data.samples import Ids, Points, as_box
from ..frames import frame
from ..recipe import Recipe
from .assignment import Affinities, Calibration, affinities, universe_labels
from .backbone import Backbone, Maps, interpolate, pixels_of
from .confidence import log_odds
from .graphs import edges_of
from .universe import Universe
from .zoom import joined, where_to_look

_BATCH = 8  # images


class Sight(NamedTuple):
    """What a head keeps of an image: maps to read at its points, and the features of all of it."""

    layers: Sequence[Tensor]
    whole: Tensor


class Labeling(NamedTuple):
    nodes: Ids  # -1 for an outlier
    sure: NDArray[np.float64]
    image: Affinities


def batched(images: Iterable[Image]) -> Iterator[list[Image]]:
    rest = iter(images)
    return iter(lambda: list(islice(rest, _BATCH)), [])


@dataclass(eq=False)
class Head:
    backbone: Backbone
    universe: Universe
    calibration: Calibration
    exemplars: dict[str, Tensor] = field(default_factory=dict)
    """For each class that it was trained on, the `whole` features of some of its images."""

    @property
    def recipe(self) -> Recipe:
        return self.universe.recipe

    @property
    def frame_size(self) -> int:
        """The side of the images that it takes, which leaves room to zoom in."""
        return self.backbone.size * (2 if self.recipe.zoom else 1)

    @torch.inference_mode()
    def maps(self, images: Sequence[Image], boxes: Sequence[Points] | None = None) -> Maps:
        regions = (
            [None] * len(images)
            if boxes is None
            else [as_box(self.frame_size * box) for box in boxes]
        )
        pixels = [
            pixels_of(frame(image, np.zeros((0, 2)), region, self.backbone.size)[0])
            for image, region in zip(images, regions, strict=True)
        ]
        return self.backbone(torch.cat(pixels).to(self.universe.device))  # type: ignore[no-any-return]

    def look(self, images: Iterable[Image]) -> Iterator[Sight]:
        for batch in batched(images):
            maps = self.maps(batch)
            layers = [self._heat(batch, maps)] if self.recipe.heat_maps else maps
            for k, whole in enumerate(maps.whole[:, None]):
                yield Sight([layer[k][None] for layer in layers], whole)

    @torch.inference_mode()
    def _heat(self, images: Sequence[Image], maps: Maps) -> list[Tensor]:
        """The log-odds that each place is each node, against a random point."""
        first, visible = self.universe.locate(maps)
        heat = list(first)
        wanted = map(where_to_look, first, visible) if self.recipe.zoom else ()
        if boxes := {k: box for k, box in enumerate(wanted) if box is not None}:
            closer = self.maps([images[k] for k in boxes], list(boxes.values()))
            for (k, box), close in zip(boxes.items(), self.universe.locate(closer)[0], strict=True):
                heat[k] = joined(heat[k], close, box)
        return [each + logsigmoid(odds) for each, odds in zip(heat, visible, strict=True)]

    def graph(self, sight: Sight, positions: Points, group: int = 0) -> Data:
        pos = torch.tensor(positions, dtype=torch.float32)
        x = torch.cat([interpolate(layer, pos.to(layer.device)) for layer in sight.layers], 1)
        edges = edges_of(positions, self.recipe.delaunay, self.universe.size)
        return Data(x=x, edge_index=edges, pos=pos, whole=sight.whole, group=torch.tensor([group]))

    def label(self, graphs: Sequence[Data]) -> list[Labeling]:
        images, settings = affinities(self.universe, graphs), (self.recipe, self.calibration)
        return [
            Labeling(nodes, expit(log_odds(image, nodes, *settings)), image)
            for image, nodes in zip(images, universe_labels(images, *settings), strict=True)
        ]
