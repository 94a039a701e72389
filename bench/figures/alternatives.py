"""The next best matchings and margins, on one thread."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from typing import Any

from ugm_solver import best_matchings, margins, solve

from .measuring import Bench, Figure, count, cpu_timed, ratio

_ALONE: dict[str, Any] = {"threads": 1, "time_limit": 120}


def _in_solves(bench: Bench, job: Callable[..., Any]) -> Iterator[Figure]:
    every = []
    for family in "car", "motor", "hotel", "worms-like":
        ratios, proven, repeats = [], [], 1 if family == "worms-like" else 3
        for problem in (instance.problem() for instance in bench.instances(family, count=30)):
            one, _ = cpu_timed(partial(solve, problem, **_ALONE), repeats)
            own, answer = cpu_timed(partial(job, problem, **_ALONE), repeats)
            ratios.append(own / one)
            proven.append(answer.status == "optimal")
        yield ratio(f"{family}: median", median(ratios), 1)
        yield ratio(f"{family}: most", max(ratios), 1)
        yield count(f"{family}: proven", proven)
        every += ratios
    yield ratio("all: median", median(every), 1)


def ten_best(bench: Bench) -> Iterator[Figure]:
    """The CPU time of the ten best matchings, over that of one solve."""
    yield from _in_solves(bench, partial(best_matchings, k=10))


def all_margins(bench: Bench) -> Iterator[Figure]:
    """The CPU time of every node's margin, over that of one solve."""
    yield from _in_solves(bench, margins)


def atom_maps(bench: Bench) -> Iterator[Figure]:
    """The rank of the true atom map in best_edits, on the Golden reactions."""
    from .. import reactions

    ranks, seconds = [], []
    for reaction in reactions.read(bench.path("graphs/molecules/golden.csv.xz")):
        best = reaction.mappings(100, threads=1)
        true = (k for k, each in enumerate(best.results) if reaction.is_true(each.mapping))
        ranks.append(next(true, math.inf))
        seconds.append(best.seconds)
    yield count("the first", (rank == 0 for rank in ranks))
    yield count("among the first 100", (rank < 100 for rank in ranks))
    yield Figure("median time", median(seconds), "s")


MEASUREMENTS = ten_best, all_margins, atom_maps
