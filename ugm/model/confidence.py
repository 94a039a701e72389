"""How sure a labeling is of each point, from the costs that the solver minimised."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from ..data.samples import Ids
from ..recipe import Recipe
from .assignment import Affinities, Calibration, edge_scores
from .graphs import universe_edges


def conditional_scores(
    image: Affinities, labels: Ids, recipe: Recipe, calibration: Calibration
) -> NDArray[np.float64]:
    """What each point gains by each universe node over being an outlier, if the others stay."""
    scores: NDArray[np.float64] = image.nodes.astype(float) + calibration.threshold
    nodes = scores.shape[1]
    if recipe.edge_learning:
        columns = np.full((nodes + 1, nodes + 1), -1)  # the same node, or none: a column of zeros
        columns[tuple(universe_edges(nodes).T)] = np.arange(nodes * (nodes - 1))
        evidence = np.pad(edge_scores(image.edges, recipe, calibration), [(0, 0), (0, 1)])
        start, end = image.edge_list.T
        np.add.at(scores, start, np.take_along_axis(evidence, columns[:-1, labels[end]].T, 1))
        np.add.at(scores, end, np.take_along_axis(evidence, columns[labels[start], :-1], 1))
    return scores


def log_odds(
    image: Affinities, labels: Ids, recipe: Recipe, calibration: Calibration
) -> NDArray[np.float64]:
    """For each labelled point, the log-odds of its label against every change that moves it: to a
    free node, to "outlier", by a swap, or by giving way to an outlier. -inf for the others."""
    scores = np.pad(conditional_scores(image, labels, recipe, calibration), [(0, 0), (0, 1)])
    gains = scores - scores[np.arange(len(labels)), labels][:, None]
    exchanges = gains[:, labels] + gains[:, labels].T
    np.fill_diagonal(exchanges, -np.inf)
    free = np.r_[np.setdiff1d(np.arange(scores.shape[1] - 1), labels), -1]
    rivals = logsumexp(np.hstack([exchanges, gains[:, free]]), axis=1) if len(labels) else 0
    return np.where(labels >= 0, -rivals, -np.inf)
