"""Multi-graph matching: one labeling per graph, so that the matchings agree around every cycle."""

import math
import os
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any, get_args

import numpy as np

from .. import _core
from .._input.convert import Indices, whole
from .._input.options import options_for
from .._input.pace import OutOfTimeError
from .._problem import Problem, read_multi
from .._result import MultiResult, Status
from .._running.callbacks import on_main_thread
from .._running.deadline import Deadline

_MAX_GRAPHS = 500


def solve_multi(
    problems: Mapping[tuple[int, int], Problem] | str | os.PathLike[str],
    *,
    time_limit: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    veto: bool | None = None,
) -> MultiResult:
    """Solves each pair, makes the matchings agree around every cycle, and improves them.

    The limits are 500 graphs, and 10 million nodes in all.

    Args:
        problems: The path of a .dd file with `gm` blocks. Or for pairs (i, j), the problem whose
            nodes are graph i's and whose labels are graph j's. A missing pair costs nothing. Every
            node needs a finite `unmatched_cost`, except in problems of `from_networks` and
            `from_qap`: without one, their smaller graph is matched in full.
        time_limit: In seconds, for the whole call. The first answer may take 0.1 s under any limit.
            Without one, the answer is repeatable.
        seed: For the randomised searches.
        threads: For the pairs' own solves; by default, every core.
        veto: Whether a pair forbids the matches that its problem does not list. By default all do,
            but for those of `from_points`. If not, such a match costs as much as the node's dearest
            option in that problem, and takes part in no pair term. An infinite pair term always
            forbids.

    Returns:
        One labeling for each graph. Its energy is `inf` only if the time ran out first, or if no
            way was found to match networks in full without a forbidden match.

    Raises:
        ValueError: The problems disagree about a graph's size, a pair is there twice, a node cannot
            stay unmatched, or the input is past a limit.
        KeyboardInterrupt: Its `result` holds the best matchings so far, as does a `MemoryError`'s.
    """
    deadline = Deadline(time_limit)
    if isinstance(problems, str | os.PathLike):
        try:
            with deadline.enforced():
                problems = read_multi(problems)
        except OutOfTimeError:
            return MultiResult([], math.inf, -math.inf, "time_limit", deadline.elapsed())
    sizes = _sizes(problems)
    pairs = [
        (int(i), int(j), problem._model, not problem._shortlisted if veto is None else bool(veto))
        for (i, j), problem in problems.items()
    ]
    left = None if time_limit == math.inf else deadline.left()
    options = options_for((0, 0), time_limit=left, seed=seed, threads=threads)
    fields, error = _core.solve_multi(sizes, pairs, options, on_main_thread())
    cliques, energy, bound, status, overruled = fields
    result = MultiResult(
        _labels(cliques, sizes),
        energy,
        bound,
        get_args(Status)[status],
        deadline.elapsed(),
        tuple(pairs[index][:2] for index in overruled),
    )
    if error is not None:
        if isinstance(error, KeyboardInterrupt | MemoryError):
            error.result = result  # type: ignore[union-attr]
        raise error
    return result


def _labels(cliques: Indices, sizes: list[int]) -> list[Indices]:
    """Numbered from 0, with -1 for the nodes that are alone in their clique."""
    shared = np.bincount(cliques) > 1
    labels = np.where(shared, np.cumsum(shared, dtype=np.int64) - 1, -1)[cliques]
    return [labels[begin:end] for begin, end in pairwise(accumulate(sizes, initial=0))]


def _sizes(problems: Mapping[Any, Any]) -> list[int]:
    if not isinstance(problems, Mapping):
        raise ValueError("problems must be a path, or map pairs of graphs as in {(0, 1): problem}")
    sizes: dict[int, int] = {}
    for key, problem in problems.items():
        if not (isinstance(key, tuple) and len(key) == 2 and isinstance(problem, Problem)):
            raise ValueError(f"problems must map pairs of graphs to a Problem, unlike {key!r}")
        if key[::-1] in problems:
            raise ValueError(f"problems has {key} and {key[::-1]}; give two different graphs once")
        for graph, size in zip(key, problem.shape, strict=True):
            if not 0 <= whole("a graph's number", graph) < _MAX_GRAPHS:
                raise ValueError(f"graphs are numbered from 0 to {_MAX_GRAPHS - 1}, not {graph}")
            if sizes.setdefault(graph, size) != size:
                raise ValueError(
                    f"graph {graph} has {size} nodes in the problem of {key}, "
                    f"but {sizes[graph]} in an earlier one"
                )
    return [sizes.get(graph, 0) for graph in range(max(sizes, default=-1) + 1)]
