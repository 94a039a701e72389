"""Threads, a Dask cluster of this machine's cores, and a proof in slices. On the clock."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from ugm_solver import Problem, edit_distances, solve

from ..graphs import UNIT, load_graphs
from .measuring import Bench, Figure, ratio, require


def _two_against_one(name: str, one: float, two: float) -> Iterator[Figure]:
    yield Figure(f"{name}: one", one, "s")
    yield Figure(f"{name}: two", two, "s")
    yield ratio(f"{name}: speed-up", one, two)


def _on_threads(name: str, problem: Problem, method: str = "auto") -> Iterator[Figure]:
    runs = [solve(problem, method=method, threads=k, time_limit=600) for k in (1, 2, 1, 2)]
    answers = {(run.status, run.labels.tobytes(), run.lower_bound, run.iterations) for run in runs}
    require(len(answers) == 1, f"the answer on {name} depends on the threads")
    yield from _two_against_one(name, *(min(run.seconds for run in runs[k::2]) for k in (0, 1)))


def two_threads(bench: Bench) -> Iterator[Figure]:
    """A tree over each bound and a proof by clusters, with the same answers."""
    rng, edges = np.random.default_rng(0), np.column_stack(np.triu_indices(14, 1))
    dense = Problem(rng.random((14, 14)), edges, rng.random((len(edges), 14, 14)))
    for name in "caltech-small11", "nug18", "worms-like7":
        yield from _on_threads(name, bench.problem(name))
    yield from _on_threads("random tables on 14 nodes", dense, "amp")


@contextmanager
def _local_cluster(count: int) -> Iterator[Executor]:
    """So many Dask workers on this machine, each of one thread, with the solver loaded."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        client.run(solve, [[0]])
        yield client.get_executor()


def workers(bench: Bench) -> Iterator[Figure]:
    """The edit distances of all pairs of aids700, on one Dask worker and on two."""
    graphs = list(load_graphs(bench.path("graphs/ged"), "aids700").values())
    results, seconds = [], []
    for count in 1, 2:
        with _local_cluster(count) as executor:
            start = perf_counter()
            results.append(edit_distances(graphs, executor=executor, **UNIT.arguments()))
            seconds.append(perf_counter() - start)
    require(all(result.proven.all() for result in results), "a distance is not proven")
    require(np.array_equal(results[0].distance, results[1].distance), "the two matrices differ")
    yield from _two_against_one(f"{math.comb(len(graphs), 2):,} pairs", *seconds)


def shared_proofs(bench: Bench) -> Iterator[Figure]:
    """One QAPLIB proof on one Dask worker and on two, and on one thread without an executor."""
    for name in "tai20a", "nug22":
        problem, runs = bench.problem(name), []
        for count in 1, 2:
            with _local_cluster(count) as executor:
                runs.append(solve(problem, executor=executor, time_limit=math.inf))
        alone = solve(problem, time_limit=math.inf, threads=1)
        require(all(run.lower_bound == alone.energy for run in runs), f"{name}'s optima differ")
        yield from _two_against_one(name, *(run.seconds for run in runs))
        yield Figure(f"{name}: no executor", alone.seconds, "s")


def slices(bench: Bench) -> Iterator[Figure]:
    """The proof of nug20, stopped and taken up nine times from its checkpoint."""
    problem = bench.problem("nug20")
    whole = solve(problem, time_limit=math.inf, threads=1)
    with TemporaryDirectory() as folder:
        path, parts = Path(folder, "nug20.checkpoint"), []
        for limit in [whole.seconds / 10] * 9 + [math.inf]:
            parts.append(solve(problem, checkpoint=path, time_limit=limit, threads=1))
    bounds = [part.lower_bound for part in parts]
    require(bounds == sorted(bounds) and bounds[-1] == whole.energy, f"the bounds are {bounds}")
    yield Figure("in one go", whole.seconds, "s")
    yield ratio("in ten slices", sum(part.seconds for part in parts), whole.seconds)


MEASUREMENTS = two_threads, workers, shared_proofs, slices
