"""How sure a labeling is of each point, by the solver's margins."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from ugm_solver import Margins, margins

from ..data.landmarks import Ids
from .assignment import Affinities, Rules, assign, problem_of

_RIVALS = 32  # labels for each point. Further ones add next to nothing, at a cubic cost.


def _exchanges(image: Affinities, labels: Ids, rules: Rules, k: int = _RIVALS) -> Margins:
    """Each point's other labels, "outlier" included, at the price of the cheapest exchange."""
    problem = problem_of(image, np.ones(len(labels), bool), rules.edge_weight, rules.threshold)
    return margins(problem, labels, k=k, max_iterations=0, threads=1)


def _leads(found: Margins) -> NDArray[np.float64]:
    """The log-odds of each point's label against its others."""
    return np.asarray(-logsumexp(-found.extra, axis=1)) if len(found.extra) else np.zeros(0)


def log_odds(image: Affinities, labels: Ids, rules: Rules) -> NDArray[np.float64]:
    """Of each labelled point, and -inf for the outliers."""
    return np.where(labels >= 0, _leads(_exchanges(image, labels, rules)), -np.inf)


def least_lead(image: Affinities, labels: Ids, rules: Rules) -> float:
    """The log-odds of the least sure label or outlier."""
    return float(_leads(_exchanges(image, labels, rules)).min(initial=np.inf))


def doubts(image: Affinities, claimed: Ids, rules: Rules) -> NDArray[np.float64]:
    """The log-odds against each point's claimed label.

    They are taken from the best labeling. From the claimed one, an exchange that mends a wrong
    label would also speak against the right one that it moves.
    """
    (best,) = assign([image], Rules("priced", rules.threshold, rules.edge_weight))
    found = _exchanges(image, best, rules, image.nodes.shape[1])
    prices = np.where(found.alternatives == claimed[:, None], found.extra, np.inf).min(1)
    return np.where(best == claimed, -_leads(found), prices)
