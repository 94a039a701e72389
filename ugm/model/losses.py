"""The graph loss and the energy loss. A label of -1 marks an outlier."""

from torch import Tensor
from torch.nn.functional import cross_entropy, relu, softplus

from ..recipe import Recipe
from .graphs import universe_edge
from .universe import energy


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)


def graph_loss(affinity: Tensor, labels: Tensor) -> Tensor:
    return _mean(cross_entropy(affinity, labels.clamp(min=0), reduction="none"), labels >= 0)


def energy_loss(affinity: Tensor, labels: Tensor, recipe: Recipe) -> Tensor:
    """A hinge for the hard filter. Its smooth form makes affinities log-odds against "outlier",
    which is what the solver needs to weigh them."""
    penalty = relu if recipe.hard_filter else softplus
    energies = energy(affinity, recipe.temperature)
    inliers = _mean(penalty(energies - recipe.inlier_margin), labels >= 0)
    return inliers + _mean(penalty(recipe.outlier_margin - energies), labels < 0)


def total_loss(
    nodes: Tensor, edges: Tensor, labels: Tensor, edge_index: Tensor, recipe: Recipe
) -> Tensor:
    loss = graph_loss(nodes, labels)
    if recipe.outlier_handling:
        loss = loss + energy_loss(nodes, labels, recipe)
    if recipe.edge_learning and edges.shape[1]:
        start, end = labels[edge_index]
        edge_labels = universe_edge(start, end, nodes.shape[1]).where((start >= 0) & (end >= 0), -1)
        loss = loss + graph_loss(edges, edge_labels)
        if recipe.weighs_outliers:
            loss = loss + energy_loss(edges, edge_labels, recipe)
    return loss
