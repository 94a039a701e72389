"""A point's affinity to a node is that node's heat map at the point. Edges know only geometry."""

from collections.abc import Sequence

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid
from torch_geometric.data import Batch

from ...data.frames import crop
from ...recipe import Recipe
from ..backbone import Backbone, Maps, interpolate, read_at
from ..layers import ClassEncoder, Embeddings, OffsetEncoder
from ..losses import edge_loss, masked_mean
from ..network import HeatMaps, Network
from .locator import Locator
from .zoom import close_up_box, joined

_JITTER = 0.01  # of the frame: annotations are no more exact than this


class HeatMapNetwork(Network):
    def __init__(self, recipe: Recipe, channels: list[int], nodes: int) -> None:
        super().__init__(recipe, nodes)
        self.encode_class = ClassEncoder(channels[-1], recipe)
        self.locator = Locator(channels, recipe.width, nodes, recipe.dropout)
        self.encode_edge = OffsetEncoder(recipe.width)
        self.edges = Embeddings(recipe.width, nodes * (nodes - 1))

    def frame_size(self, backbone: Backbone) -> int:
        return backbone.size * (2 if self.recipe.zoom else 1)  # room to zoom in

    def locate(self, maps: Maps) -> tuple[Tensor, Tensor]:
        """The locator's heat maps and visibilities. Each image stands for its class alone."""
        return self.locator(maps, self.encode_class(maps.whole))  # type: ignore[no-any-return]

    def coarse_pass(self, backbone: Backbone, images: Sequence[Image]) -> list[HeatMaps]:
        """Its one layer has the log-odds that each place is each node, against a random point."""
        maps = backbone.see(images)
        return [
            HeatMaps([heat + logsigmoid(visible)], whole[None])
            for heat, visible, whole in zip(*self.locate(maps), maps.whole, strict=True)
        ]

    def fine_pass(
        self, backbone: Backbone, images: Sequence[Image], coarse: Sequence[HeatMaps]
    ) -> list[HeatMaps]:
        fine = list(coarse)
        wanted = (close_up_box(maps.layers[0]) for maps in fine) if self.recipe.zoom else ()
        if boxes := {k: box for k, box in enumerate(wanted) if box is not None}:
            closer = backbone.see([crop(images[k], box, backbone.size) for k, box in boxes.items()])
            for (k, box), close in zip(boxes.items(), self.locate(closer)[0], strict=True):
                fine[k] = HeatMaps([joined(fine[k].layers[0], close, box)], fine[k].whole)
        return fine

    def forward(self, graphs: Batch) -> tuple[Tensor, Tensor]:
        classes = self.encode_class.at_points(graphs)
        return graphs.x, self.edges(self.encode_edge.of_edges(graphs, classes))

    def loss(self, maps: Maps, graphs: Batch) -> Tensor:
        heat, visible = self.locate(maps)
        graphs.x, graphs.whole = read_at([heat], graphs.pos, graphs.batch), maps.whole
        edges = edge_loss(self(graphs)[1], graphs.y[graphs.edge_index], self.size, self.recipe)
        return _heat_loss(heat, visible, graphs.places) + edges


def _heat_loss(heat: Tensor, visible: Tensor, places: Tensor) -> Tensor:
    """The negative log-likelihood of `places`: (images, nodes, 2), NaN where a node is hidden."""
    shown = ~places[..., 0].isnan()
    positions = places.nan_to_num() + _JITTER * torch.randn_like(places)
    found = interpolate(heat, positions).diagonal(dim1=1, dim2=2)
    return binary_cross_entropy_with_logits(visible, shown.float()) - masked_mean(found, shown)
