"""`common_subgraph` and multigraphs in `from_networkx`, against enumeration."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest

from graphs import KINDS, between, mappings, random_graph, shuffled
from ugm_solver import InfeasibleError, Problem, common_subgraph, solve


def shared_edges(one, two, mapping):
    if any(one.nodes[a]["label"] != two.nodes[b]["label"] for a, b in mapping.items()):
        return -1
    total = 0
    for a, b in set(one.edges()):
        sides = between(one, a, b), between(two, mapping.get(a), mapping.get(b))
        for label in "ab":
            total += min(sum(edge["label"] == label for edge in side) for side in sides)
    return total


@pytest.mark.parametrize("kind", KINDS)
def test_against_enumeration(kind):
    rng = np.random.default_rng(0)
    for _ in range(40):
        one, two = random_graph(rng, kind, most=5), random_graph(rng, kind, most=5)
        most = max(shared_edges(one, two, mapping) for mapping in mappings(one, two))
        result = common_subgraph(one, two, "label", lambda a, b: a["label"] == b["label"])
        assert (len(result.edges), result.upper_bound, result.status) == (most, most, "optimal")
        assert shared_edges(one, two, result.mapping) == most
        assert set(result.mapping) == set(one.edge_subgraph(result.edges))
        hasty = common_subgraph(one, two, "label", "label", max_iterations=0)
        assert len(hasty.edges) <= most <= hasty.upper_bound


def test_fixed_nodes():
    path = nx.path_graph("abc")
    result = pickle.loads(pickle.dumps(common_subgraph(path, path, fixed={"a": "b"})))
    assert (len(result.edges), result.mapping["a"]) == (1, "b")
    with pytest.raises(InfeasibleError, match="do not match"):
        common_subgraph(path, path, lambda a, b: False, fixed={"a": "b"})


@pytest.mark.parametrize("kind", KINDS[2:])
def test_parallel_edges_are_matched_in_the_cheapest_way(kind):
    def cost(a, b):
        return math.inf if a["size"] == b["size"] == 1 else a["size"] * (b["size"] - 3)

    def bundle_cost(own1, own2):
        full = min(len(own1), len(own2))
        return min(
            sum(cost(own1[a], own2[b]) for a, b in mapping.items())
            for mapping in mappings(range(len(own1)), range(len(own2)))
            if len(mapping) == full
        )

    rng = np.random.default_rng(1)
    for _ in range(30):
        one, two = random_graph(rng, kind, most=3), random_graph(rng, kind, most=3)
        problem = Problem.from_networkx(one, two, edge_cost=cost, unmatched_cost=0)
        for to in mappings(one, two):
            labels = [list(two).index(to[a]) if a in to else -1 for a in one]
            assert problem.energy(labels) == sum(
                bundle_cost(between(one, a, b), between(two, to.get(a), to.get(b)))
                for a, b in set(one.edges())
            )


def test_the_counts_of_parallel_edges_are_kept():
    one = nx.MultiGraph([(k, k + 1) for k in range(4) for _ in range(k + 1)])
    two = shuffled(one, np.random.default_rng(2))
    result = solve(Problem.from_networkx(one, two))
    assert (result.energy, result.status) == (-10, "optimal")
    assert [two.number_of_edges(*result.labels[k : k + 2]) for k in range(4)] == [1, 2, 3, 4]
