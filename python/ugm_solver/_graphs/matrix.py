"""Compares many graphs."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .. import _core
from .._callbacks import hook_for, on_main_thread
from .._convert import Reals
from .block import Block, Prices, blocks
from .costs import ItemCost, Match, PairCost, Rule
from .graph import check_sizes, read_graphs
from .request import MAX_EDGE_PAIRS, STATUSES, Request
from .results import EditDistances

_MAX_PAIRS = 100_000_000  # of graphs; the answers then take 3.3 GB


def edit_distances(
    graphs: Iterable[Any],
    others: Iterable[Any] | None = None,
    *,
    threads: int | None = None,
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
) -> EditDistances:
    """The edit distance from each of `graphs` to each of `others`, or to each of `graphs`.

    The other arguments are those of `graph_edit_distance`, and apply to each pair. `threads=None`
    uses every core. Cost functions are called from this thread, and a callback from the workers.
    The limit is 100,000,000 pairs of graphs.

    Raises:
        KeyboardInterrupt: On Ctrl-C. Its `result` attribute holds the distances so far, with inf
            for the pairs that were not reached.
    """
    nodes = Rule("node", node_match, node_subst_cost, node_del_cost, node_ins_cost)
    edges = Rule("edge", edge_match, edge_subst_cost, edge_del_cost, edge_ins_cost)
    request = Request(roots, upper_bound, timeout, options | {"threads": threads})
    named = _named("graphs", graphs)
    named_others = {} if others is None else _named("others", others)
    shape = len(named), len(named if others is None else named_others)
    if shape[0] * shape[1] > _MAX_PAIRS:
        raise ValueError(
            f"{shape[0]} x {shape[1]} pairs of graphs are too many: the limit is {_MAX_PAIRS}"
        )
    matrix = _Matrix(shape, request)
    try:
        read = read_graphs(named | named_others)
        first, second = read[: shape[0]], read[len(read) - shape[1] :]
        check_sizes(first, second, MAX_EDGE_PAIRS)
        rows = list(blocks(first, nodes, edges))
        if others is None:
            for k, one in enumerate(rows):
                for two in rows[k:]:
                    matrix.fill_both_ways(one, two)
        else:
            for two in blocks(second, nodes, edges):
                for one in rows:
                    matrix.fill(one, two, Prices(one, two))
    except KeyboardInterrupt as interrupt:
        interrupt.result = matrix.result()  # type: ignore[attr-defined]
        raise
    return matrix.result()


def _named(argument: str, graphs: Any) -> dict[str, Any]:
    single = hasattr(graphs, "is_multigraph") or hasattr(graphs, "to_dict")
    if hasattr(graphs, "to_data_list"):  # a torch-geometric Batch
        graphs = graphs.to_data_list()
    elif isinstance(graphs, str | Mapping) or (single and not hasattr(graphs, "tolist")):
        raise ValueError(f"{argument} must be a sequence of graphs, not {type(graphs).__name__}")
    return {f"{argument}[{k}]": graph for k, graph in enumerate(graphs)}


class _Matrix:
    def __init__(self, shape: tuple[int, int], request: Request) -> None:
        self._request, self._options = request, request.options()
        self._hook = hook_for(request.callback, None)
        self._answers: Reals = np.empty((4, *shape))  # distance, bound, status and seconds
        self._answers.T[:] = np.inf, -np.inf, STATUSES.index("stopped"), 0

    def fill(self, one: Block, two: Block, prices: Prices, triangle: bool = False) -> None:
        error = _core.compare_all(
            [self._request.first(member) for member in one.members],
            [self._request.second(member) for member in two.members],
            *prices.compiled(),
            self._options,
            self._hook,
            on_main_thread(),
            triangle,
            self._answers[:, one.span, two.span],
        )
        if error is not None:
            raise error

    def fill_both_ways(self, one: Block, two: Block) -> None:
        forth = Prices(one, two)
        back = forth if one is two else Prices(two, one)
        symmetric = self._request.symmetric and forth.mirrors(back)
        self.fill(one, two, forth, triangle=symmetric and one is two)
        if one is two:
            return
        if symmetric:
            self._answers[:, two.span, one.span] = self._answers[:, one.span, two.span].swapaxes(
                1, 2
            )
        else:
            self.fill(two, one, back)

    def result(self) -> EditDistances:
        distance, bound, statuses, seconds = self._answers
        proven = statuses == STATUSES.index("optimal")
        status = STATUSES[int(statuses.flat[proven.argmin()])] if proven.size else "optimal"
        if self._request.verbose:
            print(f"{status}  {proven.sum()} of {proven.size} pairs proven", file=sys.stderr)
        return EditDistances(distance, bound, status, proven, seconds)
