"""Chooses the outlier threshold and the weight of edges, on objects that training has not seen."""

import itertools

import numpy as np
from torch_geometric.data import Data

from ..model.assignment import Calibration, affinities, compose, universe_labels
from ..model.universe import Universe
from ..protocol import score

_THRESHOLD_SHIFTS = (-1, 0, 1, 2, 3, 4, 5)
_EDGE_WEIGHTS = (0.025, 0.05, 0.1, 0.2, 0.4)


def calibrate(universe: Universe, graphs: list[Data]) -> tuple[Calibration, float]:
    """The best of a grid and its F1. Graphs 2k and 2k + 1 are a pair, with features."""
    recipe = universe.recipe
    images, truths = [], []
    for k in range(0, len(graphs), 2):
        true = [graph.y.numpy() for graph in graphs[k : k + 2]]
        if (compose(*true) >= 0).any():
            images += affinities(universe, graphs[k : k + 2])
            truths += true
    if not truths:
        return Calibration(recipe.threshold, recipe.edge_weight), 0
    between = (recipe.inlier_margin + recipe.outlier_margin) / 2
    grid = [
        Calibration(between + shift, weight)
        for shift, weight in itertools.product(_THRESHOLD_SHIFTS, _EDGE_WEIGHTS)
    ]
    scores = np.array([score(truths, universe_labels(images, recipe, each)).f1 for each in grid])
    best = int(scores.argmax())
    return grid[best], float(scores[best])
