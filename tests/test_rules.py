"""`forbidden`, `matches` and `cutoff`, on every engine, against enumeration."""

import math

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from graphs import mapping_cost, mappings, random_graph
from problems import hard_problem, sparse_terms
from rules import SEEDS, drawn_case
from ugm_solver import InfeasibleError, Problem, graph_edit_distance, solve, solve_batch


@pytest.mark.parametrize("first", range(0, 360 * SEEDS, 120))
def test_rules_against_enumeration(first):
    for seed in range(first, first + 120):
        case = drawn_case(seed, count=0.6)
        if case.optimum == math.inf:
            with pytest.raises(InfeasibleError):
                solve(case.problem, **case.options)
            continue
        result = solve(case.problem, **case.options)
        assert result.status == "optimal", seed
        assert case.energy(result.labels) == pytest.approx(case.optimum, abs=1e-5), seed
        assert result.energy == pytest.approx(case.energy(result.labels), abs=1e-9), seed
        assert (result.history[:, 1] <= case.optimum + 1e-9).all(), seed

        early = solve(case.problem, max_iterations=seed % 7, **case.options)
        assert early.lower_bound <= case.optimum + 1e-9, seed
        assert early.energy == math.inf or early.energy == pytest.approx(case.energy(early.labels))

        below = solve(case.problem, cutoff=case.optimum - 0.01, **case.options)
        assert below.status == "cutoff", seed
        assert case.optimum - 0.01 < below.lower_bound <= case.optimum + 1e-9, seed
        above = solve(case.problem, cutoff=case.optimum + 1e-4, **case.options)
        assert (above.status, above.energy) == ("optimal", pytest.approx(result.energy, abs=1e-5))


def integer_program(terms, count, forbidden):
    """The optimum by HiGHS, with a variable for each assignment and each pair term."""
    n, m = terms.unary.shape
    cells, size = n * m, n * m + len(terms.pairs)
    upper = np.r_[np.isfinite(terms.unary).ravel(), np.ones(len(terms.pairs))]
    upper[[i * m + s for i, s in forbidden]] = 0
    costs = np.r_[np.nan_to_num(terms.unary - terms.unmatched[:, None], posinf=0).ravel()]
    x, y = scipy.sparse.eye(cells, size, format="csr"), scipy.sparse.eye(size - cells, size, cells)
    a, b = (x[terms.pairs[:, k] * m + terms.pairs[:, k + 1]] for k in (0, 2))
    rows = scipy.sparse.kron(scipy.sparse.eye(n), np.ones((1, m))) @ x
    columns = scipy.sparse.kron(np.ones((1, n)), scipy.sparse.eye(m)) @ x
    rules = [LinearConstraint(side, ub=1) for side in (rows, columns, a + b - y)]
    rules += [LinearConstraint(y - end, ub=0) for end in (a, b)]
    rules.append(LinearConstraint(x.sum(0), count, count))
    found = milp(
        np.r_[costs, terms.pair_costs],
        constraints=rules,
        integrality=np.arange(size) < cells,
        bounds=Bounds(0, upper),
        options={"mip_rel_gap": 0},
    )
    return found.fun + terms.unmatched.sum()


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_a_count_and_bans_across_parts_and_clusters(seed):
    terms = sparse_terms(seed, 30, 2, 2, groups=3, partial=True)
    plain = solve(terms.problem())
    forbidden = np.transpose(plain.pairs())[::9]
    count = len(plain.pairs()[0]) + [-25, 5][seed % 2]
    result = solve(terms.problem(), matches=count, forbidden=forbidden)
    assert (result.status, len(result.pairs()[0])) == ("optimal", count)
    assert result.energy == pytest.approx(integer_program(terms, count, forbidden), abs=1e-5)


def test_a_hard_problem_keeps_its_count_under_any_limit():
    for iterations in 0, 3, 40:
        result = solve(hard_problem(16), matches=9, max_iterations=iterations)
        assert len(result.pairs()[0]) == 9
        assert result.lower_bound <= result.energy < math.inf


