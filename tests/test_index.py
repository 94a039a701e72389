"""`GraphIndex`, against enumeration and the solver's own distances."""

import dataclasses
import itertools
import math
import pickle
import signal

import networkx as nx
import numpy as np
import pytest

import ugm_solver as ugm
from graphs import KINDS, between, enumerated_distance, random_graph, shuffled
from ugm_solver import GraphIndex


def priced(substitute, remove, insert, parts=("node", "edge")):
    costs = {"subst": substitute, "del": remove, "ins": insert}
    return {f"{part}_{edit}_cost": cost for part in parts for edit, cost in costs.items()}


def unlike(cost):
    return lambda a, b: cost if a["label"] != b["label"] else 0


COSTS = {
    "unit": priced(unlike(1), lambda a: 1, lambda b: 1),
    "lopsided": priced(unlike(2.5), lambda a: 0.25, lambda b: 3),
    "dear": priced(unlike(5), lambda a: 1, lambda b: 1),
    "sizes": priced(lambda a, b: abs(a["size"] - b["size"]), lambda a: a["size"], lambda b: 2),
    "inexact": priced(unlike(1 / 3), lambda a: 0.1 * a["size"], lambda b: 0.7),
    "negative": priced(lambda a, b: a["size"] - 2 * b["size"], lambda a: a["size"] - 2, len),
    "forbidden": priced(unlike(math.inf), lambda a: math.inf if a["size"] > 3 else 1, lambda b: 0),
    "wide": priced(unlike(1e-3), lambda a: 1e4, lambda b: 7) | {"edge_del_cost": lambda a: 1e-2},
}


def ranked(distances, radius=math.inf):
    return sorted((d, k) for k, d in enumerate(distances) if d <= radius and d < math.inf)


def listed(hits):
    assert hits.status == "optimal"
    assert not len(hits.undecided)
    return list(zip(hits.distances.tolist(), hits.indices.tolist(), strict=True))


def mutated(graph, rng, edits):
    copy = shuffled(graph, rng)
    for _ in range(edits):
        a, b = rng.integers(len(copy) + 1, size=2).tolist()
        copy.add_node(a, label="abc"[rng.integers(3)], size=1)
        if copy.has_edge(a, b):
            copy.remove_edge(a, b)
        elif b in copy:
            copy.add_edge(a, b, label="ab"[rng.integers(2)], size=1)
    return copy


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", COSTS)
def test_against_enumeration(name, kind):
    rng = np.random.default_rng([list(COSTS).index(name), KINDS.index(kind)])
    query, *graphs = (random_graph(rng, kind, 3) for _ in range(9))
    true = [enumerated_distance(query, graph, COSTS[name]) for graph in graphs]
    index = GraphIndex(graphs, **COSTS[name])
    for radius in {*true, math.inf}:
        hits = index.within(query, radius + 1e-7)
        assert sorted(hits.indices) == [k for k, d in enumerate(true) if d < radius + 1e-7]
        assert hits.distances == pytest.approx([true[k] for k in hits.indices])
    assert index.nearest(query, 3).distances == pytest.approx([d for d, _ in ranked(true)[:3]])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", COSTS)
def test_against_the_solver(name, kind):
    rng = np.random.default_rng([1, list(COSTS).index(name), KINDS.index(kind)])
    query = mutated(random_graph(rng, kind, 9), rng, 3)
    graphs = [mutated(query, rng, k % 7) for k in range(14)]
    true = ugm.edit_distances([query], graphs, **COSTS[name], threads=1).distance[0].tolist()
    index = GraphIndex(graphs, **COSTS[name])
    for radius, threads in zip(sorted(true)[::4], (1, 2, 1, 3), strict=True):
        assert listed(index.within(query, radius, threads=threads)) == ranked(true, radius)
        matrix = ugm.edit_distances([query], graphs, **COSTS[name], upper_bound=radius, threads=1)
        near = np.array(true) <= radius
        assert (matrix.lower_bound[0] <= true).all()
        assert (matrix.distance[0] >= true).all()
        assert (matrix.distance[0] == true)[near].all()
        assert matrix.proven[0, near].all()
        assert (matrix.lower_bound[0, ~near] > radius).all()
    for k, threads in (1, 2), (5, 1), (5, 3), (99, 1):
        assert listed(index.nearest(query, k, threads=threads)) == ranked(true)[:k]
    assert listed(index.nearest(query, 9, upper_bound=true[2])) == ranked(true, true[2])[:9]


