"""What a solve reports."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Status: TypeAlias = Literal[
    "optimal", "time_limit", "iteration_limit", "stalled", "stopped", "cutoff"
]


_Answer = TypeVar("_Answer", bound="Answer")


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


class Answer:
    """A dataclass whose arrays cannot be written to, after unpickling too."""

    @classmethod
    def _of(cls: type[_Answer], record: dict[str, Any]) -> _Answer:
        """From all its fields, far faster than a frozen dataclass's own constructor."""
        answer = object.__new__(cls)
        answer.__dict__.update(record)
        if np.ndarray in map(type, record.values()):
            answer.__post_init__()
        return answer

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if type(value) is np.ndarray:
                value.setflags(write=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A field that an earlier release did not have gets its default."""
        known = fields(self)  # type: ignore[arg-type]
        self.__dict__.update({f.name: f.default for f in known if f.default is not MISSING} | state)
        self.__post_init__()


def roughly(seconds: float) -> str:
    """An estimate in words. Up to an hour it is in seconds, as a limit is."""
    if seconds >= 365 * 86400:
        return "over a year"
    length, unit = (1, "s") if seconds < 3600 else (3600, "h") if seconds < 2e5 else (86400, "days")
    return f"about {float(f'{seconds / length:.2g}'):g} {unit}"


@dataclass(frozen=True, eq=False)
class Stats(Answer):
    """What a search has done. A finder is an engine, a method, or "engine: method"."""

    __module__ = "ugm_solver"

    engines: dict[str, float] = field(default_factory=dict)
    """The seconds of each engine that ran, in the order in which they began."""
    subproblems: int = 0
    """How many were searched by branch and bound."""
    work: int = 0
    """As counted for the default limit. A unit takes about a nanosecond."""
    matching_by: str = ""
    """Who found the best matching."""
    bound_by: str = ""
    """Who found the lower bound."""
    proof_seconds: float | None = None
    """About the `time_limit` that a proof needs. None if there is a proof, or no estimate yet."""

    def __str__(self) -> str:
        parts = {
            "ran": ", ".join(f"{name} {took:.3f} s" for name, took in self.engines.items()),
            "subproblems": self.subproblems,
            "matching by": self.matching_by,
            "bound by": self.bound_by,
            "a proof needs": self.proof_seconds and roughly(self.proof_seconds),
        }
        return "; ".join(f"{name} {value}" for name, value in parts.items() if value)


NO_STATS = Stats()  # of an answer that no search has made, or that was pickled without them


@dataclass(frozen=True, eq=False)
class Result(Answer):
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
    stats: Stats = field(default=NO_STATS, repr=False, kw_only=True)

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
