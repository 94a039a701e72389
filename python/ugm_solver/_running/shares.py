"""Carries the shares of one search to an executor's workers, and their reports back."""

import logging
import pickle
import uuid
from concurrent.futures import Executor, Future
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any, NamedTuple

from .. import _core
from .._input.options import thread_count
from .callbacks import hooks
from .chunks import is_process_pool

_WAIT_SECONDS = 0.02  # between two looks at the limits
_MOST_FAILURES = 3  # of one share, after which this process searches by itself
# An executor does not tell its size. It gets one more share at a time for each that has waited
# less than the first part of its running time, and one fewer for each that has waited the second.
_SHORT_WAIT, _LONG_WAIT = 0.25, 1.0
_SENDING_SECONDS = 0.03  # which do not count as waiting


class _Share(NamedTuple):
    number: int
    options: dict[str, Any]
    made: float  # by the clock
    failures: int = 0

    def options_now(self) -> dict[str, Any]:
        left = self.options["time_limit"] - (perf_counter() - self.made)
        return self.options | {"time_limit": max(0.0, left)}


class Shares:
    """The extension calls its methods. A share whose worker fails is sent again."""

    def __init__(self, executor: Executor) -> None:
        self.capacity = max(2, thread_count(None))
        self._executor: Executor | None = executor
        self._model = b""
        self._running: dict[Future[dict[str, Any]], _Share] = {}
        self._ended: SimpleQueue[Future[dict[str, Any]]] = SimpleQueue()
        self._at_home: list[_Share] = []

    def begin(self, model: _core.Model) -> None:
        self._model = pickle.dumps(model, pickle.HIGHEST_PROTOCOL)

    def submit(self, number: int, options: dict[str, Any]) -> None:
        self._send(_Share(number, options, perf_counter()))

    def wait(self) -> dict[str, Any] | None:
        if self._at_home:
            share = self._at_home.pop()
            report = search_share(self._model, pickle.dumps(share.options_now()))
            return report | {"share": share.number}
        try:
            future = self._ended.get(timeout=_WAIT_SECONDS)
        except Empty:
            return None
        share = self._running.pop(future)
        if failure := "it was cancelled" if future.cancelled() else future.exception():
            if share.failures + 1 >= _MOST_FAILURES:
                self._give_up(failure)
            self._send(share._replace(failures=share.failures + 1))
            return None
        report = future.result()
        self._adapt(perf_counter() - share.made, report["seconds"])
        return report | {"share": share.number}

    def abandon(self) -> None:
        # Before Python 3.12, a pool whose worker dies hangs if a future is cancelled meanwhile.
        if self._executor is not None and not is_process_pool(self._executor):
            for future in self._running:
                future.cancel()

    def _send(self, share: _Share) -> None:
        if self._executor is not None:
            # As bytes, Dask does not search them for futures. The last makes each task its own.
            arguments = self._model, pickle.dumps(share.options_now()), uuid.uuid4().hex
            try:
                future = self._executor.submit(search_share, *arguments)
            except Exception as failure:  # each kind of executor has its own for being broken
                self._give_up(failure)
            else:
                self._running[future] = share
                future.add_done_callback(self._ended.put)
                return
        self._at_home.append(share)

    def _give_up(self, failure: object) -> None:
        if self._executor is not None:
            message = "the executor has failed (%r), so the search goes on in this process"
            logging.getLogger("ugm_solver").warning(message, failure)
        self._executor, self.capacity = None, 1

    def _adapt(self, away: float, running: float) -> None:
        waited = away - running - _SENDING_SECONDS
        if self._executor is None:
            return
        if waited > _LONG_WAIT * running:
            self.capacity = max(2, self.capacity - 1)
        elif waited < _SHORT_WAIT * running and 2 * len(self._running) + 2 >= self.capacity:
            self.capacity += 1


def search_share(model: bytes, options: bytes, _unique: str = "") -> dict[str, Any]:
    """What a worker does."""
    start = perf_counter()
    saved: list[dict[str, Any]] = []
    result, error = _core.solve(
        pickle.loads(model), pickle.loads(options), hooks(save=saved.append)
    )
    if error is not None:
        raise error
    return {
        "left": saved[-1],
        "iterations": result["iterations"],
        "stats": result["stats"],
        "seconds": perf_counter() - start,
    }
