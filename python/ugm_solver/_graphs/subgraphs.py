"""What two graphs have in common, and where one lies in the other."""

import math
from typing import Any

from .. import _core
from .._input.listing import MAX_MATCHINGS, positive
from .._input.options import takes_options
from .._result import InfeasibleError
from .comparison import Comparison
from .costs import Match
from .request import Request
from .results import CommonSubgraph, Embeddings
from .smarts import common_smarts
from .structure import Structure, Wanted, match_rules, parallel_edge

# Nodes of the smaller graph, and of the larger. The classes of a deep branch then take 400 MB.
_MAX_COMMON_SHAPES = (2000, 3000), (800, 30_000)
_MAX_NODE_PAIRS = 2_000_000_000  # of a pattern and a target; each takes a bit
_MAX_LISTED_NODES = 10_000_000  # in all mappings; each takes about 50 bytes


@takes_options(also=["timeout", "proof"])
def common_subgraph(
    graph1: Any,
    graph2: Any,
    node_match: Match = None,
    edge_match: Match = None,
    *,
    connected: bool = False,
    induced: bool = False,
    complete_rings: bool = False,
    **options: Any,
) -> CommonSubgraph:
    """The most edges that two graphs share between matching nodes, and a bound that proves it.

    The limit is 30,000,000 pairs of edges. With any of the three switches it is 2,000 and 3,000
    nodes, or 800 and 30,000. Then these are refused: `matches`, `method`, `branch=False`, `proof`,
    None in `forbidden`, and parallel edges unless `induced`.

    The other arguments are those of `graph_edit_distance`.

    Args:
        connected: The subgraph is in one piece, which holds the `fixed` nodes. Directions are
            ignored.
        induced: Keep the most nodes between which both graphs have the same edges.
        complete_rings: An edge on a cycle of its graph is kept only on a cycle of kept edges. A
            cycle has at least three nodes, in any directions.
        **options: To a callback and to `cutoff`, the energy is how many edges of `graph1` are lost,
            or with `induced` how many nodes. An `initial` mapping is cut down until it has the
            wanted shape.

    Returns:
        The subgraph, and a bound on its size.

    Raises:
        InfeasibleError: No subgraph keeps the rules, as when `fixed` pairs nodes that do not match.
        ValueError: As for `graph_edit_distance`, or an option is refused.
        KeyboardInterrupt: Its `result` holds the largest so far, as does a `MemoryError`'s.
    """
    request = Request(None, None, options.pop("timeout", None), options)
    wanted = Wanted(False, bool(induced), bool(connected), bool(complete_rings))
    if not any(wanted):
        return _common_edges(graph1, graph2, node_match, edge_match, request)
    if request.proves:
        raise ValueError("a proof does not cover connected, induced or complete_rings")
    pair = Structure({"graph1": graph1, "graph2": graph2}, node_match, edge_match, wanted, request)
    _check_common(pair, wanted)
    sizes = pair.shape if induced else (len(pair.one.bundles), len(pair.two.bundles))
    mapping, kept, bound = {}, [], min(sizes)
    if fields := pair.search(_core.solve):
        labels = fields["labels"].tolist()
        mapping, kept = pair.mapping(labels), pair.kept_edges(labels)
        bound = int(min(bound, sizes[0] - fields["lower_bound"]))
    if not induced:
        mapping = _without_idle_nodes(mapping, kept, request)
    smarts = common_smarts(graph1, graph2, mapping, kept)
    common = CommonSubgraph(mapping, kept, bound, pair.status, pair.seconds(), pair.stats, smarts)
    return pair.report(common)


def _check_common(pair: Structure, wanted: Wanted) -> None:
    if all(min(pair.shape) > few or max(pair.shape) > many for few, many in _MAX_COMMON_SHAPES):
        limits = ", or ".join(f"{few} and {many}" for few, many in _MAX_COMMON_SHAPES)
        raise ValueError(
            f"graphs of {pair.shape[0]} and {pair.shape[1]} nodes are too large for connected, "
            f"induced or complete_rings: the limit is {limits}"
        )
    for graph in pair.one, pair.two:
        if not wanted.induced and (ends := parallel_edge(graph)):
            raise ValueError(
                f"{graph.name} has parallel edges at {ends!r}, which connected and complete_rings "
                "take only together with induced"
            )


