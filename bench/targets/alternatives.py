"""The next best matchings, margins and counts, in multiples of one solve's time."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from scipy.stats import mannwhitneyu

from ugm_solver import Problem, best_matchings, margins, solve

from .. import networks
from ..tables import duration
from .row import Bench, Row, least_seconds

_FAMILIES = "car", "motor", "hotel", "worms-like"
_ALONE: dict[str, Any] = {"threads": 1, "time_limit": 120}


def _in_solves(bench: Bench, work: str, most: int, job: Callable[..., Any]) -> Iterator[Row]:
    every, open_ = [], 0
    for family in _FAMILIES:
        ratios = []
        for source in bench.collection.sample(family, 30):
            problem = source().renumbered(seed=0)[0].problem()
            answers: list[Any] = []
            one, own = least_seconds(
                partial(solve, problem, **_ALONE),
                lambda p=problem, a=answers: a.append(job(p, **_ALONE)),  # type: ignore[misc]
                repeats=1 if family == "worms-like" else 3,
            )
            ratios.append(own / one)
            open_ += answers[0].status != "optimal"
        measured = f"median {median(ratios):.1f} solves, at most {max(ratios):.1f}"
        yield Row(f"{work}, {family} ({len(ratios)})", "", measured, None)
        every += ratios
    measured = f"median {median(every):.1f} solves; {open_} of {len(every)} unproven"
    yield Row(work, f"at most {most} solves", measured, median(every) <= most and not open_)


def ten_best(bench: Bench) -> Iterator[Row]:
    yield from _in_solves(bench, "the ten best", 8, partial(best_matchings, k=10))


def all_margins(bench: Bench) -> Iterator[Row]:
    yield from _in_solves(bench, "all margins", 12, margins)


def counted(bench: Bench) -> Iterator[Row]:
    problem = bench.collection.sample("worms-like")[0]().renumbered(seed=0)[0].problem()
    for count in 400, 100, 250, 500:
        limited = partial(solve, problem, matches=count, **_ALONE)
        one, own = least_seconds(partial(solve, problem, **_ALONE), limited, repeats=2)
        status = limited().status
        measured = f"{status} in {own / one:.1f} solves: {duration(own)}"
        met = status == "optimal" and own <= 20 * one if count == 400 else None
        target = "proven in 20 solves" if count == 400 else ""
        yield Row(f"exactly {count} matches on worms-like1", target, measured, met)


def doubtful_neurons(bench: Bench) -> Iterator[Row]:
    if bench.networks is None:
        raise ValueError("doubtful_neurons needs --networks")
    pair, runs = networks.read(bench.networks, "larva"), []
    truth = pair.true_labels()
    for seed in range(5):
        seeds = np.random.default_rng(seed).permutation(pair.truth)[: pair.nodes // 20]
        start = perf_counter()
        problem = Problem.from_qap(-pair.one, pair.two)
        left = 2 - (perf_counter() - start) - 0.05
        found = margins(problem, k=4, fixed=dict(seeds.tolist()), time_limit=left, threads=1)
        seconds, free = perf_counter() - start, np.isfinite(found.upper)
        right = found.labels == truth
        sure, unsure = found.upper[free & right], found.upper[free & ~right]
        auc = mannwhitneyu(sure, unsure).statistic / len(sure) / len(unsure)
        held = (right | (found.alternatives == truth[:, None]).any(1))[free].mean()
        runs.append((auc, held, right[free].mean(), seconds))
    auc, held, right, _ = np.mean(runs, 0)
    slowest = max(run[3] for run in runs)
    yield Row(
        "larva with 5% seeds, mean of five draws, the other neurons",
        "AUC 0.87, and the truth among five candidates for 96%, within 2 s",
        f"AUC {auc:.3f}, {held:.1%} among five, {right:.1%} right, at most {duration(slowest)}",
        bool(auc >= 0.87 and held >= 0.96 and slowest <= 2),
    )


def atom_maps(bench: Bench) -> Iterator[Row]:
    if bench.reactions is None:
        raise ValueError("atom_maps needs --reactions")
    from .. import reactions

    ranks, times, counts, complete = [], [], [], 0
    for reaction in reactions.read(bench.reactions):
        best = reaction.mappings(100, threads=1)
        true = (k for k, each in enumerate(best.results) if reaction.is_true(each.mapping))
        ranks.append(next(true, math.inf))
        times.append(best.seconds)
        counts.append(len(best.results))
        complete += best.status == "optimal"
    first, among = (np.mean(np.less(ranks, count)) for count in (1, 100))
    yield Row(
        f"{len(ranks)} Golden reactions",
        "the true map is among the first 100 for 92%",
        f"among them for {among:.1%}, the first for {first:.1%}; {complete} listings complete; "
        f"median {median(counts):g} maps in {duration(median(times))}",
        bool(among >= 0.92),
    )
