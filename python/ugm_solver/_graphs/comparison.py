"""The search for the cheapest edits between two graphs, and those edits."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any, TypeVar

from .. import _core
from .._input.listing import Listing
from .._input.pace import OutOfTimeError
from .._result import NO_STATS, Found, Status
from .._running.deadline import Deadline
from .._running.search import delivered, run
from .block import Block, Prices
from .costs import Rule
from .graph import check_sizes, read_graphs
from .request import MAX_EDGE_PAIRS, Request
from .results import Edit, EditDistance

if TYPE_CHECKING:
    from .._proof.writer import Writer

_Answer = TypeVar("_Answer")

_GRACE_SECONDS = 0.05  # past the limit, to price the namesakes
_MANY_EDGE_PAIRS = 5000  # from here on, a search begins with the nodes' namesakes


class Comparison:
    """Searches on construction: for the cheapest edits, or for a listing of the cheapest few."""

    def __init__(
        self,
        graph1: Any,
        graph2: Any,
        nodes: Rule,
        edges: Rule,
        request: Request,
        listing: Listing | None = None,
        search: Callable[..., Any] = _core.compare_two,
    ) -> None:
        self._deadline, self._request = Deadline(request.time_limit), request
        graphs = {"graph1": graph1, "graph2": graph2}
        first, second = read_graphs(graphs, edges.attributes, nodes.attributes)
        check_sizes([first], [second], MAX_EDGE_PAIRS)
        self._shape = len(first.number), len(second.number)
        self._options = request.options(first, second)
        self._checked = self._options.for_core(self._shape)  # before any pricing
        writer = self._writer()
        self._listing = listing and (listing.count(*self._shape), listing.within)
        self._blocks = Block(nodes, edges), Block(nodes, edges)
        self.one, self.two = self._blocks[0].add(first), self._blocks[1].add(second)
        self._sides = request.first(self.one), request.second(self.two)
        self._prices: Prices | None = None
        self._error: BaseException | None = None
        self.status: Status
        self.stats = NO_STATS
        self.found: list[tuple[float, list[int]]] = []
        """Distances and their labels, the cheapest first."""
        self.bound = 0.0 if nodes.never_negative and edges.never_negative else -math.inf
        try:
            with self._deadline.enforced():
                self._prices = Prices(*self._blocks)
                costs = self._prices.fill().compiled()
                if writer:
                    writer.take_edits(self.one.compiled, self.two.compiled, *costs)
        except OutOfTimeError:
            self._stay_at_start("time_limit")
        except (KeyboardInterrupt, MemoryError) as error:
            self._error = error
            self._stay_at_start("stopped")
        else:
            plain = search is _core.compare_two and not listing
            guessed = plain and self._start_from_namesakes()
            deadline = writer.first_deadline() if writer else self._deadline
            self._search(_core.best_edits if listing else search, deadline, *costs)
            if guessed and self.stats.matching_by == "initial":
                self.stats = replace(self.stats, matching_by="namesakes")
            elif plain and not guessed and self.status == "time_limit":
                self._keep_best([self._namesakes()], priced=True)
        if writer:
            self._prove(writer)
        if listing is None:
            self.distance, self._labels = self.found[0]
        if self.bound > request.cutoff and not (listing and self.found):
            self.status = "cutoff"

    def _writer(self) -> "Writer | None":
        if self._options.proof is None:
            return None
        from .._proof.writer import Writer

        return Writer(replace(self._options, fixed=self._request.fixed), self._deadline)

    def _prove(self, writer: "Writer") -> None:
        """The problem has one node more than the graph."""
        (distance, labels), stalled = self.found[0], self.status == "stalled"
        first = Found([*labels, -1], distance, self.bound, self.status, self.stats)
        proven, self._error = writer.prove(first, self._error)
        self.bound, self.stats = proven.lower_bound, proven.stats
        self.status = "stalled" if stalled else proven.status  # the problem's costs are rounded too
        if (better := proven.labels[:-1]) != labels:
            self.found = [min(*self.found, (self._cost_of(better, priced=True), better))]

    def _search(
        self, search: Callable[..., Any], deadline: Deadline, *costs: _core.EditCosts
    ) -> None:
        arguments = *self._sides, *costs, *(self._listing or ())
        fields, self._error = run(
            search, arguments, self._shape, self._options, deadline, self._checked
        )
        self.bound, self.status, self.stats = (
            fields["lower_bound"],
            fields["status"],
            fields["stats"],
        )
        if self._listing:
            self.found = list(
                zip(fields["energies"].tolist(), fields["labels"].tolist(), strict=True)
            )
        else:
            self.found = [(fields["energy"], fields["labels"].tolist())]

    def _namesakes(self) -> list[int]:
        """Each node on the one of its name or, if few have such, on the one in its place."""
        names, places = self.one.graph.nodes.names, self.two.graph.number
        labels = [places.get(name, -1) for name in names]
        if 2 * (len(labels) - labels.count(-1)) >= min(self._shape):
            return labels
        return [i if i < len(places) else -1 for i in range(len(names))]

    def _start_from_namesakes(self) -> bool:
        """One large graph is often an edited copy of the other."""
        request = self._request
        if (
            not self._large()
            or self._checked["initial"] is not None
            or request.fixed
            or request.may_need_any_node
            or request.cutoff < math.inf
        ):
            return False
        self._checked["initial"] = self._namesakes()
        return True

    def _stay_at_start(self, status: Status) -> None:
        """With too few costs for a search, only the mappings that are at hand are priced."""
        self.status = status
        if self._listing:
            return
        fixed = dict(zip(self._sides[0][1], self._sides[1][1], strict=True))
        starts = [[fixed.get(i, -1) for i in range(self._shape[0])]]
        if (initial := self._checked["initial"]) is not None:
            starts.insert(0, initial)
        if self._prices is None and (fixed or initial is not None):
            self._prices = Prices(*self._blocks)
        self.found = [(math.inf, starts[-1])]
        self._keep_best(starts)
        if status == "time_limit":
            self._price_namesakes(starts)

    def _price_namesakes(self, starts: list[list[int]]) -> None:
        """Past the limit. Users' functions may be slow, so they get only a moment."""
        block = self._blocks[0]
        calls = any(rule.attributes is None for rule in (block.node_rule, block.edge_rule))
        if calls and not self._large():  # only a slow function takes long over so few
            return
        with suppress(OutOfTimeError), Deadline(_GRACE_SECONDS if calls else None).enforced():
            if self._prices is None:
                self._prices = Prices(*self._blocks)
                self._keep_best(starts)
            self._keep_best([self._namesakes()])

    def _large(self) -> bool:
        return len(self.one.edge_kinds) * len(self.two.edge_kinds) >= _MANY_EDGE_PAIRS

    def _keep_best(self, starts: list[list[int]], priced: bool = False) -> None:
        fixed = dict(zip(self._sides[0][1], self._sides[1][1], strict=True))
        allowed = [labels for labels in starts if self._keeps_rules(labels, fixed)]
        self.found = [
            min(self.found + [(self._cost_of(labels, priced), labels) for labels in allowed])
        ]
        if self.found[0][0] == self.bound:
            self.status = "optimal"

    def _keeps_rules(self, labels: list[int], fixed: dict[int, int]) -> bool:
        taken = [label for label in labels if label >= 0]
        least, most = self._checked["matches"] or (0, len(taken))
        return (
            least <= len(set(taken)) == len(taken) <= most
            and all(labels[i] == s for i, s in fixed.items())
            and not any(labels[i] == s for i, s in self._checked["forbidden"])
        )

    def _cost_of(self, labels: list[int], priced: bool) -> float:
        if self._prices is None:
            return math.inf
        one, two, self._labels = self.one, self.two, labels
        nodes = ((one.node_kinds[i], two.node_kinds[s]) for i, s in enumerate(labels) if s >= 0)
        kept = (pair for bundles in self._kept_bundles() for pair in product(*bundles))
        if not priced:
            self._prices.fill_cells(
                nodes, ((one.edge_kinds[a], two.edge_kinds[b]) for a, b in kept)
            )
        return math.fsum(edit.cost for edit in self._all_edits())

    def seconds(self) -> float:
        return self._deadline.elapsed()

    def report(self, answer: _Answer) -> _Answer:
        return delivered(answer, self._error, self._request.verbose)

    def edit_distance(self, rank: int = 0) -> EditDistance:
        """Of one of those that were found. In a listing, its bound is on the edits after it."""
        distance, self._labels = self.found[rank]
        edits = self._all_edits()
        bound = min(distance, self.bound)
        status = "optimal" if self._listing and bound == distance else self.status
        found = {
            "distance": distance,
            "lower_bound": bound,
            "mapping": self.mapping(),
            "edits": edits,
        }
        return EditDistance._of(
            found | {"status": status, "seconds": self.seconds(), "stats": self.stats}
        )

    def mapping(self) -> dict[Any, Any]:
        names1, names2 = self.one.graph.nodes.names, self.two.graph.nodes.names
        return {names1[i]: names2[s] for i, s in enumerate(self._labels) if s >= 0}

    def edge_labels(self) -> list[int]:
        """For each edge of the first graph, the position of the one that it becomes, or -1."""
        kinds1, kinds2 = self.one.edge_kinds, self.two.edge_kinds
        labels = [-1] * len(kinds1)
        if self._prices is None:
            return labels
        tables, always = self._prices.edges, self._blocks[0].edge_rule.always_substitutes
        for own, other in self._kept_bundles():
            if always and len(own) == len(other) == 1:
                labels[own[0]] = other[0]
                continue
            for a, b in tables.pair_up([kinds1[k] for k in own], [kinds2[k] for k in other]):
                labels[own[a]] = other[b]
        return labels

    def _all_edits(self) -> list[Edit]:
        """But for the substitutions that cost nothing. No edge is ever without its nodes."""
        if self._prices is None:
            return []
        one, two = self.one, self.two
        sides = one.graph.nodes.names, one.node_kinds, two.graph.nodes.names, two.node_kinds
        nodes = _core.edits(Edit, "node", self._labels, self._prices.nodes, *sides)
        sides = one.graph.edges.names, one.edge_kinds, two.graph.edges.names, two.edge_kinds
        edges = _core.edits(Edit, "edge", self.edge_labels(), self._prices.edges, *sides)
        return [*edges[0], *nodes[0], *nodes[1], *edges[1], *nodes[2], *edges[2]]

    def _kept_bundles(self) -> list[tuple[Sequence[int], Sequence[int]]]:
        """The edges between two nodes, and those between their labels, where both have some."""
        labels, others, directed = self._labels, self.two.graph.bundles, self.two.graph.directed
        kept = []
        for (i, j), own in self.one.graph.bundles.items():
            s, t = labels[i], labels[j]
            if other := others.get((s, t) if directed or s <= t else (t, s)):
                kept.append((own, other))
        return kept
