"""Constructors: what they mean, what they take, and what they refuse."""

import math
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from problems import random_terms
from ugm_solver import InfeasibleError, Problem, solve

INF, NAN = math.inf, math.nan
EYE = np.eye(2)


def assert_energies(problem, energy, partial=False):
    n, m = problem.shape
    matchings = random_terms(0, n=n, m=m, partial=partial).matchings()
    expected = [energy(x) for x in matchings]
    assert [problem.energy(x) for x in matchings] == pytest.approx(expected)
    assert solve(problem).energy == pytest.approx(min(expected))


def test_tables_with_repeated_mirrored_and_looping_edges():
    rng = np.random.default_rng(0)
    unary, tables = rng.normal(size=(3, 4)), rng.normal(size=(5, 4, 4))
    edges = [(0, 1), (1, 0), (0, 1), (2, 2), (2, 1)]

    def energy(x):
        paid = [tables[e, x[i], x[j]] for e, (i, j) in enumerate(edges) if min(x[i], x[j]) >= 0]
        return sum(paid) + sum(unary[i, s] if s >= 0 else 0.25 for i, s in enumerate(x))

    assert_energies(Problem(unary, edges, tables, unmatched_cost=0.25), energy, partial=True)


@pytest.mark.parametrize(("n", "m"), [(3, 4), (4, 3)])
def test_graphs(n, m):
    rng = np.random.default_rng(1)
    unary, costs = rng.normal(size=(n, m)), rng.normal(size=(7, 9))
    edges1, edges2 = rng.integers(0, n, (7, 2)), rng.integers(0, m, (9, 2))

    def energy(x):
        mapped = (x[edges1][:, None] == edges2).all(2)
        return costs[mapped].sum() + unary[x >= 0, x[x >= 0]].sum()

    assert_energies(Problem.from_graphs(unary, edges1, edges2, costs), energy)


def test_tensor():
    tensor = np.random.default_rng(2).normal(size=(3, 4, 3, 4))
    matchings = random_terms(0, n=3, m=4, partial=False).matchings()
    nodes = np.arange(3)
    optimum = min(tensor[nodes, x][:, nodes, x].sum() for x in matchings)
    assert solve(tensor).energy == pytest.approx(optimum)


def test_terms_that_repeat_an_assignment_or_clash():
    triples = [(0, 0, 0, 0, 0, 0), (0, 0, 1, 1, 0, 0), (0, 0, 0, 1, 1, 1)]
    problem = Problem.from_terms(
        EYE, [(1, 1, 1, 1), (0, 0, 1, 0)], [10, 1e6], triples, [1e2, 1e3, 1e7]
    )
    assert (problem.energy([0, 1]), problem.energy([1, 0])) == (1112, 0)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda a: a.astype(">f4"),
        lambda a: a.astype(np.float16),
        lambda a: a.astype(np.uint8),
        lambda a: a.astype(np.longdouble),
        lambda a: np.repeat(a[::-1], 2, axis=1)[::-1, ::2],
        lambda a: [[Fraction(int(v)) for v in row] for row in a],
        scipy.sparse.csc_matrix,
        scipy.sparse.lil_array,
    ],
)
def test_array_likes(convert):
    result = solve(convert(np.array([[4, 1, 3], [2, 9, 5]])))
    assert (result.labels.tolist(), result.energy) == ([1, 0], 3)


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    costs = torch.tensor([[4.0, 1, 3], [2, 9, 5]], requires_grad=True)
    for form in costs, costs.bfloat16(), costs.T.contiguous().T, list(costs), costs.int():
        assert solve(form).labels.tolist() == [1, 0]


def test_sparse_unary_allows_only_stored_entries():
    unary = scipy.sparse.coo_array(([0, 5, 2, 3], ([0, 1, 1, 1], [1, 1, 0, 0])), (2, 2))
    result = solve(unary)
    assert (result.labels.tolist(), result.energy) == ([1, 0], 5)
    assert Problem(unary).energy([0, 1]) == INF


