"""A long proof in slices, on a Dask cluster of this machine's cores, and on a simulated one."""

import math
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ugm_solver import Problem, solve

from .. import files
from ..simulation import simulate
from ..tables import duration
from .cluster import local_cluster
from .row import Bench, Row


def _qap(bench: Bench, name: str) -> Problem:
    for paths in bench.collection.paths.values():
        for path in paths:
            if path.name.startswith(f"{name}.dat"):
                return files.load(path).renumbered(seed=0)[0].problem()
    raise ValueError(f"there is no instance {name}")


def slices(bench: Bench) -> Iterator[Row]:
    problem = _qap(bench, "nug20")
    whole = solve(problem, time_limit=math.inf, threads=1)
    with TemporaryDirectory() as folder:
        path, parts = Path(folder, "nug20.checkpoint"), []
        for limit in [whole.seconds / 10] * 9 + [math.inf]:
            parts.append(solve(problem, checkpoint=path, time_limit=limit, threads=1))
    ratio = sum(part.seconds for part in parts) / whole.seconds
    bounds = [part.lower_bound for part in parts]
    sound = bounds == sorted(bounds) and parts[-1].lower_bound == whole.energy
    yield Row(
        "nug20 in ten slices",
        "at most 1.3x the time of one go, and the bound never falls",
        f"{ratio:.2f}x {duration(whole.seconds)}; bounds {' '.join(f'{b:g}' for b in bounds)}",
        sound and ratio <= 1.3,
    )


def shared_proofs(bench: Bench) -> Iterator[Row]:
    for name in "tai20a", "nug22":
        problem, runs = _qap(bench, name), []
        for count in 1, 2:
            with local_cluster(count) as executor:
                runs.append(solve(problem, executor=executor, time_limit=math.inf))
        (one, two), alone = runs, solve(problem, time_limit=math.inf, threads=1)
        sound = one.lower_bound == two.lower_bound == alone.energy
        yield Row(
            f"the proof of {name} on Dask",
            "two workers give 1.6x one",
            f"{one.seconds / two.seconds:.2f}x: {duration(two.seconds)} against "
            f"{duration(one.seconds)}; one thread without an executor {duration(alone.seconds)}",
            sound and one.seconds >= 1.6 * two.seconds,
        )


def simulated_clusters(bench: Bench) -> Iterator[Row]:
    problem = _qap(bench, "nug22")
    for workers in 10, 100, 1000:
        energy, seconds, busy = simulate(problem, workers)
        measured = f"{energy:g} in {duration(seconds)}, with {duration(busy)} of work in all"
        yield Row(f"the proof of nug22 on {workers} simulated workers", "", measured, None)
