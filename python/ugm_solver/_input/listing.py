"""Checks how many matchings a caller asks for."""

import math
from typing import Any

from .convert import not_negative, whole

MAX_MATCHINGS = 1_000_000
MAX_ENTRIES = 50_000_000  # labels in an answer; the search holds each a few times over


class Listing:
    """`k` and `within`. `weight` is how many labels' memory one of an answer's takes."""

    def __init__(self, k: Any, within: Any, weight: int = 1) -> None:
        if k is None and within is None:
            raise ValueError("give k, within or both, to say which matchings are wanted")
        self._k = None if k is None else positive("k", k)
        self._weight, self._limit = weight, MAX_MATCHINGS
        self.within = math.inf if within is None else not_negative("within", within)

    def count(self, n: int, m: int, whole_side: bool = False) -> int:
        """How many to search for. Without `k` it is one past the limit, for `check` to see."""
        self._limit = max(1, min(MAX_MATCHINGS, MAX_ENTRIES // max(n * self._weight, 1)))
        if self._k is None:
            return self._limit + 1
        if self._k > self._limit and _has_more(n, m, whole_side, self._limit):
            raise ValueError(
                f"k is too large: {self._k} matchings of {n} nodes would not fit in memory; "
                f"the limit is {self._limit}"
            )
        return min(self._k, self._limit)

    def check(self, result: object, count: int) -> None:
        if count > self._limit:
            error = ValueError(
                f"more than {self._limit} matchings lie within {self.within:g} of the optimum, "
                "which is the limit; give k. The first are this error's `result`"
            )
            error.result = result  # type: ignore[attr-defined]
            raise error


def positive(name: str, value: Any) -> int:
    if isinstance(value, bool) or (count := whole(name, value)) < 1:
        raise ValueError(f"{name} must be an integer from 1 up, not {value!r}")
    return count


def _has_more(n: int, m: int, whole_side: bool, limit: int) -> bool:
    """Whether n nodes and m labels may have more matchings than this."""
    few, many = sorted((n, m))
    if few > 12:
        return True
    sizes = [few] if whole_side else range(few + 1)
    return sum(math.comb(few, size) * math.perm(many, size) for size in sizes) > limit
