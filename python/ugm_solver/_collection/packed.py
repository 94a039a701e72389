"""A collection's graphs in flat arrays, with one numbering of their kinds."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._graphs.block import Block
from .._graphs.costs import Rule
from .._graphs.geometric import is_data
from .._graphs.graph import Graph, default_matches, read_graphs
from .._graphs.kinds import Kinds
from .._graphs.matrix import listed

_MAX_GRAPHS = 10_000_000
_PARTS = "node", "edge"
COSTS = tuple(
    f"{part}_{name}" for part in _PARTS for name in ("match", "subst_cost", "del_cost", "ins_cost")
)


class Arrays(NamedTuple):
    sizes: NDArray[np.int32]
    """The numbers of nodes and of edges of each graph. Parallel edges count as one."""
    nodes: NDArray[np.int32]
    """Their kinds, one graph after the other."""
    edges: NDArray[np.int32]
    """Their ends, and the kind of their bundle."""


class Packed(NamedTuple):
    arguments: dict[str, Any]
    """The `COSTS` by name."""
    directed: bool
    arrays: Arrays
    kinds: Block
    """It has no members."""

    def read(self, name: str, graph: Any) -> Graph:
        """One more graph, to compare with these."""
        graphs = {name: graph}
        if self.directed and is_data(graph):  # which may look undirected by itself
            graphs["the index"] = _Directed()
        read = _read(graphs, self.kinds)[0]
        if len(self.arrays.sizes):
            _check_alike(graph, read, "the index", self.directed, self.arguments)
        return read


class _Directed(tuple[()]):
    """An empty graph with the methods of NetworkX's."""

    def is_directed(self) -> bool:
        return True

    def is_multigraph(self) -> bool:
        return False

    def nodes(self, data: bool) -> tuple[()]:
        return ()

    def adjacency(self) -> tuple[()]:
        return ()


def no_kinds(arguments: Mapping[str, Any]) -> Block:
    costs = [arguments[name] for name in COSTS]
    return Block(Rule("node", *costs[:4]), Rule("edge", *costs[4:]))


def pack(given: Iterable[Any], arguments: dict[str, Any]) -> Packed:
    """Keeps no graph, so that they may come from a file that would not fit into memory."""
    graphs = listed("graphs", given)
    if isinstance(graphs, list | tuple):
        _check_count(len(graphs))
        at_hand = graphs
    else:
        rest = (graph for graph in graphs)  # RDKit's suppliers start again at each iter()
        at_hand = list(islice(rest, 1))
        graphs = chain(at_hand, rest)
    matches = default_matches(at_hand, arguments["node_match"], arguments["edge_match"])
    arguments = arguments | dict(zip(("node_match", "edge_match"), matches, strict=True))
    kinds, directed = no_kinds(arguments), False
    sizes, nodes, edges = array("i"), array("i"), array("i")
    for graph, read in _read_each(graphs, kinds, any(map(is_data, at_hand))):
        directed = directed if sizes else read.directed
        _check_alike(graph, read, "graphs[0]", directed, arguments)
        _check_count(len(sizes) // 2 + 1)
        sizes.extend((len(read.number), len(read.bundles)))
        nodes.extend(kinds.nodes.add(read.name, read.nodes))
        bundles = kinds.bundles.add(read, kinds.edges.add(read.name, read.edges))
        for ends, bundle in zip(read.bundles, bundles, strict=True):
            edges.extend((*ends, bundle))
    _detach(kinds.nodes, kinds.node_rule)
    _detach(kinds.edges, kinds.edge_rule)
    flat = [np.frombuffer(numbers, np.int32) for numbers in (sizes, nodes, edges)]
    arrays = Arrays(flat[0].reshape(-1, 2), flat[1], flat[2].reshape(-1, 3))
    return Packed(arguments, directed, arrays, kinds)


def _read(graphs: Mapping[str, Any], kinds: Block) -> list[Graph]:
    return read_graphs(graphs, kinds.edge_rule.attributes, kinds.node_rule.attributes)


def _read_each(graphs: Iterable[Any], kinds: Block, together: bool) -> Iterator[tuple[Any, Graph]]:
    """What the fields of a torch-geometric `Data` mean shows only when all are read together."""
    named = ((f"graphs[{k}]", graph) for k, graph in enumerate(graphs))
    for group in [dict(named)] if together else (dict([own]) for own in named):
        yield from zip(group.values(), _read(group, kinds), strict=True)


def _check_count(graphs: int) -> None:
    if graphs > _MAX_GRAPHS:
        raise ValueError(f"too many graphs for one index: the limit is {_MAX_GRAPHS}")


def _check_alike(
    graph: Any, read: Graph, others: str, directed: bool, arguments: Mapping[str, Any]
) -> None:
    if read.directed != directed:
        one, two = (others, read.name) if directed else (read.name, others)
        cure = "to_directed()" if directed else "to_undirected()"
        raise ValueError(f"{one} is directed and {two} is not; use {cure}")
    matches = arguments["node_match"], arguments["edge_match"]
    if any(a is not b for a, b in zip(default_matches([graph], *matches), matches, strict=True)):
        raise ValueError(
            f"{read.name} is a molecule and {others} is not, so what must agree is not clear; "
            "give GraphIndex a node_match and an edge_match"
        )


def _detach(kinds: Kinds, rule: Rule) -> None:
    """From the users' dictionaries, which may change. A missing attribute is reported now."""
    if (names := rule.attributes) is None:
        rows = [dict(example.attributes) for example in kinds.examples]
    else:
        values: list[Any] = kinds.values(f"{rule.part}_match", names)
        rows = [dict(zip(names, own, strict=True)) for own in values]
    pairs = zip(kinds.examples, rows, strict=True)
    kinds.examples = [example._replace(attributes=row) for example, row in pairs]
