"""How keypoints are dropped and outliers added, and how matchings are scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.landmarks import Ids
from ..model.assignment import compose


@dataclass(frozen=True)
class Setting:
    occlusion: bool = False  # drop 0 to 6 points from each image
    outliers: tuple[int, int] = (0, 0)  # add from this many to that many to each

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Ids, int]:
        """Which of an image's points stay, at least one, and how many outliers it gets."""
        dropped = rng.integers(7) if self.occlusion else 0
        added = rng.integers(self.outliers[0], self.outliers[1] + 1)
        return rng.permutation(count)[: max(1, count - dropped)], int(added)


SETTINGS = {
    "occlusion": Setting(True),
    "outliers": Setting(False, (1, 10)),
    "both": Setting(True, (1, 10)),
}


class Scores(NamedTuple):
    """In percent. The first three are means over pairs; the last is from the summed counts."""

    precision: float
    recall: float
    f1: float
    pooled_f1: float


def _counts(truths: Sequence[Ids], labelings: Sequence[Ids]) -> Ids:
    """Each pair's matches: three rows, of those that are right, found and true."""
    counts = []
    for k in range(0, len(truths), 2):
        true, found = compose(*truths[k : k + 2]), compose(*labelings[k : k + 2])
        counts.append(
            [((found == true) & (true >= 0)).sum(), (found >= 0).sum(), (true >= 0).sum()]
        )
    return np.array(counts).T


def pair_f1(truths: Sequence[Ids], labelings: Sequence[Ids]) -> NDArray[np.float64]:
    right, found, true = _counts(truths, labelings)
    return np.asarray(200 * right / (found + true).clip(1))


def score(truths: Sequence[Ids], labelings: Sequence[Ids]) -> Scores:
    """Both have the universe labels of each pair's first image, then of its second."""
    right, found, true = _counts(truths, labelings)
    return Scores(
        100 * float(np.mean(right / found.clip(1))),
        100 * float(np.mean(right / true.clip(1))),
        100 * float(np.mean(2 * right / (found + true).clip(1))),
        100 * float(2 * right.sum() / max(1, found.sum() + true.sum())),
    )


def mean_of(classes: dict[str, Scores]) -> Scores:
    return Scores(*np.mean(list(classes.values()), axis=0).tolist())
