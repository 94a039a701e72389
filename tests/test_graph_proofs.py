"""Graphs that are too large to enumerate, and whose answer is known."""

import networkx as nx
import numpy as np
import pytest

from bench.graph_peers import fori
from bench.graphs import CHEMICAL, UNIT, Pair, load_pairs
from graphs import shuffled
from ugm_solver import common_subgraph, edit_distances, graph_edit_distance


def tree(rng):
    return nx.from_prufer_sequence(rng.integers(60, size=58).tolist())


def sparse(rng):
    return nx.gnm_random_graph(100, 300, int(rng.integers(1000)))


@pytest.mark.parametrize("make", [tree, sparse])
def test_a_graph_against_its_shuffled_copy(make):
    rng = np.random.default_rng(0)
    one = make(rng)
    two = shuffled(one, rng)
    result = graph_edit_distance(one, two)
    assert (result.distance, result.status, result.edits) == (0, "optimal", [])
    result = common_subgraph(one, two)
    assert (len(result.edges), result.status) == (len(one.edges), "optimal")
    assert all(two.has_edge(result.mapping[a], result.mapping[b]) for a, b in one.edges)


def test_a_clique_is_proven_at_once():
    graphs = nx.complete_graph(10), nx.gnm_random_graph(10, 27, 0)
    for one, two in graphs, graphs[::-1]:
        result = graph_edit_distance(one, two, max_iterations=10)
        assert (result.distance, result.status) == (18, "optimal")


@pytest.mark.parametrize("costs", [UNIT, CHEMICAL])
def test_against_an_integer_program(costs):
    rng = np.random.default_rng(1)
    for _ in range(3):
        graphs = [nx.gnm_random_graph(size, size + 2, int(rng.integers(1000))) for size in (9, 11)]
        for graph in graphs:
            for attributes in *graph.nodes.values(), *graph.edges.values():
                attributes["label"] = rng.integers(2)
        expected = fori(Pair("", *graphs, costs, np.nan), 60)
        result = graph_edit_distance(*graphs, **costs.arguments())
        assert (expected.proven, result.status) == (True, "optimal")
        assert result.distance == pytest.approx(expected.value)


@pytest.mark.parametrize(
    ("collection", "costs", "most"),
    [
        *((name, UNIT, 11) for name in ("aids700", "linux", "imdb-small", "acyclic", "alkane")),
        *((name, UNIT, 24) for name in ("mao", "pah")),
        *((name, costs, 30) for name in ("aids", "muta") for costs in (UNIT, CHEMICAL)),
    ],
)
def test_known_distances(shared, collection, costs, most):
    pairs = load_pairs(shared("data/graphs/ged"), collection, costs)
    pairs = [pair for pair in pairs if pair.size <= most and pair.distance >= 0][:12]
    assert len(pairs) == 12
    for pair in pairs:
        result = edit_distances([pair.graph1], [pair.graph2], **costs.arguments())
        assert result.status == "optimal"
        assert result.distance[0, 0] == pytest.approx(pair.distance)
        assert result.lower_bound[0, 0] == pytest.approx(pair.distance)
