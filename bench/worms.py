"""The worms task from end to end: from raw coordinates of nuclei to the cells' names."""

import csv
import lzma
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ugm_solver import Atlas, Result

from .instance import Indices, Reals
from .points import rotation

Labeller = Callable[[Reals], Result | Indices]

_TRAINING = "train100"


class Animal(NamedTuple):
    points: Reals
    truth: Indices  # -1 for a segment that is no named cell

    def without_clutter(self) -> "Animal":
        return Animal(self.points[self.truth >= 0], self.truth[self.truth >= 0])

    def posed(self, seed: int) -> "Animal":
        """Shuffled, turned, scaled and shifted at random."""
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(self.points))
        moved = self.points[order] @ rotation(rng, 3) * rng.uniform(0.5, 2) + rng.normal(0, 500, 3)
        return Animal(moved, self.truth[order])

    def share_right(self, labels: Indices) -> float:
        return float((labels == self.truth)[self.truth >= 0].mean())


class Worms(NamedTuple):
    names: list[str]
    training: Reals
    test: list[Animal]


def load(path: Path) -> Worms:
    """From a table with the columns animal, split, cell, x, y and z."""
    animals: dict[tuple[str, str], list[tuple[str, list[float]]]] = defaultdict(list)
    with lzma.open(path, "rt") if path.suffix == ".xz" else path.open() as file:
        for row in csv.DictReader(file):
            place = [float(row[axis]) for axis in "xyz"]
            animals[row["split"], row["animal"]].append((row["cell"], place))
    training = [dict(rows) for (split, _), rows in animals.items() if split == _TRAINING]
    index = {name: k for k, name in enumerate(sorted(training[0]))}
    test = [
        Animal(
            np.array([place for _, place in rows]), np.array([index.get(c, -1) for c, _ in rows])
        )
        for (split, _), rows in animals.items()
        if split != _TRAINING
    ]
    return Worms(list(index), np.array([[one[c] for c in index] for one in training]), test)


class Score(NamedTuple):
    """One entry for each animal."""

    right: Reals
    seconds: Reals
    proven: Reals
    sure: Reals  # names with a confidence above 0.99
    sure_and_right: Reals


def score(label: Labeller, animals: Sequence[Animal]) -> Score:
    rows = []
    for seed, animal in enumerate(animals):
        posed, start = animal.posed(seed), process_time()
        found = label(posed.points)
        seconds = process_time() - start
        labels, proven = (
            (found.labels, found.status == "optimal")
            if isinstance(found, Result)
            else (found, False)
        )
        sure = getattr(found, "confidence", np.zeros(len(labels))) > 0.99
        right = (labels == posed.truth)[sure].sum()
        rows.append((posed.share_right(labels), seconds, proven, sure.sum(), right))
    return Score(*np.array(rows).T)


def by_atlas(specimens: Reals) -> Labeller:
    atlas = Atlas.fit(specimens)
    return lambda points: atlas.label(points, threads=1)


def picture(worms: Worms, animal: Animal, path: Path) -> None:
    atlas = Atlas.fit(worms.training, worms.names)
    figure = Figure((11, 4.6), layout="constrained")
    for axes, shown in zip(figure.subplots(2), [animal.without_clutter(), animal], strict=True):
        naming = atlas.label(shown.points)
        cell, right = shown.truth >= 0, naming.labels == shown.truth
        kinds = [
            (~cell, "rejected segment", "0.75", "."),
            (cell & right, "named right", "C0", "o"),
            (cell & ~right, "named wrong or not at all", "C3", "X"),
        ]
        for rows, label, colour, marker in kinds:
            axes.scatter(*shown.points[rows, :2].T, 16, colour, marker=marker, label=label, lw=0)
        share = shown.share_right(naming.labels)
        axes.set_title(f"{cell.sum()} cells among {len(cell)} points: {share:.1%} right")
        axes.set_ylabel("y (voxels)")
    axes.set_xlabel("x (voxels)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=110)
