"""Shows the progress of a solve, or of a batch."""

import shutil
import sys
from collections.abc import Callable
from typing import Any

from .._result import MultiResult, Progress, Result, roughly


class ProgressLine:
    """One line on standard error: redrawn on a terminal, and repeated every second in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._due = 0.0
        self._drawn = 0

    def __call__(self, progress: Progress, proof_seconds: float | None = None) -> None:
        if progress.seconds < self._due:
            return
        self._due = progress.seconds + (0.1 if self._live else 1.0)
        line = _describe(progress)
        if proof_seconds is not None:
            line += f"  proof: {roughly(proof_seconds)}"
        if self._live:
            line = line[: shutil.get_terminal_size().columns - 1].ljust(self._drawn)
            self._drawn = len(line)
        print(line, end="\r" if self._live else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._drawn:
            print(" " * self._drawn, end="\r", file=sys.stderr, flush=True)


class ProgressBar:
    """Counts a batch's answers on standard error, if it is wanted."""

    def __init__(self, wanted: bool, total: int, unit: str) -> None:
        self._bar: Any = None
        if wanted:
            from tqdm import tqdm  # not before it is needed: importing the package stays quick

            self._bar = tqdm(total=total, unit=f" {unit}")

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._bar is not None:
            if error_type is None:
                self.add(self._bar.total - self._bar.n)
            self._bar.close()

    def add(self, count: int) -> None:
        if self._bar is not None:
            self._bar.update(count)

    def reporter(self, weight: int = 1) -> Callable[[int], None] | None:
        """Takes the number of answers from now on, each of which counts `weight` times."""
        if self._bar is None:
            return None
        before = self._bar.n
        return lambda count: self.add(before + weight * count - self._bar.n)


def summary(result: Result | MultiResult) -> str:
    return f"{result.status}  {_describe(result)}"


def _describe(progress: Progress | Result | MultiResult) -> str:
    return (
        f"energy {progress.energy:.10g}  bound {progress.lower_bound:.10g}  "
        f"gap {progress.gap:.3g}  {progress.seconds:.3f} s"
    )
