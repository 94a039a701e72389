"""`best_matchings`, `margins` and `best_edits`, against enumeration."""

import math
import pickle

import networkx as nx
import numpy as np
import pytest

from graphs import KINDS, mapping_cost, mappings, random_graph
from problems import hard_problem, sparse_terms
from rules import SEEDS, drawn_case, with_huge_costs
from ugm_solver import InfeasibleError, Problem, best_edits, best_matchings, margins, solve
from ugm_solver._input import listing

NEAR = 1e-5  # the default tolerance of these costs


def cases(first):
    for seed in range(first, first + 100):
        if (case := drawn_case(seed, count=0.2)).optimum < math.inf:
            yield seed, case


def check_listing(found, case, seed):
    """What holds under any limit."""
    assert len(np.unique(found.labels, axis=0)) == len(found.labels), seed
    energies = [case.energy(labels) for labels in found.labels]
    assert found.energies == pytest.approx(energies, abs=1e-9), seed
    assert (np.diff(found.energies) >= 0).all(), seed
    listed = (case.labels[:, None] == found.labels).all(2).any(1)
    assert found.lower_bound <= case.energies[~listed].min(initial=math.inf) + 1e-9, seed


@pytest.mark.parametrize("first", range(0, 200 * SEEDS, 100))
def test_best_matchings_against_enumeration(first):
    for seed, case in cases(first):
        k = [1, 3, 10, 40][seed // 6 % 4]
        found = best_matchings(case.problem, k, **case.options)
        check_listing(found, case, seed)
        assert found.status == "optimal", seed
        assert found.energies == pytest.approx(case.energies[:k], abs=NEAR), seed
        assert found.lower_bound >= found.energies[-1] - NEAR, seed
        assert len(case.energies) >= k or found.lower_bound == math.inf, seed

        within = case.energies[:12].max() - case.optimum
        found = best_matchings(case.problem, 200, within=within, **case.options)
        check_listing(found, case, seed)
        wanted = case.energies[case.energies <= case.optimum + within + 1e-12][:200]
        assert found.status == "optimal", seed
        assert found.energies == pytest.approx(wanted, abs=NEAR), seed

        found = best_matchings(case.problem, k, max_iterations=seed % 20, **case.options)
        check_listing(found, case, seed)
        if found.status == "optimal":
            assert found.energies == pytest.approx(case.energies[:k], abs=NEAR), seed


def true_margins(case, labels):
    others = np.where(case.labels != labels, case.energies[:, None], math.inf)
    return others.min(0) - case.energy(labels)


def check_margins(found, case, seed):
    truth = true_margins(case, found.labels)
    assert (found.lower <= truth + 1e-9).all(), seed
    assert (truth <= found.upper + 1e-9).all(), seed
    assert np.array_equal(found.upper, found.extra[:, 0]), seed
    if found.status == "optimal":
        assert found.lower == pytest.approx(found.upper, abs=NEAR), seed
    for node, rank in np.argwhere(found.extra < math.inf):
        label = found.alternatives[node, rank]
        extras = case.energies[case.labels[:, node] == label] - found.energy
        assert label != found.labels[node], seed
        assert abs(extras - found.extra[node, rank]).min() < 1e-9, seed


@pytest.mark.parametrize("first", range(0, 200 * SEEDS, 100))
def test_margins_against_enumeration(first):
    for seed, case in cases(first):
        for labels in None, case.labels[seed % len(case.labels)]:
            found = margins(case.problem, labels, k=3, **case.options)
            assert found.status == "optimal", seed
            check_margins(found, case, seed)
            if labels is None:
                assert found.energy == pytest.approx(case.optimum, abs=NEAR), seed
            else:
                assert np.array_equal(found.labels, labels), seed
            early = margins(case.problem, labels, k=2, max_iterations=seed % 20, **case.options)
            if early.energy < math.inf:
                check_margins(early, case, seed)


@pytest.mark.parametrize("seed", [115, 394, 660, 721, 1052, *range(10 * SEEDS)])
def test_huge_costs_hide_no_ordinary_ones(seed):
    case = drawn_case(seed, draw=with_huge_costs)
    if case.optimum == math.inf:
        with pytest.raises(InfeasibleError):
            margins(case.problem, **case.options)
        return
    exact = {tuple(labels): case.terms.energy(labels) for labels in case.labels}
    best = best_matchings(case.problem, 6, **case.options)
    assert best.status == "optimal"
    for labels, energy in zip(best.labels, sorted(exact.values())[:6], strict=True):
        assert exact[tuple(labels)] - energy <= NEAR
    found = margins(case.problem, **case.options)
    assert found.status == "optimal"
    for node, label in enumerate(found.labels):
        others = [e - exact[tuple(found.labels)] for x, e in exact.items() if x[node] != label]
        margin = pytest.approx(float(min(others, default=math.inf)), rel=1e-15, abs=NEAR)
        assert (found.lower[node], found.upper[node]) == (margin, margin)


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_a_large_sparse_problem_agrees_with_solving_again(seed):
    problem = sparse_terms(seed, 45, 3, 2, groups=2, partial=seed % 2).problem()
    found = margins(problem)
    assert found.status == "optimal"
    for node in range(0, 90, 4):
        try:
            other = solve(problem, forbidden=[(node, found.labels[node])]).energy
        except InfeasibleError:
            other = math.inf
        assert found.upper[node] == pytest.approx(other - found.energy, abs=NEAR)
    best = best_matchings(problem, 30)
    assert best.energies[1] - best.energies[0] == pytest.approx(found.upper.min(), abs=NEAR)
    changed = (best.labels != best.labels[0]).any(0)
    assert (found.upper[~changed] >= best.energies[-1] - best.energies[0] - NEAR).all()


def test_a_cutoff_limits_both():
    costs = [[0, 1, 9], [1, 0, 9], [9, 9, 0]]
    assert best_matchings(costs, 5, cutoff=2).energies.tolist() == [0, 2]
    none = best_matchings(costs, 5, cutoff=-1)
    assert (none.status, none.labels.shape) == ("cutoff", (0, 3))
    found = margins(costs, cutoff=5)
    assert found.lower[:2].tolist() == [2, 2]
    assert 5 < found.lower[2] <= 18 <= found.upper[2]


def test_a_problem_out_of_reach_still_gets_alternatives():
    problem = hard_problem()
    best = best_matchings(problem, 5, max_iterations=10)
    assert (best.status, len(best.energies)) == ("iteration_limit", 5)
    assert best.energies.tolist() == [problem.energy(labels) for labels in best.labels]
    found = margins(problem, k=4, max_iterations=10)
    assert found.status == "iteration_limit"
    assert np.isfinite(found.extra).all()
    assert (found.lower < 0).all()


def test_the_answer_does_not_depend_on_the_threads():
    problem = hard_problem(8)
    one, three = (best_matchings(problem, 6, threads=threads) for threads in (1, 3))
    assert np.array_equal(one.labels, three.labels)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (1, 1)])
