"""From rows of candidates to a problem's unary costs."""

from typing import Any

import numpy as np

from .. import _core
from .._input.convert import Indices, Reals, prices


def listed(
    near: Indices, unary: Reals, targets: int, unmatched_cost: Any, swapped: bool = False
) -> _core.Builder:
    """Node i may take label `near[i, a]` at the cost `unary[i, a]`, or the reverse if `swapped`."""
    rows, columns = np.nonzero(np.isfinite(unary))
    ends, shape = (rows, near[rows, columns]), (len(near), targets)
    (nodes, labels), (n, m) = (ends[::-1], shape[::-1]) if swapped else (ends, shape)
    order = np.lexsort((labels, nodes))
    first = np.searchsorted(nodes[order], np.arange(n + 1))
    costs = unary[rows, columns][order]
    return _core.Builder.sparse("points", first, labels[order], costs, m, prices(unmatched_cost, n))


def pair_rows(edges: Indices, near: Indices, tables: Reals) -> tuple[Indices, Reals]:
    """The rewards in each edge's table of candidates, as rows (i, s, j, t) and their costs."""
    e, a, b = np.nonzero(tables < 0)
    i, j = edges[e].T
    return np.column_stack([i, near[i, a], j, near[j, b]]), tables[e, a, b]
