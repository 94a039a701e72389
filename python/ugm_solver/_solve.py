"""Solves one problem."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from . import _core
from ._input.convert import as_array, builder, is_sparse
from ._input.options import options_for
from ._problem import Problem, read
from ._result import InfeasibleError, Result
from ._running.callbacks import Callback, hook_for, on_main_thread
from ._running.deadline import Deadline, OutOfTimeError, delayed, unsolved
from ._running.display import ProgressLine, summary


def solve(
    costs: Any,
    *,
    method: str = "auto",
    tighten: bool = True,
    branch: bool = True,
    time_limit: float | None = None,
    max_iterations: int | None = None,
    tolerance: float = 1e-6,
    initial: Any = None,
    fixed: Mapping[int, int] | None = None,
    seed: int = 0,
    callback: Callback | None = None,
    verbose: bool = False,
    threads: int | None = None,
) -> Result:
    """Finds the matching of least energy, and a lower bound that proves it.

    Args:
        costs: A `Problem`, a path, an (n, m) matrix, or an (n, m, n, m) tensor.
        method: "gm", "amcf", "amp", "two-sided" or "auto". With `branch=False`, the first three
            are the published algorithms.
        tighten: Add triplet factors where the relaxation is loose.
        branch: Close the remaining gap by branch and bound.
        time_limit: In seconds, for the whole call. With no limit at all, a fixed amount of work is
            the limit, and the answer is repeatable. `math.inf` runs until the optimum is proven.
        max_iterations: The most sweeps of the relaxation, those in the search tree included.
        tolerance: The gap that counts as optimal, relative to an ordinary difference between two
            costs. Where the costs are multiples of a unit, such as integers, "optimal" is exact.
        initial: A labeling to start from. The result is never worse.
        fixed: Maps nodes to the labels they must take, or to -1.
        seed: For the randomised searches.
        callback: Gets a `Progress` at each improvement, and every 0.1 s. Returns True to stop.
        verbose: Show progress on standard error.
        threads: How many may share a long search; None is every core. The answer is the same.

    Raises:
        InfeasibleError: No matching exists.
        KeyboardInterrupt: On Ctrl-C. Its `result` attribute holds the best matching so far.
    """
    deadline = Deadline(time_limit)
    try:
        # A result is never worse than `initial`, whose energy needs the whole problem.
        problem = as_problem(costs, deadline if initial is None else Deadline())
    except OutOfTimeError as late:
        return unsolved(late.shape, deadline.elapsed())
    before = deadline.elapsed()
    options = options_for(
        problem.shape,
        method=method,
        tighten=tighten,
        branch=branch,
        time_limit=deadline.left(),
        max_iterations=max_iterations,
        tolerance=tolerance,
        initial=initial,
        fixed=fixed,
        seed=seed,
        threads=threads,
    )
    line = ProgressLine() if verbose else None
    try:
        fields, error = _core.solve(
            problem._model, options, hook_for(callback, line, before), on_main_thread()
        )
    except _core.Infeasible as infeasible:
        raise InfeasibleError(*infeasible.args) from None
    finally:
        if line:
            line.clear()
    result = delayed(Result(*fields, problem.shape), before)
    if error is not None:
        if isinstance(error, KeyboardInterrupt):
            error.result = result  # type: ignore[attr-defined]
        raise error
    if verbose:
        print(summary(result), file=sys.stderr)
    return result


def as_problem(costs: Any, deadline: Deadline) -> Problem:
    """Raises `OutOfTimeError` if the deadline passes while a large input is read."""
    if isinstance(costs, Problem):
        return costs
    with deadline.enforced():
        if isinstance(costs, str | os.PathLike):
            return read(costs)
        try:
            return _of_array(costs)
        except OutOfTimeError as late:
            n, m = costs.shape[:2] if hasattr(costs, "shape") else (len(costs), len(costs[0]))
            late.shape = n, m
            raise


def _of_array(costs: Any) -> Problem:
    if not is_sparse(costs):
        costs = as_array("costs", costs)
        if costs.ndim == 4:
            return Problem._from_tensor(costs)
        if costs.ndim != 2 and costs.shape != (0,):
            raise ValueError(
                "costs must be a Problem, a path, an (n, m) matrix or an (n, m, n, m) tensor, "
                f"not an array of shape {costs.shape}"
            )
    return Problem._of(builder("unary", costs, None).finish())