def test_problems_with_one_matching(shape):
    best = best_matchings(np.zeros(shape), 3)
    assert (best.labels.shape, best.lower_bound, best.status) == (
        (1, shape[0]),
        math.inf,
        "optimal",
    )
    found = margins(np.zeros(shape), k=2)
    assert (found.status, found.alternatives.shape) == ("optimal", (shape[0], 2))
    assert (found.lower == math.inf).all()


def test_answers_are_frozen_and_pickle():
    for answer in best_matchings(np.eye(3), 2), margins(np.eye(3)):
        copy = pickle.loads(pickle.dumps(answer))
        assert np.array_equal(copy.labels, answer.labels)
        assert not copy.labels.flags.writeable
        with pytest.raises(AttributeError):
            copy.status = "stalled"
    edits = pickle.loads(pickle.dumps(best_edits(nx.path_graph(3), nx.path_graph(2))))
    assert [result.distance for result in edits.results] == [2]


def test_a_callback_stops_the_listing():
    found = best_matchings(
        np.zeros((12, 12)), within=0, time_limit=math.inf, callback=lambda p: p.seconds > 0.05
    )
    assert (found.status, found.lower_bound) == ("stopped", 0)


def test_a_listing_past_the_limit_is_refused_with_its_beginning(monkeypatch):
    monkeypatch.setattr(listing, "MAX_MATCHINGS", 5)
    with pytest.raises(ValueError, match="more than 5 matchings") as refusal:
        best_matchings(np.zeros((4, 4)), within=0)
    assert len(refusal.value.result.energies) == 6


