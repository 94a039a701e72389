"""One line of the table of targets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter, process_time
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..earlier import Release
from ..instance import Instance, Qap
from ..runs import Collection, Run
from ..solvers import ours

_T = TypeVar("_T")
_YARDSTICK = 0.125  # seconds of `stored_second`'s job where the peers' stored times were taken


class Row(NamedTuple):
    work: str
    target: str
    measured: str
    met: bool | None  # None if the figure is only reported


@dataclass
class Bench:
    """The instances, an earlier release if one is named, and the runs made so far."""

    collection: Collection
    release: Release | None = None
    graphs: Path | None = None  # the folder of the edit-distance benchmarks
    networks: Path | None = None  # and that of the networks to align
    runs: list[Run] = field(default_factory=list)
    nuclei: Path | None = None  # the table of worms' nuclei
    reactions: Path | None = None  # the table of mapped reactions
    collections: Path | None = None  # the folder of the molecules to search
    subgraphs: Path | None = None  # that of the ARG pairs and Solnon's
    molecule_pairs: Path | None = None  # the table of pairs of SMILES

    def run(
        self, family: str, solvers: list[str], seconds: float, count: int | None = None
    ) -> list[list[Run]]:
        """One list per solver."""
        runs = list(self.collection.run(family, solvers, seconds, count))
        self.runs += runs
        return [[run for run in runs if run.solver == solver] for solver in solvers]

    def on_every_core(self, given: Instance | Qap, seconds: float) -> Run:
        instance = given.renumbered(seed=0)[0]
        answer = ours(instance, seconds, threads=None)
        assert answer.labels is not None
        reference = self.collection.references[given.family, given.name]
        energy = instance.energy(answer.labels)
        self.runs.append(Run(given.family, given.name, "ugm", energy, reference, answer))
        return self.runs[-1]


Check = Callable[[Bench], Iterator[Row]]


def least_seconds(*jobs: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each job's best time. They take turns, so that a noisy moment does not favour one."""
    least = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for k, job in enumerate(jobs):
            start = perf_counter()
            job()
            least[k] = min(least[k], perf_counter() - start)
    return least


def cpu_timed(job: Callable[[], _T], repeats: int = 1) -> tuple[float, _T]:
    """The least CPU seconds, and the job's answer."""
    times = []
    for _ in range(repeats):
        start = process_time()
        answer = job()
        times.append(process_time() - start)
    return min(times), answer


def stored_second() -> float:
    """What a second of a peer's stored times takes here."""
    costs = np.random.default_rng(0).random((1000, 1000))
    return cpu_timed(lambda: linear_sum_assignment(costs), 9)[0] / _YARDSTICK
