"""What "optimal" means beside huge costs, and that constants cost no effort."""

import itertools
import math
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from bench import files
from problems import Terms, hard_problem, random_terms, sparse_terms
from ugm_solver import Problem, solve

METHODS = ["auto", "gm", "amcf", "amp", "two-sided"]
KINDS = ["cancelled", "unavoidable", "conflicting", "price"]


def with_huge_cost(kind, huge, seed, n=6):
    """Integer costs from 0 to 9 in full or sparse tables, and one kind of huge cost."""
    rng = np.random.default_rng(seed)
    m = n - (kind == "price")
    unary = rng.integers(0, 10, (n, m)).astype(float)
    every = [
        (i, s, j, t)
        for i, j in itertools.combinations(range(n), 2)
        for s, t in itertools.permutations(range(m), 2)
    ]
    costs = {row: rng.integers(0, 10) for row in every if seed % 2 or rng.random() < 0.15}
    if kind == "cancelled":
        unary[0, 0] += huge
        costs |= {(0, 0, 1, t): costs.get((0, 0, 1, t), 0) - huge for t in range(1, m)}
    elif kind == "unavoidable":
        costs |= {(i, s, j, t): huge for i, s, j, t in every if j < 3 and s % 2 == t % 2}
    elif kind == "conflicting":
        costs |= {(0, 0, 1, 1): -huge, (0, 1, 2, 2): -huge}
    prices = np.full(n, huge) if kind == "price" else None
    pairs, values = np.array(list(costs)), np.array(list(costs.values()), float)
    return Terms(unary, pairs, values, np.zeros((0, 6), int), np.zeros(0), prices)


@pytest.mark.parametrize("huge", [1e6, 1e9, 1e15])
@pytest.mark.parametrize("kind", KINDS)
def test_integers_are_exact_beside_a_huge_cost(kind, huge):
    for seed in range(3):
        terms = with_huge_cost(kind, huge, seed)
        optimum, _ = terms.optimum()
        for method, sweeps in itertools.product(METHODS, [0, 1, 5, None]):
            result = solve(terms.problem(), method=method, max_iterations=sweeps, tolerance=0.1)
            assert result.lower_bound <= optimum
            assert result.lower_bound.is_integer()
            assert result.status == "optimal" or sweeps is not None
            if result.status == "optimal":
                assert terms.energy(result.labels) == optimum == result.lower_bound


@pytest.mark.parametrize("huge", [1e9, 1e18, 1e200])
@pytest.mark.parametrize("kind", KINDS[1:])
def test_no_huge_cost_widens_the_tolerance_of_real_costs(kind, huge):
    for seed in range(2):
        terms = with_huge_cost(kind, huge, seed, n=5)
        terms.unary += np.random.default_rng(seed).random(terms.unary.shape)
        optimum, _ = terms.optimum()
        for method, sweeps in itertools.product(METHODS, [3, None]):
            result = solve(terms.problem(), method=method, max_iterations=sweeps)
            assert result.lower_bound <= float(optimum)
            assert result.status == "optimal" or sweeps is not None
            assert result.status != "optimal" or terms.energy(result.labels) - optimum < 1e-5


def test_a_price_that_is_the_only_difference_is_not_ordinary():
    result = solve(Problem([[4.3], [0.1]], unmatched_cost=1e15))
    assert (result.status, result.labels.tolist()) == ("optimal", [-1, 0])


@pytest.mark.parametrize("price", [1e9, 0.5e9, 0.3e9, -0.3e9])
@pytest.mark.parametrize("nodes", [2, 30])
def test_every_cost_is_huge_and_only_the_nodes_differ(price, nodes):
    unary = -1e9 - np.sort(np.random.default_rng(0).random(nodes))[:, None]
    for costs in unary, unary[::-1]:
        result = solve(Problem(costs, unmatched_cost=price))
        assert (result.status, result.labels.argmax()) == ("optimal", costs.argmin())


