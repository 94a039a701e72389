"""The one step from costs to labels. Any source of `Affinities` can use it: it knows no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ugm_solver import Problem, Result, solve_batch

from ..data.landmarks import Ids

Reals = NDArray[np.float32]
_SWEEPS = 2000  # a limit that gives the same answer on any machine


class Shortlist(NamedTuple):
    labelings: Ids  # one per row
    fits: NDArray[np.float64]  # the log-density of the shape that each gives


@dataclass(frozen=True)
class Affinities:
    """What matching an image's graph to a target graph, such as the universe, would gain."""

    nodes: Reals  # points by target nodes
    edges: Reals  # rows of `edge_list` by rows of `target_edges`
    energies: Reals  # for each point; the higher, the more it looks like an outlier
    edge_list: Ids
    target_edges: Ids
    shortlist: Shortlist | None = None


@dataclass(frozen=True)
class Rules:
    """How affinities become a problem for the solver."""

    outliers: Literal["ignored", "filtered", "priced"]
    threshold: float  # the highest energy that passes the filter, or the price of an outlier
    edge_weight: float = 1.0
    clean_bonus: float = 0.0  # for leaving no point unmatched, where outliers are priced
    complete_bonus: float = 0.0  # likewise, for leaving no target node unmatched
    shape_weight: float = 0.0  # above 0, an image's shortlist is judged by shapes and not by edges


def problem_of(
    image: Affinities, kept: NDArray[np.bool_], edge_weight: float, price: float | None
) -> Problem:
    nodes, edge_list, edges = image.nodes, image.edge_list, image.edges
    if not kept.all():
        links = kept[edge_list].all(1)
        nodes, edge_list, edges = nodes[kept], (np.cumsum(kept) - 1)[edge_list[links]], edges[links]
    return Problem.from_graphs(
        -nodes, edge_list, image.target_edges, -edge_weight * edges, unmatched_cost=price
    )


def _bonus(image: Affinities, rules: Rules) -> float:
    """For matching the whole of the smaller side."""
    points, nodes = map(int, image.nodes.shape)
    return rules.clean_bonus * (points <= nodes) + rules.complete_bonus * (nodes <= points)


def _from_shortlist(image: Affinities, rules: Rules) -> Ids | None:
    if not (image.shortlist and rules.shape_weight and rules.outliers == "priced"):
        return None
    labelings, fits = image.shortlist
    nodes = image.nodes[np.arange(len(image.nodes)), labelings]
    gains = np.where(labelings >= 0, nodes, -rules.threshold).sum(1) + rules.shape_weight * fits
    full = (labelings >= 0).sum(1) == min(image.nodes.shape)
    return np.array(labelings[(gains + _bonus(image, rules) * full).argmax()])


def assign(images: Sequence[Affinities], rules: Rules, sweeps: int = _SWEEPS) -> list[Ids]:
    """Each point's target node, or -1 for an outlier."""
    chosen = [_from_shortlist(image, rules) for image in images]
    rest = [image for image, labels in zip(images, chosen, strict=True) if labels is None]
    solved = iter(_solved(rest, rules, sweeps))
    return [next(solved) if labels is None else labels for labels in chosen]


def _solved(images: Sequence[Affinities], rules: Rules, sweeps: int) -> list[Ids]:
    limit = rules.threshold if rules.outliers == "filtered" else np.inf
    kept = [image.energies <= limit for image in images]

    def solved(chosen: Sequence[int], price: float | None) -> list[Result]:
        problems = [problem_of(images[k], kept[k], rules.edge_weight, price) for k in chosen]
        return solve_batch(problems, max_iterations=sweeps, tolerance=1e-4)

    priced = rules.outliers == "priced"
    results = solved(range(len(images)), rules.threshold if priced else None)
    bonuses = [_bonus(image, rules) if priced else 0 for image in images]
    short = [
        k
        for k, result in enumerate(results)
        if bonuses[k] > 0 and (result.labels >= 0).sum() < min(images[k].nodes.shape)
    ]
    for k, full in zip(short, solved(short, None), strict=True):
        if full.energy + rules.threshold * (full.labels < 0).sum() - bonuses[k] < results[k].energy:
            results[k] = full
    labelings = [np.full(len(mask), -1) for mask in kept]
    for labels, mask, result in zip(labelings, kept, results, strict=True):
        labels[mask] = result.labels
    return labelings


def compose(first: Ids, second: Ids) -> Ids:
    """X_ij = X_iu X_ju^T, as an index into `second` for each entry of `first`, or -1."""
    place = {node: k for k, node in enumerate(second.tolist()) if node >= 0}
    return np.array([place.get(node, -1) for node in first.tolist()], np.int64)
