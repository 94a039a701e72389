"""Local search over several graphs' labelings.

Nodes with one label form a cluster. A move splits the graphs into two sides, which cuts the
clusters in two, and matches the halves anew. That is an ordinary problem for the solver.
"""

import math
import time
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._convert import Indices, Reals, whole
from ._problem import Problem
from ._result import matching
from ._solve import solve

Labelings: TypeAlias = list[Indices]
Side: TypeAlias = frozenset[int]  # of graphs

_MAX_GRAPHS = 500
# A move gets as many sweeps as visit this many terms, so that small ones are solved exactly.
_TERMS_PER_MOVE, _LEAST_SWEEPS = 20_000_000, 50


class _Pair:
    """A problem as rows (node, label, ...) and costs, relative to leaving every node unmatched."""

    def __init__(self, key: tuple[int, int], problem: Problem) -> None:
        self.problem, model = problem, problem._model
        prices = model.unmatched() if 0 not in problem.shape else np.zeros(problem.shape[0])
        if prices is None or not np.isfinite(prices).all():
            raise ValueError(f"the problem of graphs {key} needs a finite unmatched_cost")
        first, label, cost = model.candidates()
        node = np.repeat(np.arange(problem.shape[0]), np.diff(first))
        unary = np.column_stack([node, label]), cost - prices[node]
        self.terms = [unary, model.pairs(), model.triples()]


