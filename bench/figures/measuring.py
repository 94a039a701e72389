"""What a measurement is given, what it yields, and how it takes times and memory."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from ugm_solver import Problem

from .. import files
from ..instance import Instance, Qap
from ..runs import Collection, Run
from ..solvers import ours

_T = TypeVar("_T")
_YARDSTICK = 0.125  # seconds of `stored_second`'s job where the peers' stored times were taken


class Figure(NamedTuple):
    """Its name holds nothing that was measured, so that two runs can be compared by it."""

    name: str
    value: float
    unit: str = ""


class NoData(Exception):
    """The data folder lacks what a measurement needs."""


class WrongAnswer(Exception):
    """An answer contradicts a known value or another answer, so its time means nothing."""


def require(right: object, otherwise: str) -> None:
    if not right:
        raise WrongAnswer(otherwise)


@dataclass
class Bench:
    """The data folder, and the folder for pictures."""

    data: Path | None
    out: Path

    def path(self, name: str) -> Path:
        if self.data is None or not (self.data / name).exists():
            raise NoData(f"{name} in the folder of --data")
        return self.data / name

    @cached_property
    def _collection(self) -> Collection:
        return Collection(self.path("instances/reference.csv").parent)

    def paths(self, family: str) -> list[Path]:
        self.path(f"instances/{family}")
        return self._collection.paths[family]

    def instances(self, *families: str, count: int | None = None) -> Iterator[Instance | Qap]:
        """Renumbered, because the files' true matching is often the identity."""
        for family in families:
            self.paths(family)
            for source in self._collection.sample(family, count):
                yield source().renumbered(seed=0)[0]

    def problem(self, name: str) -> Problem:
        for path in chain(*self._collection.paths.values()):
            if path.name.startswith(f"{name}."):
                return files.load(path).renumbered(seed=0)[0].problem()
        raise NoData(f"the instance {name}")

    def run(
        self, family: str, solvers: Sequence[str], seconds: float, count: int | None = None
    ) -> list[list[Run]]:
        """One list for each solver."""
        self.paths(family)
        runs = [_checked(run) for run in self._collection.run(family, solvers, seconds, count)]
        return [[run for run in runs if run.solver == solver] for solver in solvers]

    def solve(self, instance: Instance | Qap, seconds: float, threads: int | None = 1) -> Run:
        answer = ours(instance, seconds, threads=threads)
        assert answer.labels is not None
        key = instance.family, instance.name
        reference = self._collection.references.get(key, math.nan)
        return _checked(Run(*key, "ugm", instance.energy(answer.labels), reference, answer))


def _checked(run: Run) -> Run:
    if run.answer.history is not None:  # a peer's bound is its own affair
        require(not run.false_bound, f"{run.solver}'s bound on {run.instance} is too high")
    return run


Measurement = Callable[[Bench], Iterator[Figure]]


def count(name: str, outcomes: Iterable[object]) -> Figure:
    """How many are true."""
    truths = list(map(bool, outcomes))
    return Figure(name, sum(truths), f"of {len(truths)}")


def share(name: str, fraction: float) -> Figure:
    return Figure(name, float(f"{100 * fraction:.4g}"), "%")


def ratio(name: str, above: float, below: float) -> Figure:
    return Figure(name, float(f"{above / below:.3g}"), "x")


def times(name: str, seconds: Sequence[float]) -> Iterator[Figure]:
    yield Figure(f"{name}: median", median(seconds), "s")
    yield Figure(f"{name}: slowest", max(seconds), "s")


def against(name: str, own: float, peer: str, theirs: float) -> Iterator[Figure]:
    """Two times, and their ratio. Where the peer is stopped by its limit, that is too low."""
    yield Figure(f"{name}: ours beside {peer}", own, "s")
    yield Figure(f"{name}: {peer}", theirs, "s")
    yield ratio(f"{name}: speed-up over {peer}", theirs, own)


def least_seconds(*jobs: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each job's best time. They take turns, so that a noisy moment does not favour one."""
    least = [math.inf] * len(jobs)
    for _ in range(repeats):
        for k, job in enumerate(jobs):
            start = perf_counter()
            job()
            least[k] = min(least[k], perf_counter() - start)
    return least


def cpu_timed(job: Callable[[], _T], repeats: int = 1) -> tuple[float, _T]:
    """The least CPU seconds, and the job's answer."""
    spent = []
    for _ in range(repeats):
        start = process_time()
        answer = job()
        spent.append(process_time() - start)
    return min(spent), answer


def stored_second() -> float:
    """What a second of a peer's stored times takes here."""
    costs = np.random.default_rng(0).random((1000, 1000))
    return cpu_timed(lambda: linear_sum_assignment(costs), 9)[0] / _YARDSTICK


def peak_memory(job: Callable[[], _T]) -> tuple[int, _T]:
    """The megabytes that a job adds to a new interpreter's, and its answer. Linux only."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(partial(_with_peak, job)).result()


def _with_peak(job: Callable[[], _T]) -> tuple[int, _T]:
    def kilobytes(entry: str) -> int:
        """The peak in /proc, unlike getrusage's, is not inherited from the parent."""
        return int(Path("/proc/self/status").read_text().split(f"{entry}:")[1].split()[0])

    before, answer = kilobytes("VmRSS"), job()
    return round((kilobytes("VmHWM") - before) * 1024e-6), answer
