"""From matchings between pairs of graphs to one labeling per graph (Pachauri et al. 2013)."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._input.convert import labeling, whole
from .._problem import Problem
from .._solve import solve

Labels = NDArray[np.int64]
Reals = NDArray[np.float64]

_MAX_ENTRIES = 10**8  # all graphs' nodes times the universe's
_POWER_STEPS, _ROUNDS = 200, 20


def synchronise(
    matchings: Mapping[tuple[int, int], Any], sizes: Sequence[int], *, universe: int | None = None
) -> list[Labels]:
    """Labels each graph's nodes so that equal labels agree with the matchings as far as they can.

    Args:
        matchings: `matchings[i, j]` has, for each node of graph i, its match in graph j or -1.
            Pairs may be missing, and matches wrong.
        sizes: Each graph's number of nodes.
        universe: The number of labels. The default is the largest size.

    Returns:
        For each graph, its nodes' labels. A node that no match supports gets -1.
    """
    sizes = [whole(f"sizes[{k}]", size) for k, size in enumerate(sizes)]
    count = max(sizes, default=0) if universe is None else whole("universe", universe)
    if min([count, *sizes]) < 0:
        raise ValueError("sizes and universe must not be negative")
    if sum(sizes) * max(count, 1) > _MAX_ENTRIES:
        raise ValueError(f"the sum of sizes times the universe must be at most {_MAX_ENTRIES}")
    first = np.cumsum([0, *sizes])
    links = _links(matchings, sizes, first)
    labels = np.full(first[-1], -1)
    graph_of = np.repeat(np.arange(len(sizes)), sizes)
    group_of = _connected(graph_of[links], len(sizes))[graph_of]
    for group in np.unique(group_of[links[:, 0]]) if count else ():
        own = links[group_of[links[:, 0]] == group]
        nodes, renumbered = np.unique(own, return_inverse=True)
        labels[nodes] = _Group(renumbered.reshape(-1, 2), graph_of[nodes], count).labels()
    return [labels[first[k] : first[k + 1]] for k in range(len(sizes))]


def _links(matchings: Mapping[tuple[int, int], Any], sizes: list[int], first: Labels) -> Labels:
    """Every match in both directions, with nodes numbered through all graphs."""
    if not isinstance(matchings, Mapping):
        raise ValueError("matchings must map pairs of graphs to labelings, as in {(0, 1): [2, -1]}")
    found = [np.zeros((0, 2), np.int64)]
    for pair, given in matchings.items():
        if (
            np.shape(pair) != (2,)
            or pair[0] == pair[1]
            or any(k not in range(len(sizes)) for k in pair)
        ):
            raise ValueError(f"{pair!r} in matchings is not two of the {len(sizes)} graphs")
        i, j = map(int, pair)
        matched = np.array(labeling(f"matchings[{i}, {j}]", given, (sizes[i], sizes[j])), np.int64)
        nodes = np.flatnonzero(matched >= 0)
        found.append(np.column_stack([first[i] + nodes, first[j] + matched[nodes]]))
    links = np.concatenate(found)
    return np.concatenate([links, links[:, ::-1]])


def _connected(links: Labels, count: int) -> Labels:
    """For each vertex, the lowest one that links lead to."""
    lowest = np.arange(count)
    while True:
        before = lowest.copy()
        np.minimum.at(lowest, before[links[:, 0]], before[links[:, 1]])
        lowest = lowest[lowest]
        if (lowest == before).all():
            return lowest


class _Group:
    """Graphs that matches connect, and those of their nodes that have a match."""

    def __init__(self, links: Labels, graph_of: Labels, count: int) -> None:
        self.size, self.count = len(graph_of), min(count, len(graph_of))
        self.source, self.target = links[np.argsort(links[:, 0], kind="stable")].T
        self.starts = np.searchsorted(self.source, np.arange(self.size + 1))
        ends = np.r_[0, np.flatnonzero(np.diff(graph_of)) + 1, self.size]
        self.graphs = [slice(a, b) for a, b in pairwise(ends)]
        self.graph_of = np.repeat(np.arange(len(self.graphs)), np.diff(ends))

    def labels(self) -> Labels:
        rows = self._embedding()
        likeness = rows @ self._representatives(rows).T
        labels = np.concatenate([_best(likeness[graph]) for graph in self.graphs])
        for _ in range(_ROUNDS):  # each graph in turn takes the labels that its matches vote for
            before = labels.copy()
            for graph in self.graphs:
                labels[graph] = _best(self._votes(graph, labels) * (1 + 0.01 * likeness[graph]))
            if (labels == before).all() and not self._join_split_labels(labels):
                break
        return labels

    def _join_split_labels(self, labels: Labels) -> bool:
        """With labels to spare, one node's copies may share two. Those never meet in a graph, and
        are matched in most of the pairs of graphs that could match them."""
        has = np.zeros((len(self.graphs), self.count + 1))
        has[self.graph_of, labels] = 1
        around = [
            has[np.unique(self.graph_of[self.target[self._links_of(graph)]])].sum(0)
            for graph in self.graphs
        ]
        surplus = has.T @ around / -2
        np.add.at(surplus, (labels[self.source], labels[self.target]), 1)
        split, taken = ((surplus > 0) & (has.T @ has == 0))[:-1, :-1], set[int]()
        for kept, dropped in np.argwhere(split).tolist():
            if taken.isdisjoint((kept, dropped)):
                labels[labels == dropped] = kept
                taken |= {kept, dropped}
        return bool(taken)

    def _links_of(self, graph: slice) -> slice:
        return slice(self.starts[graph.start], self.starts[graph.stop])

    def _votes(self, graph: slice, labels: Labels) -> Reals:
        """For each of a graph's nodes, how many of its matches have each label."""
        own, votes = self._links_of(graph), np.zeros((graph.stop - graph.start, self.count + 1))
        np.add.at(votes, (self.source[own] - graph.start, labels[self.target[own]]), 1)
        return votes[:, :-1]

    def _spread_labels(self) -> Labels:
        """Breadth first from one graph. This is right if the matches are, however long the chain
        of graphs, which power iteration from a random start would take too long to cross."""
        labels, uses, order, seen = np.full(self.size, -1), np.ones(self.count + 1), [0], {0}
        for index in order:
            graph = self.graphs[index]
            labels[graph] = _best(self._votes(graph, labels) + 0.1 / uses[:-1])
            uses[labels[graph]] += 1
            reached = set(self.graph_of[self.target[self._links_of(graph)]].tolist()) - seen
            order += sorted(reached)
            seen |= reached
        return labels

    def _embedding(self) -> Reals:
        """Unit rows of the leading eigenvectors of the degree-normalised matrix of matches."""
        scale = 1 / np.sqrt(np.diff(self.starts))
        basis = np.random.default_rng(0).normal(0, 1e-3, (self.size, self.count))
        basis += (self._spread_labels()[:, None] == np.arange(self.count)) / scale[:, None]
        for _ in range(_POWER_STEPS):
            spread = [np.bincount(self.source, (scale * column)[self.target]) for column in basis.T]
            # Adding 1.1 times the identity makes every eigenvalue positive.
            basis, before = np.linalg.qr(1.1 * basis + (scale * spread).T)[0], basis
            if np.abs(basis - before @ (before.T @ basis)).max() < 1e-6:
                break
        return np.asarray(basis / (np.linalg.norm(basis, axis=1, keepdims=True) + 1e-12))

    def _representatives(self, rows: Reals) -> Reals:
        """One direction per label: rows that are far apart, moved to the middle of their likes."""
        rest, chosen = rows.copy(), []
        for _ in range(self.count):
            chosen.append(int((rest**2).sum(1).argmax()))
            direction = rest[chosen[-1]] / (np.linalg.norm(rest[chosen[-1]]) + 1e-12)
            rest -= np.outer(rest @ direction, direction)
        centres = rows[chosen]
        for _ in range(5):
            np.add.at(centres, (rows @ centres.T).argmax(1), rows)
            centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-12
        return centres


def _best(scores: Reals) -> Labels:
    """The matching of highest score, in which every score is above 0."""
    return solve(Problem(-scores, unmatched_cost=-1e-6)).labels
