"""The costs of `Problem.from_networkx`."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._convert import Reals, builder, indices
from .bundles import Bundle, Bundles, assignment, bundle_table
from .graph import Attributes, Graph, check_sizes, read_graphs
from .kinds import Kinds, evaluate

Cost: TypeAlias = Callable[[Attributes, Attributes], float] | None

_MAX_EDGE_PAIRS = 100_000_000  # an undirected edge may be mapped either way round
_LOWEST_COST = -1e290


def model(graph1: Any, graph2: Any, node_cost: Cost, edge_cost: Cost, prices: Any) -> _core.Model:
    one, two = read_graphs({"graph1": graph1, "graph2": graph2})
    check_sizes([one], [two], _MAX_EDGE_PAIRS)
    table, rows, columns = _by_kind("node", node_cost, 0, one, two)
    costs = builder("node_cost", table[np.ix_(rows, columns)], prices)
    edges1, edges2 = (indices("edges", list(graph.bundles), ("E", 2)) for graph in (one, two))
    table, rows, columns = _by_bundle(one, two, *_by_kind("edge", edge_cost, -1, one, two))
    if not two.directed:
        two_way = np.flatnonzero(edges2[:, 0] != edges2[:, 1])
        edges2 = np.concatenate([edges2, edges2[two_way, ::-1]])
        columns += [columns[k] for k in two_way]
    costs.add_edge_costs(edges1, edges2, table[np.ix_(rows, columns)])
    return costs.finish()


def _by_kind(
    part: str, cost: Cost, default: float, *graphs: Graph
) -> tuple[Reals, list[int], list[int]]:
    """The costs between the kinds of node or edge, and the kinds of each graph's."""
    if cost is not None and not callable(cost):
        raise ValueError(f"{part}_cost must be a function of two attribute dictionaries")
    sides = [Kinds(part, () if cost is None else None) for _ in graphs]
    rows, columns = (
        side.add(graph.name, graph.nodes if part == "node" else graph.edges)
        for side, graph in zip(sides, graphs, strict=True)
    )
    function = (lambda *_: default) if cost is None else cost
    return evaluate(f"{part}_cost", function, _LOWEST_COST, *sides), rows, columns


def _by_bundle(
    one: Graph, two: Graph, table: Reals, kinds1: list[int], kinds2: list[int]
) -> tuple[Reals, list[int], list[int]]:
    """The same for bundles of parallel edges, of which the smaller is mapped into the larger."""
    side1, side2 = Bundles(), Bundles()
    rows, columns = side1.add(one, kinds1), side2.add(two, kinds2)

    def cost(own1: Bundle, own2: Bundle) -> float:
        costs = table[np.ix_(own1, own2)]
        pairs = assignment(costs)
        return math.fsum(costs[pair] for pair in pairs) if pairs else math.inf

    return bundle_table(table, side1, side2, cost), rows, columns
