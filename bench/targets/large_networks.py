"""The scores of `from_networks`, repairs of a start, and large edit distances, on one thread.

Times are CPU seconds.
"""

import math
import subprocess
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from time import process_time
from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse

from ugm_solver import Problem, Result, graph_edit_distance, solve, solve_multi

from .. import networks
from ..instance import Indices, Reals
from ..tables import duration
from .networks import folder_of
from .row import Bench, Row, cpu_timed

_NEURONS = 18_524  # as in the nerve cord of a fly
_OVERLAP = 31_440  # the best known on the larva

# The peak in /proc is in kB.
_SCRIPT = """
from bench.targets.large_networks import repairs
figures = repairs()
peak = next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)
print(*figures, int(peak) / 1e6)
"""


def _until(problem: Problem, energy: float, seconds: float, **options: Any) -> tuple[float, Result]:
    """Solves until it has this energy or the time is up."""
    end = process_time() + seconds
    options["callback"] = lambda now: now.energy <= energy or process_time() > end
    return cpu_timed(lambda: solve(problem, threads=1, time_limit=math.inf, **options))


def overlap(bench: Bench) -> Iterator[Row]:
    pair = networks.read(folder_of(bench), "larva")
    built, problem = cpu_timed(lambda: Problem.from_networks(pair.one, pair.two, score="overlap"))
    runs = [_until(problem, -_OVERLAP, 2 - built, seed=seed) for seed in range(8)]
    seconds, worst = [built + own for own, _ in runs], max(found.energy for _, found in runs)
    right = min(pair.right(found.labels) for _, found in runs)
    yield Row(
        "the overlap of larva, under 8 seeds",
        f"{_OVERLAP:,} within 2 s",
        f"at least {-worst:,.0f} and {right:.1%} right, in {duration(min(seconds))} to "
        + duration(max(seconds)),
        -worst >= _OVERLAP,
    )


def _planted(kind: str, seed: int) -> tuple[Reals, Reals, Indices]:
    """40 of 150 nodes, from 5 communities. Weights vary by 15%, or else 3% of the pairs flip."""
    rng, community = np.random.default_rng(seed), np.arange(150) % 5
    large = 1.0 * (rng.random((150, 150)) < np.where(community[:, None] == community, 0.6, 0.08))
    large *= rng.lognormal(0, 0.7, large.shape) if kind == "weighted" else 1

    def shaped(matrix: Any) -> Any:
        upper = np.triu(matrix, 1)
        return upper + (np.tril(matrix, -1) if kind == "directed" else upper.T)

    large, places = shaped(large), rng.permutation(150)[:40]
    small = large[np.ix_(places, places)]
    if kind == "weighted":
        return shaped(small * rng.lognormal(0, 0.15, small.shape)), large, places
    return shaped(abs(small - (rng.random(small.shape) < 0.03))), large, places


def small_in_large(bench: Bench) -> Iterator[Row]:
    for kind in "weighted", "directed", "plain":
        seconds = []
        for small, large, places in (_planted(kind, seed) for seed in range(10, 15)):
            problem = Problem.from_networks(small, large)
            spent, found = _until(problem, problem.energy(places), 5)
            seconds += [spent] * bool((found.labels == places).all())
        yield Row(
            f"5 noisy copies of 40 nodes in 150, {kind}",
            "" if kind == "plain" else "all 40 nodes",
            f"{len(seconds)} found in full, in at most {duration(max(seconds, default=5))}",
            None if kind == "plain" else len(seconds) == 5,
        )


def _connectomes(n: int, rng: np.random.Generator) -> tuple[Any, Any, Indices]:
    """Two noisy counts of one set of synapses, the second of them weaker, and the true map."""
    pull = rng.lognormal(0, 0.8, (2, n))
    ends = tuple(rng.choice(n, 243 * n, p=own / own.sum()) for own in pull)
    base = sparse.csr_array((rng.lognormal(0.3, 1.3, 243 * n), ends), shape=(n, n))
    one, two = base.copy(), base.copy()
    one.data = np.sqrt(rng.poisson(base.data * 2.0))
    two.data = np.sqrt(rng.poisson(base.data * 0.4 * rng.lognormal(0, 0.5, base.nnz)))
    one.eliminate_zeros(), two.eliminate_zeros()
    order = rng.permutation(n)
    return one, two[order][:, order], order.argsort()


def _by_sparse_products(one: Any, two: Any, start: Indices) -> Indices:
    """Each node takes the label whose links are at the least angle to its own."""
    left = sparse.hstack([one, one.T]).tocsr()
    right = sparse.hstack([two[:, start], two.T.tocsr()[:, start]]).tocsr()
    right = (sparse.diags_array(1 / (1e-9 + np.sqrt((right * right).sum(1)))) @ right).T.tocsr()
    blocks = (left[k : k + 500] @ right for k in range(0, len(start), 500))
    return np.concatenate([block.toarray().argmax(1) for block in blocks])


