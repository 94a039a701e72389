"""Every method against enumeration: bounds are true, and so is every claim of optimality."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from problems import random_terms, sparse_terms
from ugm_solver import InfeasibleError, Problem, solve

METHODS = ["auto", "gm", "amcf", "amp"]
seeds = st.integers(0, 2**32)


def check(terms, size=1.0, **options):
    """`size` is above an ordinary difference of the costs that matter."""
    optimum, _ = terms.optimum(options.get("fixed"))
    try:
        result = solve(terms.problem(), **options)
    except InfeasibleError:
        assert optimum == math.inf
        return None
    complete = options.get("branch", True) and "max_iterations" not in options
    assert result.status == "optimal" or not complete
    assert (result.history[:, 1] <= float(optimum)).all()
    if result.energy < math.inf:
        energy = terms.energy(result.labels)
        assert result.energy == pytest.approx(float(energy), rel=1e-14, abs=1e-14 * size)
        if result.status == "optimal":
            allowed = size * options.get("tolerance", 1e-6)
            assert energy - optimum <= allowed
            # The heuristics seldom miss on such small problems, so a proof must be checked too.
            assert result.gap <= allowed + 4 * math.ulp(result.energy)
    return result


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("ternary", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_methods(method, ternary, partial):
    for seed in range(40):
        terms = random_terms(seed, ternary=ternary, partial=partial)
        for branch in True, False:
            check(terms, method=method, branch=branch, tighten=seed % 4 > 0, seed=seed)


@given(seeds, st.sampled_from(METHODS), st.sampled_from([1e-200, 1e-12, 1e-3, 1e7, 1e200]))
def test_scale(seed, method, scale):
    check(random_terms(seed).changed(scale), scale, method=method)


@given(seeds, st.sampled_from(METHODS), st.sampled_from([-1e12, -1e9, 1e4, 1e9]))
def test_offset(seed, method, offset):
    check(random_terms(seed).changed(offset=offset), method=method)


@given(seeds, st.sampled_from(METHODS), st.sampled_from([1e6, 1e18, 1e250]))
def test_huge_costs_block_like_infinite_ones(seed, method, huge):
    terms = random_terms(seed, forbid=True)
    feasible = terms.optimum()[0] < math.inf
    for costs in terms.unary, terms.pair_costs, terms.triple_costs:
        costs[np.isinf(costs)] = huge
    check(terms, 1 if feasible else huge, method=method)


@given(seeds, st.sampled_from(METHODS))
def test_near_ties_are_told_apart_by_a_small_tolerance(seed, method):
    terms = random_terms(seed, whole=True)
    terms.unary += np.random.default_rng(seed).random(terms.unary.shape) * 1e-8
    check(terms, method=method, tolerance=1e-13)


@given(seeds, st.sampled_from(METHODS), st.integers(0, 12))
def test_stopping_early_leaves_a_true_bound(seed, method, sweeps):
    check(random_terms(seed, n=6, m=6), method=method, max_iterations=sweeps)


@given(seeds, st.sampled_from(METHODS), st.sampled_from([1e-3, 0.02, 0.3]))
def test_loose_tolerance_leaves_a_true_bound(seed, method, tolerance):
    check(random_terms(seed, n=6, m=6), method=method, tolerance=tolerance)


@given(seeds, st.data())
def test_fixed(seed, data):
    terms = random_terms(seed)
    n, m = terms.unary.shape
    fixed = data.draw(st.dictionaries(st.integers(0, n - 1), st.integers(-1, m - 1), max_size=2))
    if result := check(terms, fixed=fixed):
        assert all(result.labels[node] == label for node, label in fixed.items())


@given(seeds, st.sampled_from(METHODS), st.integers(0, 3))
def test_never_worse_than_initial(seed, method, sweeps):
    terms = random_terms(seed, forbid=False)
    matchings = terms.matchings()
    initial = matchings[seed % len(matchings)]
    result = check(terms, method=method, initial=initial, max_iterations=sweeps)
    assert result.energy <= terms.problem().energy(initial)


@pytest.mark.parametrize("method", METHODS)
def test_problems_that_need_a_tree(method):
    for seed in range(6):
        terms = sparse_terms(seed, 7, 7, 10, ternary=seed % 2)
        check(terms, method=method, tighten=seed < 4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("branch", [True, False])
def test_flows_times_distances(method, branch):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        n = seed // 2 + 1
        flow, distance = rng.integers(-3, 9, (2, n, n)) * (0.1 if seed % 2 else 1)
        matchings = random_terms(0, n=n, m=n, partial=False).matchings()
        optimum = min((flow * distance[np.ix_(p, p)]).sum() for p in matchings)
        result = solve(Problem.from_qap(flow, distance), method=method, branch=branch)
        assert result.lower_bound <= optimum + 1e-12 <= result.energy + 2e-12
        if branch:
            assert result.status == "optimal"
            assert result.energy == pytest.approx(optimum, abs=1e-9)
