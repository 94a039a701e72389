"""One call of the search for subgraphs: reading, matching the kinds, and running it."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from .. import _core
from .._input.pace import OutOfTimeError
from .._result import NO_STATS, Status
from .._running.deadline import Deadline
from .._running.search import delivered, run
from .block import Block, Prices
from .costs import Match, Rule
from .graph import Graph, default_matches, read_graphs
from .request import Request

_Answer = TypeVar("_Answer")

_MAX_KIND_PAIRS = 30_000_000  # each has a cell in a table, and may cost a call of a function


class Wanted(NamedTuple):
    """In the order of the extension's arguments."""

    embedding: bool
    induced: bool
    connected: bool = False
    complete_rings: bool = False


def match_rules(
    graphs: tuple[Any, ...], node_match: Match, edge_match: Match, induced: bool
) -> tuple[Rule, Rule]:
    """Only like items are substituted. A lost edge costs 1, and so does a new one if `induced`."""
    node_match, edge_match = default_matches(graphs, node_match, edge_match)
    return (
        Rule("node", node_match, None if node_match is None else math.inf, 0, 0),
        Rule("edge", edge_match, None if edge_match is None else math.inf, 1, int(induced)),
    )


class Structure:
    """Reads on construction. `graphs` go by their names in errors."""

    def __init__(
        self,
        graphs: Mapping[str, Any],
        node_match: Match,
        edge_match: Match,
        wanted: Wanted,
        request: Request,
    ) -> None:
        self._deadline, self._request, self._wanted = Deadline(request.time_limit), request, wanted
        rules = match_rules(tuple(graphs.values()), node_match, edge_match, wanted.induced)
        self.one, self.two = read_graphs(graphs, rules[1].attributes, rules[0].attributes)
        self.shape = len(self.one.number), len(self.two.number)
        self._blocks = Block(*rules), Block(*rules)
        self.options = request.options(self.one, self.two)
        self._refuse_options()
        self._model: _core.Model | None = None
        self._error: BaseException | None = None
        self.status: Status = "stopped"
        self.stats = NO_STATS

    def _refuse_options(self) -> None:
        options = self.options
        unsupported = {
            "matches": options.matches is not None,
            "a method": options.method != "auto",
            "branch=False": not options.branch,
            "None in forbidden": any(label < 0 for _, label in options.forbidden or ()),
        }
        for name, given in unsupported.items():
            if given:
                which = " and ".join(flag for flag, on in self._wanted._asdict().items() if on)
                where = "find_subgraph" if self._wanted.embedding else f"{which}=True"
                raise ValueError(f"{name} cannot be used with {where}")

    def search(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any] | None:
        """The fields of its answer, or None if a limit comes before it can start."""
        one, two = self._blocks[0].add(self.one), self._blocks[1].add(self.two)
        (first, nodes), (second, labels) = self._request.first(one), self._request.second(two)
        self.options.fixed = dict(zip(nodes, labels, strict=True)) or None
        self._check_kinds()
        try:
            with self._deadline.enforced():
                prices = Prices(*self._blocks).fill()
                edges = prices.bundles()
        except OutOfTimeError:
            self.status = "time_limit"
            return None
        except (KeyboardInterrupt, MemoryError) as error:
            self._error = error
            return None
        alike = prices.nodes.substitute == 0, edges.substitute == 0
        self._model = _core.subgraph_model(first, second, *alike, *self._wanted)
        fields, self._error = run(
            function, (self._model, *arguments), self.shape, self.options, self._deadline
        )
        self.status, self.stats = fields["status"], fields["stats"]
        return fields

    def _check_kinds(self) -> None:
        one, two = self._blocks
        sides = {
            "node": (len(one.nodes), len(two.nodes)),
            "edge": (len(one.edges), len(two.edges)),
        }
        for part, (n, m) in sides.items():
            if n * m > _MAX_KIND_PAIRS:
                raise ValueError(
                    f"{n} x {m} pairs of unlike {part}s are too many for {part}_match: the limit "
                    f"is {_MAX_KIND_PAIRS}. A function sees all attributes; give their names"
                )

    def mapping(self, labels: list[int]) -> dict[Any, Any]:
        targets = self.two.nodes.names
        pairs = zip(self.one.nodes.names, labels, strict=True)
        return {node: targets[label] for node, label in pairs if label >= 0}

    def kept_edges(self, labels: list[int]) -> list[Any]:
        assert self._model is not None
        bundles = list(self.one.bundles.values())
        kept = sorted(k for own in _core.kept_edges(self._model, labels) for k in bundles[own])
        return [self.one.edges.names[k] for k in kept]

    def seconds(self) -> float:
        return self._deadline.elapsed()

    def report(self, answer: _Answer) -> _Answer:
        return delivered(answer, self._error, self._request.verbose)


def parallel_edge(graph: Graph) -> Any:
    """The ends of one, or None."""
    if len(graph.bundles) == len(graph.edges.names):
        return None
    return graph.edges.names[max(graph.bundles.values(), key=len)[0]][:2]
