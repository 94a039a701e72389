"""The instances from computer vision. Times are on the clock, and ours include the proof."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean, median

from ugm_solver import solve

from .. import plots
from ..runs import Run
from .measuring import Bench, Figure, against, count, peak_memory, times

_SMALL = "hotel", "house-dense", "house-sparse", "car", "motor"
_METHODS = "amp", "amcf", "gm"


def _seconds(runs: list[Run]) -> list[float]:
    return [run.answer.seconds for run in runs]


def _proven(name: str, runs: list[Run]) -> Figure:
    return count(name, (run.answer.proven and run.reaches_reference for run in runs))


def _medians(own: list[Run], peer: list[Run]) -> Iterator[Figure]:
    name = f"{own[0].family}, median"
    yield from against(name, median(_seconds(own)), peer[0].solver, median(_seconds(peer)))


def vision(bench: Bench) -> Iterator[Figure]:
    """hotel, house, car, motor and worms-like, against pylibmgm. Draws proven.png."""
    runs = []
    for family in *_SMALL, "worms-like":
        own, peer = bench.run(family, ["ugm", "pylibmgm"], 30)
        runs += own + peer
        yield from _medians(own, peer)
        yield _proven(f"{family}: proven", own)
        yield Figure(f"{family}: slowest", max(_seconds(own)), "s")
        yield count(f"{family}: pylibmgm at the optimum", (run.reaches_reference for run in peer))
    plots.proven(runs, bench.out / "proven.png")


def exact_peer(bench: Bench) -> Iterator[Figure]:
    """Nine instances of each small family against pytoulbar2, with 10 s for each."""
    for family in _SMALL:
        own, peer = bench.run(family, ["ugm", "pytoulbar2"], 10, count=9)
        yield from _medians(own, peer)
        yield _proven(f"{family}: proven by pytoulbar2", peer)


def caltech(bench: Bench) -> Iterator[Figure]:
    """Proofs of caltech, on every core."""
    instances = bench.instances("caltech-small", "caltech-large")
    runs = [bench.solve(instance, 60, threads=None) for instance in instances]
    yield _proven("proven", runs)
    yield from times("a proof", _seconds(runs))
    yield Figure("a proof: second slowest", sorted(_seconds(runs))[-2], "s")


def published(bench: Bench) -> Iterator[Figure]:
    """The three methods of Swoboda et al. 2017 without branching, for 10 s."""
    for family in "hotel", "car", "motor":
        for runs in bench.run(family, _METHODS, 10):
            name = f"{family}, {runs[0].solver}: mean"
            yield Figure(f"{name} lower bound", fmean(run.answer.lower_bound for run in runs))
            yield Figure(f"{name} energy", fmean(run.energy for run in runs))
            yield Figure(f"{name} time", fmean(_seconds(runs)), "s")


def memory(bench: Bench) -> Iterator[Figure]:
    """The memory to read and solve a file of worms-like."""
    jobs = (partial(solve, path, time_limit=10) for path in bench.paths("worms-like"))
    yield Figure("most", max(peak_memory(job)[0] for job in jobs), "MB")


MEASUREMENTS = vision, exact_peer, caltech, published, memory
