"""Runs functions against an earlier release of the solver, in a process of its own."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def _import_from(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    if not Path(import_module("ugm_solver").__path__[0]).is_relative_to(folder):
        raise ValueError(f"{folder} has no release; make one with pip install --target")


class Release:
    """A job is pickled, so it is a module's function or a `partial` of one. That module is imported
    with the release's `ugm_solver`, and must not import newer names from it at its top."""

    def __init__(self, process: Executor) -> None:
        self._process = process

    def run(self, job: Callable[[], T]) -> T:
        return self._process.submit(job).result()

    def in_turns(self, job: Callable[[], float], repeats: int = 3) -> tuple[float, float]:
        """The least seconds that the job reports here, and in the release."""
        times = [(job(), self.run(job)) for _ in range(repeats)]
        return min(own for own, _ in times), min(old for _, old in times)


@contextmanager
def release_in(folder: Path) -> Iterator[Release]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(_import_from, folder.resolve()).result()
        yield Release(process)