def test_a_huge_k_is_fine_where_there_are_few_matchings():
    assert len(best_matchings(np.eye(4), 10**15).energies) == 24


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: best_matchings(np.eye(3)), "give k, within or both"),
        (lambda: best_matchings(np.eye(3), 0), "k must be an integer from 1 up"),
        (lambda: best_matchings(np.eye(3), 2.5), "k"),
        (lambda: best_matchings(np.eye(3), within=-1), "within"),
        (lambda: best_matchings(np.eye(30), 10**10), "would not fit in memory"),
        (lambda: best_edits(nx.path_graph(20), nx.path_graph(20), 10**9), "would not fit"),
        (lambda: margins(np.eye(3), k=10**9), "k is too large"),
        (lambda: margins(np.eye(3), [0, 0, 1]), "not an allowed matching"),
        (lambda: margins(np.eye(3), [0, 1, 2], fixed={0: 1}), "not an allowed matching"),
        (lambda: margins(np.eye(3), [0, 1, 7]), "labels"),
        (lambda: margins(Problem([[math.inf]])), "infeasible"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def automorphisms(graph, pinned):
    def labels(graph, a, b):
        edges = graph.get_edge_data(a, b) or {}
        edges = edges.values() if graph.is_multigraph() else [edges] * bool(edges)
        return sorted(own["label"] for own in edges)

    return [
        m
        for m in mappings(graph, graph)
        if len(m) == len(graph)
        and all(m[a] == a for a in pinned)
        and all(graph.nodes[a]["label"] == graph.nodes[m[a]]["label"] for a in graph)
        and all(labels(graph, a, b) == labels(graph, m[a], m[b]) for a in graph for b in graph)
    ]


@pytest.mark.parametrize("seed", range(40 * SEEDS))
def test_best_edits_list_each_class_once(seed):
    rng = np.random.default_rng(seed)
    one, two = (random_graph(rng, KINDS[seed % 4]) for _ in range(2))
    if seed % 3:  # far more symmetric
        for graph in one, two:
            for own in [*graph.nodes.values(), *graph.edges.values()]:
                own["label"] = "a"
    fixed = dict(zip(one, two, strict=False)) if seed % 5 == 0 else {}
    fixed = dict(list(fixed.items())[:1])
    images = automorphisms(one, fixed), automorphisms(two, fixed.values())

    def canonical(mapping):
        return min(
            tuple(sorted((a[i], b[s]) for i, s in mapping.items()))
            for a in images[0]
            for b in images[1]
        )

    def unlike(a, b):
        return a["label"] != b["label"]

    functions = {"node_subst_cost": unlike, "edge_subst_cost": unlike}
    classes = {
        canonical(m): mapping_cost(one, two, m, functions)
        for m in mappings(one, two)
        if fixed.items() <= m.items()
    }
    within, k = [0, 2, None][seed % 3], [None, None, 7][seed % 3]
    best = best_edits(
        one, two, k, within=within, node_match="label", edge_match="label", fixed=fixed
    )
    most = math.inf if within is None else min(classes.values()) + within
    assert best.status == "optimal"
    assert [r.distance for r in best.results] == sorted(c for c in classes.values() if c <= most)[
        :k
    ]
    listed = [canonical(result.mapping) for result in best.results]
    assert len(set(listed)) == len(listed)
    for result, own in zip(best.results, listed, strict=True):
        assert result.distance == classes.pop(own) == sum(edit.cost for edit in result.edits)
    assert best.lower_bound <= min(classes.values(), default=math.inf)


def test_a_ring_has_one_way_onto_itself_and_a_star_few():
    assert len(best_edits(nx.cycle_graph(12), nx.cycle_graph(12)).results) == 1
    best = best_edits(nx.star_graph(14), nx.star_graph(12))  # of 14! / 2 cheapest mappings
    assert (best.status, [result.distance for result in best.results]) == ("optimal", [4])