def contains(graph, pattern, induced, alike):
    """By enumeration."""

    def fit(own, others):
        orders = itertools.permutations(others, len(own))
        return (len(own) == len(others) or not induced) and any(
            all(map(alike, own, order)) for order in orders
        )

    for images in itertools.permutations(graph, len(pattern)):
        pairs = list(zip(pattern, images, strict=True))
        if all(alike(pattern.nodes[a], graph.nodes[s]) for a, s in pairs) and all(
            fit(between(pattern, a, b), between(graph, s, t)) for a, s in pairs for b, t in pairs
        ):
            return True
    return False


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("match", "alike"),
    [
        (None, lambda a, b: True),
        ("label", lambda a, b: a["label"] == b["label"]),
        (lambda a, b: a["size"] <= b["size"],) * 2,
    ],
)
def test_containing_against_enumeration(kind, match, alike):
    rng = np.random.default_rng(KINDS.index(kind))
    graphs = [random_graph(rng, kind, 5) for _ in range(24)]
    index = GraphIndex(graphs, match, match, node_subst_cost=0, edge_ins_cost=lambda b: -1)
    for k, induced in itertools.product(range(4), (False, True)):
        pattern = graphs[k].subgraph(list(graphs[k])[:3]) if k % 2 else random_graph(rng, kind, 3)
        true = [(0, k) for k, own in enumerate(graphs) if contains(own, pattern, induced, alike)]
        assert listed(index.containing(pattern, induced, threads=1 + k % 2)) == true


def test_containing_keeps_its_time_limit():
    graphs = [nx.complete_graph(30), nx.gnp_random_graph(250, 0.8, seed=0), nx.path_graph(3)]
    hits = GraphIndex(graphs).containing(nx.complete_graph(30), time_limit=0.1, threads=1)
    assert (hits.status, hits.indices.tolist()) == ("time_limit", [0])
    assert 1 in hits.undecided


def test_twins_and_symmetry_lose_no_hit():
    graphs = [nx.star_graph(7), nx.complete_bipartite_graph(3, 5), nx.cycle_graph(8)]
    graphs += [nx.balanced_tree(2, 2), nx.empty_graph(6), nx.complete_graph(6), nx.Graph()]
    graphs += [nx.random_labeled_tree(9, seed=seed) for seed in range(5)]
    index = GraphIndex(graphs)
    for query, true in zip(graphs, ugm.edit_distances(graphs).distance.tolist(), strict=True):
        assert listed(index.within(query, 8)) == ranked(true, 8)


def test_graphs_too_large_for_the_cheap_search():
    graphs = [nx.path_graph(size) for size in (600, 601, 20)]
    for graph in graphs:
        nx.set_node_attributes(graph, {node: node for node in graph}, "label")
    index = GraphIndex(graphs, "label", node_subst_cost=math.inf)
    assert listed(index.within(graphs[0], 2)) == [(0, 0), (2, 1)]


def test_empty_collections_and_results():
    assert listed(GraphIndex([]).nearest(nx.path_graph(2), 3)) == []
    index = GraphIndex(nx.path_graph(size) for size in range(4))
    assert len(index) == 4
    assert listed(index.nearest(nx.Graph(), 0)) == listed(index.within(nx.Graph(), -1)) == []
    assert listed(index.within(nx.Graph(), 1)) == [(0, 0), (1, 1)]


def test_results_are_frozen_and_all_pickles():
    index = pickle.loads(pickle.dumps(GraphIndex([nx.path_graph(3), nx.cycle_graph(3)])))
    hits = pickle.loads(pickle.dumps(index.nearest(nx.cycle_graph(3), 2)))
    assert listed(hits) == [(0, 1), (1, 0)]
    assert not hits.indices.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError):
        hits.status = "stopped"


@pytest.mark.parametrize("match", ["label", lambda a, b: a["label"] == b["label"]])
def test_later_changes_to_the_graphs_do_not_reach_the_index(match):
    graph = nx.Graph()
    graph.add_node(0, label="a")
    index, query = GraphIndex([graph], match), graph.copy()
    graph.nodes[0]["label"] = "b"
    assert listed(index.nearest(query)) == [(0, 0)]


