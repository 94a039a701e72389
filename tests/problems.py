"""Random problems, and their optima by enumeration. Nothing here calls the solver's own code."""

import itertools
import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ugm_solver import Problem


@dataclass
class Terms:
    unary: np.ndarray
    pairs: np.ndarray
    pair_costs: np.ndarray
    triples: np.ndarray
    triple_costs: np.ndarray
    unmatched: np.ndarray | None

    def problem(self):
        return Problem.from_terms(
            self.unary,
            self.pairs,
            self.pair_costs,
            self.triples,
            self.triple_costs,
            unmatched_cost=self.unmatched,
        )

    def changed(self, scale=1.0, offset=0.0):
        return replace(
            self,
            unary=self.unary * scale + offset,
            pair_costs=self.pair_costs * scale,
            triple_costs=self.triple_costs * scale,
            unmatched=None if self.unmatched is None else self.unmatched * scale + offset,
        )

    def matchings(self):
        n, m = self.unary.shape
        rows = np.zeros((1, 0), int)
        for _ in range(n):
            rows = np.vstack(
                [
                    np.c_[kept, np.full(len(kept), s)]
                    for s in range(-1, m)
                    for kept in [rows[(rows != s).all(1)] if s >= 0 else rows]
                ]
            )
        return rows if self.unmatched is not None else rows[(rows >= 0).sum(1) == min(n, m)]

    def paid(self, x):
        """One row per labeling, one column per cost that it may pay."""
        n = len(self.unary)
        table = np.c_[self.unary, np.zeros(n) if self.unmatched is None else self.unmatched]
        columns = [table[np.arange(n), x]]
        for rows, costs in (self.pairs, self.pair_costs), (self.triples, self.triple_costs):
            columns.append(np.where((x[:, rows[:, ::2]] == rows[:, 1::2]).all(2), costs, 0))
        return np.hstack(columns)

    def energy(self, labels):
        """Exact."""
        row = self.paid(np.asarray(labels)[None])[0]
        return sum(map(Fraction, row[row != 0])) if np.isfinite(row).all() else math.inf

    def optimum(self, fixed=None):
        """The exact least energy, and a labeling that has it."""
        x = self.matchings()
        for node, label in (fixed or {}).items():
            x = x[x[:, node] == label]
        paid = self.paid(x)
        feasible = np.isfinite(paid).all(1)
        if not feasible.any():
            return math.inf, None
        x, paid = x[feasible], paid[feasible]
        rough, error = paid.sum(1), 1e-14 * abs(paid).sum(1)
        near = x[rough - error <= (rough + error).min()]
        return min(((self.energy(labels), labels) for labels in near), key=lambda pair: pair[0])


def random_terms(seed, *, n=None, m=None, ternary=None, partial=None, forbid=None, whole=None):
    """Whatever is not given is drawn too: size, density, sign, ties and forbidden entries."""
    rng = np.random.default_rng(seed)

    def given(value, chance):
        drawn = rng.random() < chance
        return drawn if value is None else value

    n, m = n or int(rng.integers(2, 7)), m or int(rng.integers(2, 7))
    ternary, partial = given(ternary, 0.3), given(partial, 0.5)
    forbid, whole = given(forbid, 0.3), given(whole, 0.3)

    def costs(*shape, banned=0.0):
        values = rng.normal(rng.choice([-1, 0, 1]), 1, shape) * 2
        values = values.round() if whole else values
        return np.where(rng.random(shape) < banned * forbid, np.inf, values)

    def rows(order, share):
        density = rng.choice([0.1, 0.4, 1.0]) / (order - 1) ** 2
        chosen = [
            np.ravel(list(zip(nodes, labels, strict=True)))
            for nodes in itertools.combinations(rng.permutation(n), order)
            if rng.random() < share
            for labels in np.argwhere(rng.random((m,) * order) < density)
        ]
        return np.array(chosen, int).reshape(-1, 2 * order)

    pairs, triples = rows(2, rng.choice([0.3, 0.7, 1.0])), rows(3, 0.3 * ternary)
    return Terms(
        costs(n, m, banned=0.25),
        pairs,
        costs(len(pairs), banned=0.15),
        triples,
        costs(len(triples), banned=0.1),
        costs(n, banned=0.2) if partial else None,
    )


def hard_problem(n=30, seed=0):
    """A random QAP as plain terms: no solver proves it in the time of a test."""
    rng = np.random.default_rng(seed)
    edges = np.array(list(itertools.combinations(range(n), 2)))
    return Problem(rng.random((n, n)), edges, rng.random((len(edges), n, n)))


def sparse_terms(seed, n, candidates, degree, *, groups=1, ternary=0, partial=False):
    """Frustrated tables on a sparse graph, in `groups` parts that share nothing."""
    rng = np.random.default_rng(seed)
    unary = np.full((groups * n, groups * n), np.inf)
    rows = {2: [], 3: []}
    for base in range(0, groups * n, n):
        allowed = [{i, *rng.choice(n, candidates - 1, replace=False)} for i in range(n)]
        for i, labels in enumerate(allowed):
            unary[base + i, base + np.array(sorted(labels))] = rng.random(len(labels))
        for order, count in (2, n * degree // 2), (3, ternary):
            for _ in range(count):
                nodes = rng.choice(n, order, replace=False)
                for labels in itertools.product(*(sorted(allowed[i]) for i in nodes)):
                    if len(set(labels)) == order and rng.random() < 2.4 / order**2:
                        rows[order].append(base + np.c_[nodes, labels].ravel())
    pairs, triples = (np.array(rows[k], int).reshape(-1, 2 * k) for k in (2, 3))
    prices = np.full(groups * n, 0.7) if partial else None
    return Terms(
        unary, pairs, rng.normal(size=len(pairs)), triples, rng.normal(size=len(triples)), prices
    )
