"""The edit distance of two graphs."""

from typing import Any

from .._input.listing import Listing
from .._input.options import takes_options
from .comparison import Comparison
from .costs import ItemCost, Match, PairCost, rules
from .request import Request
from .results import BestEdits, EditDistance

_LABELS_PER_NODE = 25  # the memory of a node's entry in a mapping and of its edits


@takes_options()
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
        graph1, graph2: NetworkX graphs, RDKit molecules or torch-geometric `Data`, both directed
            or neither.
        node_match, edge_match: A function that says whether two are alike, or the name of the
            attribute that must be equal, or a list of names. By default, all are alike, but in
            molecules element, charge and order must agree.
        node_subst_cost, edge_subst_cost: A function, which overrides the match, or a number. The
            number is paid for unlike items, 1 by default; with no match, it is always paid.
        node_del_cost, node_ins_cost, edge_del_cost, edge_ins_cost: A function or a number, 1 by
            default.
        roots: A node of each graph, which must be substituted for each other.
        upper_bound: Stop, with the status "cutoff", once `lower_bound` exceeds this.
        timeout: In seconds, for the whole call. Without it, a fixed amount of work is the limit,
            and `math.inf` runs until the distance is proven.
        options: Those of `solve`. `fixed`, `forbidden` and `initial` pair nodes of `graph1` with
            nodes of `graph2`, or with None for a deletion.

    Raises:
        KeyboardInterrupt, MemoryError: Its `result` attribute holds the best edits so far.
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

    Of the mappings that the graphs' symmetries turn into each other, it lists one. The other
    arguments are those of `graph_edit_distance`.

    Args:
        k: At most so many. The limit is 1,000,000, and 2,000,000 nodes of `graph1` in all.
        within: Only those that cost at most this much more than the distance. None is any.

    Raises:
        KeyboardInterrupt, MemoryError: Its `result` attribute holds the best edits so far.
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
