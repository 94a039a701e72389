"""Chooses the rules of the assignment, on objects that training has not seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from ..data.landmarks import Ids, Points
from ..data.samples import Sample, by_category
from ..devices import Team
from ..evaluation.protocol import SETTINGS, pair_f1
from ..evaluation.scoring import draw_pairs, graph_batches
from ..model.assignment import assign
from ..model.head import Calibration, Head
from ..progress import progress
from ..recipe import Recipe

_PAIRS = 300
_SWEEPS = 10  # a trained model's problems need fewer, and a weak one's are not worth more
_SHIFTS = (-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3)  # of the price of an outlier
_FILTERS = 13  # thresholds from the inliers' margin to as far beyond the outliers'
_FACTORS = (0.5, 1, 2, 4)  # on the weight of edges
_BONUSES = (0, 2, 4, 8)  # for finding every keypoint, tried at the best of those


def surest(scores: NDArray[np.floating], objects: Ids) -> int:
    """The row that most surely beats the first, by its mean gain less that gain's standard error.

    A column is a pair, and `objects` has the two of each. The error is over objects, since these
    are few however many pairs are drawn.
    """
    gains = scores - scores[0]
    own = [gains[:, (objects == k).any(1)].mean(1) for k in np.unique(objects)]
    error = 2 * np.std(own, 0, ddof=1) / math.sqrt(len(own))  # an object is half of its pairs
    return int((gains.mean(1) - error).argmax())


def _thresholds(recipe: Recipe) -> list[float]:
    if recipe.outliers != "filtered":
        return [recipe.threshold + shift for shift in _SHIFTS]
    low, middle = recipe.inlier_margin, recipe.outlier_margin
    return [float(threshold) for threshold in np.linspace(low, 2 * middle - low, _FILTERS)]


def _shapes(samples: Sequence[Sample]) -> Points:
    """(objects, keypoints, 2), with NaN for those that are hidden."""
    shapes = np.full((len(samples), max(sample.count for sample in samples), 2), np.nan)
    for shape, sample in zip(shapes, samples, strict=True):
        shape[sample.ids] = sample.points
    return shapes


def calibrate(
    head: Head, fitted: Sequence[Sample], held: Sequence[Sample], seed: int, team: Team
) -> tuple[Calibration, float]:
    """The recipe's own rules unless others are surely better, and their F1.

    The processes of a team share the grid, so that none waits long for another.
    """
    recipe, groups = head.network.recipe, by_category(held)
    head = replace(head, calibration=(usual := Calibration.of(recipe)))
    count, shown, images = math.ceil(_PAIRS / len(SETTINGS) / len(groups)), [], []
    for name, group in progress(groups.items(), "held-out classes", quiet=bool(team.rank)):
        drawn = (draw_pairs(group, s, count, seed + k) for k, s in enumerate(SETTINGS.values()))
        shown += (own := [each for pairs in drawn for each in pairs])
        shapes = _shapes([sample for sample in fitted if sample.category == name])
        images += [a for batch in graph_batches(head, own) for a in head.affinities(batch, shapes)]
    if not shown:
        return usual, 0
    truths = [each.truth for each in shown]
    objects = np.reshape([held.index(each.sample) for each in shown], (-1, 2))

    def best_of(choices: Sequence[Calibration]) -> tuple[Calibration, float]:
        scores = torch.zeros(len(choices), len(objects))
        mine = range(team.rank, len(choices), team.size)
        for k in progress(mine, "calibration", quiet=bool(team.rank)):
            labelings = assign(images, choices[k].rules(recipe), _SWEEPS)
            scores[k] = torch.from_numpy(pair_f1(truths, labelings))
        table = team.total(scores.to(head.network.device)).cpu().numpy()
        row = surest(table, objects)
        return choices[row], float(table[row].mean())

    grid = [
        replace(usual, threshold=threshold, edge_weight=recipe.edge_weight * factor)
        for threshold in _thresholds(recipe)
        for factor in _FACTORS
    ]
    best, _ = best_of([usual, *grid])
    others = [replace(best, complete_bonus=bonus) for bonus in _BONUSES]
    others += [replace(best, shape_weight=0.0)] if best.shape_weight else []
    return best_of([best, *others] if recipe.outliers == "priced" else [best])
