"""Which engines a solve runs, as its statistics tell, and how its options are named."""

import inspect
import pickle

import networkx as nx
import numpy as np
import pytest

import ugm_solver
from problems import hard_problem, random_terms, sparse_terms
from ugm_solver import Problem, graph_edit_distance, solve

RNG = np.random.default_rng(0)
LINEAR, MESSAGES, TWO_SIDED = "linear assignment", "message passing", "two-sided"
SPARSE = [nx.to_numpy_array(nx.gnp_random_graph(16, 0.25, seed=k)) for k in (1, 2)]


def common_edges():
    one, two = (np.argwhere(np.triu(matrix)) for matrix in SPARSE)
    both_ways = np.r_[two, two[:, ::-1]]
    return Problem.from_graphs(
        np.zeros((16, 16)), one, both_ways, -np.ones((len(one), 2 * len(two)))
    )


@pytest.mark.parametrize(
    ("problem", "options", "engines", "bound_by"),
    [
        (RNG.random((9, 9)), {}, [LINEAR], LINEAR),
        (sparse_terms(0, 15, 5, 6).problem(), {}, [LINEAR, MESSAGES], MESSAGES),
        (hard_problem(7), {"method": "two-sided"}, [LINEAR, TWO_SIDED], TWO_SIDED),
        (common_edges(), {}, [LINEAR, MESSAGES, TWO_SIDED], TWO_SIDED),
        (Problem.from_qap(*RNG.random((2, 9, 9))), {}, ["alignment", "dense QAP"], "dense QAP"),
        (Problem.from_qap(SPARSE[0], -SPARSE[0]), {}, ["alignment"], "alignment"),
        (
            Problem.from_qap(*RNG.random((2, 6, 6))),
            {"method": "gm"},
            ["alignment", LINEAR, MESSAGES],
            MESSAGES,
        ),
        (
            random_terms(1, n=6, m=6, ternary=True, forbid=False).problem(),
            {"method": "two-sided"},
            [LINEAR, MESSAGES],
            MESSAGES,
        ),
        (RNG.normal(size=(9, 9)), {"matches": 4}, ["rules", LINEAR], "rules"),
    ],
)
def test_the_route(problem, options, engines, bound_by):
    result = solve(problem, **options)
    assert result.status == "optimal"
    assert list(result.stats.engines) == engines
    assert result.stats.bound_by.split(":")[0] == bound_by
    assert result.stats.matching_by.split(":")[0] in engines
    assert 0 < sum(result.stats.engines.values()) <= result.seconds


def test_edit_distances_start_two_sided():
    small = graph_edit_distance(nx.balanced_tree(3, 2), nx.cycle_graph(9))
    assert (list(small.stats.engines), small.status) == (["search by branches"], "optimal")
    result = graph_edit_distance(nx.dodecahedral_graph(), nx.circular_ladder_graph(10))
    assert list(result.stats.engines) == [LINEAR, TWO_SIDED]


def test_the_statistics_count_and_credit(capsys):
    problem = hard_problem(8)
    result = solve(problem, method="amp", verbose=True)
    assert result.stats.subproblems > 2
    assert result.stats.bound_by == "message passing: tree"
    assert str(result.stats) in capsys.readouterr().err
    assert "bound by message passing: tree" in str(result.stats)
    assert solve(problem, initial=result.labels).stats.matching_by == "initial"
    assert pickle.loads(pickle.dumps(result)).stats.work == result.stats.work > 0


GRAPH = nx.path_graph(3)
CALLS = {
    "solve": [np.eye(2)],
    "solve_batch": [[np.eye(2)]],
    "best_matchings": [np.eye(2), 2],
    "margins": [np.eye(2)],
    "graph_edit_distance": [GRAPH, GRAPH],
    "best_edits": [GRAPH, GRAPH],
    "common_subgraph": [GRAPH, GRAPH],
    "edit_distances": [[GRAPH]],
    "quadratic_assignment": [np.eye(2), np.eye(2)],
}


@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_keyword_names_the_function_and_the_nearest(name):
    with pytest.raises(TypeError, match=rf"^{name}\(\) .*'timelimit'. Did you mean 'time_limit'"):
        getattr(ugm_solver, name)(*CALLS[name], timelimit=1)


def test_the_signature_and_the_docstring_name_every_option():
    names = list(inspect.signature(solve).parameters)
    assert {"costs", "forbidden", "executor"} < set(names)
    assert all(
        f"\n        {name}: " in inspect.getdoc(solve).replace("\n", "\n    ") for name in names
    )
