"""A trained network on its backbone: from framed images and points to labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image
from scipy.special import expit
from torch import Tensor
from torch_geometric.data import Data

from ..data.landmarks import Ids, Points
from ..recipe import PaperRecipe, Recipe
from .assignment import Affinities, Rules, assign
from .backbone import Backbone, interpolate
from .confidence import least_lead, log_odds
from .graphs import edges_of
from .heatmap.network import HeatMapNetwork
from .heatmap.shape import expected, shortlisted
from .landmarks.prior import ShapePrior
from .landmarks.shapes import points_of
from .memory import Memory
from .network import HeatMaps, Network
from .paper.network import PaperNetwork, PaperNetworkWithOffsets


def network_for(recipe: Recipe, channels: list[int], nodes: int) -> Network:
    if not isinstance(recipe, PaperRecipe):
        return HeatMapNetwork(recipe, channels, nodes)
    kind = PaperNetworkWithOffsets if recipe.edge_geometry else PaperNetwork
    return kind(recipe, channels, nodes)


@dataclass(frozen=True)
class Calibration:
    """The part of the assignment's `Rules` that is chosen on held-out images."""

    threshold: float
    edge_weight: float
    complete_bonus: float = 0.0
    shape_weight: float = 0.0

    @classmethod
    def of(cls, recipe: Recipe) -> "Calibration":
        return cls(recipe.threshold, recipe.edge_weight, recipe.complete_bonus, recipe.shape_weight)

    def rules(self, recipe: Recipe) -> Rules:
        return Rules(recipe.outliers, clean_bonus=recipe.clean_bonus, **vars(self))


class Labeling(NamedTuple):
    nodes: Ids  # -1 for an outlier
    image: Affinities
    rules: Rules

    @property
    def sure(self) -> NDArray[np.float64]:
        return np.asarray(expit(log_odds(self.image, self.nodes, self.rules)))


@dataclass(eq=False)
class Head:
    """It remembers the images that it has seen, so its weights must not change any more."""

    backbone: Backbone
    network: Network
    calibration: Calibration
    exemplars: dict[str, Tensor] = field(default_factory=dict)
    """For each class that it was trained on, the `whole` features of some of its images."""
    priors: dict[str, ShapePrior] = field(default_factory=dict)
    """For each such class, once training is over."""
    coarse: Memory[HeatMaps] = field(default_factory=Memory)
    fine: Memory[HeatMaps] = field(default_factory=Memory)

    @property
    def rules(self) -> Rules:
        return self.calibration.rules(self.network.recipe)

    @property
    def frame_size(self) -> int:
        return self.network.frame_size(self.backbone)

    def category(self, whole: Tensor) -> str:
        """That of its classes whose training images have the nearest `whole` features."""
        own = whole.cpu().float()
        return min(
            self.exemplars, key=lambda name: (self.exemplars[name].mean(0) - own).norm().item()
        )

    def names(self, category: str) -> list[str]:
        """By universe node."""
        return list(self.priors[category].names)

    @torch.inference_mode()
    def coarse_pass(self, images: Iterable[Image]) -> Iterator[HeatMaps]:
        yield from self.coarse.map(lambda new: self.network.coarse_pass(self.backbone, new), images)

    @torch.inference_mode()
    def fine_pass(self, images: Iterable[Image]) -> Iterator[HeatMaps]:
        """The coarse pass and then a close-up, if the network takes one."""

        def both(new: list[Image]) -> list[HeatMaps]:
            return self.network.fine_pass(self.backbone, new, list(self.coarse_pass(new)))

        yield from self.fine.map(both, images)

    def graph(self, maps: HeatMaps, positions: Points, group: int = 0) -> Data:
        pos = torch.tensor(positions, dtype=torch.float32)
        there = pos[None].to(maps.whole.device, non_blocking=maps.whole.is_cuda)
        x = torch.cat([interpolate(layer[None], there)[0] for layer in maps.layers], 1)
        edges = edges_of(positions, self.network.recipe.delaunay, self.network.size)
        graph = Data(x=x, edge_index=edges, pos=pos, whole=maps.whole, group=torch.tensor([group]))
        if self.calibration.shape_weight:
            graph.expected = expected(maps.layers[0])
        return graph

    def affinities(self, graphs: Sequence[Data], shapes: Points | None = None) -> list[Affinities]:
        """`shapes` of the class's training objects, by default those of its prior."""
        images = self.network.affinities(graphs)
        if not self.calibration.shape_weight or (shapes is None and not self.priors):
            return images

        def known(graph: Data) -> Points:
            return points_of(self.priors[self.category(graph.whole)].shapes)

        return [
            shortlisted(image, graph, known(graph) if shapes is None else shapes, self.rules)
            for image, graph in zip(images, graphs, strict=True)
        ]

    def label(self, graphs: Sequence[Data]) -> list[Labeling]:
        images = self.affinities(graphs)
        return [
            Labeling(nodes, image, self.rules)
            for image, nodes in zip(images, assign(images, self.rules), strict=True)
        ]

    def settles(self, graph: Data) -> bool:
        """Whether the coarse pass labels the points so clearly that they need no fine one.

        An object in another pose gives clear outliers, so most points must get labels.
        """
        if not (needed := self.network.recipe.clear_lead):
            return False
        ((nodes, image, rules),) = self.label([graph])
        return 2 * (nodes >= 0).sum() > len(nodes) and least_lead(image, nodes, rules) > needed
