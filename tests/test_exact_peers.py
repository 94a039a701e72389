"""Problems too large to enumerate, against scipy's assignment solver and HiGHS."""

import numpy as np
import pytest
import scipy.sparse
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp

from problems import sparse_terms
from ugm_solver import Problem, solve


def integer_programme_optimum(terms):
    """A term's variable is the product of its assignments' variables."""
    n, m = terms.unary.shape
    allowed = np.argwhere(np.isfinite(terms.unary))
    variable = {tuple(pair): k for k, pair in enumerate(allowed)}
    prices = np.zeros(n) if terms.unmatched is None else terms.unmatched
    costs = [terms.unary[i, s] - prices[i] for i, s in allowed]
    rows = []  # coefficients, lower limit, upper limit
    for axis, count in enumerate((n, m)):
        for index in range(count):
            least = axis == 0 and terms.unmatched is None
            rows.append((dict.fromkeys(np.flatnonzero(allowed[:, axis] == index), 1), least, 1))
    products, exclusive = {}, {}
    for table, values in (terms.pairs, terms.pair_costs), (terms.triples, terms.triple_costs):
        for row, cost in zip(table, values, strict=True):
            parts = tuple(sorted(variable[tuple(pair)] for pair in row.reshape(-1, 2)))
            products[parts] = products.get(parts, 0) + cost
    for parts, cost in products.items():
        rows.append(({len(costs): 1, **dict.fromkeys(parts, -1)}, 1 - len(parts), np.inf))
        for part in parts:  # of the terms on the same nodes, at most one is paid
            exclusive.setdefault((part, *allowed[list(parts), 0]), {part: -1})[len(costs)] = 1
        costs.append(cost)
    rows += [(row, -np.inf, 0) for row in exclusive.values()]
    matrix = scipy.sparse.dok_array((len(rows), len(costs)))
    for r, (coefficients, _, _) in enumerate(rows):
        for column, value in coefficients.items():
            matrix[r, column] = value
    _, low, high = zip(*rows, strict=True)
    answer = milp(
        costs,
        constraints=LinearConstraint(matrix.tocsr(), low, high),
        integrality=np.arange(len(costs)) < len(allowed),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    assert answer.success
    return answer.fun + prices.sum()


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(5, 12))]
)
def test_mid_sized_problems(seed):
    terms = sparse_terms(
        seed, 14, 4, 5, groups=1 + seed % 3, ternary=3 * (seed % 4 == 0), partial=seed % 2
    )
    optimum = integer_programme_optimum(terms)
    for method in "auto", "gm", "amcf", "amp":
        result = solve(terms.problem(), method=method, tighten=seed < 9)
        assert result.status == "optimal"
        assert result.energy == pytest.approx(optimum, abs=1e-4)
        assert result.history[:, 1].max() <= optimum + 1e-6
        for sweeps in result.iterations // 2, result.iterations * 9 // 10:
            early = solve(terms.problem(), method=method, tighten=seed < 9, max_iterations=sweeps)
            assert early.lower_bound <= optimum + 1e-6 <= early.energy + 2e-6


@pytest.mark.parametrize("shape", [(1, 1), (40, 40), (30, 70), (70, 30), (300, 300)])
@pytest.mark.parametrize("kind", ["uniform", "ties", "products", "forbidden"])
@pytest.mark.parametrize("method", ["auto", "gm", "amcf", "amp"])
def test_linear_problems(shape, kind, method):
    rng = np.random.default_rng(0)
    costs = {
        "uniform": rng.random(shape),
        "ties": rng.integers(0, 3, shape),
        "products": np.outer(*map(np.arange, shape)),
        "forbidden": np.where(rng.random(shape) > 0.4 + np.eye(*shape), np.inf, rng.random(shape)),
    }[kind]
    result = solve(costs, method=method)
    assert result.status == "optimal"
    assert result.energy == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-12)


def test_ten_thousand_nodes_with_five_candidates():
    n, rng = 10_000, np.random.default_rng(0)
    node = np.repeat(np.arange(n), 5)
    label = (node + np.tile(np.arange(5), n)) % n
    unary = scipy.sparse.csr_array((rng.random(5 * n) + 1, (np.int32(node), np.int32(label))))
    optimum = unary[scipy.sparse.csgraph.min_weight_full_bipartite_matching(unary)].sum()
    assert solve(unary).energy == pytest.approx(optimum, rel=1e-12)
    pairs = np.c_[node, label, (node + 1) % n, (label + 1) % n]
    result = solve(Problem.from_terms(unary, pairs, -rng.random(5 * n) / 4), max_iterations=30)
    assert result.lower_bound <= result.energy < optimum


@pytest.mark.parametrize("kind", ["distances", "ties", "products", "holes", "wide"])
def test_long_rows(kind):
    """Rows of 256 candidates and more are searched through short lists."""
    rng = np.random.default_rng(0)
    points, others = rng.random((2, 300, 1, 2))
    distances = np.linalg.norm(points - others[:, 0], axis=2)
    costs = {
        "distances": distances,
        "ties": (distances * 8).round(),
        "products": np.outer(np.arange(300), np.arange(300)),
        "holes": np.where(rng.random((300, 300)) < 0.1, np.inf, distances),
        "wide": distances[:280],
    }[kind]
    result = solve(costs)
    assert result.status == "optimal"
    assert result.energy == pytest.approx(costs[linear_sum_assignment(costs)].sum(), rel=1e-12)
