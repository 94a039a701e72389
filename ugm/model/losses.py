"""The graph loss, the energy loss and the heat maps' loss. A label of -1 marks an outlier."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, relu, softplus

from ..recipe import Recipe
from .backbone import interpolate
from .graphs import universe_edge
from .universe import energy

_JITTER = 0.01  # of the frame: annotations are no more exact than this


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


def node_loss(nodes: Tensor, labels: Tensor, recipe: Recipe) -> Tensor:
    loss = graph_loss(nodes, labels)
    return loss + energy_loss(nodes, labels, recipe) if recipe.outlier_handling else loss


def edge_loss(edges: Tensor, ends: Tensor, nodes: int, recipe: Recipe) -> Tensor:
    """`ends` has the labels of each edge's start and end."""
    labels = universe_edge(ends[0], ends[1], nodes).where((ends >= 0).all(0), -1)
    loss = graph_loss(edges, labels)
    return loss + energy_loss(edges, labels, recipe) if recipe.weighs_outliers else loss


def heat_loss(heat: Tensor, visible: Tensor, places: Tensor) -> Tensor:
    """The negative log-likelihood of `places`: (images, nodes, 2), NaN where a node is hidden."""
    shown = ~places[..., 0].isnan()
    images, nodes = shown.nonzero().T
    positions = places[shown] + _JITTER * torch.randn(len(nodes), 2, device=places.device)
    found = interpolate(heat, positions, images).gather(1, nodes[:, None])
    return binary_cross_entropy_with_logits(visible, shown.float()) - found.sum() / max(
        1, len(found)
    )