@pytest.mark.parametrize("unit", [3, 0.25, 0.1, 1 / 3])
def test_the_bound_is_a_multiple_of_the_unit(unit):
    for seed, sweeps in itertools.product(range(8), [1, 4, None]):
        terms = random_terms(seed, n=6, m=6, whole=True, forbid=False)
        optimum, _ = terms.optimum()
        result = solve(terms.changed(unit).problem(), max_iterations=sweeps, tolerance=0.5)
        units = result.lower_bound / unit
        assert units == pytest.approx(round(units), abs=1e-9)
        assert round(units) <= optimum
        assert result.status != "optimal" or terms.energy(result.labels) == optimum


def test_repeated_terms_leave_a_true_bound():
    """0.1 + 0.2 rounds up."""
    problem = Problem.from_terms([[0, math.inf], [math.inf, 0]], [(0, 0, 1, 1)] * 2, [0.1, 0.2])
    assert solve(problem).lower_bound <= Fraction(0.1) + Fraction(0.2)


def test_the_bound_rises_while_the_tree_is_searched():
    run = partial(solve, hard_problem(12), method="amp", tighten=False)
    result, root = run(time_limit=math.inf), run(branch=False).lower_bound
    shares = (result.history[:, 1] - root) / (result.energy - root)
    assert result.status == "optimal"
    assert len(set(shares[(shares > 0.1) & (shares < 0.9)])) >= 3
    assert (
        root + 0.1 * (result.energy - root)
        < run(max_iterations=result.iterations * 3 // 4).lower_bound
    )


@pytest.mark.parametrize("seed", range(3))
def test_gaps_in_distant_places_do_not_add_up(seed):
    """Frustrated groups, chained by weak tables that prefer each group's own optimum."""
    n, groups = 8, 40
    terms = sparse_terms(seed, n, 4, 5, groups=groups)
    apart = solve(terms.problem())
    ends = np.arange(n - 1, n * groups - 1, n)
    links = np.c_[ends, apart.labels[ends], ends + 1, apart.labels[ends + 1]]
    terms.pairs = np.r_[terms.pairs, links]
    terms.pair_costs = np.r_[terms.pair_costs, np.full(len(links), -0.125)]
    chained = solve(terms.problem(), max_iterations=20_000)
    assert (apart.status, chained.status) == ("optimal", "optimal")
    assert chained.energy == pytest.approx(apart.energy - 0.125 * len(links), abs=1e-5)


def check_effort(plain, changed, constant):
    """Effort is counted in iterations, with a few to spare for the easiest problems."""
    before = solve(plain)
    after = solve(changed, max_iterations=3 * before.iterations + 30)
    assert (before.status, after.status) == ("optimal", "optimal")
    assert after.energy - constant == pytest.approx(before.energy, abs=1e-3)


def check_constants(unary, pairs, costs, size):
    def problem(unary, price=None):
        kept = (pairs[:, 1::2] < unary.shape[1]).all(1)
        return Problem.from_terms(unary, pairs[kept], costs[kept], unmatched_cost=price)

    offsets = size * (np.arange(len(unary)) % 7 == 0)
    check_effort(problem(unary), problem(unary + offsets), offsets.sum())
    check_effort(problem(unary), problem(unary + offsets[:, None]), offsets.sum())
    check_effort(problem(unary[:, :-1]), problem(unary[:, :-1], size), size)


@pytest.mark.parametrize("size", [1e3, 1e9])
def test_constants_cost_no_effort(size):
    for seed in range(4):
        terms = sparse_terms(seed, 14, 14, 3)
        terms = replace(terms, unary=np.where(np.isinf(terms.unary), 1, terms.unary))
        check_constants(terms.unary, terms.pairs, terms.pair_costs, size)


@pytest.mark.parametrize("size", [1e3, 1e9])
@pytest.mark.parametrize("name", ["car/car5", "car/car28", "motor/motor14"])
def test_constants_cost_no_effort_on_hard_instances(shared, name, size):
    instance = files.load(shared(f"data/instances/{name}.dd.xz"))
    check_constants(instance.unary, instance.pairs, instance.pair_costs, size)
