"""Flows times distances, against enumeration and QAPLIB's optima."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from ugm_solver import Problem, _core, read, solve

KINDS = {
    "integers": lambda rng, n: rng.integers(0, 100, (n, n)),
    "signs": lambda rng, n: rng.integers(-9, 10, (n, n)),
    "ties": lambda rng, n: rng.random((n, n)) < 0.3,
    "reals": lambda rng, n: rng.normal(size=(n, n)),
    "decimals": lambda rng, n: rng.integers(0, 30, (n, n)) / 10,
    "offset": lambda rng, n: rng.integers(0, 10, (n, n)) + 10**5,
    "huge": lambda rng, n: rng.integers(0, 10, (n, n)) + 10**9 * (rng.random((n, n)) < 0.1),
    "rewards": lambda rng, n: rng.integers(0, 10, (n, n)) - 10**7 * (rng.random((n, n)) < 0.05),
    "scales": lambda rng, n: rng.random((n, n)) * 10.0 ** rng.choice([0, 0, 0, 6, 18], (n, n)),
}


def matrices(seed, kind, n):
    """Flows of this kind and plain distances, or the reverse, in each shape that has a path."""
    rng = np.random.default_rng(seed)
    pair = [KINDS[name](rng, n).astype(float) for name in (kind, rng.choice(list(KINDS)[:4]))]
    for matrix in pair:
        if rng.random() < 0.5:
            matrix[:] = np.triu(matrix) + np.triu(matrix, 1).T
        if rng.random() < 0.5:
            np.fill_diagonal(matrix, 0)
    return pair[:: rng.choice([1, -1])]


def paid(flow, distance, orders):
    """One column for each node and each pair of nodes, rounded as the problem defines them."""
    products = flow * distance[orders[:, :, None], orders[:, None, :]]
    i, j = np.triu_indices(len(flow), 1)
    return np.c_[np.einsum("kii->ki", products), products[:, i, j] + products[:, j, i]]


def energy(flow, distance, labels):
    return sum(map(Fraction, paid(flow, distance, np.array([labels]))[0]))


def optimum(flow, distance, fixed):
    orders = np.array(list(itertools.permutations(range(len(flow)))))
    for node, label in fixed.items():
        orders = orders[orders[:, node] == label]
    costs = np.unique(np.sort(paid(flow, distance, orders)), axis=0)
    rough, error = costs.sum(1), 1e-14 * abs(costs).sum(1)
    return min(sum(map(Fraction, row)) for row in costs[rough - error <= (rough + error).min()])


@pytest.mark.parametrize("kind", KINDS)
def test_against_enumeration(kind):
    for seed in range(25):
        n = 7 - seed % 7 if seed < 7 else 7
        flow, distance = matrices(seed, kind, n)
        fixed = {seed % n: seed // 3 % n} if seed % 3 == 0 else {}
        least, problem = optimum(flow, distance, fixed), Problem.from_qap(flow, distance)
        integers = not (flow % 1).any() and not (distance % 1).any()
        for limit in None, 1, 4, 30:
            result = solve(problem, fixed=fixed, max_iterations=limit, seed=seed)
            excess = energy(flow, distance, result.labels) - least
            assert all(result.labels[node] == label for node, label in fixed.items())
            assert result.lower_bound <= float(least)
            assert result.status == "optimal" or limit
            assert result.status != "optimal" or excess <= (0 if integers else 1e-6)
            assert not integers or result.lower_bound == math.floor(result.lower_bound)


def ring(n):
    steps = abs(np.subtract.outer(np.arange(n), np.arange(n)))
    return np.minimum(steps, n - steps)


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_the_written_out_terms(seed):
    """The distances' symmetries must respect what is fixed."""
    rng = np.random.default_rng(seed)
    problem = Problem.from_qap(rng.integers(0, 9, (10, 10)), ring(10))
    fixed = {int(rng.integers(10)): 3} if seed % 2 else {}
    ours, theirs = (solve(problem, method=name, fixed=fixed) for name in ("two-sided", "amp"))
    assert ours.status == theirs.status == "optimal"
    assert ours.energy == theirs.energy


def test_an_initial_matching_is_kept_or_beaten():
    problem = Problem.from_qap(*np.random.default_rng(0).integers(0, 50, (2, 12, 12)))
    best = solve(problem)
    assert solve(problem, initial=best.labels, max_iterations=1, seed=1).energy == best.energy
    assert solve(problem, initial=range(12)).energy == best.energy


def test_a_bound_is_a_multiple_of_the_true_unit():
    flow, distance = (m + m.T for m in np.random.default_rng(0).integers(0, 9, (2, 24, 24)))
    problem = Problem.from_qap(5 * (flow - np.diag(flow.diagonal())), 3 * distance)
    result = solve(problem, max_iterations=400)
    assert result.status != "optimal"
    assert (result.history[1:, 1] % 30 == 0).all()


@pytest.mark.parametrize("entry", [1, 0.1, 0])
def test_equal_entries_are_proven_at_once(entry):
    result = solve(Problem.from_qap(*np.full((2, 100, 100), entry)), max_iterations=1)
    assert result.status == "optimal"
    assert result.energy == pytest.approx(10_000 * entry**2)


def test_sparse_rewards_are_proven_as_written_out_terms():
    rng = np.random.default_rng(0)
    edges, order = np.triu(rng.random((60, 60)) < 0.07, 1), rng.permutation(60)
    graph = (edges | edges.T).astype(float)
    result = solve(Problem.from_qap(-graph, graph[order][:, order]))
    assert (result.status, result.energy) == ("optimal", -graph.sum())


def test_threads_do_not_change_a_long_tabu_search():
    problem = Problem.from_qap(*np.random.default_rng(0).integers(0, 100, (2, 36, 36)))
    one, two = (solve(problem, threads=threads, max_iterations=130) for threads in (1, 2))
    assert (one.labels == two.labels).all()
    assert one.energy < solve(problem, max_iterations=10).energy


def test_kernels_and_threads_change_nothing(monkeypatch):
    problem = Problem.from_qap(*np.random.default_rng(0).integers(0, 100, (2, 13, 13)))

    def run(threads):
        result = solve(problem, threads=threads)
        return result.iterations, result.labels.tolist(), result.history[:, 1:].tolist()

    expected = run(2)
    for kernels in _core.kernels():
        monkeypatch.setenv("UGM_SOLVER_KERNELS", kernels)
        assert run(1) == expected, kernels


@pytest.mark.parametrize(
    ("name", "known"),
    [("nug12", 578), ("tai12a", 224416), ("esc16a", 68), ("els19", 17212548), ("lipa20a", 3683)],
)
def test_qaplib_optima(shared, name, known):
    result = solve(read(shared(f"data/instances/qaplib/{name}.dat")))
    assert (result.status, result.energy, result.lower_bound) == ("optimal", known, known)


def test_the_root_bound_nears_the_linear_programs(shared):
    """Adams and Johnson's relaxation of nug12 has the value 522.89."""
    result = solve(
        read(shared("data/instances/qaplib/nug12.dat")), method="two-sided", branch=False
    )
    assert 520 <= result.lower_bound <= 524
