"""Reads a torch-geometric `Data`, without importing torch."""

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
        for key, values in fields.items():
            rows = () if "edge" in key and key.endswith("_index") else _rows(values)
            items = self.edges if "edge" in key or len(rows) != size else self.nodes
            if len(rows) == len(items):
                for attributes, row in zip(items, rows, strict=True):
                    attributes[key] = row

    def undirected(self) -> bool:
        """Whether each edge is also listed in reverse, with the same `edge_attr` and its like.

        Other fields do not count: a graph's own, such as `y`, may be as long by chance.
        """
        found: dict[tuple[int, int], list[str]] = {}
        for ends, attributes in zip(self.ends, self.edges, strict=True):
            values = [value for key, value in attributes.items() if "edge" in key]
            found.setdefault(ends, []).append(repr(values))
        return all(sorted(own) == sorted(found.get((b, a), ())) for (a, b), own in found.items())


def is_data(graph: Any) -> bool:
    return hasattr(graph, "edge_index") and hasattr(graph, "to_dict")


def _rows(values: Any) -> Any:
    """Empty if the field is no sequence."""
    if hasattr(values, "tolist"):
        values = (values.to_dense() if hasattr(values, "to_dense") else values).tolist()
    return values if isinstance(values, list | tuple) else ()
