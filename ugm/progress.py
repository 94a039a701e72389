"""Shows how far a long phase is and how long it will still take, on a terminal or in a log."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TextIO, TypeVar

from tqdm import tqdm

T = TypeVar("T")

_FIRST_REPORT = 1.0  # seconds; a phase that ends sooner says nothing
_BETWEEN_LINES = 10.0  # seconds, in a log
_SPARSER = 0.05  # or this share of the time so far, so that a night's work fills no disk


def progress(
    items: Iterable[T], title: str, total: int | None = None, *, quiet: bool = False
) -> Iterator[T]:
    """The items, with a bar on a terminal. A file or a notebook gets a line now and then."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    if quiet:
        yield from items
    elif sys.stderr.isatty():
        yield from tqdm(items, title, total, leave=False, unit="", delay=_FIRST_REPORT)
    else:
        yield from _logged(items, title, total)


def say(line: str, stream: TextIO | None = None) -> None:
    """At once and above any bar, by default on the standard error stream."""
    tqdm.write(line, stream := stream or sys.stderr)
    stream.flush()


def _logged(items: Iterable[T], title: str, total: int | None) -> Iterator[T]:
    start, due = time.monotonic(), _FIRST_REPORT
    for done, item in enumerate(items, 1):
        yield item
        if (spent := time.monotonic() - start) < due:
            continue
        due = spent + max(_BETWEEN_LINES, _SPARSER * spent)
        if total is None or done > total:
            say(f"{title}: {done} in {tqdm.format_interval(spent)}")
        else:
            left = tqdm.format_interval(spent * (total - done) / done)
            say(f"{title}: {done} of {total} in {tqdm.format_interval(spent)}, {left} left")
