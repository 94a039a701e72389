"""The three methods without branching, against the table of Swoboda et al. 2017."""

from collections.abc import Iterator
from statistics import fmean

import numpy as np

from ..plots import state_at
from ..runs import Run
from ..tables import duration
from .row import Bench, Row

METHODS = ["amp", "amcf", "gm"]
_ENERGIES = {
    "hotel": (-4293.00, -4293.00, -4290.12),
    "house-dense": (-3778.13, -3778.13, -3778.13),
    "car": (-69.27, -68.58, -68.32),
    "motor": (-62.95, -62.83, -62.71),
}
_AMP_BOUNDS = {"hotel": -4293.02, "house-dense": -3778.15, "car": -69.9, "motor": -63.05}
_SLOW_BOUNDS = {"car": (-69.56, 657), "motor": (-62.97, 71)}  # AMP's, and its mean seconds


def published(bench: Bench) -> Iterator[Row]:
    for family, targets in _ENERGIES.items():
        groups = bench.run(family, METHODS, 10)
        energies = [round(fmean(run.energy for run in runs), 2) for runs in groups]
        rounding = 0.02 if family in ("hotel", "house-dense") else 0  # of these files' costs
        yield Row(
            f"{family}: mean energy of AMP, AMCF, GM",
            "at most " + ", ".join(f"{value:.2f}" for value in targets),
            ", ".join(f"{value:.2f}" for value in energies),
            all(e <= target + rounding for e, target in zip(energies, targets, strict=True)),
        )
        bound, least = fmean(run.answer.lower_bound for run in groups[0]), _AMP_BOUNDS[family]
        yield Row(
            f"{family}: mean bound of AMP", f"at least {least}", f"{bound:.2f}", bound >= least
        )
        if family in _SLOW_BOUNDS:
            yield _time_to_bound(groups[0], *_SLOW_BOUNDS[family])
    bench.run("worms-like", METHODS, 10)


def _time_to_bound(runs: list[Run], bound: float, published_seconds: int) -> Row:
    limits = np.geomspace(1e-4, 10, 1000)
    means = np.mean([state_at(run, limits)[:, 0] for run in runs], axis=0)
    measured = "not within 10 s each"
    if (means >= bound).any():
        limit = limits[means >= bound][0]
        seconds = fmean(min(limit, run.answer.seconds) for run in runs)
        measured = f"{duration(seconds)} on average, with a limit of {duration(limit)} each"
    work = f"{runs[0].family}: time to AMP's published bound, {bound}"
    return Row(work, f"none; {published_seconds} s as published", measured, None)
