"""Chooses the rules of the assignment, on objects that training has not seen."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from ..data.samples import Sample, by_category
from ..devices import Team
from ..evaluation.protocol import SETTINGS, score
from ..evaluation.scoring import draw_pairs, graph_batches
from ..model.assignment import assign
from ..model.head import Calibration, Head
from ..progress import progress

_PAIRS = 300
_SWEEPS = 10  # a trained model's problems need fewer, and a weak one's are not worth more
_SHIFTS = (-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3)  # of the recipe's threshold
_FACTORS = (0.5, 1, 2, 4)  # on its weight of edges
_BONUSES = (0, 2, 4, 8)  # for finding every keypoint, tried at the best of the other two


def calibrate(
    head: Head, held: Sequence[Sample], seed: int, team: Team
) -> tuple[Calibration, float]:
    """The best of a grid, and its F1. The grid is smoothed, since the objects are few.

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
    grid = [
        Calibration(recipe.threshold + shift, recipe.edge_weight * factor)
        for shift in _SHIFTS
        for factor in _FACTORS
    ]

    def scored(choices: Sequence[Calibration]) -> NDArray[np.float32]:
        scores, mine = torch.zeros(len(choices)), range(team.rank, len(choices), team.size)
        for k in progress(mine, "calibration", quiet=bool(team.rank)):
            scores[k] = score(truths, assign(images, choices[k].rules(recipe), _SWEEPS)).f1
        return team.total(scores.to(head.network.device)).cpu().numpy()

    table = scored(grid).reshape(len(_SHIFTS), -1)
    best = grid[gaussian_filter(table, 0.7, mode="nearest").argmax()]
    bonuses = _BONUSES if recipe.outliers == "priced" else (0,)
    choices = [replace(best, complete_bonus=bonus) for bonus in bonuses]
    scores = scored(choices)
    return choices[scores.argmax()], float(scores.max())
