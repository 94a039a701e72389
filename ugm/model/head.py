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

from ..data.formats.landmarks import numbered
from ..data.samples import Ids, Points
from ..recipe import Recipe
from .assignment import Affinities, Rules, assign
from .backbone import Backbone, interpolate
from .confidence import least_lead, log_odds
from .graphs import edges_of
from .heatmap.network import HeatMapNetwork
from .landmarks.guide import Guide
from .memory import Memory
from .network import Network, Sight
from .paper.network import PaperNetwork, PaperNetworkWithOffsets


def network_for(recipe: Recipe, channels: list[int], nodes: int) -> Network:
    if recipe.heat_maps:
        return HeatMapNetwork(recipe, channels, nodes)
    kind = PaperNetworkWithOffsets if recipe.edge_geometry else PaperNetwork
    return kind(recipe, channels, nodes)


@dataclass(frozen=True)
class Calibration:
    """The part of the assignment's `Rules` that is chosen on held-out images."""

    threshold: float
    edge_weight: float
    complete_bonus: float = 0.0

    def rules(self, recipe: Recipe) -> Rules:
        bonuses = recipe.clean_bonus, self.complete_bonus
        return Rules(recipe.outliers, self.threshold, self.edge_weight, *bonuses)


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
    guides: dict[str, Guide] = field(default_factory=dict)
    """For each such class, unless the run was stored by a release that had none."""
    glances: Memory[Sight] = field(default_factory=Memory)
    sights: Memory[Sight] = field(default_factory=Memory)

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
        """By universe node. Without a guide they are numbers."""
        guide = self.guides.get(category)
        return list(guide.names if guide else numbered(self.network.size))

    @torch.inference_mode()
    def glance(self, images: Iterable[Image]) -> Iterator[Sight]:
        yield from self.glances.map(lambda new: self.network.glance(self.backbone, new), images)

    @torch.inference_mode()
    def look(self, images: Iterable[Image]) -> Iterator[Sight]:
        """A glance and then a close-up, if the network takes one."""

        def both(new: list[Image]) -> list[Sight]:
            return self.network.look_closer(self.backbone, new, list(self.glance(new)))

        yield from self.sights.map(both, images)

    def graph(self, sight: Sight, positions: Points, group: int = 0) -> Data:
        pos = torch.tensor(positions, dtype=torch.float32)
        there = pos[None].to(sight.whole.device, non_blocking=sight.whole.is_cuda)
        x = torch.cat([interpolate(layer[None], there)[0] for layer in sight.layers], 1)
        edges = edges_of(positions, self.network.recipe.delaunay, self.network.size)
        return Data(x=x, edge_index=edges, pos=pos, whole=sight.whole, group=torch.tensor([group]))

    def label(self, graphs: Sequence[Data]) -> list[Labeling]:
        images = self.network.affinities(graphs)
        return [
            Labeling(nodes, image, self.rules)
            for image, nodes in zip(images, assign(images, self.rules), strict=True)
        ]

    def settles(self, graph: Data) -> bool:
        """Whether a glance labels the points so clearly that they need no closer look.

        An object in another pose gives clear outliers, so most points must get labels.
        """
        if not (needed := self.network.recipe.clear_lead):
            return False
        ((nodes, image, rules),) = self.label([graph])
        return 2 * (nodes >= 0).sum() > len(nodes) and least_lead(image, nodes, rules) > needed
