"""`graph_edit_distance` against NetworkX and against enumeration."""

import math
import pickle
from dataclasses import FrozenInstanceError
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from graphs import KINDS, enumerated_distance, mapping_cost, random_graph, shuffled
from ugm_solver import graph_edit_distance


def alike(a, b):
    return a["label"] == b["label"]


def every(substitute, remove, insert):
    costs = {"subst": substitute, "del": remove, "ins": insert}
    return {f"{part}_{edit}_cost": f for part in ("node", "edge") for edit, f in costs.items()}


FUNCTIONS = {
    "default": {},
    "uneven": every(lambda a, b: abs(a["size"] - 2 * b["size"]), lambda a: a["size"], lambda b: 2),
    "dear": every(lambda a, b: 0 if alike(a, b) else 7, lambda a: 1, lambda b: 1.5),
    "decimal": every(lambda a, b: 0.7 * (not alike(a, b)), lambda a: a["size"] / 10, lambda b: 0.2),
    "real": every(
        lambda a, b: math.sin(a["size"] * b["size"]) ** 2, lambda a: 2**-0.5, lambda b: 0
    ),
}
UNUSUAL = {
    "negative": every(lambda a, b: a["size"] - b["size"], lambda a: a["size"] - 2, lambda b: 1),
    "no substitution": every(lambda a, b: 0 if alike(a, b) else math.inf, lambda a: 1, lambda b: 1),
    "no deletion": every(lambda a, b: not alike(a, b), lambda a: math.inf, lambda b: b["size"]),
    "some of each": every(
        lambda a, b: math.inf if a["size"] == b["size"] else 1,
        lambda a: math.inf if a["size"] == 1 else 1,
        lambda b: math.inf if b["size"] == 2 else 2,
    ),
    "huge": every(lambda a, b: abs(a["size"] - b["size"]), lambda a: 1e9, lambda b: 1),
}
PATH = nx.path_graph("abc")


def check_edits(result, one, two):
    """The edits add up, and carried out in order they turn one graph into the other."""
    assert math.fsum(edit.cost for edit in result.edits) == pytest.approx(result.distance)
    graph, name = one.copy(), {to: node for node, to in result.mapping.items()}
    for action, part, source, target, _ in result.edits:
        if (action, part) == ("delete", "edge"):
            graph.remove_edge(*source)
        elif (action, part) == ("delete", "node"):
            assert graph.degree(source) == 0
            graph.remove_node(source)
        elif (action, part) == ("insert", "node"):
            graph.add_node(name.setdefault(target, ("new", target)))
        elif (action, part) == ("insert", "edge"):
            graph.add_edge(name[target[0]], name[target[1]])
    assert set(graph) == {name[node] for node in two}
    for a in two:
        assert all(
            graph.number_of_edges(name[a], name[b]) == two.number_of_edges(a, b) for b in two
        )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", FUNCTIONS | UNUSUAL)
def test_against_enumeration(name, kind):
    rng, functions = np.random.default_rng(0), (FUNCTIONS | UNUSUAL)[name]
    for k in range(20):
        one, two = random_graph(rng, kind), random_graph(rng, kind)
        roots = (min(one), max(two)) if one and two and k % 3 == 0 else None
        best = enumerated_distance(one, two, functions, [roots] if roots else [])
        result = graph_edit_distance(one, two, roots=roots, **functions)
        assert result.status == "optimal"
        assert result.distance == pytest.approx(best, rel=1e-12)
        assert result.lower_bound <= result.distance
        assert result.lower_bound == pytest.approx(best, rel=1e-5)
        if best < math.inf:
            assert mapping_cost(one, two, result.mapping, functions) == pytest.approx(best)
            check_edits(result, one, two)


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize("name", [*FUNCTIONS, "match", "overridden"])
def test_against_networkx(name, kind):
    rng, match = np.random.default_rng(1), {"node_match": alike, "edge_match": alike}
    arguments = (FUNCTIONS | {"match": match, "overridden": match | FUNCTIONS["uneven"]})[name]
    for k in range(15):
        one, two = (random_graph(rng, kind, most=5, loops=False) for _ in range(2))
        roots = (min(one), max(two)) if len(one) > 1 and two and k % 3 == 0 else None
        expected = nx.graph_edit_distance(one, two, roots=roots, **arguments)
        result = graph_edit_distance(one, two, roots=roots, **arguments)
        assert float(result) == pytest.approx(expected)


