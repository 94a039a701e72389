"""`solve`'s options, where nodes go by their names."""

import math
from collections.abc import Mapping
from typing import Any, get_args

from .. import _core
from .._input.convert import labeling, not_negative
from .._input.options import Options, as_pairs, options_for
from .._result import Status
from .block import Member
from .graph import Graph
from .kinds import number

STATUSES: tuple[Status, ...] = get_args(Status)  # in the extension's order
MAX_EDGE_PAIRS = 30_000_000  # each makes two terms, and a solve takes gigabytes for so many


class Request:
    """Everything about a comparison but its graphs and costs."""

    def __init__(
        self, roots: Any, upper_bound: Any, timeout: Any, options: Mapping[str, Any]
    ) -> None:
        self._options = dict(options)
        self.callback = self._options.pop("callback", None)
        self.verbose = bool(self._options.pop("verbose", False))
        self._initial = self._options.pop("initial", None)
        forbidden = self._options.pop("forbidden", None)
        self._forbidden = [] if forbidden is None else list(as_pairs(forbidden))
        self.matches = self._options.pop("matches", None)
        if (cutoff := self._options.pop("cutoff", None)) is not None:
            if upper_bound is not None:
                raise ValueError("upper_bound and cutoff mean the same; give one of them")
            upper_bound = cutoff
        self.cutoff = math.inf if upper_bound is None else number(upper_bound)
        if math.isnan(self.cutoff):
            raise ValueError(f"upper_bound must be a number, not {upper_bound!r}")
        if timeout is not None:
            if self._options.get("time_limit") is not None:
                raise ValueError("timeout and time_limit mean the same; give one of them")
            self._options["time_limit"] = not_negative("timeout", timeout)
        limit = self._options.pop("time_limit", None)
        self.time_limit = None if limit is None else not_negative("time_limit", limit)

        fixed = self._options.pop("fixed", None)
        if fixed is not None and not isinstance(fixed, Mapping):
            raise ValueError("fixed must map nodes of the first graph to nodes of the second")
        self.fixed = dict(fixed or {})
        self._named_by = "fixed" if roots is None else "roots or fixed" if fixed else "roots"
        if roots is not None:
            if not isinstance(roots, tuple | list) or len(roots) != 2:
                raise ValueError(f"roots must be a node of each graph, not {roots!r}")
            if self.fixed.setdefault(roots[0], roots[1]) != roots[1]:
                raise ValueError(f"roots and fixed disagree about node {roots[0]!r}")

    @property
    def symmetric(self) -> bool:
        """Whether it stays the same when the graphs are exchanged."""
        return self.fixed == {to: node for node, to in self.fixed.items()}

    @property
    def proves(self) -> bool:
        return self._options.get("proof") is not None

    @property
    def may_need_any_node(self) -> bool:
        """Whether a rule may ask for a node to be matched, though that keeps no edge."""
        return self.matches is not None or bool(self._forbidden)

    def first(self, member: Member) -> tuple[_core.Graph, list[int]]:
        return member.compiled, [_node(self._named_by, member.graph, node) for node in self.fixed]

    def second(self, member: Member) -> tuple[_core.Graph, list[int]]:
        return member.compiled, _labels(self._named_by, member.graph, self.fixed)

    def options(self, one: Graph, two: Graph) -> Options:
        """For one pair of graphs, without `fixed` and the time limit."""
        return Options(
            initial=self._initial_labels(one, two),
            forbidden=self._forbidden_pairs(one, two),
            matches=self.matches,
            callback=self.callback,
            verbose=self.verbose,
            **self.keywords(),
        )

    def _initial_labels(self, one: Graph, two: Graph) -> list[int] | None:
        if self._initial is None:
            return None
        if not isinstance(self._initial, Mapping):
            return labeling("initial", self._initial, (len(one.number), len(two.number)))
        nodes = [_node("initial", one, node) for node in self._initial]
        labels = dict(zip(nodes, _labels("initial", two, self._initial), strict=True))
        return [labels.get(node, -1) for node in range(len(one.number))]

    def _forbidden_pairs(self, one: Graph, two: Graph) -> list[tuple[int, int]] | None:
        pairs = []
        for pair in self._forbidden:
            if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise ValueError(f"forbidden must list a node of each graph, not {pair!r}")
            (label,) = _labels("forbidden", two, {None: pair[1]})
            pairs.append((_node("forbidden", one, pair[0]), label))
        return pairs or None

    def check_for_matrix(self) -> None:
        if self._initial is not None:
            raise ValueError("initial belongs to one pair of graphs; use graph_edit_distance")
        options_for((0, 0), **self.keywords())

    def keywords(self) -> dict[str, Any]:
        """Those for `options_for` that every pair shares, but for the time limit."""
        return dict(cutoff=self.cutoff, **self._options)


def _node(argument: str, graph: Graph, node: Any) -> int:
    if node not in graph.number:
        raise ValueError(f"{argument}: {graph.name} has no node {node!r}")
    return graph.number[node]


def _labels(argument: str, graph: Graph, mapping: Mapping[Any, Any]) -> list[int]:
    """The positions of the nodes that are mapped to. None, or `solve`'s -1, is a deletion."""
    labels, taken = [], set()
    for node in mapping.values():
        if node is None or (node == -1 and node not in graph.number and argument != "roots"):
            labels.append(-1)
            continue
        labels.append(_node(argument, graph, node))
        if node in taken:
            raise ValueError(f"{argument}: two nodes are mapped to {node!r} of {graph.name}")
        taken.add(node)
    return labels
