"""What a comparison of graphs reports."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._result import NO_STATS, Answer, Stats, Status


class Edit(NamedTuple):
    """One step from the first graph to the second. Nodes and edges have their graph's names."""

    action: Literal["delete", "insert", "substitute"]
    part: Literal["node", "edge"]
    source: Any
    """In the first graph; None for an insertion."""
    target: Any
    """In the second graph; None for a deletion."""
    cost: float

    def __str__(self) -> str:
        names = " -> ".join(repr(name) for name in (self.source, self.target) if name is not None)
        return f"{self.action} {self.part} {names}: {self.cost:g}"


Edit.__module__ = "ugm_solver"


@dataclass(frozen=True, eq=False)
class EditDistance(Answer):
    """The cheapest edits that were found, and what is known of their quality."""

    __module__ = "ugm_solver"

    distance: float
    """The cost of `edits`; inf if every way that was found is forbidden."""
    lower_bound: float
    """No edits cost less."""
    status: Status
    mapping: dict[Any, Any] = field(repr=False)
    """From the nodes of the first graph that are kept to those of the second."""
    edits: list[Edit] = field(repr=False)
    """Without the substitutions that cost nothing."""
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)

    @property
    def gap(self) -> float:
        return 0.0 if self.distance == self.lower_bound else self.distance - self.lower_bound

    def __float__(self) -> float:
        return self.distance


@dataclass(frozen=True, eq=False)
class BestEdits:
    """The cheapest ways to edit one graph into the other, no two of them mirror images."""

    __module__ = "ugm_solver"

    results: list[EditDistance]
    """The cheapest first. The `lower_bound` of each holds for all edits but those before it."""
    lower_bound: float
    """No edits cost less, but for those listed and their mirror images."""
    status: Status
    """It is "optimal" if none is missing."""
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)


@dataclass(frozen=True, eq=False)
class EditDistances(Answer):
    """Matrices with a row for each of `graphs` and a column for each of `others`."""

    __module__ = "ugm_solver"

    distance: NDArray[np.float64]
    lower_bound: NDArray[np.float64]
    status: Status
    """That of the first pair that is neither proven nor past `upper_bound`. Without such a pair, it
    is "optimal" if all are proven, and otherwise "cutoff"."""
    proven: NDArray[np.bool_] = field(repr=False)
    """Where the status is "optimal"."""
    seconds: NDArray[np.float64] = field(repr=False)


@dataclass(frozen=True, eq=False)
class CommonSubgraph(Answer):
    """The largest subgraph that was found in both graphs, and how large one can be."""

    __module__ = "ugm_solver"

    mapping: dict[Any, Any]
    """From its nodes in the first graph, the fixed ones included, to those of the second."""
    edges: list[Any]
    """As the first graph names them."""
    upper_bound: int
    """No common subgraph has more edges, or with `induced` more nodes."""
    status: Status
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)
    smarts: str | None = field(default=None, repr=False)
    """Of two molecules: a pattern that matches both in RDKit."""


@dataclass(frozen=True, eq=False)
class Embeddings(Answer):
    """The places where a pattern was found in a graph."""

    __module__ = "ugm_solver"

    mappings: list[dict[Any, Any]]
    """Each from all the pattern's nodes to nodes of the target."""
    status: Status
    """It is "optimal" if there are as many as were asked for, or no others."""
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)
