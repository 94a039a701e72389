"""What a solve reports."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Status: TypeAlias = Literal[
    "optimal", "time_limit", "iteration_limit", "stalled", "stopped", "cutoff"
]


class InfeasibleError(ValueError):
    """No matching exists."""

    __module__ = "ugm_solver"


class Progress(NamedTuple):
    """The state of a running solve, as a callback gets it."""

    seconds: float
    lower_bound: float
    energy: float
    iterations: int

    @property
    def gap(self) -> float:
        return self.energy - self.lower_bound


@dataclass(frozen=True, eq=False)
class Result:
    """A matching and what is known of its quality."""

    __module__ = "ugm_solver"

    labels: NDArray[np.int64]
    """The label of each node, or -1."""
    energy: float
    """Of `labels`; inf if a limit came before any feasible matching."""
    lower_bound: float
    """No matching has a lower energy."""
    status: Status
    iterations: int
    seconds: float
    history: NDArray[np.float64] = field(repr=False)
    """Rows of (seconds, lower_bound, energy)."""
    shape: tuple[int, int] = field(repr=False)
    """The problem's numbers of nodes and of labels."""

    def __post_init__(self) -> None:
        self.labels.flags.writeable = self.history.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    @property
    def gap(self) -> float:
        """At most how much better the best matching is."""
        return self.energy - self.lower_bound

    def pairs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The matched nodes and their labels, like scipy's `row_ind` and `col_ind`."""
        nodes = np.flatnonzero(self.labels >= 0).astype(np.int64)
        return nodes, self.labels[nodes]

    def matrix(self) -> NDArray[np.int64]:
        """The matching as an (n, m) matrix of zeros and ones."""
        return np.asarray(self.labels[:, None] == np.arange(self.shape[1]), np.int64)


@dataclass(frozen=True, eq=False)
class MultiResult:
    """Cycle-consistent matchings, and what is known of their quality."""

    __module__ = "ugm_solver"

    labels: list[NDArray[np.int64]]
    """For each graph, a label per node. Nodes with equal labels match, and -1 matches nothing."""
    energy: float
    """The sum over all pairs of graphs."""
    lower_bound: float
    """The sum of the pairs' own bounds, which know nothing of cycles."""
    status: Status
    seconds: float
    overruled: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    """The pairs without a veto that got a match which their problem does not list."""

    @property
    def gap(self) -> float:
        return self.energy - self.lower_bound

    def matching(self, i: int, j: int) -> NDArray[np.int64]:
        """For each node of graph i, its match in graph j or -1."""
        return matching(self.labels[i], self.labels[j])


def matching(labels1: NDArray[np.int64], labels2: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each of the first nodes, the one of the second that has its label, or -1."""
    holder = np.full(max(labels1.max(initial=0), labels2.max(initial=0)) + 2, -1)
    holder[labels2] = np.arange(len(labels2))
    holder[-1] = -1
    return holder[labels1]
