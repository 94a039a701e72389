"""A call's time limit, which covers its work in Python as well as the search."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import perf_counter as clock  # tests put a count of work in its place
from typing import TypeVar

import numpy as np

from .._input.convert import not_negative
from .._input.pace import OutOfTimeError, time_check
from .._result import Result

_Result = TypeVar("_Result", bound=Result)

INSTANT = 1e-4  # seconds; adding so few would only make small calls slower


class Deadline:
    """Make it first thing in a call. A limit of None never passes."""

    def __init__(self, time_limit: float | None = None, name: str = "time_limit") -> None:
        self._start = clock()
        self._limit = None if time_limit is None else not_negative(name, time_limit)

    def until(self, seconds: float | None) -> "Deadline":
        """Another limit on the same clock."""
        other = Deadline(seconds)
        other._start = self._start
        return other

    def elapsed(self) -> float:
        return clock() - self._start

    def left(self) -> float | None:
        """The `time_limit` for a solve that starts now."""
        return None if self._limit is None else max(0.0, self._limit - self.elapsed())

    def passed(self) -> bool:
        return self._limit is not None and self._limit < math.inf and self.elapsed() >= self._limit

    def check(self) -> None:
        if self.passed():
            raise OutOfTimeError

    def enforced(self) -> AbstractContextManager[None]:
        """Within this, long reading, converting and building raise `OutOfTimeError`."""
        if self._limit in (None, math.inf) and time_check.get() is None:
            return nullcontext()  # which is quicker, as small problems notice
        return self._enforcing()

    @contextmanager
    def _enforcing(self) -> Iterator[None]:
        token = time_check.set(self.check)
        try:
            yield
        finally:
            time_check.reset(token)


def unsolved(shape: tuple[int, int], seconds: float) -> Result:
    """The result when the time ran out before the problem was ready."""
    labels, history = np.full(shape[0], -1, np.int64), np.array([[seconds, -math.inf, math.inf]])
    return Result(labels, math.inf, -math.inf, "time_limit", 0, seconds, history, shape)


def delayed(result: _Result, before: float, seconds: float | None = None) -> _Result:
    """On the clock of a call that began so long `before` the search, and took `seconds` in all."""
    if before < INSTANT and seconds is None:
        return result
    history = result.history.copy()
    history[:, 0] += before
    history[-1, 0] = seconds = result.seconds + before if seconds is None else seconds
    return result._of(vars(result) | {"seconds": seconds, "history": history})
