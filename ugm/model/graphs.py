"""The directed edges between an image's points."""

import numpy as np
import torch
from scipy.spatial import Delaunay, QhullError
from torch import Tensor

from ..data.landmarks import Ids, Points

_MOST_NEIGHBOURS = 24
_MOST_TERMS = 1_000_000  # edges times universe edges, unless that leaves fewer than 3 neighbours


def _delaunay(points: Points) -> Ids:
    """Points on a line are joined in a chain."""
    try:
        corners = Delaunay(points).simplices
    except QhullError:
        order = np.lexsort(points.T)
        return np.stack([order[:-1], order[1:]])
    return np.stack([corners.ravel(), np.roll(corners, 1, axis=1).ravel()])


def _nearest(points: Points, nodes: int) -> Ids:
    """A complete graph, unless the points or the universe are many."""
    count = len(points)
    k = min(count - 1, _MOST_NEIGHBOURS, max(3, _MOST_TERMS // (count * nodes**2)))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distances, np.inf)
    return np.stack(
        [np.repeat(np.arange(count), k), distances.argsort(1, kind="stable")[:, :k].ravel()]
    )


def edges_of(points: Points, delaunay: bool, nodes: int) -> Tensor:
    """(2, E), with every edge in both directions. `nodes` is the size of the universe."""
    joined = np.zeros((len(points), len(points)), bool)
    if len(points) > 1:
        joined[tuple(_delaunay(points) if delaunay else _nearest(points, nodes))] = True
    return torch.from_numpy(np.array(np.nonzero(joined | joined.T)))


def universe_edges(nodes: int) -> Ids:
    """(nodes * (nodes - 1), 2): every ordered pair of different nodes."""
    return np.argwhere(~np.eye(nodes, dtype=bool))


def universe_edge(start: Tensor, end: Tensor, nodes: int) -> Tensor:
    """The row of `universe_edges` for these two nodes."""
    return start * (nodes - 1) + end - (end > start).long()
