"""Compares two graphs."""

import math
from typing import Any

from .._result import InfeasibleError
from .comparison import Comparison
from .costs import ItemCost, Match, PairCost, Rule
from .request import Request
from .results import CommonSubgraph, EditDistance

# Edits can be carried out in this order: no edge is ever without its nodes.
_ORDER = [
    ("delete", "edge"),
    ("delete", "node"),
    ("substitute", "node"),
    ("substitute", "edge"),
    ("insert", "node"),
    ("insert", "edge"),
]


def graph_edit_distance(
    graph1: Any,
    graph2: Any,
    node_match: Match = None,
    edge_match: Match = None,
    node_subst_cost: PairCost = None,
    node_del_cost: ItemCost = None,
    node_ins_cost: ItemCost = None,
    edge_subst_cost: PairCost = None,
    edge_del_cost: ItemCost = None,
    edge_ins_cost: ItemCost = None,
    roots: tuple[Any, Any] | None = None,
    upper_bound: float | None = None,
    timeout: float | None = None,
    **options: Any,
) -> EditDistance:
    """The cheapest edits that turn one graph into the other, and a bound that proves it.

    The arguments are NetworkX's. Functions get attribute dictionaries, once for each distinct one
    or pair. A cost of inf forbids. The limit is 30,000,000 pairs of edges.

    Args:
        graph1, graph2: NetworkX graphs or torch-geometric `Data`, both directed or neither.
        node_match, edge_match: A function that says whether two are alike, or the name of the
            attribute that must be equal, or a list of names. By default, all are alike.
        node_subst_cost, edge_subst_cost: A function, which overrides the match, or a number. The
            number is paid for unlike items, 1 by default; with no match, it is always paid.
        node_del_cost, node_ins_cost, edge_del_cost, edge_ins_cost: A function or a number, 1 by
            default.
        roots: A node of each graph, which must be substituted for each other.
        upper_bound: Stop, with the status "cutoff", once `lower_bound` exceeds this.
        timeout: In seconds, for the whole call. Without it, a fixed amount of work is the limit,
            and `math.inf` runs until the distance is proven.
        options: Those of `solve`. `fixed` and `initial` map nodes of `graph1` to nodes of `graph2`.

    Raises:
        KeyboardInterrupt, MemoryError: Its `result` attribute holds the best edits so far.
    """
    nodes = Rule("node", node_match, node_subst_cost, node_del_cost, node_ins_cost)
    edges = Rule("edge", edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost)
    pair = Comparison(graph1, graph2, nodes, edges, Request(roots, upper_bound, timeout, options))
    edits = [*pair.node_edits(), *pair.edge_edits()]
    edits = [edit for edit in edits if edit.action != "substitute" or edit.cost != 0]
    edits.sort(key=lambda edit: _ORDER.index((edit.action, edit.part)))
    return pair.report(
        EditDistance(pair.distance, pair.bound, pair.status, pair.mapping(), edits, pair.seconds())
    )


def common_subgraph(
    graph1: Any, graph2: Any, node_match: Match = None, edge_match: Match = None, **options: Any
) -> CommonSubgraph:
    """The most edges that two graphs share between matching nodes, connected or not.

    The arguments and the limit are those of `graph_edit_distance`. To a callback, the energy is the
    number of edges of `graph1` that are lost.

    Raises:
        InfeasibleError: `fixed` pairs nodes that do not match.
    """
    nodes = Rule("node", node_match, None if node_match is None else math.inf, 0, 0)
    edges = Rule("edge", edge_match, None if edge_match is None else math.inf, 1, 0)
    request = Request(None, None, options.pop("timeout", None), options)
    pair = Comparison(graph1, graph2, nodes, edges, request)
    if pair.distance == math.inf:
        raise InfeasibleError("infeasible: fixed pairs nodes that do not match")
    kept = [edit.source for edit in pair.edge_edits() if edit.action == "substitute"]
    needed = {end for edge in kept for end in edge[:2]} | set(request.fixed)
    mapping = {node: to for node, to in pair.mapping().items() if node in needed}
    size1, size2 = len(pair.one.edge_kinds), len(pair.two.edge_kinds)
    bound = min(size1 - math.ceil(pair.bound), size2)
    status = "optimal" if bound == len(kept) else pair.status
    return pair.report(CommonSubgraph(mapping, kept, bound, status, pair.seconds()))
