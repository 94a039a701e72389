"""Chooses the rules of the assignment, on objects that training has not seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from ..data.landmarks import Ids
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
_BONUSES = (0, 2, 4, 8)  # for finding every keypoint, tried at the best of the other two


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


def calibrate(
    head: Head, held: Sequence[Sample], seed: int, team: Team
) -> tuple[Calibration, float]:
    """The recipe's own rules unless others are surely better, and their F1.

    The processes of a team share the grid, so that none waits long for another.
    """
    recipe, groups = head.network.recipe, by_category(held).values()
    count = math.ceil(_PAIRS / len(SETTINGS) / len(groups))
    shown = [
        each
        for group in groups
        for k, setting in enumerate(SETTINGS.values())
        for each in draw_pairs(group, setting, count, seed + k)
    ]
    if not shown:
        return head.calibration, 0
    each_image = (a for batch in graph_batches(head, shown) for a in head.network.affinities(batch))
    images = list(progress(each_image, "held-out images", len(shown), quiet=bool(team.rank)))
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

    usual = Calibration(recipe.threshold, recipe.edge_weight, recipe.complete_bonus)
    grid = [
        replace(usual, threshold=threshold, edge_weight=recipe.edge_weight * factor)
        for threshold in _thresholds(recipe)
        for factor in _FACTORS
    ]
    best, _ = best_of([usual, *grid])
    bonuses = _BONUSES if recipe.outliers == "priced" else ()
    return best_of([best, *(replace(best, complete_bonus=bonus) for bonus in bonuses)])
