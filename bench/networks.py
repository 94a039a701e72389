"""Pairs of networks to align, and their matchings' worth, worked out without any solver.

A folder holds, for each case, `CASE.a.edges.xz` and `CASE.b.edges.xz` with lines `u v`, or
`source target weight` if they are directed, and `CASE.truth.xz` with lines `node_of_a node_of_b`.
A connectome also has `CASE.a-to-b.edges.xz` and `CASE.b-to-a.edges.xz`, across the midline.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ugm_solver import Problem

from .instance import Indices, Reals


@dataclass(frozen=True)
class Pair:
    """A matching earns the products of the weights that it lays on each other."""

    name: str
    one: Any  # sparse; an undirected edge is listed once here
    two: Any  # and both ways round here
    truth: Indices  # rows (node, label)
    directed: bool = False
    unary: Reals | None = None

    @property
    def nodes(self) -> int:
        return int(self.one.shape[0])

    def problem(self) -> Problem:
        return Problem.from_networks(self.one, self.two, score="product", unary=self.unary)

    def earned(self, labels: Indices) -> float:
        assert len(set(labels)) == len(labels)
        return float((self.one * self.two[labels][:, labels]).sum())

    def true_labels(self) -> Indices:
        """If the truth names every node."""
        return np.asarray(self.truth[self.truth[:, 0].argsort(), 1])

    def right(self, labels: Indices) -> float:
        return float((labels[self.truth[:, 0]] == self.truth[:, 1]).mean())

    def seeds(self) -> Indices:
        """A tenth of the known pairs."""
        return np.random.default_rng(0).permutation(self.truth)[: len(self.truth) // 10]


def names(folder: Path) -> list[str]:
    return sorted(path.name.removesuffix(".truth.xz") for path in folder.glob("*.truth.xz"))


def _rows(folder: Path, name: str, part: str) -> Indices:
    return np.loadtxt(folder / f"{name}.{part}.xz", np.int64, ndmin=2)


def _matrix(edges: Indices, size: int) -> Any:
    weights = edges[:, 2] if edges.shape[1] == 3 else np.ones(len(edges))
    return sparse.csr_array((weights, tuple(edges[:, :2].T)), (size, size), np.float64)


def read(folder: Path, name: str) -> Pair:
    truth, a, b = (_rows(folder, name, part) for part in ("truth", "a.edges", "b.edges"))
    one, two = (
        _matrix(edges, 1 + max(edges[:, :2].max(), truth[:, k].max()))
        for k, edges in enumerate((a, b))
    )
    directed = a.shape[1] == 3
    return Pair(name, one, two if directed else two + two.T, truth, directed)


def guided(folder: Path, name: str, labels: Indices) -> Pair:
    """Side against side, with the edges across the midline as similarities under these labels."""
    sides = read(folder, name)
    there, back = (
        _matrix(_rows(folder, name, f"{way}.edges"), sides.nodes) for way in ("a-to-b", "b-to-a")
    )
    return replace(sides, unary=-(there[:, labels] @ back.T + back[labels].T @ there).toarray())


def shuffled_copy(nodes: int, edges: int, seed: int) -> Pair:
    """A random graph against itself in another order."""
    rng = np.random.default_rng(seed)
    ends = rng.permutation(np.transpose(np.triu_indices(nodes, 1)))[:edges]
    place = rng.permutation(nodes)
    one, two = (
        sparse.csr_array((np.ones(edges), tuple(own.T)), (nodes, nodes))
        for own in (ends, place[ends])
    )
    return Pair(f"{nodes} nodes, {edges} edges", one, two + two.T, np.c_[range(nodes), place])
