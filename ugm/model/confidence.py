"""How sure a labeling is of each point, from the costs that the solver minimised."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from ..data.samples import Ids
from .assignment import Affinities, Rules


def conditional_scores(image: Affinities, labels: Ids, rules: Rules) -> NDArray[np.float64]:
    """What each point gains by each target node over being an outlier, if the others stay."""
    scores: NDArray[np.float64] = image.nodes.astype(float) + rules.threshold
    nodes = scores.shape[1]
    columns = np.full((nodes + 1, nodes + 1), -1)  # no such edge: a column of zeros
    columns[tuple(image.target_edges.T)] = np.arange(len(image.target_edges))
    evidence = np.pad(rules.edge_weight * image.edges, [(0, 0), (0, 1)])
    start, end = image.edge_list.T
    np.add.at(scores, start, np.take_along_axis(evidence, columns[:-1, labels[end]].T, 1))
    np.add.at(scores, end, np.take_along_axis(evidence, columns[labels[start], :-1], 1))
    return scores


def log_odds(image: Affinities, labels: Ids, rules: Rules) -> NDArray[np.float64]:
    """For each labelled point, the log-odds of its label against every change that moves it: to a
    free node, to "outlier", by a swap, or by giving way to an outlier. -inf for the others."""
    scores = np.pad(conditional_scores(image, labels, rules), [(0, 0), (0, 1)])
    gains = scores - scores[np.arange(len(labels)), labels][:, None]
    exchanges = gains[:, labels] + gains[:, labels].T
    np.fill_diagonal(exchanges, -np.inf)
    free = np.r_[np.setdiff1d(np.arange(scores.shape[1] - 1), labels), -1]
    rivals = logsumexp(np.hstack([exchanges, gains[:, free]]), axis=1) if len(labels) else 0
    return np.where(labels >= 0, -rivals, -np.inf)


def least_lead(image: Affinities, labels: Ids, rules: Rules) -> float:
    """The log-odds of the least sure label, or of the least sure outlier against a free node."""
    scores = conditional_scores(image, labels, rules)[labels < 0]
    free = np.delete(scores, labels[labels >= 0], 1)
    odds = log_odds(image, labels, rules)[labels >= 0]
    return float(min(odds.min(initial=np.inf), -free.max(initial=-np.inf)))
