"""Small problems take a short way to their answer, which must be as exact as the long one."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
import scipy.optimize

from ugm_solver import (
    Problem,
    _core,
    graph_edit_distance,
    linear_sum_assignment,
    solve,
    solve_batch,
)


def awkward_costs(rng):
    """Near ties, far below the last bit of the largest cost."""
    shape = rng.integers(1, 6, 2)
    kinds = [
        rng.normal(size=shape),
        rng.integers(-3, 4, shape) / 10,
        rng.integers(0, 3, shape) * 1e-3 * (1 + rng.integers(0, 3, shape) * 2.0**-50),
        rng.normal(size=shape) * 10.0 ** rng.integers(-30, 30, shape),
        rng.integers(-2, 3, shape) * 5e-324,
        np.full(shape, rng.choice([1.0, 1e18, 1e290, np.inf])),
    ]
    first, second = rng.integers(5), rng.integers(6)
    return np.where(rng.random(shape) < 0.7, kinds[first], kinds[second])


def exact_total(costs, rows, columns):
    paid = costs[rows, columns]
    return np.inf if np.isinf(paid).any() else sum(map(Fraction, paid))


def exact_least(costs):
    costs = costs.T if len(costs) > costs.shape[1] else costs
    n, m = costs.shape
    return min(exact_total(costs, range(n), p) for p in itertools.permutations(range(m), n))


def test_the_short_way_is_exact_to_the_last_bit_or_gives_nothing():
    rng, answered = np.random.default_rng(0), 0
    for _ in range(1500):
        costs, maximize = awkward_costs(rng), rng.random() < 0.5
        if found := _core.assign(-costs if maximize else costs, maximize):
            assert len(set(found[0])) == len(set(found[1])) == min(costs.shape)
            assert exact_total(costs, *found) == exact_least(costs)
            answered += 1
    assert 900 < answered < 1500


@pytest.mark.parametrize("shape", [(40, 40), (256, 256), (3, 2000), (90, 17)])
def test_ordinary_matrices_take_the_short_way(shape):
    rng = np.random.default_rng(1)
    for costs in rng.normal(size=shape), rng.random(shape) ** 3, rng.integers(0, 5, shape):
        best = costs[scipy.optimize.linear_sum_assignment(costs)].sum()
        assert costs[_core.assign(costs, False)].sum() == pytest.approx(best, rel=1e-12)


def test_every_layout_and_type_of_array_gives_the_same():
    costs = np.random.default_rng(2).permutation(30).reshape(5, 6) ** 2
    expected = scipy.optimize.linear_sum_assignment(costs)
    unaligned = np.zeros(8 * costs.size + 1, np.uint8)[1:].view(np.float64).reshape(costs.shape)
    unaligned[:] = costs
    forms = [costs.astype(kind) for kind in ("f2", "f4", ">f8", "u2", "i4", np.longdouble, object)]
    forms += [np.asfortranarray(costs), costs.repeat(2, 1)[:, ::2], unaligned, costs.tolist()]
    for form in forms:
        assert np.array_equal(linear_sum_assignment(form), expected)
    assert all(np.array_equal(result.pairs(), expected) for result in solve_batch(forms))
    masked = np.ma.masked_equal(costs, 0)
    for call in linear_sum_assignment, solve, lambda one: solve_batch([one]):
        with pytest.raises(ValueError, match="masked"):
            call(masked)


def test_a_batch_gives_what_single_solves_give():
    rng = np.random.default_rng(3)
    items = [rng.normal(size=rng.integers(0, 6, 2)) for _ in range(30)]
    items += [Problem(item, unmatched_cost=-0.5) for item in items[:10]]
    items += [rng.normal(size=(3, 3, 3, 3)), [[1, 2], [2, 1]], rng.random((150, 150))]
    for item, result in zip(items, solve_batch(iter(items)), strict=True):
        alone, stored = solve(item), pickle.loads(pickle.dumps(result))
        assert (vars(result).keys(), vars(result.stats).keys()) == (
            vars(alone).keys(),
            vars(alone.stats).keys(),
        )
        for own in result, stored:
            assert (own.energy, own.status, own.shape) == (alone.energy, "optimal", alone.shape)
            assert np.array_equal(own.labels, alone.labels)
            assert own.history[-1, 0] == own.seconds
            assert (own.labels.flags.writeable, own.history.flags.writeable) == (False, False)


def test_a_batch_names_its_faulty_matrix():
    stack = np.zeros((4, 2, 3))
    stack[2, 1, 0] = np.nan
    with pytest.raises(ValueError, match=r"NaN in unary\[1, 0\] \(in problems\[2\]\)"):
        solve_batch(stack)
    with pytest.raises(ValueError, match=r"node 2 of 2 \(in problems\[1\]\)"):
        solve_batch([np.eye(3), np.eye(2)], fixed={2: 0})


@pytest.mark.parametrize("shared", [False, True])
def test_a_range_of_matches_is_not_cut_to_the_first_problem(shared):
    with ThreadPoolExecutor(1) as pool:
        options = {"executor": pool, "chunksize": 3} if shared else {}
        items = [-np.eye(2), -np.eye(5), -np.eye(3)]
        results = solve_batch(items, matches=(1, 4), **options)
    assert [result.energy for result in results] == [-2, -4, -3]


@pytest.mark.parametrize("seed", range(30))
def test_tables_by_edge_are_their_terms(seed):
    """With loops, repeated and opposite edges, forbidden labels, zeros and infinite costs."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 6, 2)
    unary = np.where(rng.random((n, m)) < seed % 2 * 0.3, np.inf, rng.normal(size=(n, m)))
    edges1, edges2 = rng.integers(n, size=(9, 2)), rng.integers(m, size=(12, 2))
    edges2 = np.unique(edges2, axis=0) if seed % 3 else edges2
    every = np.indices((m, m)).reshape(2, -1).T
    for targets in edges2, rng.permutation(every), every:
        costs = rng.choice([0, np.inf, *rng.normal(size=20)], (9, len(targets)))
        a, b = np.indices(costs.shape).reshape(2, -1)
        rows = np.c_[edges1[a, 0], targets[b, 0], edges1[a, 1], targets[b, 1]]
        problems = [Problem.from_graphs(unary, edges1, targets, costs, unmatched_cost=0)]
        if targets is every:
            problems.append(Problem(unary, edges1, costs.reshape(9, m, m), unmatched_cost=0))
        listed = pickle.dumps(Problem.from_terms(unary, rows, costs.ravel(), unmatched_cost=0))
        assert all(pickle.dumps(problem) == listed for problem in problems)


