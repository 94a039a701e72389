"""From affinities to universe labels, through the solver, and from those to a pair's matching."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch_geometric.data import Batch, Data

from ugm_solver import Problem, Result, solve_batch

from ..data.samples import Ids
from ..recipe import Recipe
from .graphs import universe_edges
from .universe import Universe, energy

Reals = NDArray[np.float32]
_WORST_EVIDENCE = -3  # so that one odd edge cannot veto a point
_SWEEPS = 2000  # a limit that gives the same answer on any machine


@dataclass(frozen=True)
class Affinities:
    """One image's, on the host."""

    nodes: Reals
    edges: Reals
    energies: Reals
    edge_list: Ids


@dataclass(frozen=True)
class Calibration:
    threshold: float  # on the energy; also the price of leaving a point unmatched
    edge_weight: float = 1.0


@torch.inference_mode()
def affinities(universe: Universe, graphs: Sequence[Data]) -> list[Affinities]:
    """Works on the universe's device, and crosses to the host once."""
    nodes, edges = universe(Batch.from_data_list(graphs).to(universe.device))
    parts = nodes, edges, energy(nodes, universe.recipe.temperature)
    flat = torch.split(torch.cat([p.flatten() for p in parts]).cpu(), [p.numel() for p in parts])
    points, links = [graph.num_nodes for graph in graphs], [graph.num_edges for graph in graphs]
    pieces = [
        [piece.numpy() for piece in torch.split(values.view(part.shape), sizes)]
        for values, part, sizes in zip(flat, parts, (points, links, points), strict=True)
    ]
    return [
        Affinities(n, e, energies, graph.edge_index.numpy().T)
        for n, e, energies, graph in zip(*pieces, graphs, strict=True)
    ]


def edge_scores(edges: Reals, recipe: Recipe, calibration: Calibration) -> Reals:
    """What the solver gains for each edge and universe edge."""
    if recipe.weighs_outliers and edges.size:
        # Training gives all universe edges together the prior of "outlier". Without that prior, an
        # affinity is a log-likelihood ratio, and 0 is what an edge to an unmatched point gets.
        edges = (edges + np.log(edges.shape[1])).clip(min=_WORST_EVIDENCE)
    return calibration.edge_weight * edges


def _problem(
    image: Affinities,
    kept: NDArray[np.bool_],
    recipe: Recipe,
    calibration: Calibration,
    unmatched_cost: float | None,
) -> Problem:
    links = kept[image.edge_list].all(1) & recipe.edge_learning
    return Problem.from_graphs(
        -image.nodes[kept],
        (np.cumsum(kept) - 1)[image.edge_list[links]],
        universe_edges(image.nodes.shape[1]),
        -edge_scores(image.edges[links], recipe, calibration),
        unmatched_cost=unmatched_cost,
    )


def universe_labels(
    images: Sequence[Affinities], recipe: Recipe, calibration: Calibration
) -> list[Ids]:
    """Each point's universe node, or -1 for an outlier."""
    limit = calibration.threshold if recipe.outlier_handling and recipe.hard_filter else np.inf
    kept = [image.energies <= limit for image in images]

    def solved(chosen: Sequence[int], price: float | None) -> list[Result]:
        problems = [_problem(images[k], kept[k], recipe, calibration, price) for k in chosen]
        return solve_batch(problems, max_iterations=_SWEEPS, tolerance=1e-4)

    results = solved(range(len(images)), calibration.threshold if recipe.weighs_outliers else None)
    if recipe.weighs_outliers and recipe.clean_bonus > 0:
        maybe_clean = [
            k
            for k, (image, result) in enumerate(zip(images, results, strict=True))
            if len(image.nodes) <= image.nodes.shape[1] and (result.labels < 0).any()
        ]
        for k, result in zip(maybe_clean, solved(maybe_clean, None), strict=True):
            if result.energy - recipe.clean_bonus < results[k].energy:
                results[k] = result
    labelings = [np.full(len(mask), -1) for mask in kept]
    for labels, mask, result in zip(labelings, kept, results, strict=True):
        labels[mask] = result.labels
    return labelings


def compose(first: Ids, second: Ids) -> Ids:
    """X_ij = X_iu X_ju^T, as an index into `second` for each entry of `first`, or -1."""
    place = {node: k for k, node in enumerate(second.tolist()) if node >= 0}
    return np.array([place.get(node, -1) for node in first.tolist()], np.int64)
