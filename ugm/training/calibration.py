"""Chooses the outlier threshold and the weight of edges, on objects that training has not seen."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter

from ..data.samples import Sample, by_category
from ..model.assignment import Calibration, affinities, universe_labels
from ..model.head import Head
from ..protocol import SETTINGS, score
from ..scoring import draw_pairs, graph_batches

_PAIRS = 300
_SHIFTS = (-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3)  # of the recipe's threshold
_FACTORS = (0.5, 1, 2, 4)  # on its weight of edges


def calibrate(head: Head, held: Sequence[Sample], seed: int) -> tuple[Calibration, float]:
    """The best of a grid, and its F1. The grid is smoothed, since the objects are few."""
    recipe, groups = head.recipe, by_category(held).values()
    count = math.ceil(_PAIRS / len(SETTINGS) / len(groups))
    shown = [
        each
        for group in groups
        for k, setting in enumerate(SETTINGS.values())
        for each in draw_pairs(group, setting, count, seed + k)
    ]
    if not shown:
        return head.calibration, 0
    images = [a for batch in graph_batches(head, shown) for a in affinities(head.universe, batch)]
    truths = [each.truth for each in shown]
    grid = [
        Calibration(recipe.threshold + shift, recipe.edge_weight * factor)
        for shift in _SHIFTS
        for factor in _FACTORS
    ]
    scores = np.array([score(truths, universe_labels(images, recipe, each)).f1 for each in grid])
    best = int(gaussian_filter(scores.reshape(len(_SHIFTS), -1), 0.7, mode="nearest").argmax())
    return grid[best], float(scores[best])