def test_costs_are_copied():
    unary = np.eye(2)
    problem = Problem(unary)
    unary[:] = 7
    assert problem.energy([0, 1]) == 2


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (2, 0)])
def test_empty(shape):
    result = solve(np.zeros(shape))
    assert (result.status, result.energy, result.matrix().shape) == ("optimal", 0, shape)
    assert result.labels.tolist() == [-1] * shape[0]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Problem([[1, 2], [3]]), "unary: rows differ in length"),
        (lambda: Problem([[1, 2], [NAN, 3]]), r"NaN in unary\[1, 0\]"),
        (lambda: Problem([[-INF]]), r"negative infinity in unary\[0, 0\]"),
        (lambda: Problem([[1j]]), "real numbers"),
        (lambda: Problem([["a"]]), "real numbers"),
        (lambda: Problem([1, 2]), r"unary must have shape \(n, m\)"),
        (lambda: Problem(EYE, [(0, 1)]), "both edges and pairwise"),
        (lambda: Problem(EYE, [(0, 2)], [EYE]), r"node index out of range: edges\[0, 1\] is 2"),
        (lambda: Problem(EYE, [(0, 0.5)], [EYE]), "not an index"),
        (lambda: Problem(EYE, [(0, 1)], [np.eye(3)]), r"pairwise must have shape \(1, 2, 2\)"),
        (lambda: Problem(EYE, [(0, 1)], [EYE * NAN]), r"NaN in pairwise\[0, 0, 0\]"),
        (lambda: Problem(EYE, unmatched_cost=[1, NAN]), r"NaN in unmatched_cost\[1\]"),
        (lambda: Problem(EYE, unmatched_cost=[1, 2, 3]), "unmatched_cost must have shape"),
        (lambda: Problem.from_terms(EYE, [(0, 0, 1, -1)], [1]), r"pairs\[0, 3\] is -1"),
        (lambda: Problem.from_terms(EYE, None, None, [(0,) * 6], [NAN]), r"triple_costs\[0\]"),
        (lambda: Problem.from_graphs(EYE, [(0, 1)], [(0, 5)], [[1]]), r"edges2\[0, 1\] is 5"),
        (lambda: Problem.from_qap(EYE, np.ones((3, 2))), "distance must have shape"),
        (lambda: Problem.from_qap(EYE, EYE + INF), r"distance\[0, 0\]"),
        (lambda: Problem(np.broadcast_to(0.0, (20_000, 20_000))), "the limit is"),
        (lambda: Problem(scipy.sparse.coo_array((10**9, 10**9))), "the limit is"),
        (lambda: Problem(EYE).energy([0, 2]), r"labels\[1\] is 2"),
        (lambda: solve(np.zeros((2, 2, 2))), "costs must be"),
        (lambda: solve(EYE, method="best"), "method must be one of"),
        (lambda: solve(EYE, time_limit=NAN), "time_limit"),
        (lambda: solve(EYE, max_iterations=1.5), "max_iterations"),
        (lambda: solve(EYE, tolerance=-1), "tolerance"),
        (lambda: solve(EYE, initial=[0, 0]), "label 0 to both node 0 and node 1"),
        (lambda: solve(EYE, initial=[0, 1], fixed={0: 1}), "but fixed gives it 1"),
        (lambda: solve(EYE, fixed={2: 0}), "node index out of range"),
    ],
)
def test_errors_name_the_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    ("costs", "fixed", "message"),
    [
        ([[1, 2], [INF, INF]], None, "node 1 has no allowed label"),
        ([[1, INF, INF], [2, INF, INF]], None, "nodes 0 and 1 share one allowed label"),
        ([[1, INF], [2, INF], [3, INF]], None, "label 1 has no allowed node"),
        (EYE, {0: 0, 1: 0}, "label 0 fixed twice"),
        (Problem(EYE, [(0, 1)], [EYE + INF]), None, "infinite cost"),
    ],
)
def test_infeasible(costs, fixed, message):
    with pytest.raises(InfeasibleError, match=f"infeasible: .*{message}"):
        solve(costs, fixed=fixed)


@given(st.integers(0, 2**32))
def test_pickle(seed):
    terms = random_terms(seed, n=3 + seed % 2, m=3 + seed % 3)
    copy, matchings = pickle.loads(pickle.dumps(terms.problem())), terms.matchings()
    assert [copy.energy(x) for x in matchings] == pytest.approx(terms.paid(matchings).sum(1))


def test_result_is_frozen_and_picklable():
    result = pickle.loads(pickle.dumps(solve(Problem([[4, 1], [2, 6], [9, 9]], unmatched_cost=3))))
    assert result.matrix().tolist() == [[0, 1], [1, 0], [0, 0]]
    assert (result.energy, result.gap, result.history.shape[1]) == (6, 0, 3)
    with pytest.raises(AttributeError):
        result.energy = 0
    with pytest.raises(ValueError, match="read-only"):
        result.labels[0] = 0


def test_import_is_light():
    code = "import sys, ugm_solver; print({'torch', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
