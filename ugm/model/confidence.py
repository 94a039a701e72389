"""How sure a labeling is of each point, by the solver's margins."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from ugm_solver import margins

from ..data.samples import Ids
from .assignment import Affinities, Rules, problem_of

_RIVALS = 32  # labels for each point. Further ones add next to nothing, at a cubic cost.


def _leads(image: Affinities, labels: Ids, rules: Rules) -> NDArray[np.float64]:
    """For each point, the log-odds of its label against its others, "outlier" included.
    Each other label is priced by the cheapest exchange that gives it."""
    problem = problem_of(image, np.ones(len(labels), bool), rules.edge_weight, rules.threshold)
    found = margins(problem, labels, k=_RIVALS, max_iterations=0, threads=1)
    return np.asarray(-logsumexp(-found.extra, axis=1)) if len(labels) else np.zeros(0)


def log_odds(image: Affinities, labels: Ids, rules: Rules) -> NDArray[np.float64]:
    """Of each labelled point, and -inf for the outliers."""
    return np.where(labels >= 0, _leads(image, labels, rules), -np.inf)


def least_lead(image: Affinities, labels: Ids, rules: Rules) -> float:
    """The log-odds of the least sure label or outlier."""
    return float(_leads(image, labels, rules).min(initial=np.inf))
