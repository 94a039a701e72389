"""What a comparison of graphs reports."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._result import NO_STATS, Answer, Stats, Status


class Edit(NamedTuple):
    """One step from the first graph to the second. Nodes and edges have their graph's names.

    Attributes:
        action: "delete", "insert" or "substitute".
        part: "node" or "edge".
        source: In the first graph; None for an insertion.
        target: In the second graph; None for a deletion.
        cost: Of this step.
    """

    action: Literal["delete", "insert", "substitute"]
    part: Literal["node", "edge"]
    source: Any
    target: Any
    cost: float

    def __str__(self) -> str:
        names = " -> ".join(repr(name) for name in (self.source, self.target) if name is not None)
        return f"{self.action} {self.part} {names}: {self.cost:g}"


Edit.__module__ = "ugm_solver"


@dataclass(frozen=True, eq=False)
class EditDistance(Answer):
    """The cheapest edits that were found. `float(result)` is their distance.

    Attributes:
        distance: The cost of `edits`; `inf` if every way that was found is forbidden.
        lower_bound: No edits cost less. With costs such as 0.1, which floats only approximate, its
            last digits may differ from the distance's even with a proof.
        status: As for `Result`.
        mapping: From the nodes of the first graph that are kept to those of the second.
        edits: In an order in which they can be carried out, without the free substitutions.
        seconds: Of the whole call.
        stats: What ran.
    """

    __module__ = "ugm_solver"

    distance: float
    lower_bound: float
    status: Status
    mapping: dict[Any, Any] = field(repr=False)
    edits: list[Edit] = field(repr=False)
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)

    @property
    def gap(self) -> float:
        """The distance less the bound."""
        return 0.0 if self.distance == self.lower_bound else self.distance - self.lower_bound

    def __float__(self) -> float:
        return self.distance


@dataclass(frozen=True, eq=False)
class BestEdits:
    """The cheapest ways to edit one graph into the other, no two of them mirror images.

    Attributes:
        results: The cheapest first. The `lower_bound` of each holds for all edits but those before
            it.
        lower_bound: No edits cost less, but for those listed and their mirror images.
        status: "optimal" if none is missing, and otherwise as for `Result`.
        seconds: Of the whole call.
        stats: What ran.
    """

    __module__ = "ugm_solver"

    results: list[EditDistance]
    lower_bound: float
    status: Status
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)


@dataclass(frozen=True, eq=False)
class EditDistances(Answer):
    """Matrices with a row for each of `graphs` and a column for each of `others`.

    Attributes:
        distance: The cost of the cheapest edits that were found.
        lower_bound: No edits cost less.
        status: That of the first pair that is neither proven nor past `upper_bound`. Without such a
            pair, it is "optimal" if all are proven, and otherwise "cutoff".
        proven: Where a pair's status is "optimal".
        seconds: Of each pair.
    """

    __module__ = "ugm_solver"

    distance: NDArray[np.float64]
    lower_bound: NDArray[np.float64]
    status: Status
    proven: NDArray[np.bool_] = field(repr=False)
    seconds: NDArray[np.float64] = field(repr=False)


@dataclass(frozen=True, eq=False)
class CommonSubgraph(Answer):
    """The largest subgraph that was found in both graphs, and how large one can be.

    Attributes:
        mapping: From its nodes in the first graph, the fixed ones included, to those of the second.
        edges: As the first graph names them.
        upper_bound: No common subgraph has more edges, or with `induced` more nodes.
        status: "optimal" if that bound is met, and otherwise as for `Result`.
        seconds: Of the whole call.
        stats: What ran.
        smarts: Of two molecules, a pattern that matches both in RDKit. It states the elements, the
            bonds' orders and the charges that both have, and is empty if nothing is shared. None
            for other graphs.
    """

    __module__ = "ugm_solver"

    mapping: dict[Any, Any]
    edges: list[Any]
    upper_bound: int
    status: Status
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)
    smarts: str | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Embeddings(Answer):
    """The places where a pattern was found in a graph.

    Attributes:
        mappings: Each from all the pattern's nodes to nodes of the target.
        status: "optimal" if there are as many as were asked for, or no others. Otherwise it names
            the limit, and an empty list proves nothing.
        seconds: Of the whole call.
        stats: What ran.
    """

    __module__ = "ugm_solver"

    mappings: list[dict[Any, Any]]
    status: Status
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)
