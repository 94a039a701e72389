"""The costs of `Problem.from_networkx`."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._input.convert import Reals, builder, gathered, indices
from .._input.networks import listed
from .._input.pace import pieces
from .bundles import Bundle, Bundles, assignment, bundle_table
from .graph import Attributes, Graph, check_sizes, default_matches, read_graphs
from .kinds import Kinds, evaluate

Cost: TypeAlias = Callable[[Attributes, Attributes], float] | None

_MAX_EDGE_PAIRS = 100_000_000  # an undirected edge may be mapped either way round
_MAX_KIND_PAIRS = {"node": 200_000_000, "edge": _MAX_EDGE_PAIRS}
_MAX_LAYERS = 8  # each costs the heuristics as much as the first
_LOWEST_COST, _LARGEST_FACTOR = -1e290, 1e140


def model(graph1: Any, graph2: Any, node_cost: Cost, edge_cost: Cost, prices: Any) -> _core.Model:
    atoms, bonds = default_matches((graph1, graph2), None, None)
    if atoms and node_cost is None:  # unlike atoms are not matched, so some may have to stay out
        node_cost, prices = _by_agreement(atoms, 0, math.inf), 0 if prices is None else prices
    if bonds and edge_cost is None:
        edge_cost = _by_agreement(bonds, -1, 0)
    one, two = read_graphs({"graph1": graph1, "graph2": graph2}, None if edge_cost else ())
    shape = len(one.number), len(two.number)
    open_ = node_cost is None and prices is None
    costs = None if open_ else _node_costs(one, two, node_cost, prices)
    edges1, edges2 = (indices("edges", list(graph.bundles), ("E", 2)) for graph in (one, two))
    table, rows, columns = _by_bundle(one, two, *_by_kind("edge", edge_cost, -1, one, two))
    if not two.directed:
        two_way = np.flatnonzero(edges2[:, 0] != edges2[:, 1])
        edges2 = np.concatenate([edges2, edges2[two_way, ::-1]])
        columns += [columns[k] for k in two_way]
    if factors := _factors(table):
        flows = [listed("edge_cost", own[rows], *edges1.T) for own in factors[0]]
        distances = [listed("edge_cost", own[columns], *edges2.T) for own in factors[1]]
        return _core.Model.networks(shape, costs, flows, distances)
    check_sizes([one], [two], _MAX_EDGE_PAIRS)
    costs = costs or _node_costs(one, two, None, None)
    costs.add_edge_costs(edges1, edges2, gathered(table, rows, columns))
    return costs.finish()


def _by_agreement(names: tuple[str, ...], alike: float, unlike: float) -> Cost:
    return lambda a, b: alike if all(a[name] == b[name] for name in names) else unlike


def _node_costs(one: Graph, two: Graph, cost: Cost, prices: Any) -> _core.Builder:
    n, m = len(one.number), len(two.number)
    _core.check_size(n, m, n * m)
    table, rows, columns = _by_kind("node", cost, 0, one, two)
    return builder("node_cost", gathered(table, rows, columns), prices)


def _factors(table: Reals) -> tuple[Reals, Reals] | None:
    """A few layers of flows and of distances whose products add up to exactly this table."""
    largest = np.zeros(len(table))
    for rows in pieces(*table.shape):
        largest[rows] = abs(table[rows]).max(1, initial=0)
    if not largest.any():
        return np.zeros((1, table.shape[0])), np.zeros((1, table.shape[1]))
    if largest.max() > _LARGEST_FACTOR:
        return None
    row = largest.argmax()
    column = abs(table[row]).argmax()
    flow = table[:, column]
    if (flow % 1 == 0).all() and abs(flow[row]) < 2**53:  # such as a product of whole weights
        flow = flow / np.gcd.reduce(flow.astype(np.int64))
    distance = table[row] / flow[row]
    if all((np.outer(flow[rows], distance) == table[rows]).all() for rows in pieces(*table.shape)):
        return flow[None], distance[None]
    # One layer for each distinct row or column, which marks the edges that have it.
    for flip, lines in enumerate((table, table.T)):
        numbers: dict[bytes, int] = {}
        which = np.empty(len(lines), int)
        for k, line in enumerate(lines):
            which[k] = numbers.setdefault((line + 0.0).tobytes(), len(numbers))
            if len(numbers) > _MAX_LAYERS:
                break
        else:
            distinct = np.array([np.frombuffer(line) for line in numbers])
            marks = (which == np.arange(len(distinct))[:, None]).astype(np.float64)
            return (distinct, marks) if flip else (marks, distinct)
    return None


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
    if len(sides[0]) * len(sides[1]) > _MAX_KIND_PAIRS[part]:
        raise ValueError(
            f"{len(sides[0])} x {len(sides[1])} pairs of unlike {part}s are too many for "
            f"{part}_cost: the limit is {_MAX_KIND_PAIRS[part]}; from_networks takes weights"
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
