"""One proof on a simulated cluster: each share is really searched, and only the clock is not."""

import heapq
import math
import pickle
from time import process_time
from typing import Any

from ugm_solver import Problem, _core
from ugm_solver._input.options import Options
from ugm_solver._running.callbacks import hooks
from ugm_solver._running.shares import search_share

_LATENCY = 0.01  # seconds each way, as on Dask


class _Cluster:
    """Stands in for an executor's workers. The dealer's own CPU time passes on its clock too."""

    def __init__(self, workers: int) -> None:
        self.capacity = workers
        self.now = self.busy = 0.0
        self._model, self._left = b"", process_time()
        self._reports: list[tuple[float, int, dict[str, Any]]] = []

    def begin(self, model: _core.Model) -> None:
        self._model = pickle.dumps(model)

    def submit(self, number: int, options: dict[str, Any]) -> None:
        packed = pickle.dumps(options)
        start = process_time()
        self.now += start - self._left
        report = search_share(self._model, packed) | {"share": number}
        self._left = process_time()
        self.busy += self._left - start
        heapq.heappush(
            self._reports, (self.now + self._left - start + 2 * _LATENCY, number, report)
        )

    def wait(self) -> dict[str, Any]:
        back, _, report = heapq.heappop(self._reports)
        before, self._left = self._left, process_time()
        self.now = max(self.now + self._left - before, back)
        return report


def simulate(problem: Problem, workers: int) -> tuple[float, float, float]:
    """The energy that is proven, the seconds on the cluster's clock, and its workers' in all."""
    cluster = _Cluster(workers)
    options = Options(time_limit=math.inf, threads=1).for_core(problem.shape)
    result, error = _core.solve(problem._model, options, hooks(workers=cluster))
    if error is not None:
        raise error
    assert result["status"] == "optimal"
    return result["energy"], cluster.now, cluster.busy
