"""Multi-graph matching: one labeling per graph, so that the matchings agree around every cycle."""

import math
import os
import time
from collections.abc import Iterator, Mapping

import numpy as np

from ._batch import solve_batch
from ._convert import Indices, not_negative, whole
from ._merging import Graphs, Labelings
from ._problem import Problem, read_multi
from ._result import MultiResult, Status
from ._synchronise import synchronise

_STARTS = 5
_MAX_SPECTRAL_WORK = 3_000_000  # per power step, so that all of them take a fraction of a second


def solve_multi(
    problems: Mapping[tuple[int, int], Problem] | str | os.PathLike[str],
    *,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> MultiResult:
    """Solves each pair, synchronises the matchings, and improves them by local search.

    Args:
        problems: A path, or for pairs (i, j) the problem whose nodes are graph i's and whose labels
            are graph j's. Every node must be free to stay unmatched. A missing pair costs nothing.
        time_limit: In seconds. Without one the answer is repeatable.
        seed: For the randomised searches.
        threads: For the pairs' solves; by default, every core.

    Raises:
        KeyboardInterrupt: On Ctrl-C. Its `result` attribute holds the best matchings so far.
    """
    start = time.perf_counter()
    seconds = math.inf if time_limit is None else not_negative("time_limit", time_limit)
    seed = whole("seed", seed) % 2**64
    if isinstance(problems, str | os.PathLike):
        problems = read_multi(problems)
    graphs = Graphs(problems, seed, start + seconds)
    best, bound = graphs.apart(), -math.inf
    least = graphs.energy(best)

    def result(status: Status) -> MultiResult:
        energy = graphs.energy(best)
        return MultiResult(_tidied(best), energy, bound, status, time.perf_counter() - start)

    try:
        share = seconds / 2 / max(len(problems), 1) if seconds < math.inf else None
        alone = solve_batch(problems.values(), threads=threads, seed=seed, time_limit=share)
        bound = _sum_below([pair.lower_bound for pair in alone])
        proven = all(pair.status == "optimal" for pair in alone)
        ideal = math.fsum(pair.energy for pair in alone) if proven else -math.inf
        matchings = {key: pair.labels for key, pair in zip(problems, alone, strict=True)}
        for labels in _starts(graphs, matchings):
            for energy, improved in graphs.descent(labels):
                if energy < least:
                    least, best = energy, improved
                if least <= ideal:
                    return result("optimal")
            if time.perf_counter() - start >= seconds:
                return result("time_limit")
    except KeyboardInterrupt as interrupt:
        interrupt.result = result("stopped")  # type: ignore[attr-defined]
        raise
    return result("stalled")


def _starts(graphs: Graphs, matchings: dict[tuple[int, int], Indices]) -> Iterator[Labelings]:
    """Synchronisation is dense and knows no time limit, so it is left out for large graphs."""
    universe, links = max(graphs.sizes, default=0), 2 * sum(map(len, matchings.values()))
    spectral = universe * (universe * sum(graphs.sizes) + 4 * links) <= _MAX_SPECTRAL_WORK
    if spectral:
        yield synchronise(matchings, graphs.sizes)
    for _ in range(_STARTS - spectral):
        yield graphs.built()


def _sum_below(values: list[float]) -> float:
    total = math.fsum(values)
    rounded_up = math.isfinite(total) and math.fsum([*values, -total]) < 0
    return math.nextafter(total, -math.inf) if rounded_up else total


def _tidied(labels: Labelings) -> Labelings:
    """Numbered from 0, with -1 for the nodes that are alone with their label."""
    uses = np.bincount(np.concatenate([np.zeros(0, np.int64), *labels]))
    number = np.where(uses > 1, np.cumsum(uses > 1) - 1, -1)
    return [number[own] for own in labels]
