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
    """A `Result` whose `labels` have each first point's row in the second set, or -1.

    The pose and the bend are found by a heuristic, and the costs follow from them. `energy`,
    `lower_bound` and "optimal" speak of those costs alone.

    Attributes:
        transform: `transform(points)` takes points from the first set's space to the second's.
        mirrored: Whether the pose mirrors.
        evidence: The logarithm of how much likelier the sets are under the transform than
            unrelated. Below 4, nothing is matched.
        margin: The pose's lead in evidence over a wholly different one, or over none. Near 0, that
            fits as well. It is 0 too if the mirror image fits clearly better, but not decisively.
        confidence: For each point of the first set, the probability that its match is right. It is
            0 without one, and about a half at most if the margin is 0.
    """

    __module__ = "ugm_solver"

    transform: Transform = field(repr=False)
    mirrored: bool
    evidence: float
    margin: float
    confidence: NDArray[np.float64] = field(repr=False)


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
    """Matches two sets of points in 2-D or 3-D, in any order and pose.

    One set is laid on the other, and bent smoothly where the points show a bend. A match is then
    rewarded for lying within the noise, and for each neighbour that moves the same way. Either set
    may have outliers, and sets that fit no better than by chance get no matches. A point that is
    listed several times counts once for the pose, and its copies are matched to the other set's
    copies.

    Args:
        points1: (n, 2) or (n, 3), with at most 200,000 rows.
        points2: The other set, likewise.
        motion: What to search for: "rigid" (rotation and shift), "similarity" (scale as well),
            "affine", or "none" if the sets are roughly aligned already.
        mirror: By default, the mirror image is taken where it fits decisively better. With True it
            need only fit better, and with False it is never taken.
        candidates: How many of the nearest points a point may match. Six times n times its square
            may be 200 million.
        slack: How differently two neighbours may move, in median distances from a point to the
            next. By default, estimated.
        unmatched_cost: Higher gives more matches; a neighbour's support is worth up to 1. None
            matches the whole smaller side, even if the sets seem unrelated.
        time_limit: In seconds, for the whole call. The pose gets at most 70%. If it is cut short,
            it may be wrong, and the status is "time_limit".
        initial: Labels to start from.
        fixed: Maps points of the first set to their matches, or to -1. They also guide the pose.
        **options: Any other of `solve`.

    Returns:
        The matching, the transform, and how far to trust them.

    Raises:
        ValueError: A coordinate is not finite, the sets differ in dimension, an option is faulty,
            or the input is past a limit.
        InfeasibleError: No matching keeps the rules.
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
