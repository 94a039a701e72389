"""Graphs as the weighted networks of `Problem.from_networks`."""

import math
from typing import Any

import numpy as np

from .. import _core
from .._input import networks
from .._input.convert import Reals, indices
from .geometric import is_data
from .graph import Graph, read_graphs
from .kinds import number
from .molecules import ATOM_MATCH, is_molecule


def model(a: Any, b: Any, score: Any, unary: Any, unmatched_cost: Any) -> _core.Model:
    if not isinstance(score, str) or score not in networks.SCORES:
        raise ValueError(f'score must be "difference", "product" or "overlap", not {score!r}')
    if unary is None and is_molecule(a) and is_molecule(b):
        unary = _unlike_atoms(*read_graphs({"a": a, "b": b}, (), ATOM_MATCH))
    sides = {"a": _matrices("a", a), "b": _matrices("b", b)}
    return networks.model(sides, unary, unmatched_cost, score)


def _is_graph(value: Any) -> bool:
    return hasattr(value, "is_multigraph") or is_molecule(value) or is_data(value)


def _matrices(name: str, value: Any) -> Any:
    """Graphs become matrices. Layers follow the order of the first graph's nodes."""
    if value is None or isinstance(value, str):
        raise ValueError(f"{name} must be a matrix, a graph or a list of layers, not {value!r:.50}")
    if _is_graph(value):
        return _edges(*_read(name, value))
    if not (isinstance(value, list | tuple) and any(map(_is_graph, value))):
        return value
    read = {k: _read(f"{name}[{k}]", layer) for k, layer in enumerate(value) if _is_graph(layer)}
    first, _ = next(iter(read.values()))
    return [_edges(*read[k], first) if k in read else layer for k, layer in enumerate(value)]


def _read(name: str, given: Any) -> tuple[Graph, str]:
    """With the attribute that holds its weights."""
    weight = "order" if is_molecule(given) else "edge_weight" if is_data(given) else "weight"
    return read_graphs({name: given}, (weight,), ())[0], weight


def _edges(graph: Graph, weight: str, like: Graph | None = None) -> networks.Edges:
    places = (like or graph).number
    if like and places.keys() != graph.number.keys():
        raise ValueError(f"{graph.name} must have the same nodes as {like.name}")
    names = graph.edges.names
    weights = np.array([number(own.get(weight, 1)) for own in graph.edges.attributes], float)
    for k in np.flatnonzero(~(abs(weights) < math.inf))[:1]:
        value = graph.edges.attributes[k][weight]
        raise ValueError(f"the edge {names[k]} of {graph.name} has the {weight} {value!r}")
    ends = indices("edges", [(places[edge[0]], places[edge[1]]) for edge in names], ("E", 2))
    return networks.Edges.of(len(places), ends, weights, graph.directed)


def _unlike_atoms(*molecules: Graph) -> Reals:
    kinds: dict[tuple[Any, ...], int] = {}
    one, two = (
        np.array(
            [kinds.setdefault(tuple(atom.values()), len(kinds)) for atom in own.nodes.attributes]
        )
        for own in molecules
    )
    _core.check_size(len(one), len(two), len(one) * len(two))
    return np.where(one[:, None] == two, 0.0, 1.0)
