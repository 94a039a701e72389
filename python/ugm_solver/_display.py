"""Shows a solve's progress."""

import shutil
import sys

from ._result import MultiResult, Progress, Result


class ProgressLine:
    """One line on standard error: redrawn on a terminal, and repeated every second in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._due = 0.0
        self._drawn = 0

    def __call__(self, progress: Progress) -> None:
        if progress.seconds < self._due:
            return
        self._due = progress.seconds + (0.1 if self._live else 1.0)
        line = _describe(progress)
        if self._live:
            line = line[: shutil.get_terminal_size().columns - 1].ljust(self._drawn)
            self._drawn = len(line)
        print(line, end="\r" if self._live else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._drawn:
            print(" " * self._drawn, end="\r", file=sys.stderr, flush=True)


def summary(result: Result | MultiResult) -> str:
    return f"{result.status}  {_describe(result)}"


def _describe(progress: Progress | Result | MultiResult) -> str:
    return (
        f"energy {progress.energy:.10g}  bound {progress.lower_bound:.10g}  "
        f"gap {progress.gap:.3g}  {progress.seconds:.3f} s"
    )
