"""Solves one problem."""

import inspect
import os
from typing import Any

import numpy as np

from . import _core
from ._input.convert import as_array, builder, is_sparse
from ._input.options import Options, takes_options
from ._input.pace import OutOfTimeError
from ._problem import Problem, read
from ._result import Found, Result
from ._running.deadline import Deadline, delayed, unsolved
from ._running.display import summary
from ._running.search import delivered, run


@takes_options(also=["proof"])
def solve(costs: Any, **options: Any) -> Result:
    """Finds the matching of least energy, and a lower bound that proves it.

    With no limit, it stops after a fixed amount of counted work, which takes about 6 s, or sooner
    if no proof is in reach. Without a `time_limit`, the same input and seed give the same answer on
    any number of threads. It releases the interpreter lock.

    Args:
        costs: A `Problem`, a path, an (n, m) matrix, or an (n, m, n, m) tensor Q whose energy is
            the sum of `Q[i, x[i], j, x[j]]` over all i and j, with i = j included.

    Keyword Args:
        time_limit: In seconds, for the whole call, reading included. `math.inf` runs until the
            optimum is proven.
        max_iterations: The most iterations of the relaxation, those in the search tree included.
        tolerance: The gap that counts as optimal, relative to an ordinary difference between two
            costs; 1e-6 by default. Where the costs are multiples of a unit, such as integers,
            "optimal" is exact.
        initial: A labeling to start from. The result is never worse.
        fixed: Maps nodes to the labels that they must take, or to -1.
        forbidden: Pairs (node, label) that are not taken. A label of -1 forbids staying unmatched.
        matches: How many nodes are matched: a number, or (least, most), of which either may be
            None. It replaces the rule that the whole smaller side is. Staying unmatched then costs
            the problem's `unmatched_cost`, or nothing.
        cutoff: Only an energy of at most this is wanted. Once the bound exceeds it, the status is
            "cutoff", and `labels` is the best that was seen, if any.
        method: "auto" by default. "gm", "amcf" and "amp" are the three kinds of message passing,
            and "two-sided" is a stronger bound. "semidefinite" is the strongest, for pair costs on
            up to 2,600 assignments; larger problems get "two-sided". Its path to the optimum may
            differ between processors. "gm" is refused if its tables exceed 2 GB.
        branch: Close the gap by branch and bound; True by default. Without it, "gm", "amcf" and
            "amp" are the published algorithms.
        tighten: Add triplet factors where the relaxation is loose; True by default.
        seed: For the randomised searches; 0 by default.
        callback: Gets a `Progress` at each improvement, and every 0.1 s. Returns True to stop.
        verbose: Show progress on standard error, and then what ran.
        threads: How many may share a long search. By default every core, or one for each of an
            executor's workers. A solve of a few milliseconds starts none.
        checkpoint: A file. The open search is saved there every minute and at any stop, and goes on
            from there if the file exists.
        executor: Any `concurrent.futures.Executor`, whose workers share this one search.
        proof: A file, which gets the matching and a proof of the bound for `python -m
            ugm_solver.check`. The result's bound and status are then those that the file proves.
            It is refused with ternary costs, `fixed`, `forbidden`, `matches` or `checkpoint`. Of
            the other functions, only `graph_edit_distance` and `common_subgraph` take it.

    Returns:
        The best matching that was found, with its bound and status. If the time runs out while a
            large input is read, no node is matched and the energy is `inf`.

    Raises:
        InfeasibleError: No matching exists, or none keeps the rules.
        ValueError: The costs or an option are faulty, or the checkpoint is another problem's.
        TypeError: An option is unknown.
        OSError: A file cannot be read or written.
        KeyboardInterrupt: Its `result` holds the best matching so far, as does a `MemoryError`'s.
    """
    given = Options(**options)
    deadline = Deadline(given.time_limit)
    if given.proof is not None:
        return delivered(*_with_proof(costs, given, deadline), given.verbose, summary)
    try:
        problem = problem_for(costs, given, deadline)
    except OutOfTimeError as late:
        return unsolved(late.shape, deadline.elapsed())
    return delivered(*_searched(problem, given, deadline), given.verbose, summary)


def _searched(
    problem: Problem, options: Options, deadline: Deadline
) -> tuple[Result, BaseException | None]:
    shape = problem.shape
    fields, error = run(_core.solve, (problem._model,), shape, options, deadline)
    fields["shape"] = shape
    return delayed(Result._of(fields), deadline.elapsed() - fields["seconds"]), error


def _with_proof(
    costs: Any, options: Options, deadline: Deadline
) -> tuple[Result, BaseException | None]:
    from ._proof.writer import Writer  # here, or `python -m` would load the checker twice

    writer, problem, error = Writer(options, deadline, costs), None, None
    try:
        problem = problem_for(costs, options, deadline)
        options.for_core(problem.shape)
        writer.take(problem._model)
    except OutOfTimeError as late:
        first = unsolved(problem.shape if problem else late.shape, deadline.elapsed())
    else:
        first, error = _searched(problem, options, writer.first_deadline())
    found = Found(first.labels.tolist(), first.energy, first.lower_bound, first.status, first.stats)
    found, error = writer.prove(found, error)
    history = np.vstack([first.history, [deadline.elapsed(), found.lower_bound, found.energy]])
    history[:, 1] = history[:, 1].clip(max=found.lower_bound)
    proven = found._asdict() | {"labels": np.array(found.labels, np.int64), "history": history}
    return Result._of(vars(first) | proven | {"seconds": history[-1, 0].item()}), error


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
