"""`Problem.from_networks`: its three scores against enumeration, and its heuristics."""

import itertools
import math
import pickle

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from ugm_solver import (
    Problem,
    best_matchings,
    graph_edit_distance,
    margins,
    read,
    solve,
    solve_multi,
)

SCORES = {
    "difference": lambda a, b: (a - b) ** 2,
    "product": lambda a, b: -a * b,
    "overlap": lambda a, b: -np.minimum(a, b),
}
each_score = pytest.mark.parametrize("score", SCORES)


def random_layers(rng, size, layers, kind):
    shape = layers, size, size
    entries = [rng.random(shape) < 0.7, rng.integers(-3, 6, shape), rng.normal(size=shape)][kind]
    entries = entries * (rng.random(shape) < rng.choice([0.4, 1]))
    if rng.random() < 0.5:
        entries = np.triu(entries) + np.triu(entries, 1).swapaxes(1, 2)
    return entries * (1.0 - np.eye(size) * rng.integers(2))


class Case:
    """A small problem, and the energy of each matching that leaves any nodes out."""

    def __init__(self, seed, score):
        rng = np.random.default_rng(seed)
        n, m = rng.integers(0 if seed < 4 else 2, 6, 2)
        n = m if seed % 4 == 1 else n
        layers = 1 + (seed % 5 == 0)
        a, b = (random_layers(rng, size, layers, seed % 3) for size in (n, m))
        unary = rng.integers(-2, 3, (n, m)) if rng.random() < 0.3 else None
        self.prices = rng.integers(0, 6, n) if rng.random() < 0.4 else None
        given = [sparse.csr_array(layer) for layer in a] if seed % 2 else a
        self.problem = Problem.from_networks(
            given, b, score=score, unary=unary, unmatched_cost=self.prices
        )
        self.every = {}
        for labels in itertools.product(range(-1, m), repeat=n):
            i = [node for node in range(n) if labels[node] >= 0]
            s = [labels[node] for node in i]
            if len(set(s)) == len(s):
                energy = SCORES[score](a[:, i][:, :, i], b[:, s][:, :, s]).sum()
                energy += 0 if unary is None else unary[i, s].sum()
                energy += 0 if self.prices is None else self.prices.sum() - self.prices[i].sum()
                self.every[labels] = energy
        self.energies = {
            labels: energy
            for labels, energy in self.every.items()
            if self.prices is not None or labels.count(-1) == max(0, n - m)
        }

    def check(self, result, energies):
        least = min(energies.values())
        assert result.status == "optimal"
        assert result.energy == pytest.approx(least, abs=1e-5)
        assert result.energy == pytest.approx(energies[tuple(result.labels)], abs=1e-12)
        assert result.lower_bound <= least + 1e-12


@each_score
@pytest.mark.parametrize("seed", range(20))
def test_against_enumeration(seed, score, tmp_path):
    case = Case(seed, score)
    problem, energies, (n, m) = case.problem, case.energies, case.problem.shape
    case.check(solve(problem), energies)
    problem.write(tmp_path / "networks.dd")
    for copy in problem, pickle.loads(pickle.dumps(problem)), read(tmp_path / "networks.dd"):
        for labels in list(energies)[:: 1 + len(energies) // 20]:
            assert copy.energy(labels) == pytest.approx(energies[labels], abs=1e-12)
    if min(n, m) < 2:
        return

    best = solve(problem).labels
    for label in {0, best[0], -1} if case.prices is not None or n > m else {0, best[0]}:
        taken = {own: energy for own, energy in energies.items() if own[0] == label}
        case.check(solve(problem, fixed={0: label}), taken)
        banned = {own: energy for own, energy in energies.items() if own[0] != label}
        case.check(solve(problem, forbidden=[(0, label)]), banned)
    count = min(n, m) - 1
    counted = {own: energy for own, energy in case.every.items() if n - own.count(-1) == count}
    case.check(solve(problem, matches=count), counted)

    listed = best_matchings(problem, 6)
    assert listed.energies == pytest.approx(sorted(energies.values())[:6], abs=1e-5)
    found = margins(problem, best)
    for i in range(n):
        other = min(energy for own, energy in energies.items() if own[i] != best[i])
        margin = other - energies[tuple(best)]
        assert [found.lower[i], found.upper[i]] == pytest.approx([margin] * 2, abs=1e-5)


def noisy_copy(rng, matrix, kept, size=None):
    """Of some of the nodes, in another order. Returns it with each node's place in the matrix."""
    places = rng.permutation(matrix.shape[0])[:size]
    copy = sparse.csr_array(matrix[places][:, places])
    copy.data *= rng.random(copy.nnz) < kept
    return copy, places


def random_network(rng, size, degree):
    ends = rng.integers(size, size=(2, size * degree))
    return sparse.csr_array((rng.lognormal(size=size * degree), tuple(ends)), (size, size))


@pytest.mark.parametrize("size", [12, 14])
def test_sparse_differences_are_written_in_few_terms(size, tmp_path):
    rng = np.random.default_rng(0)
    b = random_network(rng, 14, 2)
    a, _ = noisy_copy(rng, b, 0.8, size)
    for one, two in (a, b), (b, a):
        problem = Problem.from_networks(one, two)
        found = solve(problem)
        problem.write(tmp_path / "sparse.dd")
        again = solve(read(tmp_path / "sparse.dd"))
        assert found.status == again.status == "optimal"
        assert again.energy == pytest.approx(found.energy)


def test_small_differences_between_huge_weights():
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 6, 6)) + 1e8
    every = [((a - b[np.ix_(p, p)]) ** 2).sum() for p in itertools.permutations(range(6))]
    found = solve(Problem.from_networks(a, b))
    assert found.status == "optimal"
    assert found.energy == pytest.approx(min(every), rel=1e-12)


