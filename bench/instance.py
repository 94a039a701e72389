"""A benchmark instance as plain arrays, and its energy, worked out without any solver."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ugm_solver import Problem

Indices = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Instance:
    """As in a .dd file: only listed assignments are allowed, and staying unmatched is free."""

    family: str
    name: str
    shape: tuple[int, int]
    assignments: Indices  # rows (node, label)
    costs: Reals
    pairs: Indices  # rows (node, label, node, label)
    pair_costs: Reals
    graphs: tuple[Indices, Indices, Reals] | None = None  # the same pairs, for `from_graphs`

    @cached_property
    def unary(self) -> Any:
        """Dense if every assignment is allowed, as a user would hold it."""
        sparse = scipy.sparse.csr_array((self.costs, tuple(self.assignments.T)), self.shape)
        return sparse.toarray() if len(self.costs) == math.prod(self.shape) else sparse

    def problem(self) -> Problem:
        if self.graphs:
            return Problem.from_graphs(self.unary, *self.graphs, unmatched_cost=0)
        return Problem.from_terms(self.unary, self.pairs, self.pair_costs, unmatched_cost=0)

    def energy(self, labels: Indices) -> float:
        taken = labels[labels >= 0]
        chosen = labels[self.assignments[:, 0]] == self.assignments[:, 1]
        if not len(taken) == len(set(taken)) == chosen.sum():
            return math.inf
        paid = (labels[self.pairs[:, ::2]] == self.pairs[:, 1::2]).all(1)
        return math.fsum([*self.costs[chosen], *self.pair_costs[paid]])

    def renumbered(self, seed: int) -> tuple["Instance", Indices, Indices]:
        """The instance with nodes and labels shuffled, and the new number of each."""
        rng = np.random.default_rng(seed)
        node, label = rng.permutation(self.shape[0]), rng.permutation(self.shape[1])

        def moved(rows: Indices) -> Indices:
            both = np.stack([node[rows[:, ::2]], label[rows[:, 1::2]]], axis=2)
            return both.reshape(rows.shape)

        graphs = self.graphs and (node[self.graphs[0]], label[self.graphs[1]], self.graphs[2])
        assignments, pairs = moved(self.assignments), moved(self.pairs)
        return replace(self, assignments=assignments, pairs=pairs, graphs=graphs), node, label


@dataclass(frozen=True)
class Qap:
    """A QAPLIB instance: the sum of flow[i, j] * distance[p[i], p[j]] over a permutation p."""

    family: str
    name: str
    flow: Reals
    distance: Reals

    def problem(self) -> Problem:
        return Problem.from_qap(self.flow, self.distance)

    def energy(self, labels: Indices) -> float:
        if sorted(labels) != list(range(len(self.flow))):
            return math.inf
        return float((self.flow * self.distance[np.ix_(labels, labels)]).sum())

    def renumbered(self, seed: int) -> tuple["Qap", Indices, Indices]:
        rng = np.random.default_rng(seed)
        node, label = rng.permutation(len(self.flow)), rng.permutation(len(self.flow))
        rows, columns = np.argsort(node), np.argsort(label)
        flow, distance = self.flow[np.ix_(rows, rows)], self.distance[np.ix_(columns, columns)]
        return replace(self, flow=flow, distance=distance), node, label