@pytest.mark.parametrize("name", FUNCTIONS | UNUSUAL)
def test_a_similarity_search(name):
    rng, functions = np.random.default_rng(6), (FUNCTIONS | UNUSUAL)[name]
    for k in range(24):
        one, two = (random_graph(rng, KINDS[k % 4]) for _ in range(2))
        best = enumerated_distance(one, two, functions)
        for limit in -99, 0.01, best - 0.5, best + 1e-9, best + 2:
            result = graph_edit_distance(one, two, upper_bound=limit, **functions)
            assert result.lower_bound <= best + 1e-12
            if best <= limit:
                assert (result.status, result.distance) == ("optimal", pytest.approx(best))
            else:
                assert limit < result.lower_bound <= result.distance


def test_a_similarity_search_stops_early():
    one, two = (nx.gnm_random_graph(30, 60, seed) for seed in range(2))
    result = graph_edit_distance(one, two, upper_bound=3, timeout=math.inf)
    assert result.status == "cutoff"
    assert 3 < result.lower_bound < result.distance
    assert graph_edit_distance(PATH, nx.path_graph(4), upper_bound=2).status == "optimal"


def test_the_bound_is_true_to_the_last_bit():
    rng, functions = np.random.default_rng(2), FUNCTIONS["real"]
    exact = {name: lambda *own, f=f: Fraction(f(*own)) for name, f in functions.items()}
    for _ in range(40):
        one, two = random_graph(rng, nx.DiGraph), random_graph(rng, nx.DiGraph)
        best = float(enumerated_distance(one, two, exact))
        for limit in 0, 2, None:
            result = graph_edit_distance(one, two, max_iterations=limit, **functions)
            assert 0 <= result.lower_bound <= best <= result.distance
            check_edits(result, one, two)


def test_a_cost_that_swallows_the_others_proves_nothing_false():
    rng = np.random.default_rng(3)
    functions = every(lambda a, b: abs(a["size"] - b["size"]), lambda a: 1e19, lambda b: 1)
    for k in range(40):
        one = random_graph(rng, KINDS[k % 4])
        two = shuffled(one, rng)
        result = graph_edit_distance(one, two, **functions)
        assert result.lower_bound == 0
        assert (result.status == "optimal") == (result.distance == 0)


def test_names_and_numbers_stand_for_functions():
    rng = np.random.default_rng(4)
    for _ in range(20):
        one, two = random_graph(rng, most=6), random_graph(rng, most=6)
        for short, long in [
            (
                {"node_match": "label", "edge_match": "label"},
                every(lambda a, b: not alike(a, b), None, None),
            ),
            (every(0.5, 0, 3), every(lambda a, b: 0.5, lambda a: 0, lambda b: 3)),
            (
                {"node_match": ["label", "size"], "node_subst_cost": 1.5, "node_del_cost": len},
                {"node_subst_cost": lambda a, b: 1.5 * (a != b), "node_del_cost": 2},
            ),
        ]:
            assert float(graph_edit_distance(one, two, **short)) == float(
                graph_edit_distance(one, two, **long)
            )


def test_functions_are_called_once_for_each_distinct_pair():
    calls, graph = [], nx.path_graph(9)
    nx.set_node_attributes(graph, {k: np.array([k % 2, 1]) for k in graph}, "x")
    graph_edit_distance(graph, graph, lambda a, b: calls.append(1) or all(a["x"] == b["x"]))
    assert len(calls) == 4


def test_the_result():
    result = graph_edit_distance(PATH, nx.path_graph(2), roots=("a", 1))
    assert list(map(str, result.edits)) == ["delete edge ('b', 'c'): 1", "delete node 'c': 1"]
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.mapping, copy.edits, copy.gap) == ({"a": 1, "b": 0}, result.edits, 0)
    with pytest.raises(FrozenInstanceError):
        result.distance = 0


def test_fixed_initial_and_limits():
    assert graph_edit_distance(PATH, PATH, fixed={"b": None}).distance == 6
    assert graph_edit_distance(PATH, PATH, fixed={"b": "a", "a": "c"}).distance == 2
    rng = np.random.default_rng(5)
    one, two = (nx.gnm_random_graph(40, 150, seed) for seed in range(2))
    hasty = graph_edit_distance(one, two, timeout=0, roots=(3, 4))
    assert (hasty.status, hasty.mapping[3]) == ("time_limit", 4)
    assert 0 <= hasty.lower_bound < hasty.distance == mapping_cost(one, two, hasty.mapping, {})
    start = dict(zip(one, rng.permutation(40).tolist(), strict=True))
    result = graph_edit_distance(one, two, initial=start, max_iterations=0)
    assert result.distance <= mapping_cost(one, two, start, {})


def test_callbacks_see_distances_and_ctrl_c_keeps_the_result():
    one, two = (nx.gnm_random_graph(30, 90, seed) for seed in range(2))
    seen = []

    def callback(progress):
        seen.append(progress.energy)
        if progress.energy < 150:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        graph_edit_distance(one, two, callback=callback)
    assert caught.value.result.distance == seen[-1]
    assert caught.value.result.status == "stopped"


