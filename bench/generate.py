"""Seeded instances that need no files. Points are shuffled, so the answer is never the identity."""

import numpy as np
from numpy.typing import NDArray

from .instance import Instance


def _nearest(points: NDArray[np.float64], among: NDArray[np.float64], k: int) -> NDArray[np.int64]:
    from scipy.spatial import KDTree

    return np.asarray(KDTree(among).query(points, k)[1])


def _neighbour_edges(points: NDArray[np.float64], k: int) -> NDArray[np.int64]:
    ends = _nearest(points, points, k + 1)[:, 1:]
    return np.column_stack([np.repeat(np.arange(len(points)), k), ends.ravel()])


def _from_graphs(
    family: str,
    seed: int,
    unary: NDArray[np.float64],
    edges1: NDArray[np.int64],
    edges2: NDArray[np.int64],
    edge_costs: NDArray[np.float64],
) -> Instance:
    a, b = np.indices(edge_costs.shape).reshape(2, -1)
    pairs = np.c_[edges1[a, 0], edges2[b, 0], edges1[a, 1], edges2[b, 1]]
    node, label = np.indices(unary.shape).reshape(2, -1)
    return Instance(
        family,
        f"{family}{seed}",
        (unary.shape[0], unary.shape[1]),
        np.c_[node, label],
        unary.ravel(),
        pairs,
        edge_costs.ravel(),
        graphs=(edges1, edges2, edge_costs),
    )


def keypoints(seed: int) -> Instance:
    """Two noisy views of 25 points; edges of like length and direction attract."""
    rng = np.random.default_rng(seed)
    first = rng.random((25, 2))
    second = rng.permutation(first + rng.normal(0, 0.03, first.shape))
    edges1, edges2 = _neighbour_edges(first, 3), _neighbour_edges(second, 6)
    offsets1, offsets2 = np.diff(first[edges1], axis=1), np.diff(second[edges2], axis=1)[:, 0]
    edge_costs = -np.exp(-((offsets1 - offsets2) ** 2).sum(2) / 0.02)
    unary = -0.3 * rng.random((25, 25))
    return _from_graphs("keypoints", seed, unary, edges1, edges2, edge_costs)


def universe(seed: int) -> Instance:
    """20 points with 3 edges each, against 23 nodes with an edge for every ordered pair.

    Costs are negative cosines between embeddings. A point's, and an edge's, is that of its true
    match plus noise of 1.5 times its length, so that the nearest node is often the wrong one.
    """
    rng = np.random.default_rng(seed)
    truth = rng.permutation(23)[:20]
    edges1, edges2 = _neighbour_edges(rng.random((20, 2)), 3), np.argwhere(~np.eye(23, dtype=bool))
    nodes, links = rng.normal(size=(23, 32)), rng.normal(size=(23, 23, 32))

    def costs(seen: NDArray[np.float64], known: NDArray[np.float64]) -> NDArray[np.float64]:
        seen = seen + rng.normal(0, 1.5, seen.shape)
        lengths = np.outer(np.linalg.norm(seen, axis=1), np.linalg.norm(known, axis=1))
        return np.asarray(-seen @ known.T / lengths)

    edge_costs = costs(links[tuple(truth[edges1].T)], links[tuple(edges2.T)])
    return _from_graphs("universe", seed, costs(nodes[truth], nodes), edges1, edges2, edge_costs)


def cells(seed: int, nodes: int = 150, candidates: int = 16) -> Instance:
    """Points in a long tube, found again among as much clutter. 558 and 36 is worms-like's size."""
    rng = np.random.default_rng(seed)
    box = np.array([nodes / 16, 4, 4])
    atlas = rng.random((nodes, 3)) * box
    moved = atlas + rng.normal(0, 0.2, atlas.shape)
    found = np.vstack([moved, rng.random((nodes, 3)) * box])[rng.permutation(2 * nodes)]
    near = _nearest(atlas, found, candidates)
    shift = (found[near] - atlas[:, None]) / 0.2
    edges = np.unique(np.sort(_neighbour_edges(atlas, 2)), axis=0)
    e, s, t = np.indices((len(edges), candidates, candidates)).reshape(3, -1)
    i, j = edges[e].T
    pairs = np.c_[i, near[i, s], j, near[j, t]]
    distinct = pairs[:, 1] != pairs[:, 3]
    return Instance(
        "cells",
        f"cells{seed}",
        (nodes, len(found)),
        np.c_[np.repeat(np.arange(nodes), candidates), near.ravel()],
        (shift**2).sum(2).ravel() - 100,
        pairs[distinct],
        ((shift[i, s] - shift[j, t]) ** 2).sum(1)[distinct] / 2,
    )


FAMILIES = {"keypoints": keypoints, "universe": universe, "cells": cells}
