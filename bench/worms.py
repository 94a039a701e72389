"""The worms task from end to end: from raw coordinates of nuclei to the cells' names."""

import argparse
import csv
import lzma
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ugm_solver import Atlas, Problem, Result, solve

from .instance import Indices, Reals
from .plain_atlas import PlainAtlas
from .points import rotation
from .tables import duration, markdown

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

    def __str__(self) -> str:
        return (
            f"{self.right.mean():.2%} right (median {np.median(self.right):.1%}, least "
            f"{self.right.min():.1%}); median {duration(float(np.median(self.seconds)))}, slowest "
            f"{duration(self.seconds.max())}; {self.proven.sum():.0f} of {len(self.right)} proven"
        ) + (
            f"; {self.sure_and_right.sum() / sure:.1%} right of {sure:.0f} above 0.99"
            if (sure := self.sure.sum())
            else ""
        )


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


def by_one_worm(worms: Worms, motion: str) -> Labeller:
    """`from_points`, against each training animal in turn."""
    others = iter(np.resize(worms.training, (len(worms.test), *worms.training.shape[1:])))
    return lambda points: solve(Problem.from_points(points, next(others), motion=motion), threads=1)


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


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.worms", description=__doc__)
    parser.add_argument("nuclei", type=Path, help="a CSV table of nuclei, plain or .xz")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="test every Nth animal")
    parser.add_argument("--only", nargs="+", metavar="ROW", help="by default, every row")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw the first test animal")
    args = parser.parse_args()
    worms = load(args.nuclei)
    cluttered = worms.test[:: args.every]
    clean = [animal.without_clutter() for animal in cluttered]
    rows: dict[str, tuple[Labeller, list[Animal]]] = {
        "atlas": (by_atlas(worms.training), clean),
        "plain": (PlainAtlas(worms.training).label, clean),
        "atlas-clutter": (by_atlas(worms.training), cluttered),
        "plain-clutter": (PlainAtlas(worms.training).label, cluttered),
        "atlas-of-10": (by_atlas(worms.training[:10]), clean),
        "atlas-of-1": (by_atlas(worms.training[:1]), clean),
        "affine": (by_one_worm(worms, "affine"), clean),
        "similarity": (by_one_worm(worms, "similarity"), clean),
    }
    if unknown := set(args.only or ()) - set(rows):
        parser.error(f"no row is called {unknown.pop()}; choose from {', '.join(rows)}")
    if args.plot:
        picture(worms, worms.test[0], args.plot)
    print(markdown(["row", "measured"], ([k, str(score(*rows[k]))] for k in args.only or rows)))


if __name__ == "__main__":
    main()
