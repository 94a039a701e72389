"""The edit distance of two graphs."""

from typing import Any

from .._input.listing import Listing
from .._input.options import takes_options
from .comparison import Comparison
from .costs import ItemCost, Match, PairCost, rules
from .request import Request
from .results import BestEdits, EditDistance

_LABELS_PER_NODE = 25  # the memory of a node's entry in a mapping and of its edits


@takes_options(also=["proof"])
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

    The arguments are NetworkX's. Functions are called once for each distinct attribute dictionary
    or pair of them, and must depend on nothing else. Names and numbers need no calls.

    - A cost of `inf`, or above 1e250, forbids an edit. Prefer that to a cost so huge that rounding
      swallows the others, which ends with "stalled".
    - Two nodes may be substituted at more than a deletion and an insertion cost, because that keeps
      their edges. An edge whose substitution is so dear is deleted and inserted.
    - If the time runs out before all is priced, only the `initial` or `fixed` nodes are kept. The
      distance is `inf` if even that is not priced yet.
    - From about 70 edges in each graph, laying each node on its namesake is tried under any
      `timeout`, so a graph is 0 from its copy. Your cost functions get at most 0.05 s past the
      limit for that.
    - The limits are 30,000,000 pairs of edges, 200,000,000 pairs of nodes, and 1,000 parallel edges
      between two nodes. Memory grows with the pairs of edges, and by about 100 bytes for each pair
      of nodes that cannot be matched in advance, as those without edges mostly can.

    Args:
        graph1: A NetworkX graph, an RDKit molecule or torch-geometric `Data`. It may be empty, and
            have loops and parallel edges.
        graph2: The other. Both are directed, or neither is.
        node_match: The name of an attribute that must be equal, a list of names, or a function of
            two attribute dictionaries that says whether they are alike. By default all nodes are
            alike, but atoms must agree in element and charge.
        edge_match: The same for edges. By default, bonds must agree in order.
        node_subst_cost: A function of two dictionaries, which overrides the match. Or a number, 1
            by default, which is paid for unlike nodes; if it is given without a match, for all.
        node_del_cost: A number, or a function of one dictionary; 1 by default.
        node_ins_cost: Likewise.
        edge_subst_cost: As for nodes.
        edge_del_cost: As for nodes.
        edge_ins_cost: As for nodes.
        roots: A node of each graph. They are substituted for each other, at the usual cost.
        upper_bound: Stop once `lower_bound` exceeds this. The status is then "cutoff", unless the
            distance is proven too.
        timeout: The same as `time_limit`: seconds for the whole call, pricing included.
        **options: Those of `solve`. `fixed`, `initial` and `forbidden` pair nodes of `graph1` with
            nodes of `graph2` by their names, or with None for a deletion. `matches` counts the
            substituted nodes, and a callback sees distances. With `proof`, the problem to check it
            against is written too, under the proof's name with ".dd" added.

    Returns:
        The edits, their cost and the bound. The distance is `inf` if no edit path is allowed.

    Raises:
        ValueError: A cost is NaN, `-inf` or no number, a function raises, or an attribute is
            missing; the message names the node or edge. Or the graphs are past a limit.
        KeyboardInterrupt: Its `result` holds the best edits so far, as does a `MemoryError`'s.
    """
    node_rule = node_match, node_subst_cost, node_del_cost, node_ins_cost
    edge_rule = edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost
    nodes, edges = rules((graph1, graph2), node_rule, edge_rule)
    pair = Comparison(graph1, graph2, nodes, edges, Request(roots, upper_bound, timeout, options))
    return pair.report(pair.edit_distance())


@takes_options()
def best_edits(
    graph1: Any,
    graph2: Any,
    k: int | None = None,
    *,
    within: float | None = 0,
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
) -> BestEdits:
    """All the cheapest ways to edit one graph into the other, or those that are nearly as cheap.

    Of the mappings that the graphs' symmetries turn into each other, it lists one. Nodes are alike
    to a symmetry if the attributes that the match names are equal, or all their attributes if the
    match or a cost is a function.

    The other arguments are those of `graph_edit_distance`.

    Args:
        k: At most so many. The limit is 1,000,000, and 2,000,000 nodes of `graph1` in all.
        within: Only those that cost at most this much more than the distance. None is any.

    Returns:
        The edit paths, the cheapest first.

    Raises:
        ValueError: As for `graph_edit_distance`, or the list would be too long.
        KeyboardInterrupt: Its `result` holds the best edits so far, as does a `MemoryError`'s.
    """
    listing = Listing(k, within, _LABELS_PER_NODE)
    node_rule = node_match, node_subst_cost, node_del_cost, node_ins_cost
    edge_rule = edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost
    nodes, edges = rules((graph1, graph2), node_rule, edge_rule)
    request = Request(roots, upper_bound, timeout, options)
    pair = Comparison(graph1, graph2, nodes, edges, request, listing)
    results = [pair.edit_distance(rank) for rank in range(len(pair.found))]
    best = BestEdits(results, pair.bound, pair.status, pair.seconds(), pair.stats)
    listing.check(best, len(results))
    return pair.report(best)
