"""Matches two point sets, and tells how one lies on the other and how well."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._input.convert import labeling
from ._input.options import Options, fixed_pairs, takes_options
from ._input.pace import OutOfTimeError
from ._points import two_sets
from ._points.transform import Transform
from ._posed import in_time, solved
from ._result import Result
from ._running.deadline import Deadline, unsolved


@dataclass(frozen=True, eq=False)
class PointMatching(Result):
    """`labels` has, for each point of the first set, its match in the second or -1.

    The pose and the bend are found by a heuristic, and the costs follow from them. `energy`,
    `lower_bound` and "optimal" speak of those costs alone. `evidence` and `margin` say how far to
    trust the pose.
    """

    __module__ = "ugm_solver"

    transform: Transform = field(repr=False)
    """`transform(points)` takes points from the first set's space to the second's."""
    mirrored: bool
    evidence: float
    """The logarithm of how much likelier the sets are under the transform than unrelated."""
    margin: float
    """The pose's lead in evidence over a wholly different one. Near 0, that fits as well."""
    confidence: NDArray[np.float64] = field(repr=False)
    """For each point of the first set, how likely its match is right. It is 0 without one."""


@takes_options()
def match_points(
    points1: Any,
    points2: Any,
    *,
    motion: str = "rigid",
    mirror: bool | None = None,
    candidates: int = 10,
    slack: float | None = None,
    unmatched_cost: Any = 0,
    time_limit: float | None = None,
    initial: Any = None,
    fixed: Mapping[int, int] | None = None,
    **options: Any,
) -> PointMatching:
    """Matches two sets of up to 200,000 points in 2-D or 3-D, in any order and pose.

    Either set may have outliers. Sets that fit no better than by chance get no matches.

    Args:
        motion, mirror, candidates, slack, unmatched_cost: As for `Problem.from_points`.
        time_limit: In seconds, for the whole call.
        initial: Labels to start from.
        fixed: Maps points of the first set to their matches, or to -1. They also guide the pose.
        options: Any other of `solve`.
    """
    deadline = Deadline(time_limit)
    request = two_sets.Request.checked(
        points1, points2, motion, mirror, candidates, slack, unmatched_cost
    )
    shape = request.shape
    Options(**options).for_core(shape)  # a bad option is refused before the search
    held = dict([] if fixed is None else fixed_pairs(fixed, shape))
    pinned = np.full(shape[0], -1, np.int64)
    pinned[list(held)] = list(held.values())
    wanted = [pinned] if held else []
    if initial is not None:
        wanted.append(initial := np.array(labeling("initial", initial, shape), np.int64))

    transform = Transform.identity(max(request.first.shape[1], request.second.shape[1], 2))
    verdict = None

    def matching(result: Result, sure: NDArray[np.float64]) -> PointMatching:
        mirrored = transform._pose.hand < 0
        return PointMatching(
            **vars(result),
            transform=transform,
            mirrored=mirrored,
            evidence=verdict.evidence if verdict else 0.0,
            margin=verdict.margin if verdict else 0.0,
            confidence=sure,
        )

    try:
        with in_time(deadline, max(shape), initial):
            if 0 in shape:
                costs = request.without_costs()
            else:
                pairs = np.c_[np.arange(shape[0]), pinned][pinned >= 0]
                overlay = request.overlay(pairs, deadline)
                transform, verdict = overlay.transform, overlay.verdict
                costs = two_sets.costs_of(request, overlay, wanted)
    except OutOfTimeError:
        return matching(unsolved(shape, deadline.elapsed()), np.zeros(shape[0]))
    options |= {"initial": initial, "fixed": held}
    return solved(costs, verdict, matching, deadline, options)
