"""What else is good: the next best matchings, and how sure each node's label is."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._input.convert import Reals, labeling
from ._input.listing import MAX_ENTRIES, Listing, positive
from ._input.options import Options, takes_options
from ._input.pace import OutOfTimeError
from ._result import NO_STATS, Answer, Stats, Status
from ._running.deadline import Deadline
from ._running.search import delivered, run
from ._solve import problem_for


@dataclass(frozen=True, eq=False)
class Matchings(Answer):
    """The best matchings that were found, the best first.

    Attributes:
        labels: A row for each matching, with the label of each node or -1.
        energies: The energy of each.
        lower_bound: No matching that is not listed has a lower energy.
        status: "optimal" if none is missing, and otherwise as for `Result`.
        seconds: Of the whole call.
        stats: What ran.
    """

    __module__ = "ugm_solver"

    labels: NDArray[np.int64] = field(repr=False)
    energies: Reals
    lower_bound: float
    status: Status
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)


@dataclass(frozen=True, eq=False)
class Margins(Answer):
    """For each node, how much dearer the best matching is in which it has another label.

    Attributes:
        labels: The matching that the margins are of.
        energy: Its energy.
        lower: (n,). No margin is below this.
        upper: (n,). Nor above this. The two meet, within the tolerance, once a margin is proven. It
            is `inf` if the node can have no other label.
        alternatives: (n, k), each node's likeliest other labels. The first is that of `upper`.
        extra: (n, k), how much dearer a matching with each alternative is. Where a node has no
            more, this is `inf` and the alternative is -1.
        status: "optimal" if every margin is proven, and otherwise as for `Result`.
        seconds: Of the whole call.
        stats: What ran.
    """

    __module__ = "ugm_solver"

    labels: NDArray[np.int64]
    energy: float
    lower: Reals
    upper: Reals
    alternatives: NDArray[np.int64] = field(repr=False)
    extra: Reals = field(repr=False)
    status: Status
    seconds: float
    stats: Stats = field(default=NO_STATS, repr=False)


@takes_options()
def best_matchings(
    costs: Any, k: int | None = None, *, within: float | None = None, **options: Any
) -> Matchings:
    """The k best matchings, or all that are nearly as good as the best. Give either or both.

    Args:
        costs: As for `solve`.
        k: At most so many. The limit is 1,000,000, and 50,000,000 labels in all.
        within: Only those whose energy is at most this much above the optimum.
        **options: Those of `solve`. `checkpoint` and `executor` serve only the search for the
            optimum. With no limit, the alternatives get the default amount of work anew.

    Returns:
        The matchings, or after a limit the best that were found.

    Raises:
        InfeasibleError: No matching exists.
        ValueError: An argument is faulty, or the list would be too long. If `within` alone reaches
            the limit, the error's `result` holds the first matchings.
        KeyboardInterrupt: Its `result` holds the best matchings so far, as does a `MemoryError`'s.
    """
    given, listing = Options(**options), Listing(k, within)
    deadline = Deadline(given.time_limit)
    try:
        problem = problem_for(costs, given, deadline)
    except OutOfTimeError as late:
        labels = np.empty((0, late.shape[0]), np.int64)
        return Matchings(labels, np.empty(0), -math.inf, "time_limit", deadline.elapsed())
    n, m = problem.shape
    whole_side = given.matches is None and problem._model.unmatched() is None
    arguments = problem._model, listing.count(n, m, whole_side), listing.within
    fields, error = run(_core.best_matchings, arguments, (n, m), given, deadline)
    fields["labels"] = fields["labels"].reshape(len(fields["energies"]), n)
    result = Matchings(**fields, seconds=deadline.elapsed())
    listing.check(result, len(result.energies))
    return delivered(result, error, given.verbose)


@takes_options()
def margins(costs: Any, labels: Any = None, *, k: int = 1, **options: Any) -> Margins:
    """For each node, how much dearer the best matching is in which it has another label.

    Args:
        costs: As for `solve`.
        labels: The matching that the margins are of; by default, the best. A margin is negative
            where a better matching gives the node another label.
        k: How many alternatives to give for each node. The limit is 50,000,000 in all.
        **options: As for `best_matchings`. With `max_iterations=0`, there is little more than the
            cheapest exchanges. With a `cutoff`, margins are proven only up to that energy.

    Returns:
        A lower and an upper bound on each margin, and the alternatives.

    Raises:
        InfeasibleError: No matching exists.
        ValueError: An argument is faulty, or `k` is too large.
        KeyboardInterrupt: Its `result` holds what is known so far, as does a `MemoryError`'s.
    """
    given, k = Options(**options), positive("k", k)
    deadline = Deadline(given.time_limit)
    try:
        problem = problem_for(costs, given, deadline)
    except OutOfTimeError as late:
        return _unknown(late.shape[0], k, deadline.elapsed())
    n, m = problem.shape
    _check_alternatives(n, k)
    chosen = None if labels is None else labeling("labels", labels, (n, m))
    fields, error = run(_core.margins, (problem._model, chosen, k), (n, m), given, deadline)
    for name in "alternatives", "extra":
        fields[name] = fields[name].reshape(n, k)
    return delivered(Margins(**fields, seconds=deadline.elapsed()), error, given.verbose)


def _check_alternatives(n: int, k: int) -> None:
    if max(n, 1) * k > MAX_ENTRIES:
        raise ValueError(
            f"k is too large: {k} alternatives for each of {n} nodes "
            f"are more than the limit of {MAX_ENTRIES} in all"
        )


def _unknown(n: int, k: int, seconds: float) -> Margins:
    _check_alternatives(n, k)
    none, far = np.full((n, k), -1, np.int64), np.full((n, k), math.inf)
    return Margins(none[:, 0], math.inf, -far[:, 0], far[:, 0], none, far, "time_limit", seconds)
