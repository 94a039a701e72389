"""What a network provides: from pictures and points to affinities with its learned universe."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL.Image import Image
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

from ..recipe import Recipe
from .assignment import Affinities, Reals
from .backbone import Backbone, Maps
from .graphs import universe_edges
from .losses import energy

_WORST_EVIDENCE = -3  # so that one odd edge cannot veto a point


class HeatMaps(NamedTuple):
    """What is kept of an image: maps to read at its points, and the features of all of it.

    The published network has no heat maps, and keeps the backbone's maps here.
    """

    layers: Sequence[Tensor]
    whole: Tensor


class Network(nn.Module, ABC):
    """Its graphs have the points' positions `pos`, the values `x` of `HeatMaps.layers` there, the
    image's features `whole`, and a `group`: images of one group show one class."""

    def __init__(self, recipe: Recipe, nodes: int) -> None:
        super().__init__()
        self.recipe, self.size = recipe, nodes

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def frame_size(self, backbone: Backbone) -> int:
        """The side of the pictures that it looks at."""
        return backbone.size

    @abstractmethod
    def coarse_pass(self, backbone: Backbone, images: Sequence[Image]) -> list[HeatMaps]:
        """The work that does not depend on the points, with one pass of the backbone."""

    def fine_pass(
        self, backbone: Backbone, images: Sequence[Image], coarse: Sequence[HeatMaps]
    ) -> list[HeatMaps]:
        """The best maps that it can give, from those of the coarse pass."""
        return list(coarse)

    @abstractmethod
    def forward(self, graphs: Batch) -> tuple[Tensor, Tensor]:
        """K_n, points by universe nodes, and K_e, edges by universe edges."""

    @abstractmethod
    def loss(self, maps: Maps, graphs: Batch) -> Tensor:
        """These graphs lack `x` and `whole`, and have labels `y`, with -1 for an outlier."""

    @torch.inference_mode()
    def affinities(self, graphs: Sequence[Data]) -> list[Affinities]:
        nodes, edges = self(Batch.from_data_list(graphs).to(self.device))
        energies = energy(nodes, self.recipe.temperature)
        if self.recipe.outliers == "priced" and edges.numel():
            # Training gives all universe edges together the prior of "outlier". Without that
            # prior, an affinity is a log-likelihood ratio, and an edge to an outlier gets 0.
            edges = (edges + np.log(edges.shape[1])).clamp(min=_WORST_EVIDENCE)
        points, links = [g.num_nodes for g in graphs], [g.num_edges for g in graphs]
        parts = _on_host(nodes, points), _on_host(edges, links), _on_host(energies, points)
        used, targets = slice(None if self.recipe.edge_learning else 0), universe_edges(self.size)
        return [
            Affinities(k_n, k_e[used], e, graph.edge_index.numpy().T[used], targets)
            for k_n, k_e, e, graph in zip(*parts, graphs, strict=True)
        ]


def _on_host(rows: Tensor, counts: list[int]) -> list[Reals]:
    return [part.numpy() for part in rows.cpu().split(counts)]  # type: ignore[no-untyped-call]
