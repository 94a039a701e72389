"""B-spline convolution of degree 1 (SplineCNN, Fey et al. 2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from torch_geometric.nn import MessagePassing


class SplineConvolution(MessagePassing):  # type: ignore[misc]
    """Each neighbour is multiplied by a matrix that is interpolated, by where the neighbour lies,
    from a square grid of learned matrices. A node gets the mean of these, plus its own term."""

    def __init__(self, width: int, knots: int = 5) -> None:
        super().__init__(aggr="mean")
        self.knots = knots
        self.grid = nn.Linear(width, knots**2 * width, bias=False)
        self.own = nn.Linear(width, width)

    def forward(self, x: Tensor, edge_index: Tensor, offsets: Tensor) -> Tensor:
        """`offsets` has each edge's relative position, from -1 to 1."""
        place = (offsets.clamp(-1, 1) + 1) / 2 * (self.knots - 1)
        low = place.floor().clamp(max=self.knots - 2)
        shares = torch.stack([1 - (place - low), place - low], 2)  # edge, axis, side
        knots = low.long()[..., None] + torch.arange(2, device=x.device)
        weights = (shares[:, 0, :, None] * shares[:, 1, None]).flatten(1)
        cells = (knots[:, 0, :, None] * self.knots + knots[:, 1, None]).flatten(1)
        # Nodes are fewer than edges, so every node is multiplied by all the matrices up front.
        products = self.grid(x).reshape(-1, x.shape[1]).float()
        rows = edge_index[0, :, None] * self.knots**2 + cells
        mean: Tensor = self.propagate(
            edge_index, products=products, rows=rows, weights=weights, size=(len(x), len(x))
        )
        return mean + self.own(x)  # type: ignore[no-any-return]

    def message(self, products: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
        return embedding_bag(rows, products, mode="sum", per_sample_weights=weights)
