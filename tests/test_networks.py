"""Network alignment: sparse, unequal and layered flows times distances."""

import itertools
import math
import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from ugm_solver import InfeasibleError, Problem, _core, read, solve

KINDS = {
    "graphs": lambda rng, shape: rng.random(shape) < 0.5,
    "signs": lambda rng, shape: rng.integers(-9, 10, shape),
    "costs": lambda rng, shape: rng.integers(1, 10, shape),
    "reals": lambda rng, shape: rng.normal(size=shape),
    "decimals": lambda rng, shape: rng.integers(0, 30, shape) / 10,
    "huge": lambda rng, shape: rng.integers(0, 10, shape) + 10**9 * (rng.random(shape) < 0.1),
}


def small(seed, kind):
    """Layers of flows and of distances, and unary costs or None."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(0 if seed < 8 else 3, 7, 2)

    def matrix(size):
        entries = KINDS[kind](rng, (size, size)) * (rng.random((size, size)) < rng.choice([0.4, 1]))
        if rng.random() < 0.5:
            entries = np.triu(entries) + np.triu(entries, 1).T
        return entries * (1.0 - np.eye(size) * rng.integers(2))

    layers = range(rng.integers(1, 4))
    flows, distances = (
        [matrix(n) * rng.choice([1, -1]) for _ in layers],
        [matrix(m) for _ in layers],
    )
    unary = np.where(rng.random((n, m)) < 0.2 * (seed % 2), math.inf, KINDS[kind](rng, (n, m)))
    return flows, distances, unary if seed % 3 else None


def matchings(n, m):
    return np.array(sorted(set(itertools.permutations([*range(m), *[-1] * (n - m)], n))), int)


def partial_matchings(n, m):
    every = itertools.product(range(-1, m), repeat=n)
    return (p for p in every if len(set(p) - {-1}) == n - p.count(-1))


def exact_energy(flows, distances, unary, labels):
    picks = [(i, s) for i, s in enumerate(labels) if s >= 0]
    linear = [] if unary is None else [unary[pick] for pick in picks]
    return sum(map(Fraction, linear)) + sum(
        Fraction(flow[i, j]) * Fraction(distance[s, t])
        for flow, distance in zip(flows, distances, strict=True)
        for (i, s), (j, t) in itertools.product(picks, repeat=2)
    )


@pytest.mark.parametrize("kind", KINDS)
def test_against_enumeration(kind):
    """The history holds every bound that the solve has stated."""
    for seed in range(60):
        flows, distances, unary = small(seed, kind)
        given = [
            list(map(sparse.csr_array, side)) if seed % 2 else side for side in (flows, distances)
        ]
        problem = Problem.from_qap(*given, unary=unary)
        n, m = problem.shape
        fixed = {0: m - 1} | ({1: -1} if n > m else {}) if seed % 5 == 4 and min(n, m) > 1 else {}
        allowed = [p for p in matchings(n, m) if all(p[i] == s for i, s in fixed.items())]
        least = min(map(problem.energy, allowed))
        if least == math.inf:
            with pytest.raises(InfeasibleError):
                solve(problem, fixed=fixed)
            continue
        for limit, method in (None, "auto"), (0, "auto"), (None, "amp"):
            result = solve(problem, fixed=fixed, max_iterations=limit, method=method, seed=seed)
            true = exact_energy(flows, distances, unary, result.labels)
            assert result.energy == pytest.approx(
                true, rel=1e-12, abs=1e3 if kind == "huge" else 1e-12
            )
            assert all(result.labels[i] == s for i, s in fixed.items())
            assert (result.history[:, 1] <= least).all()
            assert result.status == "optimal" or limit == 0
            assert result.status != "optimal" or result.energy <= least + 1e-6


def shuffled(graph, seed=0):
    """A copy with its nodes in another order, and where each has gone."""
    place = np.random.default_rng(seed).permutation(len(graph))
    copy = nx.empty_graph(len(graph), type(graph))
    copy.add_edges_from((place[u], place[v], own) for u, v, own in graph.edges(data=True))
    return copy, place


def noisy(n, degree, changed, seed=0):
    """A random graph, and a shuffled copy in which a share of the edges lead elsewhere."""
    one = nx.gnm_random_graph(n, n * degree // 2, seed)
    two, count = one.copy(), int(changed * n * degree / 2)
    two.remove_edges_from(np.random.default_rng(seed).permutation(one.edges)[:count].tolist())
    two.add_edges_from(nx.gnm_random_graph(n, count, seed + 1).edges)
    two, place = shuffled(two, seed)
    return -nx.to_scipy_sparse_array(one), nx.to_scipy_sparse_array(two), place


@pytest.mark.parametrize(
    "make",
    [
        lambda: nx.random_labeled_tree(60, seed=0),
        lambda: nx.gnm_random_graph(100, 300, 0),
        lambda: nx.gnp_random_graph(100, 0.5, 0),
        lambda: nx.gnm_random_graph(300, 900, 0, directed=True),
        lambda: nx.convert_node_labels_to_integers(nx.grid_2d_graph(12, 15)),
        lambda: nx.gnm_random_graph(5000, 15_000, 0),
    ],
)
def test_a_shuffled_copy_is_proven(make):
    graph = make()
    copy, _ = shuffled(graph)
    result = solve(Problem.from_networkx(graph, copy), max_iterations=20)
    assert (result.status, result.energy) == ("optimal", -graph.number_of_edges())


def test_a_shuffled_copy_with_real_weights_is_proven():
    rng = np.random.default_rng(0)
    weights, order = rng.random((200, 200)) * (rng.random((200, 200)) < 0.03), rng.permutation(200)
    result = solve(Problem.from_qap(-weights, weights[order][:, order]), max_iterations=20)
    assert result.status == "optimal"
    assert (order[result.labels] == range(200)).all()


def test_seeds_place_every_node_of_a_noisy_copy():
    flow, distance, place = noisy(1000, 10, 0.05)
    seeds = dict(enumerate(place[:100]))
    result = solve(Problem.from_qap(flow, distance), fixed=seeds, max_iterations=5)
    assert (result.labels == place).all()
    assert result.lower_bound >= -10_000


@pytest.mark.parametrize("flip", [False, True])
def test_a_large_part_is_found_in_the_whole(flip):
    whole = nx.barabasi_albert_graph(300, 4, 0)
    part, _ = shuffled(whole.subgraph(range(270)))
    graphs = (whole, part) if flip else (part, whole)
    result = solve(Problem.from_networkx(*graphs), max_iterations=300)
    assert (result.status, result.energy) == ("optimal", -part.number_of_edges())


def test_layers_and_unary_costs_tell_symmetric_nodes_apart():
    ring, order = np.roll(np.eye(200), 1, 1), np.random.default_rng(0).permutation(200)
    chord, unary = np.zeros((200, 200)), np.zeros((200, 200))
    chord[3, 50], unary[7, np.argsort(order)[7]] = 1, -1
    ring2, chord2 = (matrix[order][:, order] for matrix in (ring, chord))
    for problem in (
        Problem.from_qap([-ring, -chord], [ring2, chord2]),
        Problem.from_qap(-ring, ring2, unary=unary),
    ):
        result = solve(problem)
        assert (result.status, result.energy) == ("optimal", -201)
        assert (order[result.labels] == range(200)).all()


def test_ten_thousand_nodes_with_five_candidates():
    flow, distance, place = noisy(10_000, 4, 0.05)
    labels = (place[:, None] + [0, 1, 7, 30, 99]) % 10_000
    unary = sparse.coo_array((np.zeros(50_000), (np.arange(50_000) // 5, labels.ravel())))
    problem = Problem.from_qap(flow, distance, unary=unary)
    result = solve(problem)
    assert result.status == "optimal"
    assert result.energy <= problem.energy(place)


def test_a_dense_problem_has_a_bound_and_a_fair_matching_before_any_iteration():
    flow, distance = np.random.default_rng(0).integers(0, 100, (2, 400, 400))
    problem = Problem.from_qap(flow, distance)
    result = solve(problem, max_iterations=0)
    assert 0.6 * result.energy < result.lower_bound < result.energy
    assert result.energy < 0.965 * flow.sum() * distance.mean()


@pytest.mark.parametrize("labels", [200, 260])
def test_the_first_matching_lays_near_on_near_around_its_seeds(labels):
    rng = np.random.default_rng(0)
    nodes, places = rng.random(200), rng.random(labels)
    flow, distance = np.exp(-10 * abs(nodes[:, None] - nodes)), abs(places[:, None] - places)
    result = solve(Problem.from_qap(flow, distance), fixed={0: 7, 9: 3}, max_iterations=0)
    assert (result.labels[0], result.labels[9]) == (7, 3)
    assert result.energy < 0.5 * flow.sum() * distance.mean()


@pytest.mark.parametrize("dense", [False, True])
def test_kernels_and_threads_change_nothing(monkeypatch, dense):
    rng = np.random.default_rng(0)
    matrices = rng.normal(size=(2, 2, 70, 70)) if dense else noisy(500, 6, 0.4)[:2]
    problem = Problem.from_qap(*matrices)

    def run(threads):
        result = solve(problem, threads=threads, max_iterations=80)
        return result.labels.tolist(), result.history[:, 1:].tolist()

    expected = run(3)
    for kernels in _core.kernels():
        monkeypatch.setenv("UGM_SOLVER_KERNELS", kernels)
        assert run(1) == expected, kernels


@pytest.mark.parametrize("seed", range(8, 14))
def test_pickles_and_files_keep_the_energies(tmp_path, seed):
    flows, distances, unary = small(seed, "reals")
    problem = Problem.from_qap(flows, distances, unary=unary)
    problem.write(tmp_path / "a.dd")
    for copy in pickle.loads(pickle.dumps(problem)), read(tmp_path / "a.dd"):
        for labels in matchings(*problem.shape)[::7]:
            assert copy.energy(labels) == problem.energy(labels)


def test_repeated_sparse_entries_add_up():
    flow = sparse.coo_array((np.int8([100, 100]), ([0, 0], [1, 1])), (2, 2))
    assert Problem.from_qap(flow, [[0, 3], [5, 0]]).energy([1, 0]) == 1000


@pytest.mark.parametrize(
    ("cost", "networks"),
    [
        (lambda a, b: -a["w"] * b["w"], True),
        (lambda a, b: -1 if a["w"] % 3 == b["w"] % 3 else 0.25, True),
        (lambda a, b: math.sqrt(abs(a["w"] - b["w"])) - 2, False),
        (lambda a, b: -1 if a["w"] % 2 == b["w"] % 2 else math.inf, False),
    ],
)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(("n", "m"), [(5, 6), (6, 5)])
def test_from_networkx_against_enumeration(cost, networks, kind, n, m):
    rng = np.random.default_rng(n)
    one, two = nx.empty_graph(n, kind), nx.empty_graph(m, kind)
    for graph in one, two:
        pairs = rng.permutation(list(itertools.combinations_with_replacement(graph, 2)))[:12]
        graph.add_edges_from((*rng.permutation(ends), {"w": k + 1}) for k, ends in enumerate(pairs))
    problem = Problem.from_networkx(one, two, edge_cost=cost, unmatched_cost=-0.5)
    assert ("flows times distances" in repr(problem)) == networks

    def energy(p):
        kept = [(u, v) for u, v in one.edges if two.has_edge(p[u], p[v])]
        return -0.5 * list(p).count(-1) + sum(cost(one[u][v], two[p[u]][p[v]]) for u, v in kept)

    result = solve(problem)
    assert result.status == "optimal"
    least = min(map(energy, partial_matchings(n, m)))
    assert result.energy == pytest.approx(least) == energy(result.labels)


EYE = np.eye(2)
VAST = np.broadcast_to(1.0, (15_000, 15_000))


@pytest.mark.parametrize(
    ("arguments", "unary", "message"),
    [
        (([EYE, EYE], EYE), None, "flow has 2 layer"),
        (([EYE, np.eye(3)], [EYE, EYE]), None, r"flow\[1\] must have shape \(2, 2\)"),
        ((EYE, sparse.csr_array(np.ones((2, 3)))), None, "distance must have shape"),
        ((EYE, sparse.csr_array(EYE * 1j)), None, "distance must hold real numbers"),
        (([EYE] * 2, [EYE, sparse.csr_array([[0, math.nan]] * 2)]), None, r"distance\[1\]\[0, 1\]"),
        ((EYE, np.eye(3)), np.ones((3, 2)), r"unary must have shape \(2, 3\)"),
        ((EYE, EYE), EYE * math.nan, r"NaN in unary\[0, 0\]"),
        ((np.ones((0, 2, 2)), EYE), None, "flow has 0 layers"),
        ((EYE, VAST), None, "the limit is"),
        (([VAST], [EYE]), None, "the limit is"),
    ],
)
def test_bad_input(arguments, unary, message):
    with pytest.raises(ValueError, match=message):
        Problem.from_qap(*arguments, unary=unary)