def repairs(n: int = _NEURONS) -> list[float]:
    """The seconds and the share that is right: of scipy, from a start, and from seeds."""
    rng = np.random.default_rng(0)
    one, two, truth = _connectomes(n, rng)
    start, some = truth.copy(), rng.choice(n, n // 2, replace=False)
    start[some] = start[rng.permutation(some)]
    peer, guess = cpu_timed(lambda: _by_sparse_products(one, two, start))
    figures = [peer, (guess == truth).mean()]
    built, problem = cpu_timed(lambda: Problem.from_networks(one, two))
    true, before = problem.energy(truth), problem.energy(start)
    for options in {"initial": start}, {"fixed": dict(enumerate(truth[: n // 20]))}:
        seconds, found = _until(problem, true + 0.005 * (before - true), 2 * peer, **options)
        figures += [built + seconds, (found.labels == truth).mean()]
    return figures


def repair(bench: Bench) -> Iterator[Row]:
    """In a new interpreter, whose whole memory counts. Linux only."""
    output = subprocess.check_output([sys.executable, "-c", _SCRIPT], cwd=Path(__file__).parents[2])
    peer, peer_right, warm, right, cold, cold_right, gigabytes = map(float, output.split())
    yield Row(
        f"{_NEURONS:,} nodes and 3.6 million edges, from a start that is half right",
        "99% right in the time of scipy's sparse products, within 2 GB",
        f"{right:.1%} in {duration(warm)}, {gigabytes:.2f} GB; scipy {peer_right:.1%} in "
        + duration(peer),
        right >= 0.99 and warm <= peer and gigabytes <= 2,
    )
    yield Row("the same from 5% seeds", "", f"{cold_right:.1%} in {duration(cold)}", None)


def _edited(graph: Any, edits: int, rng: np.random.Generator) -> Any:
    """A copy under other names and in another order, with edges deleted and inserted."""
    edges = [edge for _, edge in sorted(zip(rng.random(graph.size()), graph.edges, strict=True))]
    edges[: edits // 2] = rng.integers(len(graph), size=(edits // 2, 2)).tolist()
    name, copy = rng.permutation(len(graph)).tolist(), nx.empty_graph(len(graph))
    copy.add_edges_from((name[a], name[b]) for a, b in edges)
    return copy


def similar_graphs(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    graphs = {
        "a random graph of 300 nodes": nx.gnm_random_graph(300, 600, seed=1),
        "a scale-free graph of 300 nodes": nx.barabasi_albert_graph(300, 2, seed=1),
        "a small-world graph of 300 nodes": nx.watts_strogatz_graph(300, 4, 0.2, seed=1),
        "a tree of 300 nodes": nx.random_labeled_tree(300, seed=1),
        "a random graph of 2,000 nodes": nx.gnm_random_graph(2000, 5000, seed=1),
    }
    for name, graph in graphs.items():
        copy, began = _edited(graph, 8, rng), process_time()
        found = graph_edit_distance(graph, copy, threads=1, callback=lambda now: now.energy <= 8)
        measured = f"{found.distance:g} in {duration(process_time() - began)}"
        yield Row(f"{name}, 8 edits from a shuffled copy", "8", measured, found.distance <= 8)
    graph = graphs["a random graph of 2,000 nodes"]
    distance = graph_edit_distance(graph, graph.copy(), timeout=0, threads=1).distance
    yield Row("the same against itself, with no time", "0", f"{distance:g}", distance == 0)


def several_networks(bench: Bench) -> Iterator[Row]:
    """Each copy of a network of 500 nodes lacks a fifth of its edges."""
    rng, n = np.random.default_rng(0), 500
    whole = rng.lognormal(size=(n, n)) * (rng.random((n, n)) < 0.015)
    places = [rng.permutation(n) for _ in range(5)]
    copies = [whole[np.ix_(own, own)] * (rng.random((n, n)) < 0.8) for own in places]
    pairs = list(combinations(range(5), 2))
    problems = {(i, j): Problem.from_networks(copies[i], copies[j]) for i, j in pairs}
    seconds, found = cpu_timed(lambda: solve_multi(problems, threads=1))
    right = np.mean([places[j][found.matching(i, j)] == places[i] for i, j in pairs])
    measured = f"{right:.1%} right in {duration(seconds)}"
    yield Row("5 noisy copies of 500 nodes, in solve_multi", "", measured, None)
