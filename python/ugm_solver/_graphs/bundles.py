"""The extension knows no parallel edges: to it, all those between two nodes are one edge."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .. import _core
from .._input.convert import Reals, builder
from .._input.options import options_for
from .._input.pace import heed
from .._running.callbacks import hook_for, hooks
from .graph import Graph

Bundle: TypeAlias = tuple[int, ...]  # the sorted kinds of its edges

_MAX_PARALLEL = 1000  # each pair of bundles is an assignment problem
_MAX_FOR_SCIPY = 300 * 300  # it is quicker on small matrices, but nothing can stop it
_EDGES_BETWEEN_CHECKS = 500


class Bundles:
    """Numbers the kinds of bundle as they appear."""

    def __init__(self) -> None:
        self.numbers: dict[Bundle, int] = {}

    def add(self, graph: Graph, edge_kinds: list[int]) -> list[int]:
        """The kind of each of the graph's bundles."""
        if len(graph.bundles) == len(edge_kinds):
            singles: list[Bundle] = list(zip(edge_kinds))
            return _core.numbered(singles, self.numbers)
        _check_parallel(graph)
        keys = [tuple(sorted(edge_kinds[k] for k in own)) for own in graph.bundles.values()]
        return _core.numbered(keys, self.numbers)

    def parallel(self) -> bool:
        """If not, each bundle's kind is its edge's."""
        return sum(map(len, self.numbers)) > len(self.numbers)


def _check_parallel(graph: Graph) -> None:
    largest = max(graph.bundles.values(), key=len)
    if len(largest) > _MAX_PARALLEL:
        raise ValueError(
            f"{graph.name} has {len(largest)} parallel edges at "
            f"{graph.edges.names[largest[0]][:2]!r}: the limit is {_MAX_PARALLEL}"
        )


def bundle_table(
    table: Reals, side1: Bundles, side2: Bundles, cost: Callable[[Bundle, Bundle], float]
) -> Reals:
    """The `cost` of each pair of bundles. That of two single edges is in `table`."""
    if not (side1.parallel() or side2.parallel()):
        return table
    found, work = np.empty((len(side1.numbers), len(side2.numbers))), 0
    for a, row in side1.numbers.items():
        for b, column in side2.numbers.items():
            if work >= _EDGES_BETWEEN_CHECKS:
                heed()
                work = 0
            work += len(a) + len(b)
            found[row, column] = table[a[0], b[0]] if len(a) == len(b) == 1 else cost(a, b)
    return found


def assignment(costs: Reals) -> list[tuple[int, int]]:
    """The cheapest matching of the whole smaller side. Empty if every one is infinite."""
    if costs.size > _MAX_FOR_SCIPY:
        return _large_assignment(costs)
    from scipy.optimize import linear_sum_assignment  # slow to load, and only multigraphs need it

    try:
        rows, columns = linear_sum_assignment(costs)
    except ValueError:
        return []
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def _large_assignment(costs: Reals) -> list[tuple[int, int]]:
    model = builder("edge costs", costs, None).finish()
    options, hook = options_for(model.shape, time_limit=math.inf), hook_for(lambda _: heed(), None)
    try:
        fields, error = _core.solve(model, options, hooks(hook))
    except _core.Infeasible:
        return []
    if error is not None:
        raise error
    return [(row, column) for row, column in enumerate(fields["labels"].tolist()) if column >= 0]
