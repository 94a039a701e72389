"""Small problems in bulk, linear problems, single sweeps, and reading."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from scipy.optimize import linear_sum_assignment

from ugm_solver import Problem, _core, read, solve, solve_batch

from .. import files, generate, peers
from ..instance import Reals
from ..runs import Collection
from ..solvers import ONE_THREAD, ours
from ..tables import duration
from .row import Bench, Row, least_seconds


def universe(bench: Bench) -> Iterator[Row]:
    instances = [generate.universe(seed) for seed in range(100)]
    mine = [ours(instance, 10) for instance in instances]
    own = sum(answer.seconds for answer in mine)
    theirs = sum(a.seconds for instance in instances if (a := peers.pylibmgm(instance, 10)))
    proven = sum(answer.proven for answer in mine)
    work = "20 points against a universe of 23"
    measured = f"{theirs / own:.1f}x: {100 / own:.0f} against {100 / theirs:.0f} a second"
    met = proven == 100 and theirs >= 10 * own
    yield Row(work, "proven, at 10x pylibmgm's rate", f"{measured}; {proven} of 100 proven", met)

    problems = [instance.problem() for instance in instances] * 10
    one, two = least_seconds(
        *(partial(solve_batch, problems, threads=k) for k in (1, 2)), repeats=15
    )
    yield Row(
        f"{work}, as a batch", "two threads give 1.8x one", f"{one / two:.2f}x", one >= 1.8 * two
    )


def linear_matrices() -> dict[str, Reals]:
    rng = np.random.default_rng(0)
    first, second = rng.random((2, 1000, 1, 2))
    return {
        "uniform costs": rng.random((1000, 1000)),
        "distances between points": np.linalg.norm(first - second[:, 0], axis=2),
        "costs i * j": np.outer(*[np.arange(1000.0)] * 2),
        "products of random numbers": np.outer(*rng.random((2, 1000))),
    }


def linear(bench: Bench) -> Iterator[Row]:
    for kind, matrix in linear_matrices().items():
        own, theirs = least_seconds(
            partial(solve, matrix, **ONE_THREAD), partial(linear_sum_assignment, matrix)
        )
        measured = f"{theirs / own:.2f}x its speed: {duration(own)} against {duration(theirs)}"
        yield Row(f"1,000 x 1,000 linear, {kind}", "no slower than scipy", measured, own <= theirs)


def sweep_seconds(problem: Problem) -> float:
    """Of the first AMP sweep, with its rounding. Pruning makes the later ones cheaper."""
    run = partial(solve, problem, method="amp", branch=False, **ONE_THREAD)
    set_up = len(run(max_iterations=0).history) - 2  # the last row is the end

    def once(sweeps: int) -> float:
        """Counted from the last report of the set-up, whose own time varies more than a sweep's."""
        seconds = run(max_iterations=sweeps).history[:, 0]
        return float(seconds[-1] - seconds[set_up])

    times = [(once(0), once(1)) for _ in range(25)]
    return min(one for _, one in times) - min(none for none, _ in times)


def sweeps(bench: Bench) -> Iterator[Row]:
    for family in "car", "hotel":
        ratios, times = [], {name: list[float]() for name in _core.kernels()}
        for source in bench.collection.sample(family, 15):
            instance = source().renumbered(seed=0)[0]
            for name, own in times.items():
                with patch.dict(os.environ, UGM_SOLVER_KERNELS=name):
                    own.append(sweep_seconds(instance.problem()))
            peer = peers.pylibmgm(instance, 10)
            assert peer
            ratios.append(peer.seconds / sweep_seconds(instance.problem()))
        ratio, portable = median(ratios), median(times.pop("portable"))
        target = "at most 1/750 of pylibmgm's solve"
        yield Row(f"{family}: one AMP sweep", target, f"1/{ratio:.0f}", ratio >= 750)
        gains = [f"{name} {portable / median(own):.1f}x" for name, own in times.items()]
        measured = ", ".join([*gains, f"over {duration(portable)}"])
        yield Row(f"{family}: vector kernels against portable", "none", measured, None)


@contextmanager
def plain_file(collection: Collection, family: str) -> Iterator[Path]:
    """The family's first instance, not compressed."""
    collection.sample(family)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "plain.dd")
        with files.open_text(collection.paths[family][0]) as text, path.open("w") as out:
            shutil.copyfileobj(text, out)
        yield path


def reading(bench: Bench) -> Iterator[Row]:
    import pylibmgm

    for family in "hotel", "worms-like":
        with plain_file(bench.collection, family) as path:
            jobs = partial(read, path), partial(pylibmgm.io.parse_dd_file_gm, path)
            own, theirs = least_seconds(*jobs, repeats=3)
        measured = f"{theirs / own:.1f}x: {duration(own)} against {duration(theirs)}"
        yield Row(f"{family}: reading a file", "faster than pylibmgm", measured, own < theirs)
