"""Generated networks: a repair, and small ones in large ones. CPU seconds on one thread."""

import math
from collections.abc import Iterator
from functools import partial
from time import process_time
from typing import Any

import numpy as np
from scipy import sparse

from ugm_solver import Problem, Result, solve

from ..instance import Indices, Reals
from .measuring import Bench, Figure, against, count, cpu_timed, peak_memory, share

_NEURONS = 18_524  # as in the nerve cord of a fly


def _until(problem: Problem, energy: float, seconds: float, **options: Any) -> tuple[float, Result]:
    """Solves until it has this energy or the time is up."""
    end = process_time() + seconds
    options["callback"] = lambda now: now.energy <= energy or process_time() > end
    return cpu_timed(lambda: solve(problem, threads=1, time_limit=math.inf, **options))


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


def small_in_large(bench: Bench) -> Iterator[Figure]:
    """Five noisy copies of 40 nodes in a network of 150, with 5 s for each."""
    for kind in "weighted", "directed", "plain":
        runs = []
        for small, large, places in (_planted(kind, seed) for seed in range(10, 15)):
            problem = Problem.from_networks(small, large)
            spent, found = _until(problem, problem.energy(places), 5)
            runs.append((spent, (found.labels == places).all()))
        yield count(f"{kind}: found in full", (whole for _, whole in runs))
        if seconds := [spent for spent, whole in runs if whole]:
            yield Figure(f"{kind}: the slowest of those", max(seconds), "s")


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


def _repairs() -> list[Figure]:
    rng, n = np.random.default_rng(0), _NEURONS
    one, two, truth = _connectomes(n, rng)
    start, some = truth.copy(), rng.choice(n, n // 2, replace=False)
    start[some] = start[rng.permutation(some)]
    peer, guess = cpu_timed(lambda: _by_sparse_products(one, two, start))
    built, problem = cpu_timed(lambda: Problem.from_networks(one, two))
    true, before = problem.energy(truth), problem.energy(start)
    run = partial(_until, problem, true + 0.005 * (before - true), 2 * peer)
    warm, repaired = run(initial=start)
    cold, grown = run(fixed=dict(enumerate(truth[: n // 20])))
    return [
        *against("from a start", built + warm, "sparse products", peer),
        share("from a start: right", (repaired.labels == truth).mean()),
        share("from a start: right by sparse products", (guess == truth).mean()),
        Figure("from 5% seeds: time", built + cold, "s"),
        share("from 5% seeds: right", (grown.labels == truth).mean()),
    ]


def repair(bench: Bench) -> Iterator[Figure]:
    """18,524 nodes and 3.6 million edges, from a start that is half right or from seeds."""
    megabytes, figures = peak_memory(_repairs)
    yield from figures
    yield Figure("memory, with the networks", megabytes, "MB")


MEASUREMENTS = repair, small_in_large
