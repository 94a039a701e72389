"""The two-sided relaxation against enumeration and HiGHS, and on what only it can prove."""

import itertools

import networkx as nx
import numpy as np
import pytest

from problems import Terms, random_terms, sparse_terms
from test_enumeration import check
from test_exact_peers import integer_programme_optimum
from ugm_solver import Problem, _core, graph_edit_distance, read, solve

METHOD = {"method": "two-sided"}


def pair_terms(seed, **given):
    return random_terms(seed, ternary=False, **given)


def kept_edges(one, two, seed, *, partial=True):
    """Each edge that is mapped to an edge earns 1 to 3, and each assignment costs 0 or 1."""
    rng = np.random.default_rng(seed)
    pairs = np.array([(i, s, j, t) for i, j in one.edges for s, t in two.to_directed().edges])
    return Terms(
        rng.integers(0, 2, (len(one), len(two))).astype(float),
        pairs,
        -rng.integers(1, 4, len(pairs)).astype(float),
        np.zeros((0, 6), int),
        np.zeros(0),
        np.zeros(len(one)) if partial else None,
    )


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("forbid", [False, True])
@pytest.mark.parametrize("sign", [None, -1, 1], ids=["mixed", "rewards", "penalties"])
def test_against_enumeration(sign, forbid, partial):
    for seed in range(25):
        terms = pair_terms(seed, partial=partial, forbid=forbid)
        if sign:
            finite = np.isfinite(terms.pair_costs)
            terms.pair_costs[finite] = sign * abs(terms.pair_costs[finite])
        check(terms, seed=seed, **METHOD)
        check(terms, seed=seed, branch=False, **METHOD)


@pytest.mark.parametrize("scale", [1e-200, 1e-3, 1e200])
def test_scales_and_offsets(scale):
    for seed in range(20):
        check(pair_terms(seed).changed(scale, offset=1e9 * scale * (seed % 2)), scale, **METHOD)


@pytest.mark.parametrize("huge", [1e9, -1e9, 1e13])
def test_huge_costs_beside_small_integers(huge):
    for seed in range(30):
        terms, rng = pair_terms(seed, whole=True, forbid=False), np.random.default_rng(seed)
        terms.pair_costs[rng.random(len(terms.pair_costs)) < rng.choice([0.03, 0.5])] += huge
        assert check(terms, **METHOD).energy == terms.optimum()[0]


def test_solves_that_are_cut_short():
    for seed, iterations in itertools.product(range(12), [1, 2, 3, 5, 9]):
        check(pair_terms(seed, n=6, m=6), max_iterations=iterations, **METHOD)


@pytest.mark.parametrize("seed", range(8))
def test_mid_sized_problems(seed):
    if seed < 4:
        terms = sparse_terms(seed, 14, 4, 5, partial=seed % 2)
    else:
        one, two = nx.gnm_random_graph(8, 11, seed), nx.gnm_random_graph(9, 11, seed + 100)
        terms = kept_edges(one, two, seed, partial=seed % 2)
    optimum = integer_programme_optimum(terms)
    result = solve(terms.problem(), **METHOD)
    assert result.status == "optimal"
    assert result.energy == pytest.approx(optimum, abs=1e-4)
    assert result.history[:, 1].max() <= optimum + 1e-6


def test_kernels_and_threads_do_not_change_the_answer(monkeypatch):
    one, two = nx.gnm_random_graph(18, 36, 0), nx.gnm_random_graph(18, 36, 1)
    problems = [kept_edges(one, two, 0).problem(), sparse_terms(0, 30, 9, 6).problem()]

    def run(threads):
        results = [solve(p, threads=threads, max_iterations=150, **METHOD) for p in problems]
        return [(r.labels.tolist(), r.lower_bound, r.iterations) for r in results]

    expected = run(2)
    for kernels in _core.kernels():
        monkeypatch.setenv("UGM_SOLVER_KERNELS", kernels)
        assert run(1) == expected, kernels


def test_cliques_are_closed_by_counting():
    result = graph_edit_distance(
        nx.complete_graph(10), nx.gnm_random_graph(10, 27, seed=0), max_iterations=1, **METHOD
    )
    assert (result.distance, result.status) == (18, "optimal")


@pytest.mark.parametrize(
    "graph",
    [
        nx.from_prufer_sequence(np.random.default_rng(0).integers(0, 60, 58).tolist()),
        nx.gnm_random_graph(100, 300, seed=0),
    ],
    ids=["tree", "random"],
)
def test_a_graph_against_its_shuffled_copy(graph):
    number = np.random.default_rng(1).permutation(len(graph))
    copy = nx.empty_graph(len(graph))
    copy.add_edges_from(number[np.array(graph.edges)].tolist())
    result = graph_edit_distance(graph, copy, max_iterations=200, **METHOD)
    assert (result.distance, result.status) == (0, "optimal")


def test_constants_on_labels_and_nodes_change_little():
    plain = shifted = 0
    for seed in range(4):
        one, two = nx.gnm_random_graph(12, 18, seed), nx.gnm_random_graph(12, 18, seed + 100)
        terms = kept_edges(one, two, seed, partial=False)
        before = solve(terms.problem(), **METHOD)
        terms.unary[:, ::7] += 1000
        terms.unary[::5] += 10**6
        after = solve(terms.problem(), **METHOD)
        assert (after.energy, after.status) == (before.energy + 2000 + 3 * 10**6, "optimal")
        plain, shifted = plain + before.iterations, shifted + after.iterations
    assert shifted <= 3 * plain


def test_one_term_for_each_pair_of_many_nodes():
    n, rng = 120, np.random.default_rng(0)
    i, j = np.triu_indices(n, 1)
    s = rng.integers(0, n, len(i))
    pairs = np.c_[i, s, j, (s + rng.integers(1, n, len(i))) % n]
    problem = Problem.from_terms(rng.random((n, n)), pairs, rng.normal(size=len(i)) / 10)
    ours, theirs = solve(problem, **METHOD), solve(problem, method="amp")
    assert ours.status == theirs.status == "optimal"
    assert ours.energy == pytest.approx(theirs.energy, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "best_known"),
    [
        ("caltech-small/caltech-small10", -9969.671784),
        ("caltech-large/caltech-large6", -23129.823827),
    ],
)
def test_open_caltech_instances(shared, name, best_known):
    result = solve(read(shared(f"data/instances/{name}.dd.xz")), **METHOD)
    assert result.status == "optimal"
    assert result.energy == pytest.approx(best_known, abs=1e-3)
