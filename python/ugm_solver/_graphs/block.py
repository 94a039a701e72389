"""Graphs that share their tables of costs, in the extension's form."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .. import _core
from .bundles import Bundles
from .costs import Rule, Tables
from .graph import Graph

# A block is full at this many kinds, so that the tables between two blocks take about 8 MB.
_MAX_KINDS = 1000


class Member(NamedTuple):
    graph: Graph
    node_kinds: list[int]
    edge_kinds: list[int]
    compiled: _core.Graph


class Block:
    def __init__(self, nodes: Rule, edges: Rule, start: int = 0) -> None:
        self.members: list[Member] = []
        self.node_rule, self.edge_rule = nodes, edges
        self.nodes, self.edges = nodes.kinds(), edges.kinds()
        self.bundles = Bundles()
        self._start = start

    @property
    def span(self) -> slice:
        """Where the members lie among all the graphs."""
        return slice(self._start, self._start + len(self.members))

    def add(self, graph: Graph) -> Member:
        node_kinds = self.nodes.add(graph.name, graph.nodes)
        edge_kinds = self.edges.add(graph.name, graph.edges)
        bundle_kinds = self.bundles.add(graph, edge_kinds)
        compiled = _core.Graph(node_kinds, [*graph.bundles], bundle_kinds, graph.directed)
        self.members.append(Member(graph, node_kinds, edge_kinds, compiled))
        return self.members[-1]


def blocks(graphs: list[Graph], nodes: Rule, edges: Rule) -> Iterator[Block]:
    block = Block(nodes, edges)
    for k, graph in enumerate(graphs, start=1):
        block.add(graph)
        kinds = max(len(block.nodes), len(block.edges), len(block.bundles.numbers))
        if kinds >= _MAX_KINDS or k == len(graphs):
            yield block
            block = Block(nodes, edges, k)


class Prices:
    """The costs of editing the graphs of one block into those of another.

    Those of substituting are the most, and are not known before one of the `fill` methods.
    """

    def __init__(self, one: Block, two: Block) -> None:
        self._one, self._two = one, two
        self.nodes = one.node_rule.blank_tables(one.nodes, two.nodes)
        self.edges = one.edge_rule.blank_tables(one.edges, two.edges)

    def fill(self) -> "Prices":
        one, two = self._one, self._two
        one.node_rule.fill(self.nodes, one.nodes, two.nodes)
        one.edge_rule.fill(self.edges, one.edges, two.edges)
        return self

    def fill_cells(
        self, nodes: Iterable[tuple[int, int]], edges: Iterable[tuple[int, int]]
    ) -> None:
        """Only for these pairs of kinds."""
        one, two = self._one, self._two
        one.node_rule.fill_cells(self.nodes, one.nodes, two.nodes, nodes)
        one.edge_rule.fill_cells(self.edges, one.edges, two.edges, edges)

    def bundles(self) -> Tables:
        return self.edges.of_bundles(self._one.bundles, self._two.bundles)

    def compiled(self) -> tuple[_core.EditCosts, _core.EditCosts]:
        return _core.EditCosts(*self.nodes), _core.EditCosts(*self.bundles())

    def mirrors(self, other: "Prices") -> bool:
        return self.nodes.mirrors(other.nodes) and self.edges.mirrors(other.edges)
