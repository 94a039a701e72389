"""Costs for two NetworkX graphs. Only their methods are used, so NetworkX is never imported."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._convert import builder, indices, reals

Attributes: TypeAlias = Mapping[str, Any]
Cost: TypeAlias = Callable[[Attributes, Attributes], float] | None

_MAX_PAIRS = 100_000_000  # of edges; an undirected one may be mapped either way round


def model(graph1: Any, graph2: Any, node_cost: Cost, edge_cost: Cost, prices: Any) -> _core.Model:
    for name, graph in ("graph1", graph1), ("graph2", graph2):
        if not hasattr(graph, "is_multigraph"):
            raise ValueError(f"{name} must be a NetworkX graph, not {type(graph).__name__}")
        if graph.is_multigraph():
            raise ValueError(f"{name} is a multigraph; merge its parallel edges first")
    if graph1.is_directed() != graph2.is_directed():
        raise ValueError("one graph is directed and the other is not; use to_directed()")
    _core.check_size(len(graph1), len(graph2), len(graph1) * len(graph2))
    if (pairs := len(graph1.edges) * len(graph2.edges)) > _MAX_PAIRS:
        raise ValueError(f"{pairs} pairs of edges are too many: the limit is {_MAX_PAIRS}")

    unary = _table("node_cost", node_cost, graph1.nodes, graph2.nodes, 0)
    costs = builder("node_cost", unary, prices)
    edges1, edges2 = _numbered_edges(graph1), _numbered_edges(graph2)
    table = _table("edge_cost", edge_cost, graph1.edges, graph2.edges, -1)
    if not graph2.is_directed():
        two_way = edges2[:, 0] != edges2[:, 1]
        edges2 = np.concatenate([edges2, edges2[two_way, ::-1]])
        table = np.concatenate([table, table[:, two_way]], axis=1)
    costs.add_edge_costs(edges1, edges2, table)
    return costs.finish()


def _numbered_edges(graph: Any) -> Any:
    number = {node: k for k, node in enumerate(graph)}
    return indices("edges", [(number[a], number[b]) for a, b in graph.edges], ("E", 2))


def _table(name: str, cost: Cost, items1: Any, items2: Any, default: float) -> Any:
    """The cost of each node or edge of one graph with each of the other."""
    table = np.full((len(items1), len(items2)), float(default))
    if cost is None:
        return table
    if not callable(cost):
        raise ValueError(f"{name} must be a function of two attribute dictionaries")
    keys2, others = list(items2), list(items2.values())
    for row, (key, own) in zip(table, items1.items(), strict=True):
        row[:] = reals(name, [cost(own, other) for other in others], row.shape)
        for k in np.flatnonzero(~(row >= -1e290))[:1]:
            raise ValueError(f"{name} gave {row[k]} for {key!r} and {keys2[k]!r}; inf forbids")
    return table
