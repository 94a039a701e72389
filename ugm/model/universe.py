"""The learned universe graph, and an image's affinities to it."""

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter

from ..devices import without_tiny_gradients
from ..recipe import Recipe
from .backbone import Maps
from .locator import Locator
from .spline import SplineConvolution


def _mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


def _geometry(offsets: Tensor) -> Tensor:
    length = offsets.norm(dim=1, keepdim=True) + 0.005
    return torch.cat([4 * offsets, 2 * offsets / length, length.log() + 1.5], 1)


class Universe(nn.Module):
    def __init__(self, recipe: Recipe, channels: list[int], nodes: int) -> None:
        super().__init__()
        width = recipe.width
        self.recipe, self.size = recipe, nodes
        self.encode_class = nn.Sequential(
            nn.LayerNorm(channels[-1]), nn.Dropout(recipe.dropout), _mlp(channels[-1], width, width)
        )
        if recipe.heat_maps:
            self.locator = Locator(channels, width, nodes, recipe.dropout)
        else:
            self.prepare = nn.Sequential(nn.LayerNorm(sum(channels)), nn.Dropout(recipe.dropout))
            self.reduce = _mlp(sum(channels) + width, 2 * width, width)
            self.convolutions = nn.ModuleList(SplineConvolution(width) for _ in range(2))
            self.nodes = nn.Linear(width, nodes)  # each row of a weight is one embedding
        self.encode_edge = (
            _mlp(5 + width, width, width) if recipe.edge_geometry else nn.Linear(width, 2 * width)
        )
        self.edges = nn.Linear(width, max(1, nodes * (nodes - 1)))

    @property
    def device(self) -> torch.device:
        return self.edges.weight.device

    def locate(self, maps: Maps) -> tuple[Tensor, Tensor]:
        """The locator's heat maps and visibilities. Each image stands for its class alone."""
        return self.locator(maps, self._classes(maps.whole))  # type: ignore[no-any-return]

    def forward(self, graphs: Batch) -> tuple[Tensor, Tensor]:
        """K_n, points by universe nodes, and K_e, edges by universe edges.

        The graphs have points' features `x` and positions `pos`, their image's features `whole`,
        and a `group`: images of one group show one class. Heat maps give K_n as `x`.
        """
        start, end = graphs.edge_index
        offsets = graphs.pos[end] - graphs.pos[start]
        classes = self._classes(scatter(graphs.whole, graphs.group, reduce="mean"))
        classes = classes[graphs.group[graphs.batch]]
        x = nodes = graphs.x
        if not self.recipe.heat_maps:
            x = self.reduce(torch.cat([self.prepare(x), classes], 1))
            for convolution in self.convolutions:
                x = x + convolution(x.relu(), graphs.edge_index, 2 * offsets)
            nodes = without_tiny_gradients(self.nodes(x))

        if self.recipe.edge_geometry:
            edges = self.encode_edge(torch.cat([_geometry(offsets), classes[start]], 1))
        else:
            as_start, as_end = self.encode_edge(x).chunk(2, 1)
            edges = as_start[start] + as_end[end]
        edges = without_tiny_gradients(self.edges(edges.relu()))
        return nodes, edges[:, : self.size * (self.size - 1)]

    def _classes(self, whole: Tensor) -> Tensor:
        return self.encode_class(whole) * self.recipe.class_embedding  # type: ignore[no-any-return]


def energy(affinity: Tensor, temperature: float) -> Tensor:
    """Low where a row is like something in the universe, and high for an outlier."""
    return -temperature * (affinity / temperature).logsumexp(1)
