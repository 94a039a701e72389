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
    """No matching exists. It is a `ValueError`, and says why where it can."""

    __module__ = "ugm_solver"


class Progress(NamedTuple):
    """The state of a running solve, as a callback gets it.

    Attributes:
        seconds: Since the call began.
        lower_bound: No matching has a lower energy.
        energy: Of the best matching so far, or `inf`.
        iterations: Of the relaxation, so far.
    """

    seconds: float
    lower_bound: float
    energy: float
    iterations: int

    @property
    def gap(self) -> float:
        """The energy less the bound."""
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
    """What a search has done. `str(stats)` puts it in one line.

    Attributes:
        engines: The seconds of each engine that ran, in the order in which they began.
        subproblems: How many were searched by branch and bound.
        work: As counted for the default limit. A unit takes about a nanosecond.
        matching_by: Who found the best matching: an engine, a method, or "engine: method".
        bound_by: Who found the lower bound.
        proof_seconds: About the `time_limit` that a proof needs; give it three times that. None if
            there is a proof, or if the search was too short to tell.
    """

    __module__ = "ugm_solver"

    engines: dict[str, float] = field(default_factory=dict)
    subproblems: int = 0
    work: int = 0
    matching_by: str = ""
    bound_by: str = ""
    proof_seconds: float | None = None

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


class Found(NamedTuple):
    """What a search hands to a proof, and gets back. With an energy of inf, no labels count."""

    labels: list[int]
    energy: float
    lower_bound: float
    status: Status
    stats: Stats


@dataclass(frozen=True, eq=False)
class Result(Answer):
    """A matching and what is known of its quality. It is read-only, and can be pickled.

    Attributes:
        labels: The label of each node, or -1.
        energy: Of `labels`, from the costs as given; `inf` if a limit came before any matching.
        lower_bound: No matching has a lower energy, whatever the status. With integer costs it is
            an integer.
        status: "optimal" if the gap is closed. Otherwise "time_limit"; "iteration_limit" if
            `max_iterations` ran out or a solve without a limit gave up; "stalled" if the bound
            stopped rising without `branch`, or the tolerance is finer than the costs resolve;
            "stopped" by the callback or Ctrl-C; or "cutoff" if the bound is above `cutoff`.
        iterations: Of the relaxation, those in the search tree included.
        seconds: Of the whole call.
        history: Rows of (seconds, lower_bound, energy).
        shape: The problem's numbers of nodes and of labels.
        stats: What ran, and who found the matching and the bound.
    """

    __module__ = "ugm_solver"

    labels: NDArray[np.int64]
    energy: float
    lower_bound: float
    status: Status
    iterations: int
    seconds: float
    history: NDArray[np.float64] = field(repr=False)
    shape: tuple[int, int] = field(repr=False)
    stats: Stats = field(default=NO_STATS, repr=False, kw_only=True)

    @property
    def gap(self) -> float:
        """The energy less the bound: at most how much better the best matching is."""
        return self.energy - self.lower_bound

    def pairs(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The matches alone, like scipy's `row_ind` and `col_ind`.

        Returns:
            The matched nodes, and their labels.
        """
        nodes = np.flatnonzero(self.labels >= 0).astype(np.int64)
        return nodes, self.labels[nodes]

    def matrix(self) -> NDArray[np.int64]:
        """The matching as a matrix.

        Returns:
            (n, m), with 1 where a node takes a label and 0 elsewhere.
        """
        return np.asarray(self.labels[:, None] == np.arange(self.shape[1]), np.int64)


@dataclass(frozen=True, eq=False)
class MultiResult:
    """Matchings that agree around every cycle, and what is known of their quality.

    Attributes:
        labels: For each graph, a label per node. Nodes with equal labels match, and -1 matches
            nothing.
        energy: The sum over all pairs of graphs, with the prices of those that were overruled.
        lower_bound: The sum of the pairs' own bounds, which know nothing of cycles.
        status: "optimal" only if every pair is proven and the energy is the sum of their optima.
            Otherwise "stalled", "time_limit" or, after Ctrl-C, "stopped".
        seconds: Of the whole call.
        overruled: The pairs without a veto that got a match which their problem does not list.
    """

    __module__ = "ugm_solver"

    labels: list[NDArray[np.int64]]
    energy: float
    lower_bound: float
    status: Status
    seconds: float
    overruled: tuple[tuple[int, int], ...] = field(default=(), repr=False)

    @property
    def gap(self) -> float:
        """The energy less the bound."""
        return self.energy - self.lower_bound

    def matching(self, i: int, j: int) -> NDArray[np.int64]:
        """The matching between two of the graphs.

        Args:
            i: The number of one graph.
            j: That of another.

        Returns:
            For each node of graph i, its match in graph j or -1.

        Raises:
            IndexError: There is no such graph.
        """
        return matching(self.labels[i], self.labels[j])


def matching(labels1: NDArray[np.int64], labels2: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each of the first nodes, the one of the second that has its label, or -1."""
    holder = np.full(max(labels1.max(initial=0), labels2.max(initial=0)) + 2, -1)
    holder[labels2] = np.arange(len(labels2))
    holder[-1] = -1
    return holder[labels1]
