"""Solves many problems, on threads or on an executor's workers."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple

from . import _core
from ._input.options import as_pairs, options_for, takes_options
from ._input.pace import OutOfTimeError
from ._problem import Problem
from ._result import InfeasibleError, Result, Stats
from ._running.callbacks import hook_for, on_main_thread
from ._running.chunks import Workers, spread
from ._running.deadline import Deadline, unsolved
from ._running.display import ProgressBar, summary
from ._running.memory import explained
from ._solve import as_problem


@takes_options(but=["checkpoint"])
def solve_batch(
    problems: Iterable[Any],
    *,
    threads: int | None = None,
    executor: Executor | None = None,
    chunksize: int | None = None,
    progress: bool = False,
    **options: Any,
) -> list[Result]:
    """Solves each problem as `solve` would with these options, several at a time.

    Limits apply to each problem, with its reading. A callback is called where it is solved.

    Args:
        threads: None is every core that the process may run on, or with an executor, one thread
            for each chunk.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's. Its workers read the
            problems that are given as paths.
        chunksize: How many problems an executor gets at once. By default it suits their number.
        progress: Show a progress bar on standard error.

    An exception that ends the solving, Ctrl-C included, has the results so far in its `result`
    attribute, with None for the problems that were not reached.
    """
    if isinstance(problems, str | os.PathLike | Problem):
        raise ValueError("problems must be a sequence of problems; use solve for a single one")
    workers, verbose = Workers(executor, threads, chunksize), options.pop("verbose", False)
    solver = _Solver(workers.threads, options)
    items = solver.checked(problems, keep_paths=executor is not None)
    results: list[Any] = [None] * len(items)
    try:
        with ProgressBar(progress, len(items), "problems") as bar:

            def keep(first: int, answers: list[Result | None]) -> None:
                results[first : first + len(answers)] = answers
                bar.add(len(answers))

            if executor is None:
                solver.fill(results, items, 0, bar.reporter())
            else:
                size = workers.chunksize(len(items))
                chunks = ((k, (k, items[k : k + size])) for k in range(0, len(items), size))
                spread(executor, solver, chunks, keep)
    except BaseException as error:
        error.result = results  # type: ignore[attr-defined]
        explained(error)
        raise
    if verbose:
        for index, result in enumerate(results):
            print(f"problems[{index}]: {summary(result)}", file=sys.stderr)
    return results


class _Item(NamedTuple):
    problem: Problem | Result  # the result, if the time ran out while it was read
    seconds: float  # that the reading took


class _Solver:
    """A batch's options. A worker calls it on a chunk: its first index, and its problems."""

    def __init__(self, threads: int, options: dict[str, Any]) -> None:
        self._threads, self._options = threads, dict(options)
        self._callback = self._options.pop("callback", None)
        hook_for(self._callback, None)
        if options.get("forbidden") is not None:  # it is read once for each shape
            self._options["forbidden"] = as_pairs(options["forbidden"])

    def __call__(self, chunk: tuple[int, list[_Item | Path]]) -> list[Result | None]:
        first, items = chunk
        results: list[Result | None] = [None] * len(items)
        self.fill(results, self.checked(items, first), first, None)
        return results

    def checked(self, given: Iterable[Any], first: int = 0, keep_paths: bool = False) -> list[Any]:
        """The problems. Raises if one of them is bad, or does not go with the options."""
        items: list[_Item | Path] = []
        shapes = set()
        for index, costs in enumerate(given, first):
            if keep_paths and isinstance(costs, str | os.PathLike):
                items.append(Path(costs).absolute())  # a worker has its own working folder
                continue
            try:
                items.append(item := costs if isinstance(costs, _Item) else self._read(costs))
                if isinstance(item.problem, Problem) and item.problem.shape not in shapes:
                    options_for(item.problem.shape, **self._options)
                    shapes.add(item.problem.shape)
            except ValueError as error:
                kind = InfeasibleError if isinstance(error, InfeasibleError) else ValueError
                raise kind(f"{error} (in problems[{index}])") from None
        return items

    def _read(self, costs: Any) -> _Item:
        if isinstance(costs, Problem):
            return _Item(costs, 0)
        starts = self._options.get("initial") is not None
        deadline = Deadline(None if starts else self._options.get("time_limit"))
        try:
            return _Item(as_problem(costs, deadline), deadline.elapsed())
        except OutOfTimeError as late:
            return _Item(unsolved(late.shape, deadline.elapsed()), 0)

    def fill(
        self,
        results: list[Result | None],
        items: list[_Item],
        first: int,
        report: Callable[[int], None] | None,
    ) -> None:
        problems: dict[int, Problem] = {}
        for k, item in enumerate(items):
            if isinstance(item.problem, Problem):
                problems[k] = item.problem
            else:
                results[k] = item.problem
        if not problems:
            return
        answers: list[dict[str, Any] | None] = []
        try:
            failure = _core.solve_many(
                [(own._model, first + k, items[k].seconds) for k, own in problems.items()],
                options_for(problems[min(problems)].shape, **self._options),
                hook_for(self._callback, None),
                report,
                self._threads,
                on_main_thread(),
                answers,
            )
        except _core.Infeasible as infeasible:
            raise InfeasibleError(*infeasible.args) from None
        finally:
            for k, fields in zip(problems, answers, strict=False):
                if fields:
                    fields["stats"], fields["shape"] = Stats._of(fields["stats"]), problems[k].shape
                    results[k] = Result._of(fields)
        if failure is not None:
            raise failure
