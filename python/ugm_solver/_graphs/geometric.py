"""Reads a torch-geometric `Data`, without importing torch."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._input.convert import indices


class Data:
    """Each row of a tensor becomes a list, as in torch-geometric's `to_networkx`."""

    def __init__(self, name: str, data: Any) -> None:
        fields, size = data.to_dict(), int(data.num_nodes or 0)
        _core.check_size(size, 0, 0)
        if "edge_index" not in fields and {"adj", "adj_t"} & set(fields):
            raise ValueError(f"{name} has its edges in a sparse matrix; give them as edge_index")
        ends = indices(f"{name}.edge_index", fields.get("edge_index", np.zeros((2, 0))), (2, "E"))
        for end in ends[(ends < 0) | (ends >= size)][:1]:
            raise ValueError(f"{name}.edge_index names node {end}, but there are {size} nodes")
        self.ends: list[tuple[int, int]] = list(zip(*ends.tolist(), strict=True))
        self.nodes: list[dict[str, Any]] = [{} for _ in range(size)]
        self.edges: list[dict[str, Any]] = [{} for _ in self.ends]
        self.fields = {
            key: _rows(values)
            for key, values in fields.items()
            if not ("edge" in key and key.endswith("_index"))
        }

    def undirected(self, keys: set[str]) -> bool:
        """Whether each edge is also listed in reverse, with the same values in these fields."""
        found: dict[tuple[int, int], list[str]] = {}
        for ends, attributes in zip(self.ends, self.edges, strict=True):
            values = [value for key, value in attributes.items() if key in keys]
            found.setdefault(ends, []).append(repr(values))
        return all(sorted(own) == sorted(found.get((b, a), ())) for (a, b), own in found.items())


def place_fields(graphs: Iterable[Data], priced: tuple[str, ...] | None) -> set[str]:
    """Makes the fields attributes of the nodes or of the edges, and returns those of the edges.

    A field may be as long as one graph's edges by chance, so all the graphs are asked.
    """
    owners: dict[str, list[Data]] = {}
    for graph in graphs:
        for key in graph.fields:
            owners.setdefault(key, []).append(graph)
    of_edges = set()
    for key, own in sorted(owners.items()):
        fits_nodes = all(len(graph.fields[key]) == len(graph.nodes) for graph in own)
        fits_edges = all(len(graph.fields[key]) == len(graph.edges) for graph in own)
        by_name = "edge" in key or (fits_edges and key in (priced or ()))
        # `y` is most often the whole graph's target.
        if by_name or (fits_edges and not fits_nodes and (key != "y" or priced is None)):
            of_edges.add(key)
        for graph in own:
            rows = graph.fields[key]
            items = graph.edges if key in of_edges or len(rows) != len(graph.nodes) else graph.nodes
            if len(rows) == len(items):
                for attributes, row in zip(items, rows, strict=True):
                    attributes[key] = row
    return of_edges


def is_data(graph: Any) -> bool:
    return hasattr(graph, "edge_index") and hasattr(graph, "to_dict")


def _rows(values: Any) -> Any:
    """Empty if the field is no sequence."""
    if hasattr(values, "tolist"):
        values = (values.to_dense() if hasattr(values, "to_dense") else values).tolist()
    return values if isinstance(values, list | tuple) else ()
