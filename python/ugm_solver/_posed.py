"""The last steps of a call that has searched for a pose: the solve, and each match's confidence."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ._alternatives import margins
from ._input.convert import Indices, Reals
from ._points.search import Verdict
from ._points.terms import Costs
from ._problem import Problem
from ._result import Result
from ._running.deadline import Deadline, delayed
from ._solve import solve

_Posed = TypeVar("_Posed", bound=Result)

_FEW = 2000  # points
_SOLVE_SHARE = 0.9  # of the time that is left; the rest is for the margins
_POSE_WEIGHT = 0.5  # of the pose's lead in evidence, in the logarithm of its odds
_CHANCES = 0.25, 1 - 1e-6  # nothing is known of smaller ones, and rounding decides larger ones


def in_time(deadline: Deadline, points: int, initial: Any) -> AbstractContextManager[None]:
    """For the pose and the costs. Those of few points are always finished, since the pose keeps its
    own limit and the rest is quick. So are any with an `initial`, which a result must match."""
    return (deadline if points > _FEW and initial is None else Deadline()).enforced()


def solved(
    costs: Costs,
    verdict: Verdict | None,
    report: Callable[[Result, Reals], _Posed],
    deadline: Deadline,
    options: dict[str, Any],
) -> _Posed:
    """What `report` makes of the solver's result and its nodes' confidences, with the times and the
    status of the whole call. There is no verdict if a set is empty."""
    problem, before = Problem._of(costs.model), deadline.elapsed()
    rules: dict[str, Any] = {name: options.get(name) for name in ("fixed", "forbidden", "matches")}

    def whole(result: Result, known: Reals) -> _Posed:
        sure = _confidence(costs, result.labels, known, verdict.margin if verdict else 0)
        if verdict and not verdict.complete and result.status in ("optimal", "cutoff"):
            result = replace(result, status="time_limit")
        return delayed(report(result, sure), before, deadline.elapsed())

    if (left := deadline.left()) is not None:
        options = options | {"time_limit": _SOLVE_SHARE * left}
        if all(options.get(name) is None for name in ("initial", "forbidden", "matches")):
            options["initial"] = costs.first_guess(options["fixed"])  # there may be no time left
    result, known = None, np.zeros(problem.shape[0])
    try:
        result = solve(problem, **options)
        if result.energy < np.inf and (result.labels >= 0).any() and not deadline.passed():
            rules |= {"max_iterations": 0, "threads": 1, "time_limit": deadline.left()}
            found = margins(problem, result.labels, **rules)
            known = known if found.status == "time_limit" else found.upper
    except (KeyboardInterrupt, MemoryError) as error:
        if result := result or getattr(error, "result", None):
            error.result = whole(result, known)  # type: ignore[union-attr]
        raise
    return whole(result, known)


def _confidence(costs: Costs, labels: Indices, known: Reals, pose_margin: float) -> Reals:
    """From each node's margin, its chance by the points' places alone, and the pose's margin."""
    bias, per_margin, per_log_odds = costs.calibration
    alone = np.clip(costs.chances * (costs.likeliest == labels), *_CHANCES)
    log_odds = bias + per_margin * known + per_log_odds * np.log(alone / (1 - alone))
    return np.where(labels >= 0, _chance(log_odds) * _chance(_POSE_WEIGHT * pose_margin), 0)


def _chance(log_odds: Reals | float) -> Reals:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
