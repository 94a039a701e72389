"""Solves many problems, on threads or on an executor's workers."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._input.convert import Indices, Reals, unstacked
from ._input.options import NAMES, as_pairs, options_for, takes_options, thread_count
from ._input.pace import OutOfTimeError
from ._problem import Problem
from ._result import InfeasibleError, Result, Stats
from ._running.callbacks import hook_for, on_main_thread
from ._running.chunks import Workers, spread
from ._running.deadline import Deadline, unsolved
from ._running.display import ProgressBar, summary
from ._running.memory import explained
from ._solve import as_problem

_Report: TypeAlias = Callable[[int], None] | None

_WITHOUT_RESULTS = NAMES - {"checkpoint", "executor", "verbose"}  # options that need no `Result`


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
    """Solves each problem as `solve` would, several at a time, without the interpreter lock.

    Args:
        problems: Anything that `solve` takes, or an array with the matrices stacked.
        threads: By default every core that the process may run on, or with an executor, one thread
            for each chunk.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's. It is left open. Its
            workers read the problems that are given as paths. At most 4,096 chunks, or 1 GB of
            them, are under way at a time.
        chunksize: How many problems a worker gets at once. By default a 256th of their number, and
            at most three times its square root.
        progress: Show a progress bar on standard error.
        **options: Those of `solve`, but for `checkpoint`. Limits apply to each problem, with its
            reading. A callback is called where its problem is solved.

    Returns:
        One result for each problem, in their order.

    Raises:
        InfeasibleError: A problem has no matching. The message has its index.
        ValueError: A problem or an option is faulty.
        KeyboardInterrupt: Like any exception that ends the solving, its `result` holds the results
            so far, with None for the problems that were not reached.
    """
    if isinstance(problems, str | os.PathLike | Problem):
        raise ValueError("problems must be a sequence of problems; use solve for a single one")
    workers, verbose = Workers(executor, threads, chunksize), options.pop("verbose", False)
    solver = _Solver(workers.threads, options)
    if executor is None:
        batch, results = solver.read(problems)
    else:
        items = solver.for_workers(problems)
        results = [None] * len(items)
    try:
        with ProgressBar(progress, len(results), "problems") as bar:

            def keep(first: int, answers: list[Result]) -> None:
                results[first : first + len(answers)] = answers
                bar.add(len(answers))

            if executor is None:
                solver.fill(results, batch, report=bar.reporter())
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


class Packed(NamedTuple):
    """Problems on two graphs each. Each array is flat, with one item's entries after another's."""

    shapes: Indices
    """For each item: its node costs' rows and columns, how many of each are not padding, and its
    two numbers of edges."""
    node_costs: Reals
    edge_costs: Reals
    edges1: Indices
    """An edge (-1, -1) is padding."""
    edges2: Indices
    prices: Reals | None
    """Of staying unmatched: one for all nodes, or one for each."""


def paid_costs(packed: Packed, **options: Any) -> tuple[Reals, Reals, Reals]:
    """How often the best matchings pay each node cost, each edge cost and each price.

    The options are those of `solve_batch`.
    """
    batch = _core.Batch()
    batch.add_packed(packed)
    if options.keys() <= _WITHOUT_RESULTS:
        solver = _Solver(thread_count(options.pop("threads", None)), options)
        solver.solve(batch)
        labels, energies = batch.matchings()
    else:
        results = solve_batch((Problem._of(batch.model(k)) for k in range(len(batch))), **options)
        labels = np.concatenate([result.labels for result in results])
        energies = np.array([result.energy for result in results])
    if energies[item := energies.argmax()] == math.inf:
        raise ValueError(f"the limit came before any matching was found (in item {item})")
    return _core.paid(packed, labels)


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

    def __call__(self, chunk: tuple[int, list[_Item | Path]]) -> list[Result]:
        first, items = chunk
        batch, results = self.read(items, first)
        self.fill(results, batch, first)
        return results

    def read(self, given: Iterable[Any], first: int = 0) -> tuple[_core.Batch, list[Any]]:
        """The problems, and a place for the result of each. Raises if one of them is bad."""
        batch, late, items = _core.Batch(), {}, iter(unstacked(given))
        while rest := batch.take(items, Problem):
            with _naming(first + len(batch)):
                problem, seconds = self._item(*rest)
            if isinstance(problem, Problem):
                batch.add(problem._model, seconds)
            else:
                late[len(batch)] = problem
                batch.add(None, 0)
        return batch, list(map(late.get, range(len(batch))))

    def for_workers(self, given: Iterable[Any]) -> list[_Item | Path]:
        """Raises if a problem is bad, or does not go with the options. Files are left unread."""
        items: list[_Item | Path] = []
        shapes: dict[tuple[int, int], int] = {}
        for index, costs in enumerate(unstacked(given)):
            if isinstance(costs, str | os.PathLike):
                items.append(Path(costs).absolute())  # a worker has its own working folder
                continue
            with _naming(index):
                items.append(item := self._item(costs))
            shapes.setdefault(item.problem.shape, index)
        self._checked(shapes)
        return items

    def _item(self, costs: Any) -> _Item:
        if isinstance(costs, _Item):
            return costs
        starts = self._options.get("initial") is not None
        deadline = Deadline(None if starts else self._options.get("time_limit"))
        try:
            return _Item(as_problem(costs, deadline), deadline.elapsed())
        except OutOfTimeError as late:
            return _Item(unsolved(late.shape, deadline.elapsed()), 0)

    def _checked(self, shapes: dict[tuple[int, int], int], first: int = 0) -> dict[str, Any] | None:
        """The options for the extension, which must suit each shape. That names its first item."""
        checked = None
        for shape, index in sorted(shapes.items(), key=lambda pair: pair[1]):
            with _naming(first + index):
                own = options_for(shape, **self._options)
            if own["matches"]:  # each shape caps the most by its own size
                own["matches"] = max(own["matches"], (checked or own)["matches"])
            checked = own
        return checked

    def solve(self, batch: _core.Batch, first: int = 0, report: _Report = None) -> None:
        if (options := self._checked(batch.shapes(), first)) is None:
            return
        hook = hook_for(self._callback, None)
        try:
            failure = batch.solve(options, hook, report, self._threads, on_main_thread(), first)
        except _core.Infeasible as infeasible:
            raise InfeasibleError(*infeasible.args) from None
        if failure is not None:
            raise failure

    def fill(
        self, results: list[Any], batch: _core.Batch, first: int = 0, report: _Report = None
    ) -> None:
        try:
            self.solve(batch, first, report)
        finally:
            batch.fill(results, Result, Stats)


@contextmanager
def _naming(index: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        kind = InfeasibleError if isinstance(error, InfeasibleError) else ValueError
        raise kind(f"{error} (in problems[{index}])") from None
