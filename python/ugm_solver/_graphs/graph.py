"""Users' graphs in one plain form. Only their methods are used, so no library is imported."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._convert import indices

Attributes: TypeAlias = Mapping[str, Any]


class Items(NamedTuple):
    """A graph's nodes or its edges."""

    names: list[Any]
    attributes: list[Attributes]


@dataclass(frozen=True)
class Graph:
    name: str
    """What errors call it."""
    directed: bool
    nodes: Items
    edges: Items
    number: dict[Hashable, int]
    """The position of each node."""
    bundles: dict[tuple[int, int], list[int]]
    """The positions of the parallel edges between two nodes. If undirected, the ends ascend."""


def read_graphs(graphs: Mapping[str, Any]) -> list[Graph]:
    """Reads graphs that are to be compared, by their names in errors."""
    listed = {}
    for name, graph in graphs.items():
        if not hasattr(graph, "is_multigraph"):
            listed[name] = _read_data(name, graph)
    stated = {g.is_directed(): name for name, g in graphs.items() if name not in listed}
    one_way = next((name for name, (_, edges) in listed.items() if not _two_way(edges)), None)
    directed = True in stated or one_way is not None
    if directed and False in stated:
        raise ValueError(
            f"{stated.get(True, one_way)} is directed and {stated[False]} is not; use to_directed()"
        )
    result = []
    for name, graph in graphs.items():
        nodes, edges = listed.get(name) or _read_networkx(graph)
        if name in listed and not directed:
            kept = [k for k, (a, b) in enumerate(edges.names) if a <= b]
            edges = Items([edges.names[k] for k in kept], [edges.attributes[k] for k in kept])
        result.append(_graph(name, directed, nodes, edges))
    return result


def check_sizes(graphs1: list[Graph], graphs2: list[Graph], max_edge_pairs: int) -> None:
    sides = graphs1, graphs2
    n, m = (max((len(graph.nodes.names) for graph in side), default=0) for side in sides)
    _core.check_size(n, m, n * m)
    n, m = (max((len(graph.edges.names) for graph in side), default=0) for side in sides)
    if n * m > max_edge_pairs:
        raise ValueError(f"{n} x {m} pairs of edges are too many: the limit is {max_edge_pairs}")


def _graph(name: str, directed: bool, nodes: Items, edges: Items) -> Graph:
    number = {node: k for k, node in enumerate(nodes.names)}
    bundles: dict[tuple[int, int], list[int]] = {}
    for k, edge in enumerate(edges.names):
        i, j = number[edge[0]], number[edge[1]]
        bundles.setdefault((i, j) if directed or i <= j else (j, i), []).append(k)
    return Graph(name, directed, nodes, edges, number, bundles)


def _read_networkx(graph: Any) -> tuple[Items, Items]:
    nodes = Items(list(graph), [attributes for _, attributes in graph.nodes(data=True)])
    view = graph.edges(data=True, keys=True) if graph.is_multigraph() else graph.edges(data=True)
    rows = list(iter(view))  # without iter(), the view is walked once more for its length
    return nodes, Items([row[:-1] for row in rows], [row[-1] for row in rows])


def _read_data(name: str, data: Any) -> tuple[Items, Items]:
    """A torch-geometric `Data`. Each row of a tensor becomes a list, as in its `to_networkx`."""
    if not (hasattr(data, "edge_index") and hasattr(data, "to_dict")):
        raise ValueError(
            f"{name} must be a NetworkX graph or a torch-geometric Data, not {type(data).__name__}"
        )
    fields, size = data.to_dict(), int(data.num_nodes or 0)
    _core.check_size(size, 0, 0)
    if "edge_index" not in fields and {"adj", "adj_t"} & set(fields):
        raise ValueError(f"{name} has its edges in a sparse matrix; give them as edge_index")
    ends = indices(f"{name}.edge_index", fields.pop("edge_index", np.zeros((2, 0))), (2, "E"))
    for end in ends[(ends < 0) | (ends >= size)][:1]:
        raise ValueError(f"{name}.edge_index names node {end}, but there are {size} nodes")
    nodes = Items(list(range(size)), [{} for _ in range(size)])
    edges = Items(list(zip(*ends.tolist(), strict=True)), [{} for _ in range(ends.shape[1])])
    for key, values in fields.items():
        items = edges if "edge" in key else nodes
        rows = values.tolist() if hasattr(values, "tolist") else values
        if isinstance(rows, list | tuple) and len(rows) == len(items.names):
            for attributes, row in zip(items.attributes, rows, strict=True):
                attributes[key] = row  # type: ignore[index]
    return nodes, edges


def _two_way(edges: Items) -> bool:
    """Whether each edge is also listed in reverse, with the same attributes."""
    found: dict[tuple[int, int], list[str]] = {}
    for ends, attributes in zip(*edges, strict=True):
        found.setdefault(ends, []).append(repr(attributes))
    return all(sorted(own) == sorted(found.get((b, a), ())) for (a, b), own in found.items())
