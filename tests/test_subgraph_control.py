"""The limits, threads, checkpoints and workers of the search for subgraphs, and its route."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import pytest

from graphs import shuffled
from ugm_solver import common_subgraph, find_subgraph


def pair(size, edges, labels=1):
    rng = np.random.default_rng(0)
    graphs = [nx.gnm_random_graph(size, edges, seed) for seed in (0, 1)]
    for graph in graphs:
        nx.set_edge_attributes(graph, {edge: rng.integers(labels) for edge in graph.edges}, "label")
    return graphs


# Each takes some dozens of rounds.
SEARCHES = {
    "classes": partial(common_subgraph, *pair(20, 50), induced=True),
    "cliques": partial(common_subgraph, *pair(25, 120, 6), None, "label", induced=True),
    "growth": partial(common_subgraph, *pair(16, 20), connected=True, complete_rings=True),
    "domains": partial(
        find_subgraph, nx.gnm_random_graph(14, 50, 0), nx.gnm_random_graph(70, 720, 1)
    ),
}


def answer(result):
    return result.status, getattr(result, "upper_bound", None), getattr(result, "mappings", None)


@pytest.mark.parametrize("name", SEARCHES)
def test_threads_and_checkpoints_change_no_answer(name, tmp_path):
    search = SEARCHES[name]
    one, three = search(threads=1), search(threads=3)
    assert (one.status, one.stats.bound_by) == ("optimal", f"subgraph search: {name}")
    assert (one.stats.work, one.stats.subproblems) == (three.stats.work, three.stats.subproblems)
    assert getattr(one, "mapping", None) == getattr(three, "mapping", None)
    statuses = []
    while "optimal" not in statuses:
        part = search(max_iterations=8, checkpoint=tmp_path / "search", threads=1)
        statuses.append(part.status)
        assert len(statuses) < 100
    assert (statuses[0], answer(part)) == ("iteration_limit", answer(one))


def test_a_checkpoint_of_other_switches_is_refused(tmp_path):
    search = partial(SEARCHES["classes"], max_iterations=1, checkpoint=tmp_path / "search")
    search()
    with pytest.raises(ValueError, match="another problem"):
        search(connected=True)


def test_workers_share_a_search():
    search = partial(common_subgraph, *pair(24, 72), induced=True, time_limit=60)
    with ThreadPoolExecutor(2) as executor:
        shared = search(executor=executor)
    assert shared.stats.bound_by == "workers"
    assert answer(shared) == answer(search())


def test_limits_keep_the_best_so_far():
    search = partial(common_subgraph, *pair(60, 300), induced=True, connected=True)
    seen = []
    stopped = search(callback=lambda progress: seen.append(progress) or progress.energy <= 45)
    assert (stopped.status, len(stopped.mapping)) == ("stopped", 60 - seen[-1].energy)
    assert search(time_limit=0).status == "time_limit"
    assert search(initial=stopped.mapping, max_iterations=0).mapping == stopped.mapping
    close = search(cutoff=2)
    assert (close.status, close.upper_bound) == ("cutoff", 57)

    def interrupt(progress):
        if progress.energy < 60:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        search(callback=interrupt)
    assert caught.value.result.mapping


def test_a_limit_proves_no_absence():
    for limit in 1, None:
        result = SEARCHES["domains"](limit=limit, max_iterations=1)
        assert (result.mappings, result.status) == ([], "iteration_limit")


def test_a_listing_goes_on_where_the_walk_has_stopped():
    pattern = nx.cycle_graph(5)
    target = nx.disjoint_union_all([pattern, nx.complete_bipartite_graph(9, 9), pattern])
    result = find_subgraph(pattern, target, limit=None)
    assert result.stats.bound_by == "subgraph search: domains"
    assert len({tuple(to.values()) for to in result.mappings}) == len(result.mappings) == 20


def test_symmetry_shortens_a_proof():
    result = find_subgraph(nx.cycle_graph(21), nx.complete_bipartite_graph(15, 15))
    assert (result.mappings, result.status) == ([], "optimal")


@pytest.mark.parametrize("switches", [{}, {"connected": True}, {"induced": True}], ids=str)
def test_a_planted_pattern_is_found_first(switches):
    target = nx.barabasi_albert_graph(500, 4, 0)
    pattern = shuffled(target.subgraph(range(0, 100, 2)), np.random.default_rng(0))
    pattern = pattern.subgraph(max(nx.connected_components(pattern), key=len))
    for graphs in (pattern, target), (target, pattern):
        result = common_subgraph(*graphs, **switches)
        assert (len(result.edges), result.status) == (len(pattern.edges), "optimal")
        assert result.stats.matching_by.endswith("overlay")