def test_loops_are_not_ordinary_edges():
    assert graph_edit_distance(nx.Graph([(0, 0), (1, 1)]), nx.path_graph(2)).distance == 3
    rng = np.random.default_rng(7)
    for k in range(30):  # NetworkX may substitute one for the other
        one, two = (random_graph(rng, KINDS[k % 2]) for _ in range(2))
        assert nx.graph_edit_distance(one, two) <= graph_edit_distance(one, two).distance
        for graph in one, two:
            graph.remove_edges_from([(a, b) for a, b in graph.edges if a != b])
        assert nx.graph_edit_distance(one, two) == graph_edit_distance(one, two).distance


LABELLED = nx.Graph([("a", "b", {"order": 1}), ("b", "c", {"order": math.nan})])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"node_subst_cost": lambda a, b: math.nan}, "nan for node 'a' of graph1 and node 'a' of"),
        ({"edge_del_cost": lambda a: a["order"]}, r"gave nan for edge \('b', 'c'\) of graph1"),
        ({"node_ins_cost": lambda b: -math.inf}, "gave -inf for node 'a' of graph2"),
        ({"node_del_cost": lambda a: "1"}, "gave '1' for node 'a'"),
        ({"node_match": lambda a, b: None}, "node_match gave None for node 'a'"),
        (
            {"edge_match": lambda a, b: a["kind"]},
            r"raised KeyError\('kind'\) for edge \('a', 'b'\)",
        ),
        ({"edge_match": "oder"}, r"\('a', 'b'\) of graph1 has no attribute 'oder'; it has 'order'"),
        ({"edge_match": "order"}, r"edge \('b', 'c'\) of graph1 is NaN"),
        ({"node_match": 3}, "node_match must be a function, an attribute's name"),
        ({"edge_ins_cost": "order"}, "edge_ins_cost must be a function or a number"),
        ({"node_del_cost": math.nan}, "node_del_cost must be a function or a number"),
        ({"roots": ("a", "z")}, "roots: graph2 has no node 'z'"),
        ({"roots": "a"}, "roots must be a node of each graph"),
        ({"fixed": {"a": "b", "c": "b"}}, "two nodes are mapped to 'b'"),
        ({"upper_bound": math.nan}, "upper_bound must be a number"),
        ({"timeout": -1}, "timeout must be a number from 0 up"),
        ({"timeout": 1, "time_limit": 2}, "give one of them"),
        ({"method": "fast"}, "method must be one of"),
        ({"graph2": nx.DiGraph()}, "graph2 is directed and graph1 is not"),
        ({"graph2": nx.MultiGraph([(0, 1)] * 1001)}, r"1001 parallel edges at \(0, 1\)"),
        ({"graph2": np.eye(2)}, "graph2 must be a NetworkX graph, an RDKit molecule or a"),
        (dict.fromkeys(["graph1", "graph2"], nx.complete_graph(120)), "the limit is 30000000"),
    ],
)
def test_errors_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        graph_edit_distance(**{"graph1": LABELLED, "graph2": LABELLED} | arguments)


def test_hundreds_of_parallel_edges():
    one, two = (nx.MultiGraph([(0, 1, {"w": w + k}) for w in range(200)]) for k in (0, 7))
    assert graph_edit_distance(one, two, edge_match="w").distance == 7


@pytest.mark.parametrize("seed", range(60))
def test_isolated_nodes_with_any_costs(seed):
    """Against scipy's assignment of the other nodes, for each fate of the two with an edge."""
    rng = np.random.default_rng(seed)
    table = rng.choice([0, 1, 2, 3, 5, math.inf], (3, 3)) if seed % 2 else 1 - np.eye(3)
    one, two = (nx.empty_graph(size) for size in rng.integers(2, 12, 2))
    for graph in one, two:
        nx.set_node_attributes(graph, {node: rng.integers(3) for node in graph}, "kind")
        graph.add_edge(0, 1)
    kinds = [[kind for _, kind in graph.nodes(data="kind")] for graph in (one, two)]
    change = table[np.ix_(*kinds)] - 3

    def rest(costs):
        return costs.clip(max=0)[linear_sum_assignment(costs.clip(max=0))].sum()

    kept = min(change[0, 0] + change[1, 1], change[0, 1] + change[1, 0]) - 2 + rest(change[2:, 2:])
    result = graph_edit_distance(
        one, two, node_subst_cost=lambda a, b: table[a["kind"], b["kind"]], node_del_cost=2
    )
    assert result.distance == 2 * len(one) + len(two) + 2 + min(kept, rest(change))
    assert result.status == "optimal"