def test_bans_on_a_large_network_list_no_candidates():
    size = 20_000  # whose pairs are twice the limit for listed candidates
    ring = scipy.sparse.eye(size, k=1)
    bans = [(i, i) for i in range(0, size, 50)]
    result = solve(Problem.from_qap(ring, -ring), forbidden=bans, max_iterations=0)
    assert result.energy < math.inf
    assert not any(result.labels[i] == s for i, s in bans)


@pytest.mark.parametrize("seed", range(20 * SEEDS))
def test_rules_for_an_edit_distance(seed):
    rng = np.random.default_rng(seed)
    one, two = random_graph(rng), random_graph(rng)
    count = int(rng.integers(min(len(one), len(two)) + 1))
    bans = [(a, [*two, None][rng.integers(len(two) + 1)]) for a in one if rng.random() < 0.5]
    allowed = [
        m for m in mappings(one, two) if len(m) == count and all(m.get(a) != b for a, b in bans)
    ]
    result = graph_edit_distance(one, two, forbidden=bans, matches=count)
    assert result.distance == min(
        (mapping_cost(one, two, m, {}) for m in allowed), default=math.inf
    )
    assert result.status == "optimal"
    assert result.mapping in allowed or not allowed


def test_an_edit_distance_past_its_upper_bound_is_cut_off():
    result = graph_edit_distance(nx.path_graph(3), nx.cycle_graph(3), upper_bound=0.5)
    assert (result.status, result.lower_bound) == ("cutoff", 1)


def test_a_batch_reads_its_bans_once():
    results = solve_batch([np.eye(2), np.eye(3)], forbidden=iter([(0, 1)]), matches=2)
    assert [result.energy for result in results] == [2, 0]


@pytest.mark.parametrize("iterations", [0, 1, 5])
@pytest.mark.parametrize("cutoff", [None, 10.5])
def test_the_bound_of_an_integer_problem_is_an_integer(iterations, cutoff):
    flow, distance = np.random.default_rng(0).integers(-3, 9, (2, 150, 150))
    problem, bounds = Problem.from_qap(flow, distance), []
    for options in {"time_limit": 0}, {"max_iterations": iterations}:
        result = solve(problem, cutoff=cutoff, **options)
        bounds += [result.lower_bound, *result.history[:, 1]]
    assert bounds == np.floor(bounds).tolist()
    assert max(bounds) > -math.inf


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"forbidden": [(3, 0)]}, ValueError, r"node index out of range: forbidden has \(3, 0\)"),
        ({"forbidden": [(0, -2)]}, ValueError, "label index out of range"),
        ({"forbidden": [(0, 0.5)]}, ValueError, "forbidden"),
        ({"forbidden": (0, 1)}, ValueError, r"forbidden must have shape \(K, 2\)"),
        ({"forbidden": np.eye(3, 2, dtype=bool)}, ValueError, "np.argwhere"),
        ({"forbidden": [(0, 1)], "fixed": {0: 1}}, InfeasibleError, "fixed to label 1, which is"),
        ({"forbidden": [(0, s) for s in range(4)]}, InfeasibleError, "node 0 has no allowed"),
        ({"forbidden": [(0, 0)], "initial": [0, 1, 2]}, ValueError, "initial .* forbidden"),
        ({"matches": 4}, InfeasibleError, "4 matches, but there are 3 nodes"),
        ({"matches": -1}, ValueError, "matches must be from 0 up"),
        ({"matches": (2, 1)}, ValueError, "the least comes first"),
        ({"matches": 1.5}, ValueError, "matches"),
        ({"matches": (1, 2, 3)}, ValueError, "the least and the most"),
        ({"matches": 3, "fixed": {0: -1}}, InfeasibleError, "at most 2 nodes can be matched"),
        ({"matches": 0, "fixed": {0: 1}}, InfeasibleError, "at least 1 nodes must be matched"),
        ({"matches": 1, "initial": [0, 1, 2]}, ValueError, "initial matches 3 nodes"),
        ({"cutoff": math.nan}, ValueError, "cutoff must be a number"),
        ({"cutoff": "3"}, ValueError, "cutoff must be a number"),
    ],
)
def test_bad_rules(options, error, cause):
    with pytest.raises(error, match=cause):
        solve(np.ones((3, 4)), **options)
