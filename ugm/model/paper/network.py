"""Universe Graph Matching as published (Jiang et al. 2025), in the paper's order and notation."""

from collections.abc import Sequence

import torch
from PIL.Image import Image
from torch import Tensor, nn
from torch.nn.functional import layer_norm
from torch_geometric.data import Batch

from ...recipe import PaperRecipe
from ..backbone import Backbone, Maps, read_at
from ..layers import ClassEncoder, Embeddings, OffsetEncoder, mlp, offsets_of
from ..losses import edge_loss, energy_loss, graph_loss
from ..network import HeatMaps, Network
from .spline import SplineConvolution


class PaperNetwork(Network):
    """The last step, which filters points by their energy and solves for the rest, is `assign`."""

    recipe: PaperRecipe

    def __init__(self, recipe: PaperRecipe, channels: list[int], nodes: int) -> None:
        super().__init__(recipe, nodes)
        width, self.channels = recipe.width, channels
        self.encode_class = ClassEncoder(channels[-1], recipe)
        self.prepare = nn.Sequential(nn.LayerNorm(sum(channels)), nn.Dropout(recipe.dropout))
        self.reduce = mlp(sum(channels) + width, 2 * width, width)
        self.drop = nn.Dropout(recipe.hidden_dropout)
        self.convolutions = nn.ModuleList(SplineConvolution(width) for _ in range(2))
        self.nodes = Embeddings(width, nodes)  # N_u
        self.encode_edge: nn.Module = nn.Linear(width, 2 * width)
        self.edges = Embeddings(width, nodes * (nodes - 1))  # E_u

    def coarse_pass(self, backbone: Backbone, images: Sequence[Image]) -> list[HeatMaps]:
        maps = backbone.see(images)
        return [
            HeatMaps([layer[k].clone() for layer in maps], whole[None])
            for k, whole in enumerate(maps.whole)
        ]

    def forward(self, graphs: Batch) -> tuple[Tensor, Tensor]:
        # 1. The two feature maps, sampled at the keypoints and concatenated.
        x = graphs.x
        if self.recipe.equal_maps:
            x = torch.cat([layer_norm(f, f.shape[1:]) for f in x.split(self.channels, 1)], 1)
        # 2. The class embedding joins each keypoint's features, and an MLP reduces them.
        classes = self.encode_class.at_points(graphs)
        first, relu, second = self.reduce
        x = second(self.drop(relu(first(torch.cat([self.prepare(x), classes], 1)))))
        # 3. B-spline convolution along the edges gives the features N and E.
        offsets = offsets_of(graphs) / self.recipe.reach
        for convolution in self.convolutions:
            x = x + convolution(self.drop(x.relu()), graphs.edge_index, offsets)
        e = self.edge_features(x, graphs, classes)
        # 4. K_n = N N_u^T and K_e = E E_u^T.
        return self.nodes(x), self.edges(e)

    def edge_features(self, x: Tensor, graphs: Batch, classes: Tensor) -> Tensor:
        start, end = graphs.edge_index
        as_start, as_end = self.encode_edge(x).chunk(2, 1)
        return torch.relu(as_start[start] + as_end[end])

    def loss(self, maps: Maps, graphs: Batch) -> Tensor:
        graphs.x, graphs.whole = read_at(maps, graphs.pos, graphs.batch), maps.whole
        k_n, k_e = self(graphs)
        # 5. The graph loss, on nodes and on edges.
        loss = graph_loss(k_n, graphs.y)
        loss = loss + edge_loss(k_e, graphs.y[graphs.edge_index], self.size, self.recipe)
        # 6. The energy loss, which pushes keypoints and outliers to either side of the margins.
        if self.recipe.outlier_handling:
            loss = loss + energy_loss(k_n, graphs.y, self.recipe)
        return loss


class PaperNetworkWithOffsets(PaperNetwork):
    """Not in the paper: its nodes with the edges of the heat-map network."""

    encode_edge: OffsetEncoder

    def __init__(self, recipe: PaperRecipe, channels: list[int], nodes: int) -> None:
        super().__init__(recipe, channels, nodes)
        self.encode_edge = OffsetEncoder(recipe.width)

    def edge_features(self, x: Tensor, graphs: Batch, classes: Tensor) -> Tensor:
        return self.encode_edge.of_edges(graphs, classes)