@each_score
def test_a_shuffled_copy_is_proven(score):
    rng = np.random.default_rng(0)
    b = random_network(rng, 300, 4)
    a, places = noisy_copy(rng, b, 1)
    problem = Problem.from_networks(a, b, score=score)
    found = solve(problem)
    assert found.status == "optimal"
    assert found.energy == problem.energy(places)
    assert found.energy == 0 or score != "difference"


def test_a_checkpoint_knows_its_score(tmp_path):
    a, b = np.random.default_rng(0).integers(0, 9, (2, 9, 9))
    path, problem = tmp_path / "search.json", Problem.from_networks(a, b)
    solve(problem, max_iterations=2, checkpoint=path)
    with pytest.raises(ValueError, match="another problem"):
        solve(Problem.from_networks(a, b, score="overlap"), checkpoint=path)
    found = solve(problem, checkpoint=path)
    assert (found.status, found.energy) == ("optimal", solve(problem).energy)


def test_graphs_are_their_matrices():
    one = nx.MultiDiGraph([("b", "a"), ("b", "a", {"weight": 2.5}), ("c", "c")])
    two = nx.Graph([(2, 1, {"weight": -1}), (1, 0), (0, 0), (3, 2)])
    matrices = nx.to_numpy_array(one), nx.to_numpy_array(two)
    turned = nx.Graph()
    turned.add_nodes_from(sorted(two))
    turned.add_edges_from(two.edges(data=True))
    for labels in itertools.permutations(range(4), 3):
        energy = Problem.from_networks(*matrices).energy(labels)
        assert Problem.from_networks(one, two).energy(labels) == energy
        assert Problem.from_networks([one, matrices[0]], [two, turned]).energy(labels) == 2 * energy


def test_molecules_differ_in_their_bonds_and_atoms():
    chem = pytest.importorskip("rdkit.Chem")
    ethanol, turned, ethanal = map(chem.MolFromSmiles, ("CCO", "OCC", "O=CC"))
    same, other = (solve(Problem.from_networks(ethanol, own)) for own in (turned, ethanal))
    assert (same.energy, other.energy) == (0, 2)
    assert same.labels.tolist() == other.labels.tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("a", "options", "message"),
    [
        (np.eye(2), {"score": "sum"}, 'score must be "difference"'),
        (np.ones((2, 3)), {}, r"a must have shape \(2, 2\)"),
        ([[0, math.inf], [0, 0]], {}, r"^inf in a\[0, 1\]"),
        ([np.eye(2)] * 2, {}, "a has 2 layer"),
        (None, {}, "a must be a matrix, a graph"),
        (nx.Graph([(0, 1, {"weight": "far"})]), {}, r"the edge \(0, 1\) of a has the weight 'far'"),
        ([nx.path_graph(2), nx.path_graph("xy")], {}, r"a\[1\] must have the same nodes"),
        (np.eye(2), {"unmatched_cost": math.nan}, "NaN in unmatched_cost"),
        (np.eye(2), {"unary": np.eye(3)}, "unary must have shape"),
    ],
)
def test_bad_input(a, options, message):
    with pytest.raises(ValueError, match=message):
        Problem.from_networks(a, np.eye(2), **options)


