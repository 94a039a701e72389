"""A network as columns, which hold millions of edges where a NetworkX graph is slow."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from ..._input.convert import Indices
from ..libraries import need


class EdgeList(NamedTuple):
    nodes: list[Any]
    ends: Indices
    """A row for each edge, with the positions of its nodes."""
    attributes: dict[str, list[Any]]
    """A value for each edge, or None."""
    directed: bool

    @classmethod
    def of_names(
        cls, first: Sequence[Any], second: Sequence[Any], attributes: dict[str, list[Any]]
    ) -> "EdgeList":
        """Directed, with the nodes in the order in which they are met."""
        nodes, ends = _numbered(list(chain.from_iterable(zip(first, second, strict=True))))
        return cls(nodes, ends.reshape(-1, 2), attributes, True)

    @classmethod
    def of_graph(cls, graph: Any) -> "EdgeList":
        places, edges = dict(zip(graph, count())), list(graph.edges(data=True))
        ends = np.array([(places[a], places[b]) for a, b, _ in edges], np.int64).reshape(-1, 2)
        names = dict.fromkeys(name for *_, own in edges for name in own)
        attributes = {name: [own.get(name) for *_, own in edges] for name in names}
        return cls(list(places), ends, attributes, graph.is_directed())

    def pairs(self) -> Iterable[tuple[Any, Any]]:
        return ((self.nodes[a], self.nodes[b]) for a, b in self.ends.tolist())

    def keys(self, ends: Indices) -> Indices:
        """Numbers that are equal for edges between the same nodes."""
        a, b = (ends if self.directed else np.sort(ends)).T
        return np.asarray(a * len(self.nodes) + b)

    def distinct(self, directed: bool) -> "EdgeList":
        """An edge that is listed again counts once. With other attributes it is a parallel one."""
        listed = self._replace(directed=directed)
        keys = listed.keys(self.ends)
        if not _repeats(keys):
            return listed
        columns = (map(repr, values) for values in self.attributes.values())
        _, kinds = _numbered([own[1:] for own in zip(keys, *columns, strict=True)])
        _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        edges = pair * len(keys) + kinds
        back = self.ends[:, 0] != self.ends[first[pair], 0]
        one_way = np.setxor1d(edges[back], edges[~back & np.isin(pair, pair[back])])
        for a, b in self.ends[back & np.isin(pair, one_way // len(keys))][:1]:
            raise ValueError(
                f"the edge from {self.nodes[a]} to {self.nodes[b]} differs from that back, "
                "so give --directed"
            )
        kept = np.sort(np.unique(edges, return_index=True)[1]).tolist()
        attributes = {name: [own[k] for k in kept] for name, own in self.attributes.items()}
        return listed._replace(ends=self.ends[kept], attributes=attributes)

    def graph(self) -> Any:
        nx = need("networkx", "reading an edge list")
        if _repeats(self.keys(self.ends)):
            graph = nx.MultiDiGraph() if self.directed else nx.MultiGraph()
        else:
            graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.nodes)
        columns = self.attributes.items()
        graph.add_edges_from(
            (a, b, {name: own[k] for name, own in columns if own[k] is not None})
            for k, (a, b) in enumerate(self.pairs())
        )
        return graph


def _repeats(keys: Indices) -> bool:
    return not np.diff(np.sort(keys)).all()


def _numbered(items: list[Any]) -> tuple[list[Any], Indices]:
    """The distinct ones in their order, and each item's position among them."""
    places = dict(zip(dict.fromkeys(items), count()))
    return list(places), np.fromiter(map(places.__getitem__, items), np.int64, len(items))
