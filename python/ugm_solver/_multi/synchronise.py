"""From matchings between pairs of graphs to one labeling per graph (Pachauri et al. 2013)."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._input.convert import converted, labeling, whole
from .._input.pace import pieces
from .._problem import Problem
from .._solve import solve
from . import dense

Labels = NDArray[np.int64]
Reals = NDArray[np.float64]
# For each graph and each other one, rows of two matched nodes, numbered through all graphs.
Links = list[dict[int, Labels]]

_MAX_ENTRIES = 10**8  # all graphs' nodes times the universe's
_POWER_STEPS = 200  # at most, towards the eigenvectors
_ROUNDS = 20  # of voting, at most


def synchronise(
    matchings: Mapping[tuple[int, int], Any], sizes: Sequence[int], *, universe: int | None = None
) -> list[Labels]:
    """Labels each graph's nodes so that equal labels agree with the matchings as far as they can.

    This is a heuristic, and gives no bound. Labels mean nothing between graphs that no chain of
    matches connects.

    Args:
        matchings: `matchings[i, j]` has, for each node of graph i, its match in graph j or -1.
            Pairs may be missing, and matches wrong.
        sizes: Each graph's number of nodes.
        universe: The number of labels, by default the largest size. The time grows with its square,
            and its product with the sum of `sizes` may be 100 million.

    Returns:
        For each graph, its nodes' labels. A node that no match supports gets -1.

    Raises:
        ValueError: A matching does not fit the sizes, or they are past the limit.
    """
    sizes = [whole(f"sizes[{k}]", size) for k, size in enumerate(sizes)]
    count = max(sizes, default=0) if universe is None else whole("universe", universe)
    if min([count, *sizes]) < 0:
        raise ValueError("sizes and universe must not be negative")
    if sum(sizes) * max(count, 1) > _MAX_ENTRIES:
        raise ValueError(f"the sum of sizes times the universe must be at most {_MAX_ENTRIES}")
    first = np.cumsum([0, *sizes])
    links = _links(matchings, sizes, first)
    labels, number = np.full(first[-1], -1), np.full(first[-1], -1)
    for graphs in _connected(links) if count and any(links) else ():
        nodes, own, starts = [], [], [0]
        for graph in graphs:  # only the nodes that have a match take part
            matches = np.concatenate(list(links[graph].values()))
            matched, source = np.unique(matches[:, 0], return_inverse=True)
            number[matched] = starts[-1] + np.arange(len(matched))
            nodes.append(matched)
            own.append((source, matches[:, 1]))
            starts.append(starts[-1] + len(matched))
        group = _Group([(source, number[target]) for source, target in own], starts, count)
        labels[np.concatenate(nodes)] = group.labels()
    return [labels[first[k] : first[k + 1]] for k in range(len(sizes))]


def _links(matchings: Mapping[tuple[int, int], Any], sizes: list[int], first: Labels) -> Links:
    if not isinstance(matchings, Mapping):
        raise ValueError("matchings must map pairs of graphs to labelings, as in {(0, 1): [2, -1]}")
    links: Links = [{} for _ in sizes]
    for pair, given in matchings.items():
        if (
            np.shape(pair) != (2,)
            or pair[0] == pair[1]
            or any(k not in range(len(sizes)) for k in pair)
        ):
            raise ValueError(f"{pair!r} in matchings is not two of the {len(sizes)} graphs")
        i, j = map(int, pair)
        matched = np.array(labeling(f"matchings[{i}, {j}]", given, (sizes[i], sizes[j])), np.int64)
        if len(nodes := np.flatnonzero(matched >= 0)):
            found = np.column_stack([first[i] + nodes, first[j] + matched[nodes]])
            links[i][j] = np.concatenate([links[i][j], found]) if j in links[i] else found
            links[j][i] = links[i][j][:, ::-1]
    return links


def _adjacency(neighbours: Sequence[Collection[int]]) -> Any:
    from scipy.sparse import csr_array  # slow to load

    starts = np.cumsum([0, *map(len, neighbours)])
    columns = np.fromiter(chain.from_iterable(neighbours), np.int64)
    return csr_array((np.ones(len(columns)), columns, starts), (len(neighbours),) * 2)


def _connected(links: Links) -> list[list[int]]:
    """The groups of graphs that matches connect."""
    from scipy.sparse.csgraph import connected_components

    groups = defaultdict[int, list[int]](list)
    for graph, group in enumerate(connected_components(_adjacency(links), directed=False)[1]):
        if links[graph]:
            groups[group].append(graph)
    return list(groups.values())


class _Group:
    """Graphs that matches connect. Each has its matches as its own nodes and the group's."""

    def __init__(self, links: list[tuple[Labels, Labels]], starts: list[int], count: int) -> None:
        from scipy.sparse import csr_array  # slow to load

        self.size, self.count, self.links = starts[-1], min(count, starts[-1]), links
        self.graphs = [slice(a, b) for a, b in pairwise(starts)]
        self.graph_of = np.repeat(np.arange(len(links)), np.diff(starts))
        self.neighbours = [np.unique(self.graph_of[target]) for _, target in links]
        self.scale = 1 / np.sqrt(np.concatenate([np.bincount(source) for source, _ in links]))
        self.matrix = []  # of the matches, normalised by degree, in pieces of rows
        for graph, (source, target) in zip(self.graphs, links, strict=True):
            weights = self.scale[graph][source] * self.scale[target]
            own = csr_array((weights, (source, target)), (graph.stop - graph.start, self.size))
            for rows in pieces(own.shape[0], self.count * (2 + own.nnz / own.shape[0] / 4)):
                self.matrix.append((graph.start + rows.start, graph.start + rows.stop, own[rows]))

    def labels(self) -> Labels:
        rows = self._embedding()
        likeness = dense.times(rows, self._representatives(rows).T)
        labels = np.concatenate([_best(likeness[graph]) for graph in self.graphs])
        for _ in range(_ROUNDS):  # each graph in turn takes the labels that its matches vote for
            before = labels.copy()
            for index, graph in enumerate(self.graphs):
                votes = self._votes(index, labels)
                for own in dense.row_pieces(votes):
                    votes[own] *= 1 + 0.01 * likeness[graph][own]
                labels[graph] = _best(votes)
            if (labels == before).all() and not self._join_split_labels(labels):
                break
        return labels

    def _join_split_labels(self, labels: Labels) -> bool:
        """With labels to spare, one node's copies may share two. Those never meet in a graph, and
        are matched in most of the pairs of graphs that could match them."""
        has = np.zeros((len(self.graphs), self.count + 1))
        has[self.graph_of, labels] = 1
        around = np.array([has[others].sum(0) / -2 for others in self.neighbours])
        surplus, meetings = dense.inner(has, around), dense.inner(has, has)
        for graph, (source, target) in zip(self.graphs, self.links, strict=True):
            np.add.at(surplus, (labels[graph][source], labels[target]), 1)
        taken = set[int]()
        for kept in range(self.count):
            for dropped in np.flatnonzero((surplus[kept, :-1] > 0) & (meetings[kept, :-1] == 0)):
                if taken.isdisjoint((kept, dropped)):
                    labels[labels == dropped] = kept
                    taken |= {kept, int(dropped)}
        return bool(taken)

    def _votes(self, index: int, labels: Labels) -> Reals:
        """For each of a graph's nodes, how many of its matches have each label."""
        graph, (source, target) = self.graphs[index], self.links[index]
        votes = np.zeros((graph.stop - graph.start, self.count + 1))
        for own in pieces(len(source), min(self.count, 512)):  # each may touch a fresh page
            np.add.at(votes, (source[own], labels[target[own]]), 1)
        return votes[:, :-1]

    def _spread_labels(self) -> Labels:
        """Breadth first from one graph. This is right if the matches are, however long the chain
        of graphs, which power iteration from a random start would take too long to cross."""
        from scipy.sparse.csgraph import breadth_first_order

        labels, uses = np.full(self.size, -1), np.ones(self.count + 1)
        for index in breadth_first_order(_adjacency(self.neighbours), 0)[0]:
            graph, votes = self.graphs[index], self._votes(index, labels)
            for rows in dense.row_pieces(votes):
                votes[rows] += 0.1 / uses[:-1]
            labels[graph] = _best(votes)
            uses[labels[graph]] += 1
        return labels

    def _embedding(self) -> Reals:
        """Unit rows of the leading eigenvectors of the matrix of matches."""
        rng, labels = np.random.default_rng(0), self._spread_labels()
        basis, spare = np.empty((2, self.size, self.count))
        for rows in dense.row_pieces(basis):
            basis[rows] = rng.normal(0, 1e-3, basis[rows].shape)
            basis[rows] += (labels[rows, None] == np.arange(self.count)) / self.scale[rows, None]
        for _ in range(_POWER_STEPS):
            # Adding 1.1 times the identity makes every eigenvalue positive.
            for start, stop, matches in self.matrix:
                spare[start:stop] = 1.1 * basis[start:stop] + matches @ basis
            basis, spare = spare, basis
            dense.orthonormalise(basis)
            if dense.same_span(basis, spare, 1e-6):
                break
        dense.normalise_rows(basis)
        return np.asarray(basis)

    def _representatives(self, rows: Reals) -> Reals:
        """One direction per label: rows that are far apart, moved to the middle of their likes."""
        centres = rows[dense.far_apart(rows)]
        for _ in range(5):
            parts = list(dense.row_pieces(rows, self.count))
            nearest = [(rows[own] @ centres.T).argmax(1) for own in parts]
            for own, found in zip(parts, nearest, strict=True):
                np.add.at(centres, found, rows[own])
            dense.normalise_rows(centres)
        return centres


def _best(scores: Reals) -> Labels:
    """The matching of highest score, in which every score is above 0."""
    return solve(Problem(converted(scores, np.float64, -1), unmatched_cost=-1e-6)).labels
