"""Solves one problem."""

import inspect
import os
from typing import Any

from . import _core
from ._input.convert import as_array, builder, is_sparse
from ._input.options import Options, takes_options
from ._input.pace import OutOfTimeError
from ._problem import Problem, read
from ._result import Result
from ._running.deadline import Deadline, delayed, unsolved
from ._running.display import summary
from ._running.search import delivered, run


@takes_options()
def solve(costs: Any, **options: Any) -> Result:
    """Finds the matching of least energy, and a lower bound that proves it.

    Args:
        costs: A `Problem`, a path, an (n, m) matrix, or an (n, m, n, m) tensor.
        method: "gm", "amcf", "amp", "two-sided" or "auto". With `branch=False`, the first three
            are the published algorithms.
        tighten: Add triplet factors where the relaxation is loose.
        branch: Close the remaining gap by branch and bound.
        time_limit: In seconds, for the whole call. With no limit at all, the solve ends after a
            fixed amount of work, or sooner if no proof is in reach, and the answer is repeatable.
            `math.inf` runs until the optimum is proven.
        max_iterations: The most sweeps of the relaxation, those in the search tree included.
        tolerance: The gap that counts as optimal, relative to an ordinary difference between two
            costs. Where the costs are multiples of a unit, such as integers, "optimal" is exact.
        initial: A labeling to start from. The result is never worse.
        fixed: Maps nodes to the labels they must take, or to -1.
        forbidden: Pairs (node, label) that are not taken. A label of -1 forbids staying unmatched.
        matches: How many nodes are matched: a number, or (least, most). It replaces the rule that
            the whole smaller side is.
        cutoff: Only an energy of at most this is wanted. Once the bound exceeds it, the status is
            "cutoff".
        seed: For the randomised searches.
        callback: Gets a `Progress` at each improvement, and every 0.1 s. Returns True to stop.
        verbose: Show progress on standard error, and then what ran.
        threads: How many may share a long search. None is every core, or one for each of an
            executor's workers. The answer is the same.
        checkpoint: A file. The open search is saved there every minute and at any stop, and goes
            on from there if the file exists.
        executor: Any `concurrent.futures.Executor`, whose workers share this one search.

    Raises:
        InfeasibleError: No matching exists.
        KeyboardInterrupt, MemoryError: Its `result` attribute holds the best matching so far.
    """
    given = Options(**options)
    deadline = Deadline(given.time_limit)
    try:
        problem = problem_for(costs, given, deadline)
    except OutOfTimeError as late:
        return unsolved(late.shape, deadline.elapsed())
    shape = problem.shape
    fields, error = run(_core.solve, (problem._model,), shape, given, deadline)
    fields["shape"] = shape
    result = delayed(Result._of(fields), deadline.elapsed() - fields["seconds"])
    return delivered(result, error, given.verbose, summary)


_SIGNATURE = inspect.signature(solve)
solve.__signature__ = _SIGNATURE.replace(  # type: ignore[attr-defined]
    parameters=[_SIGNATURE.parameters["costs"], *inspect.signature(Options).parameters.values()]
)


def problem_for(costs: Any, options: Options, deadline: Deadline) -> Problem:
    """A result is never worse than `initial` or a checkpoint, which need the whole problem."""
    starts = options.initial is not None or options.checkpoint is not None
    return as_problem(costs, Deadline() if starts else deadline)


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
