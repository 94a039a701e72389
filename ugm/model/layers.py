"""Layers that both networks are built from."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter

from ..devices import without_tiny_gradients
from ..recipe import Recipe


def mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


def offsets_of(graphs: Batch) -> Tensor:
    """From each edge's start to its end."""
    start, end = graphs.edge_index
    return graphs.pos[end] - graphs.pos[start]  # type: ignore[no-any-return]


class ClassEncoder(nn.Sequential):
    """From the features of whole images to an embedding of their class."""

    def __init__(self, channels: int, recipe: Recipe) -> None:
        width = recipe.width
        super().__init__(
            nn.LayerNorm(channels), nn.Dropout(recipe.dropout), mlp(channels, width, width)
        )
        self.used = recipe.class_embedding

    def forward(self, whole: Tensor) -> Tensor:
        return super().forward(whole) * self.used  # type: ignore[no-any-return, no-untyped-call]

    def at_points(self, graphs: Batch) -> Tensor:
        """For each point, the embedding of all the images in its group."""
        classes: Tensor = self(scatter(graphs.whole, graphs.group, reduce="mean"))
        return classes[graphs.group[graphs.batch]]


class OffsetEncoder(nn.Sequential):
    """An edge's features from its direction, its length and the class."""

    def __init__(self, width: int) -> None:
        super().__init__(*mlp(5 + width, width, width))

    def of_edges(self, graphs: Batch, classes: Tensor) -> Tensor:
        offsets = offsets_of(graphs)
        length = offsets.norm(dim=1, keepdim=True) + 0.005
        geometry = 4 * offsets, 2 * offsets / length, length.log() + 1.5  # each of about unit size
        features: Tensor = self(torch.cat([*geometry, classes[graphs.edge_index[0]]], 1))
        return features.relu()


class Embeddings(nn.Linear):
    """The universe's nodes or edges, one per row of the weight. It gives affinities to them."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__(width, max(1, count))  # a universe of one node has no edge
        self.count = count

    def forward(self, features: Tensor) -> Tensor:
        return without_tiny_gradients(super().forward(features))[:, : self.count]
