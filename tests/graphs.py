"""Small random graphs, and their edit distance by enumeration."""

import itertools
import math

import networkx as nx

KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


def random_graph(rng, kind=nx.Graph, most=4, loops=True):
    """Nodes and edges have one of a few "label"s, and a "size" from 1 to 4."""

    def attributes():
        return {"label": "ab"[rng.integers(2)], "size": int(rng.integers(1, 5))}

    graph, size = kind(), int(rng.integers(most + 1))
    graph.add_nodes_from((f"v{k}", attributes()) for k in rng.permutation(size))
    for a, b in rng.integers(size or 1, size=(rng.integers(2 * size + 1), 2)):
        if loops or a != b:
            graph.add_edge(f"v{a}", f"v{b}", **attributes())
    return graph


def shuffled(graph, rng):
    copy, nodes = type(graph)(), list(graph)
    name = dict(zip(nodes, rng.permutation(len(nodes)).tolist(), strict=True))
    copy.add_nodes_from(sorted((name[node], own) for node, own in graph.nodes(data=True)))
    edges = [(name[a], name[b], own) for a, b, own in graph.edges(data=True)]
    copy.add_edges_from(edges[k] for k in rng.permutation(len(edges)))
    return copy


def mappings(items1, items2):
    """Every partial one-to-one mapping."""
    for count in range(min(len(items1), len(items2)) + 1):
        for kept in itertools.combinations(items1, count):
            for images in itertools.permutations(items2, count):
                yield dict(zip(kept, images, strict=True))


def between(graph, a, b):
    """The attributes of each edge from a to b."""
    if not graph.has_edge(a, b):
        return []
    return list(graph[a][b].values()) if graph.is_multigraph() else [graph[a][b]]


def _cost(part, functions, items1, items2, mapping):
    substitute = functions.get(f"{part}_subst_cost", lambda a, b: 0)
    remove = functions.get(f"{part}_del_cost", lambda a: 1)
    insert = functions.get(f"{part}_ins_cost", lambda b: 1)
    return (
        sum(substitute(items1[a], items2[b]) for a, b in mapping.items())
        + sum(remove(items1[a]) for a in items1 if a not in mapping)
        + sum(insert(items2[b]) for b in items2 if b not in mapping.values())
    )


def mapping_cost(one, two, mapping, functions):
    """Of the cheapest edits that keep these nodes. `functions` are the `*_cost` arguments."""

    def edges_cost(own1, own2):
        own1, own2 = dict(enumerate(own1)), dict(enumerate(own2))
        return min(_cost("edge", functions, own1, own2, m) for m in mappings(own1, own2))

    total = _cost("node", functions, one.nodes, two.nodes, mapping)
    inverse = {b: a for a, b in mapping.items()}
    for a, b in set(one.edges()):
        total += edges_cost(between(one, a, b), between(two, mapping.get(a), mapping.get(b)))
    for a, b in set(two.edges()):
        if not one.has_edge(inverse.get(a), inverse.get(b)):
            total += edges_cost([], between(two, a, b))
    return total


def enumerated_distance(one, two, functions, fixed=()):
    allowed = (m for m in mappings(one, two) if all(m.get(a) == b for a, b in dict(fixed).items()))
    return min((mapping_cost(one, two, m, functions) for m in allowed), default=math.inf)
