"""The energy, the graph loss and the energy loss. A label of -1 marks an outlier."""

from torch import Tensor
from torch.nn.functional import cross_entropy, relu, softplus

from ..recipe import Recipe
from .graphs import universe_edge


def masked_mean(values: Tensor, chosen: Tensor) -> Tensor:
    """0 if nothing is chosen."""
    return (values * chosen).sum() / chosen.sum().clamp(min=1)


def energy(affinity: Tensor, temperature: float) -> Tensor:
    """Low where a row is like something in the universe, and high for an outlier."""
    return -temperature * (affinity / temperature).logsumexp(1)


def graph_loss(affinity: Tensor, labels: Tensor) -> Tensor:
    return masked_mean(cross_entropy(affinity, labels.clamp(min=0), reduction="none"), labels >= 0)


def energy_loss(affinity: Tensor, labels: Tensor, recipe: Recipe) -> Tensor:
    """A hinge for the hard filter. Its smooth form makes affinities log-odds against "outlier",
    which is what the solver needs to weigh them."""
    penalty = relu if recipe.hard_filter else softplus
    energies = energy(affinity, recipe.temperature)
    inliers = masked_mean(penalty(energies - recipe.inlier_margin), labels >= 0)
    return inliers + masked_mean(penalty(recipe.outlier_margin - energies), labels < 0)


def edge_loss(edges: Tensor, ends: Tensor, nodes: int, recipe: Recipe) -> Tensor:
    """`ends` has the labels of each edge's start and end."""
    if not recipe.edge_learning or nodes == 1:
        return edges.new_zeros(())
    labels = universe_edge(ends[0], ends[1], nodes).where((ends >= 0).all(0), -1)
    loss = graph_loss(edges, labels)
    return loss + energy_loss(edges, labels, recipe) if recipe.outliers == "priced" else loss