@pytest.mark.parametrize("turned", [False, True])
def test_a_small_network_is_found_among_dense_communities(turned):
    rng = np.random.default_rng(0)
    community = np.arange(150) % 5
    large = rng.random((150, 150)) < np.where(community[:, None] == community, 0.6, 0.08)
    small, places = noisy_copy(rng, large * (1.0 - np.eye(150)), 0.95, 40)
    sides = small, large * (1.0 - np.eye(150))
    planted = Problem.from_networks(*sides).energy(places)
    found = solve(
        Problem.from_networks(*sides[:: -1 if turned else 1]),
        callback=lambda now: now.energy <= planted,
    )
    assert (
        found.labels[places].tolist() == list(range(40))
        if turned
        else (found.labels == places).all()
    )


@each_score
def test_a_start_that_is_half_right_is_repaired_at_once(score):
    rng = np.random.default_rng(0)
    b = random_network(rng, 300, 30)
    a, places = noisy_copy(rng, b, 0.5)
    start = np.r_[places[:150], rng.permutation(places[150:])]
    problem = Problem.from_networks(a, b, score=score)
    found = solve(problem, initial=start, max_iterations=0)
    assert (found.labels == places).mean() > 0.99


@each_score
@pytest.mark.parametrize("price", [None, 40])
def test_several_networks(score, price):
    rng = np.random.default_rng(0)
    whole = random_network(rng, 30, 5)
    copies, places = zip(
        *(noisy_copy(rng, whole, 0.9, size) for size in (30, 26, 30, 30)), strict=True
    )
    problems = {
        (i, j): Problem.from_networks(copies[i], copies[j], score=score, unmatched_cost=price)
        for i, j in itertools.combinations(range(4), 2)
    }
    found = solve_multi(problems)
    energies = [problem.energy(found.matching(*pair)) for pair, problem in problems.items()]
    assert found.energy == pytest.approx(sum(energies))
    true = {(i, j): [[*places[j], node].index(node) for node in places[i]] for i, j in problems}
    planted = sum(
        problem.energy([s if s < problem.shape[1] else -1 for s in true[pair]])
        for pair, problem in problems.items()
    )
    assert found.lower_bound <= found.energy <= planted + 1e-9


@each_score
def test_several_unrelated_networks_are_matched_in_full(score):
    rng = np.random.default_rng(0)
    networks = [random_layers(rng, size, 1, 1) for size in (5, 3, 6, 4, 0)]
    problems = {
        (i, j): Problem.from_networks(networks[i], networks[j], score=score)
        for i, j in itertools.combinations(range(5), 2)
    }
    for limit in 0, None:
        found = solve_multi(problems, time_limit=limit)
        energies = [problem.energy(found.matching(*pair)) for pair, problem in problems.items()]
        assert found.lower_bound <= found.energy == sum(energies) < math.inf


@pytest.mark.parametrize("kinds", [1, 3, 20])
def test_large_similar_graphs_are_few_edits_apart(kinds):
    rng = np.random.default_rng(0)
    one = nx.gnm_random_graph(300, 600, seed=0)
    for *_, own in (*one.nodes(data=True), *one.edges(data=True)):
        own["kind"] = int(rng.integers(kinds))
    names, two = rng.permutation(300).tolist(), nx.Graph()
    two.add_nodes_from(range(300))
    two.update(nx.relabel_nodes(one, dict(enumerate(names))))
    two.remove_edges_from(list(two.edges)[::150])
    two.add_edges_from(list(nx.non_edges(two))[::12000], kind=0)
    found = graph_edit_distance(one, two, "kind", "kind", callback=lambda now: now.energy <= 8)
    assert found.distance == sum(edit.cost for edit in found.edits) <= 8
    assert found.stats.matching_by.startswith("alignment")


@pytest.mark.parametrize("size", [5, 1000])
@pytest.mark.parametrize("timeout", [0, 0.01])
def test_a_graph_is_no_edits_from_itself_under_any_limit(size, timeout):
    graph = nx.gnm_random_graph(size, 2 * size, seed=0)
    found = graph_edit_distance(graph, graph.copy(), timeout=timeout)
    assert (found.distance, found.status) == (0, "optimal")