@pytest.mark.parametrize("seed", range(40))
def test_the_search_by_branches_agrees_with_the_solver(seed):
    """On graphs full of twins, joined or not, which the search treats as one."""
    rng = np.random.default_rng(seed)
    kind, graphs = nx.DiGraph if seed % 2 else nx.Graph, []
    for size in rng.integers(3, 9, 2):
        group, links = rng.integers(4, size=size), rng.integers(3, size=(4, 4))
        graphs.append(graph := kind())
        graph.add_nodes_from((i, {"k": int(group[i] == 0)}) for i in range(size))
        for i, j in itertools.product(range(size), repeat=2):
            if link := int(links[group[i], group[j]]) * (rng.random() < (0.95 if i != j else 0.1)):
                graph.add_edge(i, j, k=link)
    costs = {"edge_del_cost": rng.choice([1, 0.5]), "node_subst_cost": rng.choice([1, 3, np.inf])}
    quick = graph_edit_distance(*graphs, "k", "k", **costs)
    slow = graph_edit_distance(*graphs, "k", "k", **costs, method="two-sided")
    assert "search by branches" in quick.stats.engines
    assert (quick.distance, quick.lower_bound) == (slow.distance, slow.distance)
    assert sum(edit.cost for edit in quick.edits) == quick.distance