def test_molecules_keep_a_chemists_matches(tmp_path):
    chem = pytest.importorskip("rdkit.Chem")
    GraphIndex(map(chem.MolFromSmiles, ["CC(=O)[O-]", "CC(=O)O", "CCO"])).save(tmp_path / "a")
    index = GraphIndex.load(tmp_path / "a")
    assert listed(index.nearest(chem.MolFromSmiles("OC(C)=O"), 2)) == [(0, 1), (1, 0)]
    with pytest.raises(ValueError, match="query is a molecule and the index is not"):
        GraphIndex([nx.path_graph(2)]).nearest(chem.MolFromSmiles("CC"))
    with pytest.raises(ValueError, match=r"graphs\[1\] must be .* cannot parse"):
        GraphIndex([chem.MolFromSmiles("C"), None])


def test_a_supplier_is_read_once():
    chem = pytest.importorskip("rdkit.Chem")
    index = GraphIndex(chem.SmilesMolSupplierFromText("C a\nCC b\n", titleLine=False))
    assert listed(index.nearest(chem.MolFromSmiles("CC"), 9)) == [(0, 1), (2, 0)]


def test_a_symmetric_data_is_directed_in_a_directed_index():
    class Data:
        def __init__(self, *ends):
            self.edge_index, self.num_nodes = np.array(ends).T, 2

        def to_dict(self):
            return {"edge_index": self.edge_index}

    both = Data((0, 1), (1, 0))
    assert listed(GraphIndex(iter([both, Data((0, 1))])).nearest(both, 2)) == [(0, 0), (1, 1)]


@pytest.fixture(scope="module")
def hard():
    query, *graphs = (nx.gnm_random_graph(40, 200, seed) for seed in range(4))
    return GraphIndex([query, *graphs, nx.Graph()]), query


@pytest.mark.parametrize(
    ("limit", "status"),
    [({"time_limit": 0.1}, "time_limit"), ({"max_iterations": 1}, "iteration_limit")],
)
def test_a_limit_leaves_graphs_undecided(hard, limit, status):
    hits = hard[0].within(hard[1], 150, **limit, threads=1)
    assert (hits.status, hits.indices.tolist()) == (status, [0])
    assert hits.undecided.tolist() == [1, 2, 3]


def test_a_hard_pair_does_not_hold_up_an_easy_one():
    query, other = (nx.gnm_random_graph(20, 80, seed) for seed in range(2))
    hits = GraphIndex([other, query]).within(query, 50, time_limit=0.3, threads=1)
    assert hits.indices[0] == 1


def test_without_time_all_are_undecided(hard):
    hits = hard[0].nearest(hard[1], 2, timeout=0)
    assert (hits.status, len(hits.indices), len(hits.undecided)) == ("time_limit", 0, 5)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_ctrl_c_keeps_the_hits_so_far(hard):
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        with pytest.raises(KeyboardInterrupt) as caught:
            hard[0].nearest(hard[1], 3, time_limit=60)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    hits = caught.value.result
    assert (hits.status, hits.indices.tolist()) == ("stopped", [0])
    assert 1 in hits.undecided


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index, g: GraphIndex(g), "graphs must be a sequence of graphs"),
        (
            lambda index, g: GraphIndex([g, nx.DiGraph()]),
            r"graphs\[1\] is directed and graphs\[0\]",
        ),
        (lambda index, g: GraphIndex([g], "label"), r"node 0 of graphs\[0\] has no attribute"),
        (lambda index, g: index.within(nx.DiGraph(), 1), "query is directed and the index is not"),
        (lambda index, g: index.within(g, math.nan), "distance must be a number"),
        (lambda index, g: index.within(g, "3"), "distance must be a number"),
        (lambda index, g: index.nearest(g, -1), "k must be from 0 up"),
        (lambda index, g: index.nearest(g, 1.5), "k must be"),
        (lambda index, g: index.nearest(g, threads=0), "threads must be"),
        (lambda index, g: index.nearest(g, fixed={0: 0}), "keyword argument 'fixed'"),
        (lambda index, g: index.within(g, 1, checkpoint="a"), "keyword argument 'checkpoint'"),
    ],
)
def test_bad_input(call, message):
    graph = nx.path_graph(2)
    with pytest.raises((ValueError, TypeError), match=message):
        call(GraphIndex([graph]), graph)


def test_size_limits(monkeypatch):
    graph = nx.complete_graph(110)
    with pytest.raises(ValueError, match="5995 x 5995 pairs of edges are too many"):
        GraphIndex([graph]).within(graph, 1)
    monkeypatch.setattr("ugm_solver._collection.packed._MAX_GRAPHS", 2)
    with pytest.raises(ValueError, match="too many graphs for one index: the limit is 2"):
        GraphIndex(iter([nx.Graph()] * 3))
