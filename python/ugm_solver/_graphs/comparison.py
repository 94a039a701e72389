"""The search for the cheapest edits between two graphs, and those edits."""

import math
import sys
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal, TypeVar

from .. import _core
from .._input.options import options_for
from .._result import Status
from .._running.callbacks import hook_for, on_main_thread
from .._running.deadline import Deadline, OutOfTimeError
from .._running.display import ProgressLine
from .._running.memory import explained
from .block import Block, Prices
from .costs import Rule
from .graph import check_sizes, read_graphs
from .request import MAX_EDGE_PAIRS, STATUSES, Request
from .results import Edit

_Answer = TypeVar("_Answer")


class Comparison:
    """Searches on construction."""

    def __init__(
        self, graph1: Any, graph2: Any, nodes: Rule, edges: Rule, request: Request
    ) -> None:
        self._deadline, self._request = Deadline(request.time_limit), request
        first, second = read_graphs({"graph1": graph1, "graph2": graph2}, edges.attributes)
        check_sizes([first], [second], MAX_EDGE_PAIRS)
        self._initial = request.initial(first, second)
        options_for((0, 0), **request.keywords())  # which raises before any pricing if they are bad
        self._blocks = Block(nodes, edges), Block(nodes, edges)
        self.one, self.two = self._blocks[0].add(first), self._blocks[1].add(second)
        self._sides = request.first(self.one), request.second(self.two)
        self._prices: Prices | None = None
        self._error: BaseException | None = None
        self.status: Status
        self.bound = 0.0 if nodes.never_negative and edges.never_negative else -math.inf
        try:
            with self._deadline.enforced():
                self._prices = Prices(*self._blocks)
                costs = self._prices.fill().compiled()
        except OutOfTimeError:
            self._stay_at_start("time_limit")
        except (KeyboardInterrupt, MemoryError) as error:
            self._error = error
            self._stay_at_start("stopped")
        else:
            self._search(*costs)
        if self.status != "optimal" and self.bound > request.cutoff:
            self.status = "cutoff"

    def _search(self, nodes: _core.EditCosts, edges: _core.EditCosts) -> None:
        request, deadline = self._request, self._deadline
        shape = len(self.one.node_kinds), len(self.two.node_kinds)
        line = ProgressLine() if request.verbose else None
        try:
            fields, self._error = _core.compare_two(
                *self._sides,
                nodes,
                edges,
                options_for(
                    shape, initial=self._initial, time_limit=deadline.left(), **request.keywords()
                ),
                hook_for(request.callback, line, deadline.elapsed()),
                on_main_thread(),
            )
        finally:
            if line:
                line.clear()
        self._labels, self.distance, self.bound, status, _ = fields
        self.status = STATUSES[status]

    def _stay_at_start(self, status: Status) -> None:
        """With too few costs for a search, the initial or the fixed nodes alone are kept."""
        fixed = dict(zip(self._sides[0][1], self._sides[1][1], strict=True))
        least = [fixed.get(i, -1) for i in range(len(self.one.node_kinds))]
        starts = [least]
        if (initial := self._initial) is not None:
            taken = [label for label in initial if label >= 0]
            if len(set(taken)) == len(taken) and all(initial[i] == s for i, s in fixed.items()):
                starts.insert(0, initial)
        if self._prices is None and (fixed or initial is not None):
            self._prices = Prices(*self._blocks)
        self.distance, self._labels = min((self._cost_of(labels), labels) for labels in starts)
        self.status = "optimal" if self.distance == self.bound else status

    def _cost_of(self, labels: list[int]) -> float:
        if self._prices is None:
            return math.inf
        one, two, self._labels = self.one, self.two, labels
        nodes = ((one.node_kinds[i], two.node_kinds[s]) for i, s in enumerate(labels) if s >= 0)
        kept = (pair for bundles in self._kept_bundles() for pair in product(*bundles))
        self._prices.fill_cells(nodes, ((one.edge_kinds[a], two.edge_kinds[b]) for a, b in kept))
        return math.fsum(edit.cost for edit in (*self.node_edits(), *self.edge_edits()))

    def seconds(self) -> float:
        return self._deadline.elapsed()

    def report(self, answer: _Answer) -> _Answer:
        if self._error is not None:
            if isinstance(self._error, KeyboardInterrupt | MemoryError):
                self._error.result = answer  # type: ignore[union-attr]
            raise explained(self._error)
        if self._request.verbose:
            print(answer, file=sys.stderr)
        return answer

    def mapping(self) -> dict[Any, Any]:
        names1, names2 = self.one.graph.nodes.names, self.two.graph.nodes.names
        return {names1[i]: names2[s] for i, s in enumerate(self._labels) if s >= 0}

    def node_edits(self) -> Iterator[Edit]:
        return self._edits("node", {i: s for i, s in enumerate(self._labels) if s >= 0})

    def edge_edits(self) -> Iterator[Edit]:
        if self._prices is None:
            return iter(())
        one, two = self.one, self.two
        pairs: dict[int, int] = {}
        for own, other in self._kept_bundles():
            kinds = [one.edge_kinds[k] for k in own], [two.edge_kinds[k] for k in other]
            pairs.update((own[a], other[b]) for a, b in self._prices.edges.pair_up(*kinds))
        return self._edits("edge", pairs)

    def _kept_bundles(self) -> Iterator[tuple[list[int], list[int]]]:
        """The edges between two nodes, and those between their labels, where both have some."""
        two = self.two.graph
        for (i, j), own in self.one.graph.bundles.items():
            s, t = self._labels[i], self._labels[j]
            if other := two.bundles.get((s, t) if two.directed or s <= t else (t, s)):
                yield own, other

    def _edits(self, part: Literal["node", "edge"], pairs: dict[int, int]) -> Iterator[Edit]:
        """Substitutes the items at these positions, and deletes or inserts the others."""
        if self._prices is None:
            return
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
