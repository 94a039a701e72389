"""What stands in for pygmtools, scipy and NetworkX, checked against them and by enumeration."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from problems import random_terms
from ugm_solver import Problem, linear_sum_assignment, quadratic_assignment, solve

SEEDS, SIZES = st.integers(0, 2**32), st.integers(1, 4)


def matchings(n, m):
    return random_terms(0, n=n, m=m, partial=False).matchings()


def score(K, labels, n1max, n2max):
    X = np.zeros((n1max, n2max))
    X[np.flatnonzero(labels >= 0), labels[labels >= 0]] = 1
    return X.ravel("F") @ K @ X.ravel("F")


@given(SEEDS, SIZES, SIZES, st.sampled_from([np.asarray, scipy.sparse.csr_array]))
def test_affinity(seed, n, m, form):
    K = np.random.default_rng(seed).normal(size=(n * m, n * m))
    problem, every = Problem.from_affinity(form(K), n, m), matchings(n, m)
    scores = np.array([score(K, labels, n, m) for labels in every])
    assert [problem.energy(labels) for labels in every] == pytest.approx(-scores)
    assert solve(problem).energy == pytest.approx(-scores.max())


def test_a_padded_batch_never_reads_its_padding():
    sizes1, sizes2 = [2, 4, 3, 0], [3, 2, 3, 1]
    K = np.random.default_rng(0).normal(size=(4, 20, 20))
    for item, n, m in zip(K, sizes1, sizes2, strict=True):
        padding = ((np.arange(5)[:, None] >= n) | (np.arange(4) >= m)).ravel("F")
        item[padding] = item[:, padding] = np.nan
    problems = Problem.from_affinity(K, sizes1, sizes2, n1max=5, n2max=4)
    assert [problem.shape for problem in problems] == list(zip(sizes1, sizes2, strict=True))
    for item, (n, m), problem in zip(K[:3], [(2, 3), (4, 2), (3, 3)], problems, strict=False):
        best = max(score(np.nan_to_num(item), labels, 5, 4) for labels in matchings(n, m))
        listed = Problem.from_affinity(scipy.sparse.coo_array(item), n, m, n1max=5, n2max=4)
        assert [solve(problem).energy, solve(listed).energy] == pytest.approx([-best] * 2)


def test_pygmtools_own_batch_and_score():
    pygm = pytest.importorskip("pygmtools")
    rng, n1, n2 = np.random.default_rng(0), np.array([4, 6, 5]), np.array([7, 3, 5])
    graphs = []
    for sizes in n1, n2:
        adjacency = pygm.utils.build_batch([rng.random((n, n)) for n in sizes])
        ends, weights, counts = pygm.utils.dense_to_sparse(adjacency)
        nodes = pygm.utils.build_batch([rng.random((n, 3)) for n in sizes])
        graphs.append(((nodes, weights, ends), (sizes, counts)))
    K = pygm.utils.build_aff_mat(*graphs[0][0], *graphs[1][0], *graphs[0][1], *graphs[1][1])
    results = [solve(problem) for problem in Problem.from_affinity(K, n1, n2)]
    X = pygm.utils.build_batch([result.matrix().astype(float) for result in results])
    ours = pygm.utils.compute_affinity_score(X, K)
    assert ours == pytest.approx([-result.energy for result in results], rel=1e-5)
    theirs = pygm.hungarian(pygm.rrwm(K, n1, n2), n1, n2)
    assert (ours >= pygm.utils.compute_affinity_score(theirs, K) - 1e-5).all()


@given(SEEDS, st.integers(0, 9), st.integers(0, 9), st.booleans())
def test_linear_sum_assignment(seed, n, m, maximize):
    costs = np.random.default_rng(seed).normal(size=(n, m))
    costs[:1, 1:2] = -math.inf if maximize else math.inf
    expected = scipy.optimize.linear_sum_assignment(costs, maximize)
    assert np.array_equal(linear_sum_assignment(costs, maximize), expected)


def test_maximising_sparse_unsigned_costs():
    costs = scipy.sparse.csr_array((np.uint8([0, 9, 1, 200]), ([0, 0, 1, 1], [0, 1, 0, 1])))
    assert np.array_equal(linear_sum_assignment(costs, maximize=True), [[0, 1], [0, 1]])


@given(SEEDS, st.integers(1, 5), st.booleans(), st.integers(0, 2))
def test_quadratic_assignment(seed, n, maximize, pinned):
    rng = np.random.default_rng(seed)
    A, B = rng.normal(size=(2, n, n))
    fixed = np.c_[np.sort(rng.permutation(n)[:pinned]), rng.permutation(n)[:pinned]]
    values = {
        p: (A * B[np.ix_(p, p)]).sum()
        for p in itertools.permutations(range(n))
        if all(p[i] == s for i, s in fixed)
    }
    options = {"maximize": maximize, "partial_match": fixed, "rng": rng}
    found = quadratic_assignment(scipy.sparse.csr_array(A), B, options=options)
    best = (max if maximize else min)(values.values())
    assert found.status == "optimal"
    assert [found.fun, values[tuple(found.col_ind)]] == pytest.approx([best, best])
    assert found.bound >= found.fun if maximize else found.bound <= found.fun
    theirs = scipy.optimize.quadratic_assignment(A, B, options=options)
    assert theirs.fun == pytest.approx(values[tuple(theirs.col_ind)])


@given(SEEDS, SIZES, SIZES, st.sampled_from([nx.Graph, nx.DiGraph]))
def test_networkx(seed, n, m, kind):
    rng, graphs = np.random.default_rng(seed), [kind(), kind()]
    for graph, size in zip(graphs, (n, m), strict=True):
        graph.add_nodes_from((f"v{k}", {"x": rng.random()}) for k in rng.permutation(size))
        for a, b in np.argwhere(rng.random((size, size)) < 0.5):
            graph.add_edge(f"v{a}", f"v{b}", x=rng.random())
    one, two = graphs

    def cost(a, b):
        return a["x"] - 2 * b["x"]

    problem = Problem.from_networkx(one, two, node_cost=cost, edge_cost=cost)
    for labels in matchings(n, m):
        to = {a: list(two)[s] for a, s in zip(one, labels, strict=True) if s >= 0}
        kept = [(a, b) for a, b in one.edges if two.has_edge(to.get(a), to.get(b))]
        energy = sum(cost(one.nodes[a], two.nodes[b]) for a, b in to.items())
        energy += sum(cost(one.edges[a, b], two.edges[to[a], to[b]]) for a, b in kept)
        assert problem.energy(labels) == pytest.approx(energy)
        assert Problem.from_networkx(one, two).energy(labels) == -len(kept)


EYE, PATH = np.eye(2), nx.path_graph(3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Problem.from_affinity(np.eye(6), 2, 2), "need 4 rows and columns"),
        (lambda: Problem.from_affinity(np.ones(4), 2, 2), "K must have shape"),
        (lambda: Problem.from_affinity([np.eye(4)], [2, 2], 2), r"n1 must have shape \(1,\)"),
        (lambda: Problem.from_affinity(np.eye(4), 3, 2, n1max=2), "n1 must be from 0"),
        (lambda: Problem.from_affinity([np.diag([0, math.nan])], 2, 1), r"NaN in K\[0, 1, 1\]"),
        (lambda: linear_sum_assignment([[1, math.nan]]), r"NaN in cost_matrix\[0, 1\]"),
        (lambda: linear_sum_assignment([[math.inf]]), "infeasible"),
        (lambda: quadratic_assignment(EYE, np.eye(3)), "of equal size"),
        (lambda: quadratic_assignment([[1, 2]], EYE), "`A` must be square"),
        (lambda: quadratic_assignment(EYE, EYE, options={"partial_match": [[0, 1]] * 2}), "twice"),
        (lambda: Problem.from_networkx(PATH, EYE), "graph2 must be a NetworkX graph"),
        (lambda: Problem.from_networkx(PATH, nx.DiGraph(PATH)), "directed"),
        (lambda: Problem.from_networkx(PATH, PATH, edge_cost=lambda *_: math.nan), r"\(0, 1\)"),
        (
            lambda: Problem.from_networkx(
                *[nx.complete_graph(200)] * 2, edge_cost=lambda *_: math.inf
            ),
            "the limit is",
        ),
    ],
)
def test_errors_name_the_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()