def _common_edges(
    graph1: Any, graph2: Any, node_match: Match, edge_match: Match, request: Request
) -> CommonSubgraph:
    """With no rule on the subgraph's shape, this is an edit distance."""
    rules = match_rules((graph1, graph2), node_match, edge_match, False)
    pair = Comparison(graph1, graph2, *rules, request, search=_core.common_edges)
    if pair.distance == pair.bound == math.inf:
        raise InfeasibleError(
            "infeasible: fixed pairs nodes that do not match, or the other rules allow no mapping"
        )
    kept = [pair.one.graph.edges.names[k] for k, to in enumerate(pair.edge_labels()) if to >= 0]
    mapping = pair.mapping()
    if not request.may_need_any_node:
        mapping = _without_idle_nodes(mapping, kept, request)
    size1, size2 = len(pair.one.edge_kinds), len(pair.two.edge_kinds)
    bound = size1 - math.ceil(max(0, pair.bound))
    bound = bound if request.proves else min(bound, size2)
    status = "optimal" if bound == len(kept) else pair.status
    smarts = common_smarts(graph1, graph2, mapping, kept)
    common = CommonSubgraph(mapping, kept, bound, status, pair.seconds(), pair.stats, smarts)
    return pair.report(common)


def _without_idle_nodes(
    mapping: dict[Any, Any], kept: list[Any], request: Request
) -> dict[Any, Any]:
    needed = {end for edge in kept for end in edge[:2]} | set(request.fixed)
    return {node: to for node, to in mapping.items() if node in needed}


@takes_options(also=["timeout"], but=["cutoff"])
def find_subgraph(
    pattern: Any,
    target: Any,
    node_match: Match = None,
    edge_match: Match = None,
    *,
    induced: bool = False,
    limit: int | None = 1,
    **options: Any,
) -> Embeddings:
    """Where a pattern lies in a graph. With no mappings, "optimal" proves that it does not.

    Args:
        pattern: A graph, as for `graph_edit_distance`.
        target: The graph to search. The limit is 2,000,000,000 pairs of a node of each.
        node_match: As for `graph_edit_distance`. A function gets the pattern's attributes first.
        edge_match: Likewise.
        induced: The target may have no further edges between the pattern's nodes.
        limit: At most so many mappings, or all for None. Those that differ by a symmetry of the
            pattern all count. The most is 1,000,000, with 10,000,000 nodes in all.
        **options: As for `graph_edit_distance`, but for `matches`, `method`, `branch=False`,
            `cutoff` and None in `forbidden`. `initial`, `checkpoint` and `executor` need `limit=1`.

    Returns:
        The mappings that were found.

    Raises:
        ValueError: As for `graph_edit_distance`, or an option is refused. If there are too many
            mappings, the error's `result` holds the first.
        KeyboardInterrupt: Its `result` holds the mappings so far, as does a `MemoryError`'s.
    """
    count = math.inf if limit is None else positive("limit", limit)
    request = Request(None, 0, options.pop("timeout", None), options)
    graphs, wanted = {"pattern": pattern, "target": target}, Wanted(True, bool(induced))
    pair = Structure(graphs, node_match, edge_match, wanted, request)
    n, m = pair.shape
    if n <= m and n * m > _MAX_NODE_PAIRS:
        raise ValueError(f"{n} x {m} pairs of nodes are too many: the limit is {_MAX_NODE_PAIRS}")
    most = max(1, min(MAX_MATCHINGS, _MAX_LISTED_NODES // max(n, 1)))
    if count == 1:
        fields = pair.search(_core.solve)
        rows = [fields["labels"].tolist()] if fields and fields["energy"] == 0 else []
    else:
        for name in "initial", "checkpoint", "executor":
            if options.get(name) is not None:
                raise ValueError(f"{name} belongs to the search for one mapping; give limit=1")
        fields = pair.search(_core.list_embeddings, min(count, most + 1))
        rows = fields["labels"].tolist() if fields else []
    status = "optimal" if pair.status == "cutoff" else pair.status
    mappings = list(map(pair.mapping, rows[:most]))
    if len(rows) > most:
        error = ValueError(
            f"the pattern has more than {most} mappings, which is the limit; give a lower `limit`. "
            "The first are this error's `result`"
        )
        error.result = Embeddings(mappings, "stopped", pair.seconds(), pair.stats)  # type: ignore[attr-defined]
        raise error
    return pair.report(Embeddings(mappings, status, pair.seconds(), pair.stats))
