"""A `GraphIndex` on disk."""

import enum
import json
import math

import networkx as nx
import numpy as np
import pytest

from graphs import KINDS, random_graph
from ugm_solver import GraphIndex


def single(value):
    graph = nx.Graph()
    graph.add_node((0, "a"), label=value)
    return graph


@pytest.fixture
def saved(tmp_path):
    GraphIndex([nx.path_graph(3), nx.cycle_graph(4)]).save(tmp_path / "graphs.index")
    return tmp_path / "graphs.index"


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_index_gives_the_same_answers(tmp_path, kind):
    rng = np.random.default_rng(KINDS.index(kind))
    graphs = [random_graph(rng, kind, 5) for _ in range(20)]
    costs = {"node_subst_cost": math.inf, "edge_del_cost": np.float32(0.5)}
    index = GraphIndex(graphs, ["label", "size"], "label", **costs)
    index.save(tmp_path / "a")
    GraphIndex.load(tmp_path / "a").save(tmp_path / "b")
    before, after = (own.nearest(graphs[0], 20) for own in (index, GraphIndex.load(tmp_path / "b")))
    assert np.array_equal(before.indices, after.indices)
    assert len(after.indices) == 20
    assert np.array_equal(before.distances, after.distances)


def test_functions_are_given_again_and_see_the_same_values(tmp_path):
    values = ["1", 1, 2.0, True, None, b"x", (1, [2]), {3: {4}}, np.int8(5), np.eye(2, dtype="f4")]

    def same(a, b):
        return repr(a["label"]) == repr(b["label"])

    GraphIndex(map(single, values), same).save(path := tmp_path / "a")
    index = GraphIndex.load(path, node_match=same)
    for k, value in enumerate(values):
        assert index.within(single(value), 0).indices.tolist() == [k]
    with pytest.raises(ValueError, match=r"give them again: .*\(path, node_match=\.\.\.\)"):
        GraphIndex.load(path)
    with pytest.raises(ValueError, match="not built with a function as edge_match"):
        GraphIndex.load(path, node_match=same, edge_match=same)
    with pytest.raises(ValueError, match="node_match must be a function"):
        GraphIndex.load(path, node_match="label")


def test_a_value_that_no_file_can_hold_leaves_the_old_file(saved):
    with pytest.raises(ValueError, match=r"cannot save 'label' of node \(0, 'a'\) of graphs\[0\]"):
        GraphIndex([single(object())], "label").save(saved)
    assert len(GraphIndex.load(saved)) == 2


def test_members_of_an_enum_are_saved_as_the_numbers_that_they_equal(saved):
    order = enum.IntEnum("Order", "SINGLE DOUBLE")
    GraphIndex(map(single, order), "label").save(saved)
    assert GraphIndex.load(saved).within(single(order.DOUBLE), 0).indices.tolist() == [1]


def test_an_empty_index(saved):
    GraphIndex([]).save(saved)
    assert len(GraphIndex.load(saved)) == 0


def changed_header(**changes):
    return lambda text: np.frombuffer(json.dumps(json.loads(bytes(text)) | changes).encode(), "u1")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("header", changed_header(ugm_index=2), "it has version 2, and only 1 is known"),
        ("header", changed_header(bundles=[[1]]), "'bundles' is damaged"),
        ("header", changed_header(node=[]), "'nodes' is damaged"),
        ("sizes", lambda sizes: -sizes, "'sizes' is damaged"),
        ("nodes", lambda nodes: nodes[1:], "'nodes' is damaged"),
        ("edges", lambda edges: edges + np.int32([0, 1, 0]), "'edges' is damaged"),
        ("edges", lambda edges: edges + np.int32([0, 0, 1]), "'edges' is damaged"),
        ("edges", lambda edges: edges.astype(object), "allow_pickle"),
    ],
)
def test_wrong_contents_are_refused(saved, name, change, message):
    with np.load(saved) as archive:
        arrays = dict(archive)
    with saved.open("wb") as file:
        np.savez(file, **arrays | {name: change(arrays[name])})
    with pytest.raises(ValueError, match=f"cannot be read as an index of graphs: .*{message}"):
        GraphIndex.load(saved)


def test_a_damaged_file_is_refused_or_means_the_same(saved):
    data = saved.read_bytes()
    refusals = []
    for k in range(0, len(data), 13):
        for damaged in data[:k], data[:k] + bytes([data[k] ^ 0x55]) + data[k + 1 :]:
            saved.write_bytes(damaged)
            try:
                index = GraphIndex.load(saved)
            except ValueError as error:
                refusals.append(str(error))
            else:
                assert index.nearest(nx.path_graph(3), 2).distances.tolist() == [0, 3]
    assert refusals
    assert all(text.startswith(str(saved)) for text in refusals)
