"""All pairs of a collection of graphs, on a Dask cluster of this machine's cores."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from time import perf_counter, process_time

import numpy as np

from ugm_solver import edit_distances, solve

from ..graphs import UNIT, load_graphs
from ..tables import duration
from .row import Bench, Row

_MILLION_PAIRS = 10**6 * (10**6 - 1) / 2


@contextmanager
def local_cluster(count: int) -> Iterator[Executor]:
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


def workers(bench: Bench) -> Iterator[Row]:
    if bench.graphs is None:
        raise ValueError("the edit-distance targets need --graphs")
    graphs = list(load_graphs(bench.graphs, "aids700").values())
    pairs = len(graphs) * (len(graphs) - 1) // 2
    runs = []
    for count in 1, 2:
        with local_cluster(count) as executor:
            start, busy = perf_counter(), process_time()
            result = edit_distances(graphs, executor=executor, **UNIT.arguments())
            runs.append((result, perf_counter() - start, process_time() - busy))
    (first, one, _), (second, two, busy) = runs
    sound = first.proven.all() and np.array_equal(first.distance, second.distance)
    yield Row(
        f"all {pairs} pairs of aids700 on Dask",
        "two workers give 1.7x one",
        f"{one / two:.2f}x: {duration(two)} against {duration(one)}; "
        f"{'all' if sound else 'not all'} proven and equal; "
        f"client and scheduler compute for {duration(busy)}",
        bool(sound) and one >= 1.7 * two,
    )
    each = 2 * two / pairs
    yield Row(
        "all pairs of a million such graphs, on paper",
        "none",
        f"{each * _MILLION_PAIRS / 3600:.0f} core-hours, at {duration(each)} a pair",
        None,
    )
