"""The three decompositions, tightening, and the kernels."""

import itertools

import numpy as np
import pytest

from problems import hard_problem, random_terms, sparse_terms
from ugm_solver import Problem, _core, solve

PUBLISHED = ["gm", "amcf", "amp"]


def frustrated_cycle(n):
    """Each node has two labels of its own, and neighbours pay 1 unless they choose differently."""
    unary = np.where(np.arange(2 * n) // 2 == np.arange(n)[:, None], 0, np.inf)
    pairs = [(i, 2 * i + k, (i + 1) % n, 2 * ((i + 1) % n) + k) for i in range(n) for k in (0, 1)]
    return Problem.from_terms(unary, pairs, np.ones(2 * n))


@pytest.mark.parametrize("method", PUBLISHED)
@pytest.mark.parametrize("n", [3, 5, 9])
def test_tightening_closes_an_odd_cycle(method, n):
    loose = solve(frustrated_cycle(n), method=method, branch=False, tighten=False)
    assert (loose.status, loose.lower_bound) == ("stalled", 0)
    tight = solve(frustrated_cycle(n), method=method, branch=False)
    assert tight.lower_bound == 1
    if method != "amcf":  # the flow sees only the nodes, whose labels all tie
        assert (tight.status, tight.energy) == ("optimal", 1)


@pytest.mark.parametrize("method", PUBLISHED)
def test_tightening_narrows_random_gaps(method):
    problems = [sparse_terms(seed, 10, 4, 5).problem() for seed in range(20)]
    best = np.array([solve(problem).energy for problem in problems])
    loose, tight = (
        best - [solve(p, method=method, branch=False, tighten=t).lower_bound for p in problems]
        for t in (False, True)
    )
    assert (tight >= 0).all()
    assert tight.sum() < 0.75 * loose.sum()


@pytest.mark.parametrize("method", PUBLISHED)
def test_more_sweeps_never_give_a_lower_bound(method):
    """The C++ self-check tests the same of each single sweep's raw bound."""
    problem = hard_problem(8)
    bounds = [
        solve(problem, method=method, branch=False, max_iterations=k).lower_bound for k in range(60)
    ]
    assert bounds == sorted(bounds)
    assert len(set(bounds)) > 20
    assert bounds[-1] <= solve(problem).energy


def test_the_decompositions_differ():
    options = {"branch": False, "max_iterations": 3}
    assert len({solve(hard_problem(8), method=m, **options).lower_bound for m in PUBLISHED}) == 3


def test_kernels_give_the_same_numbers(monkeypatch):
    problems = [random_terms(seed, forbid=False).problem() for seed in range(20)]
    problems += [hard_problem(n) for n in (9, 20, 33)]
    problems += [sparse_terms(0, n, n, 3).problem() for n in (17, 41, 58)]
    problems.append(sparse_terms(0, 12, 6, 5, ternary=4).problem())

    def run():
        results = [
            solve(problem, method=method, max_iterations=60, tolerance=tolerance, branch=branch)
            for problem, (method, tolerance, branch) in itertools.product(
                problems, [("auto", 1e-6, True), ("auto", 1e-13, True), ("gm", 1e-6, False)]
            )
        ]
        return [(r.labels.tolist(), r.lower_bound, r.iterations) for r in results]

    monkeypatch.setenv("UGM_SOLVER_KERNELS", "portable")
    expected = run()
    for kernels in _core.kernels():
        monkeypatch.setenv("UGM_SOLVER_KERNELS", kernels)
        assert run() == expected, kernels


def test_unknown_kernels_are_refused(monkeypatch):
    monkeypatch.setenv("UGM_SOLVER_KERNELS", "mmx")
    with pytest.raises(ValueError, match="portable"):
        solve([[1]])
