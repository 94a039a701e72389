"""A call's time limit, which covers its work in Python as well as the search."""

import math
from time import perf_counter as clock  # tests put a count of work in its place

from .._input.convert import not_negative


class OutOfTimeError(Exception):
    """Leaves the preparations of a call, which then returns what it has as "time_limit"."""


class Deadline:
    """Make it first thing in a call. A limit of None never passes."""

    def __init__(self, time_limit: float | None = None, name: str = "time_limit") -> None:
        self._start = clock()
        self._limit = None if time_limit is None else not_negative(name, time_limit)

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
