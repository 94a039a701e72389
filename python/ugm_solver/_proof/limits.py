"""What ends the search for a proof, and its reports to the user."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from .._input.options import Options
from .._input.pace import OutOfTimeError, time_check
from .._result import Found
from .._running.callbacks import hook_for
from .._running.deadline import Deadline
from .._running.display import ProgressLine
from ..check import MOST_BYTES
from .tree import Tree

_GRACE_SECONDS = 0.2  # after a stop during the first search, to prove some bound
_REPORT_SECONDS = 0.1
_WRITING_SECONDS = 1e-9  # per character of the proof
# Without a time limit: the work for an optimum that is known, and for any lesser bound.
_WORK_FOR_OPTIMUM, _WORK_FOR_BOUND = 60_000_000_000, 6_000_000_000
_MOST_CHARACTERS = MOST_BYTES // 2  # the last line may be long


class EndedError(Exception):
    """Its argument is the status."""


class Limits:
    """`interrupted` says that an exception has ended the first search."""

    def __init__(
        self, options: Options, deadline: Deadline, first: Found, interrupted: bool
    ) -> None:
        self.tree: Tree | None = None
        self._deadline, self._energy, self._interrupted = deadline, first.energy, interrupted
        self._line = ProgressLine() if options.verbose else None
        self._hook = hook_for(options.callback, self._line)
        stopped = interrupted or first.status == "stopped"
        self._due = deadline.elapsed() + (_GRACE_SECONDS if stopped else _REPORT_SECONDS)
        work = _WORK_FOR_OPTIMUM if first.status == "optimal" else _WORK_FOR_BOUND
        self._most_work = work if deadline.left() is None else math.inf

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Within this, `heed` checks them."""
        token = time_check.set(self._check)
        try:
            self._check()
            yield
        finally:
            time_check.reset(token)
            if self._line:
                self._line.clear()

    def _check(self) -> None:
        tree, left = self.tree, self._deadline.left()
        if left is not None and left <= (tree.characters * _WRITING_SECONDS if tree else 0):
            raise OutOfTimeError
        if tree and (tree.characters > _MOST_CHARACTERS or tree.work > self._most_work):
            raise EndedError("iteration_limit")
        if (now := self._deadline.elapsed()) >= self._due:
            self._due = now + _REPORT_SECONDS
            if self._interrupted or self._report(now):
                raise EndedError("stopped")

    def _report(self, now: float) -> bool:
        if self._hook is None:
            return False
        token = time_check.set(None)  # the callback may solve problems of its own
        try:
            if (tree := self.tree) is None:
                return self._hook(now, -math.inf, self._energy, 0, None)
            bound = tree.energy_at(tree.lowest_open())
            return self._hook(now, bound, float(tree.energy), tree.iterations, None)
        finally:
            time_check.reset(token)
