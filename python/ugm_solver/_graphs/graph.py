"""Users' graphs in one plain form. No library is imported before one of its graphs is given."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from .. import _core
from .geometric import Data, is_data, place_fields
from .molecules import ATOM_MATCH, BOND_MATCH, is_molecule, read_molecule

Attributes: TypeAlias = Mapping[str, Any]

_HINTS = {
    type(None): "; RDKit gives None for a molecule that it cannot parse",
    str: "; Chem.MolFromSmiles makes a molecule of SMILES",
}


class Items(NamedTuple):
    """A graph's nodes or its edges."""

    names: list[Any]
    attributes: list[Attributes]


class Graph(NamedTuple):
    name: str
    """What errors call it."""
    directed: bool
    nodes: Items
    edges: Items
    number: dict[Hashable, int]
    """The position of each node."""
    bundles: dict[tuple[int, int], Sequence[int]]
    """The positions of the parallel edges between two nodes. If undirected, the ends ascend."""


def default_matches(graphs: Iterable[Any], node_match: Any, edge_match: Any) -> tuple[Any, Any]:
    """The matches to use: where a graph is a molecule, a chemist's in place of None."""
    if not any(map(is_molecule, graphs)):
        return node_match, edge_match
    return (
        ATOM_MATCH if node_match is None else node_match,
        BOND_MATCH if edge_match is None else edge_match,
    )


def read_graphs(
    graphs: Mapping[str, Any],
    priced: tuple[str, ...] | None,
    priced_nodes: tuple[str, ...] | None = None,
) -> list[Graph]:
    """Reads graphs that are to be compared, by their names in errors.

    `priced` are the attributes that the edges' costs depend on, or None if they may depend on any.
    `priced_nodes` are those of the nodes. Of a molecule, no others are read.
    """
    data, stated = {}, {}
    for name, graph in graphs.items():
        if hasattr(graph, "is_multigraph"):
            stated[graph.is_directed()] = name
        elif is_molecule(graph):
            stated[False] = name
        elif is_data(graph):
            data[name] = Data(name, graph)
        else:
            raise ValueError(
                f"{name} must be a NetworkX graph, an RDKit molecule or a torch-geometric Data, "
                f"not {type(graph).__name__}{_HINTS.get(type(graph), '')}"
            )
    one_way = stated.get(True)
    if data:
        keys = place_fields(data.values(), priced)
        one_way = one_way or next((own for own in data if not data[own].undirected(keys)), None)
    if one_way and False in stated:
        cure = "to_undirected()" if is_molecule(graphs[stated[False]]) else "to_directed()"
        raise ValueError(f"{one_way} is directed and {stated[False]} is not; use {cure}")
    directed, read = one_way is not None, []
    for name, graph in graphs.items():
        if name in data:
            nodes, edges = _read_data(data[name], directed)
        elif is_molecule(graph):
            atoms, ends, bonds = read_molecule(name, graph, priced_nodes, priced)
            nodes, edges = Items(list(range(len(atoms))), list(atoms)), Items(ends, list(bonds))
        elif graph.is_multigraph():
            nodes, edges = _read_multigraph(graph)
        else:
            rows = _core.read_adjacency(graph.nodes(data=True), graph.adjacency(), directed)
            read.append(Graph(name, directed, Items(*rows[:2]), Items(*rows[2:4]), *rows[4:]))
            continue
        read.append(_graph(name, directed, nodes, edges))
    return read


def check_sizes(graphs1: list[Graph], graphs2: list[Graph], max_edge_pairs: int) -> None:
    (n, edges1), (m, edges2) = _largest(graphs1), _largest(graphs2)
    _core.check_size(n, m, n * m)
    if edges1 * edges2 > max_edge_pairs:
        raise ValueError(
            f"{edges1} x {edges2} pairs of edges are too many: the limit is {max_edge_pairs}"
        )


def _largest(graphs: list[Graph]) -> tuple[int, int]:
    """The most nodes, and the most edges."""
    nodes = edges = 0
    for graph in graphs:
        nodes, edges = max(nodes, len(graph.number)), max(edges, len(graph.edges.names))
    return nodes, edges


def _graph(name: str, directed: bool, nodes: Items, edges: Items) -> Graph:
    number = {node: k for k, node in enumerate(nodes.names)}
    ends = [(number[edge[0]], number[edge[1]]) for edge in edges.names]
    if not directed:
        ends = [pair if pair[0] <= pair[1] else pair[::-1] for pair in ends]
    bundles: dict[tuple[int, int], Sequence[int]]
    bundles = dict(zip(ends, zip(range(len(ends))), strict=True))
    if len(bundles) < len(ends):
        parallel: dict[tuple[int, int], list[int]] = {}
        for k, pair in enumerate(ends):
            parallel.setdefault(pair, []).append(k)
        bundles.update(parallel)
    return Graph(name, directed, nodes, edges, number, bundles)


def _read_multigraph(graph: Any) -> tuple[Items, Items]:
    nodes = Items(list(graph), [attributes for _, attributes in graph.nodes(data=True)])
    rows = list(iter(graph.edges(data=True, keys=True)))  # iter() saves a walk for the length
    return nodes, Items([row[:-1] for row in rows], [row[-1] for row in rows])


def _read_data(data: Data, directed: bool) -> tuple[Items, Items]:
    kept = [k for k, (a, b) in enumerate(data.ends) if directed or a <= b]
    nodes = Items(list(range(len(data.nodes))), list(data.nodes))
    return nodes, Items([data.ends[k] for k in kept], [data.edges[k] for k in kept])
