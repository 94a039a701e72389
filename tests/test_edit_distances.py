"""`edit_distances`, and torch-geometric's graphs."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest

from graphs import KINDS, random_graph
from ugm_solver import edit_distances, graph_edit_distance
from ugm_solver._graphs import block

ARGUMENTS = {
    "names": {"node_match": "label", "edge_match": "size"},
    "dear deletion": {"edge_del_cost": 3},
    "one-way substitution": {"node_subst_cost": lambda a, b: max(a["size"] - b["size"], 0)},
    "constant substitution": {"node_subst_cost": 0.5},
    "roots": {"roots": ("root", "root")},
    "unlike roots": {"roots": ("root", "leaf")},
}


def one_by_one(graphs, others, **arguments):
    return [[graph_edit_distance(a, b, **arguments).distance for b in others] for a in graphs]


@pytest.mark.parametrize("kinds_in_a_block", [6, 1000])
@pytest.mark.parametrize("kind", KINDS[1:3])
@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_matrix_holds_each_pairs_distance(name, kind, kinds_in_a_block, monkeypatch):
    monkeypatch.setattr(block, "_MAX_KINDS", kinds_in_a_block)
    rng, arguments = np.random.default_rng(0), ARGUMENTS[name]
    graphs = [random_graph(rng, kind) for _ in range(7)]
    for graph in graphs:
        graph.add_nodes_from(["root", "leaf"], label="a", size=1)
        graph.add_edge(min(graph, key=len), "root", label="a", size=1)
    expected = one_by_one(graphs, graphs, **arguments)
    result = edit_distances(iter(graphs), threads=2, **arguments)
    assert result.distance.tolist() == result.lower_bound.tolist() == expected
    assert result.status == "optimal"
    result = edit_distances(graphs[:2], graphs[2:], threads=1, **arguments)
    assert result.distance.tolist() == [row[2:] for row in expected[:2]]


def test_no_graphs_and_empty_graphs():
    assert edit_distances([]).distance.shape == (0, 0)
    assert edit_distances([nx.Graph()], []).lower_bound.shape == (1, 0)
    assert edit_distances([], [nx.Graph()]).status == "optimal"
    assert edit_distances([nx.Graph(), nx.path_graph(3)]).distance.tolist() == [[0, 5], [5, 0]]


def test_limits_apply_to_each_pair():
    graphs = [nx.gnm_random_graph(30, 90, seed) for seed in range(2)]
    result = pickle.loads(pickle.dumps(edit_distances(graphs, max_iterations=1)))
    assert result.status == "iteration_limit"
    assert result.proven.tolist() == [[True, False], [False, True]]
    assert result.lower_bound[0, 1] < result.distance[0, 1]
    assert not result.distance.flags.writeable


def test_ctrl_c_keeps_the_distances_so_far():
    def callback(progress):
        if 20 < progress.energy < math.inf:
            raise KeyboardInterrupt

    others = [nx.path_graph(3), nx.complete_graph(9), nx.cycle_graph(20)]
    with pytest.raises(KeyboardInterrupt) as caught:
        edit_distances([nx.path_graph(2)], others, threads=1, callback=callback)
    assert caught.value.result.distance[0, 0] == 2
    assert not caught.value.result.proven[0, 2]


PATHS = [nx.path_graph(2), nx.path_graph(3)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"graphs": PATHS[0]}, "graphs must be a sequence of graphs, not Graph"),
        ({"others": [PATHS[0], None]}, r"others\[1\] must be a NetworkX graph"),
        ({"others": [nx.DiGraph()]}, r"others\[0\] is directed and graphs\[1\] is not"),
        ({"node_match": "element"}, r"node 0 of graphs\[0\] has no attribute 'element'"),
        ({"roots": (2, 0)}, r"roots: graphs\[0\] has no node 2"),
        ({"initial": {0: 0}}, "initial belongs to one pair"),
        ({"graphs": PATHS * 5001}, "the limit is 100000000"),
    ],
)
def test_errors_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        edit_distances(**{"graphs": PATHS} | arguments)


@pytest.mark.parametrize("kind", KINDS[:2])
def test_torch_geometric(kind):
    geometric = pytest.importorskip("torch_geometric")
    import torch

    rng, graphs, converted = np.random.default_rng(1), [], []
    for _ in range(8):
        graph = nx.convert_node_labels_to_integers(random_graph(rng, kind, most=5))
        arcs = graph.to_directed().edges(data="size")
        data = geometric.data.Data(
            x=torch.tensor([[size, 1.0] for _, size in graph.nodes(data="size")]).reshape(-1, 2),
            edge_index=torch.tensor([arc[:2] for arc in arcs], dtype=torch.long).reshape(-1, 2).T,
            edge_attr=torch.tensor([arc[2] for arc in arcs]),
        )
        graphs.append(graph)
        converted.append(data)
    expected = one_by_one(graphs, graphs, node_match="size", edge_match="size")
    batch = geometric.data.Batch.from_data_list(converted)
    for given in converted, batch:
        result = edit_distances(given, node_match="x", edge_match="edge_attr")
        assert result.distance.tolist() == expected
    result = edit_distances(converted, node_match=lambda a, b: a == b, edge_match="edge_attr")
    assert result.distance.tolist() == expected
    assert one_by_one(converted, graphs) == one_by_one(graphs, graphs)
    with pytest.raises(ValueError, match=r"graph1\.edge_index names node 2, but there are 2"):
        graph_edit_distance(
            geometric.data.Data(edge_index=torch.tensor([[0], [2]]), num_nodes=2), graphs[0]
        )


def test_the_fields_of_a_data_set():
    geometric = pytest.importorskip("torch_geometric")
    import torch

    graphs = [nx.Graph([(0, 1, {"weight": 1}), (1, 2, {"weight": weight})]) for weight in (1, 2)]
    dataset = geometric.data.InMemoryDataset()
    converted = [geometric.utils.from_networkx(graph) for graph in graphs]
    for data in converted:
        data.y = torch.arange(4)  # as long as the list of edges
    dataset.data, dataset.slices = dataset.collate(converted)
    assert edit_distances(dataset, edge_match="weight").distance.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("field", ["weight", "capacity", "y"])
@pytest.mark.parametrize("size", [2, 3])
def test_weights_that_differ_by_direction(field, size):
    geometric = pytest.importorskip("torch_geometric")
    graphs = [nx.path_graph(size).to_directed() for _ in range(2)]
    for graph, back in zip(graphs, (5, 9), strict=True):
        nx.set_edge_attributes(graph, {(a, b): 1 if a < b else back for a, b in graph.edges}, field)
    data = list(map(geometric.utils.from_networkx, graphs))
    assert graph_edit_distance(*data, edge_match=field).distance == size - 1
    if size > 2:  # else the field is as long as the nodes too
        result = graph_edit_distance(*data, edge_match=lambda a, b: a[field] == b[field])
        assert result.distance == size - 1


def test_an_undecided_pair_shows_in_the_status():
    query, hard = (nx.gnp_random_graph(25, 0.4, seed) for seed in (1, 2))
    far, options = nx.complete_graph(40), {"upper_bound": 50, "max_iterations": 5}
    assert edit_distances([query], [query, far], **options).status == "cutoff"
    assert edit_distances([query], [far, hard], **options).status == "iteration_limit"
