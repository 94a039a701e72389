"""Long preparations go piece by piece, so that Ctrl-C and a time limit can end them.

Python hears Ctrl-C only between two calls of NumPy or of the extension. So no call is given more
than a piece, and the extension calls `heed` as it works.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar

from .. import _core

PIECE = 1 << 20  # entries, which take a few milliseconds

# Raises once the time of the running call is up.
time_check: ContextVar[Callable[[], None] | None] = ContextVar("time_check", default=None)


class OutOfTimeError(Exception):
    """Leaves the preparations of a call, which then returns what it has as "time_limit"."""

    shape = (0, 0)
    """Of the problem that was being read, as far as it is known."""


def heed() -> None:
    if check := time_check.get():
        check()


def pieces(count: int, width: float = 1) -> Iterator[slice]:
    """Cuts `count` rows, each as much work as `width` entries. The first piece is always done."""
    step = max(1, int(PIECE / max(width, 1)))
    for start in range(0, count, step):
        if start:
            heed()
        yield slice(start, min(start + step, count))


_core.set_heed(heed)
