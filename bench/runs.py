"""Runs solvers on instances, and checks what they claim."""

import csv
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from . import files, generate
from .answer import Answer
from .instance import Instance, Qap
from .solvers import SOLVERS

Source = Callable[[], Instance | Qap]


def allowance(reference: float) -> float:
    """References have a few decimals, and some files' costs are rounded."""
    return 1e-5 + 3e-6 * abs(reference)


@dataclass(frozen=True)
class Run:
    family: str
    instance: str
    solver: str
    energy: float  # recomputed from the instance as it was read
    reference: float  # NaN if there is none
    answer: Answer

    @property
    def allowance(self) -> float:
        return allowance(self.reference)

    @property
    def reaches_reference(self) -> bool:
        return self.energy <= self.reference + self.allowance

    @property
    def false_bound(self) -> bool:
        """The bound is above an energy that some matching has."""
        limits = self.energy + 1e-9 * abs(self.energy), self.reference + self.allowance
        return any(self.answer.lower_bound > limit for limit in limits)


class Collection:
    """The instances below a folder, or generated ones if there is none."""

    def __init__(self, data: Path | None) -> None:
        self.sources: dict[str, list[Source]] = {}
        self.references = files.references(data) if data else {}
        if data is None:
            for family, make in generate.FAMILIES.items():
                self.sources[family] = [partial(make, seed) for seed in range(10)]
            return
        self.paths = files.find(data)
        if not self.paths:
            raise ValueError(f"there are no .dd, .txt or .dat instances in {data}")
        for family, paths in self.paths.items():
            self.sources[family] = [partial(files.load, path) for path in paths]

    def sample(self, family: str, count: int | None = None) -> list[Source]:
        """At most `count` instances, evenly spread."""
        if family not in self.sources:
            raise ValueError(f"there is no family {family!r}; there are {', '.join(self.sources)}")
        sources = self.sources[family]
        count = min(count or len(sources), len(sources))
        return [sources[k * len(sources) // count] for k in range(count)]

    def run(
        self, family: str, solvers: Sequence[str], seconds: float, count: int | None = None
    ) -> Iterator[Run]:
        """Every solver gets the same renumbering: the files' answer is often the identity."""
        sources = self.sample(family, count)
        for source in tqdm(sources, f"{family}: {', '.join(solvers)}", leave=False, disable=None):
            given = source()
            instance, node, label = given.renumbered(seed=0)
            reference = self.references.get((family, given.name), math.nan)
            for solver in solvers:
                answer = SOLVERS[solver](instance, seconds)
                if answer is None:
                    continue
                energy = math.inf
                if answer.labels is not None:
                    energy = given.energy(np.r_[np.argsort(label), -1][answer.labels[node]])
                yield Run(family, given.name, solver, energy, reference, answer)


def write_csv(runs: Sequence[Run], path: Path) -> None:
    def text(name: str) -> str:
        """File names stay text in a spreadsheet."""
        return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name

    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        names = "family instance solver energy lower_bound reference seconds proven"
        writer.writerow(names.split())
        for run in runs:
            numbers = run.energy, run.answer.lower_bound, run.reference, run.answer.seconds
            cells = ["" if math.isnan(number) else number for number in numbers]
            writer.writerow(
                [text(run.family), text(run.instance), run.solver, *cells, run.answer.proven]
            )
