"""Spreads a batch over an executor's workers, in chunks."""

import math
import pickle
import sys
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from .._input.options import check_executor, thread_count

Chunk = TypeVar("Chunk")
Place = TypeVar("Place")  # where a chunk's answer belongs
Answer = TypeVar("Answer")

_LEAST_CHUNKS = 256  # an executor does not tell its size, so even a small batch suits a large one
_PER_ROOT = 3  # Dask spends about 10 ms on a chunk, as long as 100 easy pairs of graphs take
_MAX_PENDING = 4096  # chunks under way; a scheduler slows down with many more
_MAX_PENDING_BYTES = 1 << 30  # of those chunks, which the executor keeps in memory
_WAKE_SECONDS = 0.1  # on Windows, Ctrl-C does not end a wait
_POOL_WAITING, _POOL_WAKE_SECONDS = 2, 0.005  # see _PendingInPool


class Workers:
    """The arguments that say where a batch runs. Without an executor, that is on threads here."""

    def __init__(self, executor: Executor | None, threads: int | None, chunksize: Any) -> None:
        check_executor(executor)
        if chunksize is not None and not (hasattr(chunksize, "__index__") and chunksize >= 1):
            raise ValueError(f"chunksize must be an integer from 1 up, not {chunksize!r}")
        self.executor = executor
        self.threads = thread_count(1 if threads is None and executor is not None else threads)
        self._chunksize = chunksize

    def chunksize(self, count: int) -> int:
        """In a large batch, both the cost of sending and the wait for the last chunk are small."""
        if self._chunksize is not None:
            return int(self._chunksize)
        return max(1, min(count // _LEAST_CHUNKS, _PER_ROOT * math.isqrt(count)))


def spread(
    executor: Executor,
    work: Callable[[Chunk], Answer],
    chunks: Iterable[tuple[Place, Chunk]],
    keep: Callable[[Place, Answer], None],
) -> None:
    """Runs `work(chunk)` on the workers, and `keep(place, answer)` here as the answers arrive.

    After an error or Ctrl-C, the answers that have arrived are kept and the rest is cancelled.
    """
    pending = _PendingInPool(keep) if is_process_pool(executor) else _Pending(keep)
    try:
        for place, chunk in chunks:
            # As bytes, a chunk has a known size, and Dask does not search it for futures.
            packed = pickle.dumps(chunk, pickle.HIGHEST_PROTOCOL)
            pending.add(
                executor.submit(run_chunk, work, packed, uuid.uuid4().hex), place, len(packed)
            )
            while pending.full() or pending.ready():
                pending.collect()
        while pending:
            pending.collect()
    finally:
        pending.abandon()


def is_process_pool(executor: Executor) -> bool:
    pools = sys.modules.get("concurrent.futures.process")
    return pools is not None and isinstance(executor, pools.ProcessPoolExecutor)


def run_chunk(work: Callable[[Any], Answer], packed: bytes, _unique: str) -> Answer:
    """Without the last argument, Dask would take equal chunks of different calls for one task."""
    return work(pickle.loads(packed))


class _Pending(Generic[Place, Answer]):
    _wake_seconds = _WAKE_SECONDS

    def __init__(self, keep: Callable[[Place, Answer], None]) -> None:
        self._keep = keep
        self._chunks: dict[Future[Answer], tuple[Place, int]] = {}
        self._ended: SimpleQueue[Future[Answer]] = SimpleQueue()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._chunks)

    def add(self, future: Future[Answer], place: Place, size: int) -> None:
        self._chunks[future] = place, size
        self._bytes += size
        future.add_done_callback(self._ended.put)

    def full(self) -> bool:
        return len(self) >= _MAX_PENDING or self._bytes >= _MAX_PENDING_BYTES

    def ready(self) -> bool:
        return not self._ended.empty()

    def collect(self) -> None:
        """Waits a little for a chunk to end, and keeps its answer or raises its error."""
        with suppress(Empty):
            future = self._ended.get(timeout=self._wake_seconds)
            place, size = self._chunks[future]
            self._keep(place, future.result())
            del self._chunks[future]
            self._bytes -= size

    def abandon(self) -> None:
        # The last first, so that no worker starts on a chunk that is about to be cancelled.
        for future, (place, _) in reversed(self._chunks.items()):
            if not future.done():
                self._cancel(future)
            elif not future.cancelled() and future.exception() is None:
                self._keep(place, future.result())

    def _cancel(self, future: Future[Answer]) -> None:
        future.cancel()


class _PendingInPool(_Pending[Place, Answer]):
    """When a worker dies, a `ProcessPoolExecutor` fails its futures one by one. Before Python 3.12,
    it never ends its other workers if one of those is cancelled, or if one is added meanwhile.
    So it gets few more chunks than it has started, and none is cancelled."""

    _wake_seconds = _POOL_WAKE_SECONDS

    def full(self) -> bool:
        waiting = sum(not (future.running() or future.done()) for future in self._chunks)
        return waiting >= _POOL_WAITING or super().full()

    def _cancel(self, future: Future[Answer]) -> None:
        pass
