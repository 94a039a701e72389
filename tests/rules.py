"""Problems of every engine under random rules, with all their matchings by enumeration."""

import itertools
import math
import os
from dataclasses import dataclass, replace

import numpy as np

from problems import Terms, random_terms, sparse_terms
from ugm_solver import Problem

# The long checks run many times as many.
SEEDS = int(os.environ.get("UGM_SEEDS", 1))
METHODS = ["auto", "auto", "two-sided", "amcf", "gm", "amp"]


@dataclass
class Case:
    problem: Problem
    options: dict
    labels: np.ndarray  # every matching that keeps the rules, the cheapest first
    energies: np.ndarray
    terms: Terms

    @property
    def optimum(self):
        return self.energies[0] if len(self.energies) else math.inf

    def energy(self, labels):
        """Fails unless the labeling keeps the rules."""
        (row,) = np.flatnonzero((self.labels == labels).all(1))
        return self.energies[row]


def networks_as_terms(flow, distance, unary=None):
    n, m = len(flow), len(distance)
    rows = [
        (i, s, j, t)
        for (i, j), (s, t) in itertools.product(np.argwhere(flow), np.argwhere(distance))
        if (i == j) == (s == t)
    ]
    rows = np.array(rows, int).reshape(-1, 4)
    costs = flow[rows[:, 0], rows[:, 2]] * distance[rows[:, 1], rows[:, 3]]
    unary = np.zeros((n, m)) if unary is None else unary
    return Terms(unary, rows, costs, np.zeros((0, 6), int), np.zeros(0), None)


def _symmetric(rng, size):
    """A ring, a star, a clique or a line of distances."""
    steps = abs(np.subtract.outer(*[np.arange(size)] * 2))
    star = np.zeros((size, size))
    star[0, 1:] = star[1:, 0] = 1
    return 1.0 * [np.minimum(steps, size - steps) == 1, star, steps > 0, steps][rng.integers(4)]


def drawn_problem(seed):
    rng = np.random.default_rng([seed, 1])
    kind = seed % 6
    if kind < 2:
        terms = random_terms(seed)
    elif kind == 2:  # linear, or in independent parts
        terms = random_terms(seed, ternary=False)
        terms = replace(terms, pair_costs=0 * np.isfinite(terms.pair_costs))
        if rng.random() < 0.5:
            terms = sparse_terms(seed, 3, 3, 2, groups=2, partial=rng.random() < 0.5)
    else:
        n = int(rng.integers(2, 7))
        m = n if rng.random() < 0.6 else int(rng.integers(2, 7))
        if kind == 3:
            flow, distance = (rng.normal(size=(k, k)) * (rng.random((k, k)) < 0.8) for k in (n, m))
        else:
            flow, distance = _symmetric(rng, n), _symmetric(rng, m) * rng.choice([1, -1, -0.3])
        unary = rng.integers(3, size=(n, m)) * 1.0 if rng.random() < 0.2 else None
        terms = networks_as_terms(flow, distance, unary)
        if kind < 5:
            return terms, Problem.from_qap(flow, distance, unary=unary)
    return terms, terms.problem()


def with_huge_costs(seed):
    """Beside the ordinary costs there is an offset, a price, or some rewards or penalties."""
    rng = np.random.default_rng([seed, 9])
    terms = random_terms(seed, n=int(rng.integers(2, 6)), m=int(rng.integers(2, 6)))
    if seed % 7 == 0:
        terms = terms.changed(offset=1e9)
    elif seed % 7 == 3:
        terms.unmatched = np.full(len(terms.unary), rng.choice([1e9, 1e18]))
    else:
        few = rng.random(len(terms.pair_costs)) < 0.2
        terms.pair_costs = np.where(few, rng.choice([1e9, -1e9, 1e15, 1e30]), terms.pair_costs)
    return terms, terms.problem()


def drawn_case(seed, count=0.4, draw=drawn_problem):
    """`count` is the chance of a rule on the number of matches."""
    rng = np.random.default_rng([seed, 2])
    terms, problem = draw(seed)
    n, m = problem.shape
    options = {"method": METHODS[rng.integers(len(METHODS))], "threads": 1}
    if rng.random() < count:
        least = int(rng.integers(min(n, m) + 1))
        options["matches"] = least if rng.random() < 0.6 else (least, least + rng.integers(3))
        if terms.unmatched is None or (n <= m and np.isinf(terms.unmatched).all()):
            terms = replace(terms, unmatched=np.zeros(n))
    labels = terms.matchings()
    if "matches" in options:
        least, most = np.resize(options["matches"], 2)
        labels = labels[np.isin((labels >= 0).sum(1), range(least, most + 1))]
    if rng.random() < 0.3:
        node = int(rng.integers(n))
        options["fixed"] = {node: int(rng.choice(labels[:, node]))}
        labels = labels[labels[:, node] == options["fixed"][node]]
    if rng.random() < 0.6:
        size = rng.integers(1, n + 1)
        options["forbidden"] = np.c_[rng.integers(n, size=size), rng.integers(-1, m, size=size)]
        for node, label in options["forbidden"]:
            labels = labels[labels[:, node] != label]
    energies = terms.paid(labels).sum(1)
    order = np.argsort(energies, kind="stable")[: np.isfinite(energies).sum()]
    return Case(problem, options, labels[order], energies[order], terms)