class Graphs:
    """The problems between pairs of graphs. Here every node has a label, if only its own."""

    def __init__(self, problems: Mapping[Any, Any], seed: int, deadline: float) -> None:
        self.sizes = _sizes(problems)
        self._pairs = {key: _Pair(key, problem) for key, problem in problems.items()}
        self._seed, self._random, self._deadline = seed, np.random.default_rng(seed), deadline
        self._failed: set[int] = set()  # moves, as hashes of the labelings and the sides

    def energy(self, labels: Labelings) -> float:
        return math.fsum(
            pair.problem.energy(matching(labels[i], labels[j]))
            for (i, j), pair in self._pairs.items()
        )

    def apart(self) -> Labelings:
        first = np.cumsum([0, *self.sizes])
        return [first[k] + np.arange(size) for k, size in enumerate(self.sizes)]

    def built(self) -> Labelings:
        """Adds the graphs one by one, in a random order."""
        labels, order = self.apart(), self._random.permutation(len(self.sizes)).tolist()
        for count in range(1, len(order)):
            labels = self._merged(labels, Side([order[count]]), Side(order[:count]))
        return labels

    def descent(self, labels: Labelings) -> Iterator[tuple[float, Labelings]]:
        """The start, which may hold -1 and forbidden matches, and then each improvement."""
        free = sum(self.sizes)
        labels = [np.where(a < 0, free + b, a) for a, b in zip(labels, self.apart(), strict=True)]
        labels, everyone = _renumbered(labels), frozenset(range(len(labels)))
        energy, before = self.energy(labels), math.nan
        yield energy, labels
        while energy != before:
            before = energy
            for side in self._sides():
                if time.perf_counter() >= self._deadline:
                    return
                sides = frozenset([side, everyone - side])
                if (move := hash((np.concatenate(labels).tobytes(), sides))) in self._failed:
                    continue
                moved = self._merged(labels, side, everyone - side)
                # A move leaves nothing forbidden between its sides, so a round repairs the start.
                if moved is not labels and (
                    (after := self.energy(moved)) < energy or energy == math.inf
                ):
                    labels, energy = moved, after
                    yield energy, labels
                else:
                    self._failed.add(move)

    def _sides(self) -> Iterator[Side]:
        """Each graph alone, and then as many random groups."""
        count = len(self.sizes)
        yield from (Side([graph]) for graph in self._random.permutation(count).tolist())
        for _ in range(count if count > 3 else 0):
            size = self._random.integers(2, count // 2 + 1)
            yield Side(self._random.permutation(count)[:size].tolist())

    def _merged(self, labels: Labelings, side: Side, other: Side) -> Labelings:
        """With a better matching between the two sides' clusters; else `labels` itself."""
        if (seconds := self._deadline - time.perf_counter()) <= 0 or not other:
            return labels
        own, theirs = (np.unique(np.concatenate([labels[g] for g in s])) for s in (side, other))
        cluster = {
            g: np.searchsorted(own if g in side else theirs, labels[g]) for g in side | other
        }
        problem = self._between(cluster, side, (len(own), len(theirs)))
        initial = matching(own, theirs)
        sweeps = max(_LEAST_SWEEPS, _TERMS_PER_MOVE // (1000 + sum(problem._model.sizes)))
        found = solve(
            problem, initial=initial, max_iterations=sweeps, time_limit=seconds, seed=self._seed
        ).labels
        if (found == initial).all():
            return labels
        unused = max(int(a.max(initial=0)) for a in labels) + 1 + np.arange(len(own))
        renamed = np.where(found < 0, unused, np.append(theirs, -1)[found])
        return _renumbered([renamed[cluster[g]] if g in side else a for g, a in enumerate(labels)])

    def _between(self, cluster: dict[int, Indices], side: Side, shape: tuple[int, int]) -> Problem:
        """Two clusters may match if all their nodes may, and pay what all those pay."""
        terms: list[list[tuple[Indices, Reals]]] = [
            [(np.zeros((0, 2 * order), np.int64), np.zeros(0))] for order in (1, 2, 3)
        ]
        linked = np.zeros((len(self.sizes),) * 2, bool)
        for (i, j), pair in self._pairs.items():
            if i not in cluster or j not in cluster or (i in side) == (j in side):
                continue
            linked[i, j] = linked[j, i] = True
            for listed, (rows, costs) in zip(terms, pair.terms, strict=True):
                ends = [cluster[i][rows[:, ::2]], cluster[j][rows[:, 1::2]]]
                moved = np.stack(ends if i in side else ends[::-1], axis=2)
                listed.append((moved.reshape(rows.shape), costs))
        (rows, costs), pairs, triples = (map(np.concatenate, zip(*t, strict=True)) for t in terms)

        keys, term, listings = np.unique(
            rows[:, 0] * shape[1] + rows[:, 1], return_inverse=True, return_counts=True
        )
        node, label = np.divmod(keys, max(shape[1], 1))
        members = [np.zeros((count, len(self.sizes)), np.float32) for count in shape]
        for graph, own in cluster.items():
            members[graph not in side][own, graph] = 1
        allowed = listings == ((members[0] @ linked)[node] * members[1][label]).sum(1)
        unary = np.where(allowed, np.bincount(term, costs), np.inf)
        first = np.searchsorted(node, np.arange(shape[0] + 1))
        builder = _core.Builder.sparse("costs", first, label, unary, shape[1], [0.0] * shape[0])
        builder.add_pairs(*pairs)
        builder.add_triples(*triples)
        return Problem._of(builder.finish())


def _renumbered(labels: Labelings) -> Labelings:
    """Each cluster is named after its first node, so equal clusterings have equal labels."""
    used, first = np.unique(np.concatenate([np.zeros(0, np.int64), *labels]), return_index=True)
    return [first[np.searchsorted(used, own)] for own in labels]


def _sizes(problems: Mapping[Any, Any]) -> list[int]:
    if not isinstance(problems, Mapping):
        raise ValueError("problems must be a path, or map pairs of graphs as in {(0, 1): problem}")
    sizes: dict[int, int] = {}
    for key, problem in problems.items():
        if not (isinstance(key, tuple) and len(key) == 2 and isinstance(problem, Problem)):
            raise ValueError(f"problems must map pairs of graphs to a Problem, unlike {key!r}")
        if key[::-1] in problems:
            raise ValueError(f"problems has {key} and {key[::-1]}; give two different graphs once")
        for graph, size in zip(key, problem.shape, strict=True):
            if not 0 <= whole("a graph's number", graph) < _MAX_GRAPHS:
                raise ValueError(f"graphs are numbered from 0 to {_MAX_GRAPHS - 1}, not {graph}")
            if sizes.setdefault(graph, size) != size:
                raise ValueError(
                    f"graph {graph} has {size} nodes in the problem of {key}, "
                    f"but {sizes[graph]} in an earlier one"
                )
    return [sizes.get(graph, 0) for graph in range(max(sizes, default=-1) + 1)]
