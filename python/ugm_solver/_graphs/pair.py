"""Compares two graphs."""

import math
import sys
from collections.abc import Iterator
from typing import Any, Literal, TypeVar

from .. import _core
from .._result import InfeasibleError
from .._running.callbacks import hook_for, on_main_thread
from .._running.display import ProgressLine
from .block import Block, Prices
from .costs import ItemCost, Match, PairCost, Rule
from .graph import check_sizes, read_graphs
from .request import MAX_EDGE_PAIRS, STATUSES, Request
from .results import CommonSubgraph, Edit, EditDistance

_Answer = TypeVar("_Answer")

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
        upper_bound: Stop, with the status "stopped", once `lower_bound` exceeds this.
        timeout: In seconds: `solve`'s `time_limit`. Without it, a fixed amount of work is the
            limit, and `math.inf` runs until the distance is proven.
        options: Those of `solve`. `fixed` and `initial` map nodes of `graph1` to nodes of `graph2`.

    Raises:
        KeyboardInterrupt: On Ctrl-C. Its `result` attribute holds the best edits so far.
    """
    nodes = Rule("node", node_match, node_subst_cost, node_del_cost, node_ins_cost)
    edges = Rule("edge", edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost)
    pair = _Pair(graph1, graph2, nodes, edges, Request(roots, upper_bound, timeout, options))
    edits = [*pair.node_edits(), *pair.edge_edits()]
    edits = [edit for edit in edits if edit.action != "substitute" or edit.cost != 0]
    edits.sort(key=lambda edit: _ORDER.index((edit.action, edit.part)))
    return pair.report(
        EditDistance(pair.distance, pair.bound, pair.status, pair.mapping(), edits, pair.seconds)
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
    pair = _Pair(graph1, graph2, nodes, edges, request)
    if pair.distance == math.inf:
        raise InfeasibleError("infeasible: fixed pairs nodes that do not match")
    kept = [edit.source for edit in pair.edge_edits() if edit.action == "substitute"]
    needed = {end for edge in kept for end in edge[:2]} | set(request.fixed)
    mapping = {node: to for node, to in pair.mapping().items() if node in needed}
    size1, size2 = len(pair.one.edge_kinds), len(pair.two.edge_kinds)
    bound = min(size1 - math.ceil(pair.bound), size2)
    status = "optimal" if bound == len(kept) else pair.status
    return pair.report(CommonSubgraph(mapping, kept, bound, status, pair.seconds))


class _Pair:
    """Solves on construction."""

    def __init__(
        self, graph1: Any, graph2: Any, nodes: Rule, edges: Rule, request: Request
    ) -> None:
        first, second = read_graphs({"graph1": graph1, "graph2": graph2})
        check_sizes([first], [second], MAX_EDGE_PAIRS)
        options = request.options(first, second)
        sides = Block(nodes, edges), Block(nodes, edges)
        self.one, self.two = sides[0].add(first), sides[1].add(second)
        self._prices, self._verbose = Prices(*sides), request.verbose
        line = ProgressLine() if request.verbose else None
        try:
            fields, self._error = _core.compare_two(
                request.first(self.one),
                request.second(self.two),
                *self._prices.compiled(),
                options,
                hook_for(request.callback, line),
                on_main_thread(),
            )
        finally:
            if line:
                line.clear()
        self._labels, self.distance, self.bound, status, self.seconds = fields
        self.status = STATUSES[status]

    def report(self, answer: _Answer) -> _Answer:
        if self._error is not None:
            if isinstance(self._error, KeyboardInterrupt):
                self._error.result = answer  # type: ignore[attr-defined]
            raise self._error
        if self._verbose:
            print(answer, file=sys.stderr)
        return answer

    def mapping(self) -> dict[Any, Any]:
        names1, names2 = self.one.graph.nodes.names, self.two.graph.nodes.names
        return {names1[i]: names2[s] for i, s in enumerate(self._labels) if s >= 0}

    def node_edits(self) -> Iterator[Edit]:
        return self._edits("node", {i: s for i, s in enumerate(self._labels) if s >= 0})

    def edge_edits(self) -> Iterator[Edit]:
        one, two = self.one, self.two
        pairs: dict[int, int] = {}
        for (i, j), own in one.graph.bundles.items():
            s, t = self._labels[i], self._labels[j]
            if other := two.graph.bundles.get((s, t) if two.graph.directed or s <= t else (t, s)):
                kinds = [one.edge_kinds[k] for k in own], [two.edge_kinds[k] for k in other]
                pairs.update((own[a], other[b]) for a, b in self._prices.edges.pair_up(*kinds))
        return self._edits("edge", pairs)

    def _edits(self, part: Literal["node", "edge"], pairs: dict[int, int]) -> Iterator[Edit]:
        """Substitutes the items at these positions, and deletes or inserts the others."""
        tables = self._prices.nodes if part == "node" else self._prices.edges
        side1, side2 = self.one.items(part), self.two.items(part)
        for k, (name, kind) in enumerate(side1):
            if k in pairs:
                target, other = side2[pairs[k]]
                yield Edit("substitute", part, name, target, tables.substitute.item(kind, other))
            else:
                yield Edit("delete", part, name, None, tables.remove.item(kind))
        kept = set(pairs.values())
        for k, (name, kind) in enumerate(side2):
            if k not in kept:
                yield Edit("insert", part, None, name, tables.insert.item(kind))
