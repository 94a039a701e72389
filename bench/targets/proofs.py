"""The default solve on the benchmark families."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean, median

from ..instance import Instance, Qap
from ..runs import Run
from ..solvers import ours as solve
from ..tables import duration
from .row import Bench, Row

SPEED_UP = {"hotel": 10, "house-dense": 10, "house-sparse": 25, "car": 40, "motor": 40}
HARD = ("car4", "car5", "car28")


def _faster(ours: list[Run], peer: list[Run], factor: int) -> Row:
    mine, theirs = (median(run.answer.seconds for run in runs) for runs in (ours, peer))
    return Row(
        f"{ours[0].family} ({len(ours)}), median time",
        f"{factor}x faster than {peer[0].solver}",
        f"{theirs / mine:.1f}x: {duration(mine)} against {duration(theirs)}",
        theirs >= factor * mine,
    )


def _all_proven(work: str, runs: list[Run], seconds: float) -> Row:
    proven = sum(run.answer.proven and run.reaches_reference for run in runs)
    slowest = max(runs, key=lambda run: run.answer.seconds)
    return Row(
        work,
        f"each proven within {seconds} s",
        f"{proven} of {len(runs)}; the slowest, {slowest.instance}, "
        f"in {duration(slowest.answer.seconds)}",
        proven == len(runs) and slowest.answer.seconds <= seconds,
    )


def standard(bench: Bench) -> Iterator[Row]:
    everything = []
    for family, factor in SPEED_UP.items():
        ours, peer = bench.run(family, ["ugm", "pylibmgm"], 10)
        everything += ours
        yield _faster(ours, peer, factor)
    easy = [run for run in everything if run.instance not in HARD]
    yield _all_proven("these five families, but for the next row", easy, 2)
    yield _all_proven(", ".join(HARD), [r for r in everything if r.instance in HARD], 10)


def exact_peer(bench: Bench) -> Iterator[Row]:
    """Where pytoulbar2 is stopped at 10 s, the ratio is too low."""
    for family in SPEED_UP:
        ours = list(bench.collection.run(family, ["ugm"], 10, count=9))
        yield _faster(ours, bench.run(family, ["pytoulbar2"], 10, count=9)[0], 10)


def worms(bench: Bench) -> Iterator[Row]:
    ours, peer = bench.run("worms-like", ["ugm", "pylibmgm"], 30)
    yield _faster(ours, peer, 30)
    (hard,) = (run for run in ours if run.instance == "worms-like7")
    yield _all_proven("worms-like, but for number 7", [r for r in ours if r is not hard], 2)
    yield _all_proven(hard.instance, [hard], 30)


def time_to(energy: float, instance: Instance | Qap) -> float:
    """The median of five seeds, because a lucky one finds a matching many times sooner."""
    run = partial(solve, instance, 10, callback=lambda progress: progress.energy <= energy)
    return median(run(seed=seed).time_to(energy) for seed in range(5))


def pairs(bench: Bench) -> Iterator[Row]:
    runs = bench.run("pairs-like", ["ugm", "pylibmgm"], 60)
    for source, ours, peer in zip(bench.collection.sample("pairs-like"), *runs, strict=True):
        seconds = time_to(peer.energy + 1e-6, source().renumbered(seed=0)[0])
        yield Row(
            ours.instance,
            "pylibmgm's energy in a tenth of its time",
            f"{peer.energy:.2f} in {duration(seconds)} against {duration(peer.answer.seconds)}",
            seconds <= peer.answer.seconds / 10,
        )
        if ours.instance == "pairs-like1":
            yield _all_proven(ours.instance, [ours], 60)


def weak_bounds(bench: Bench) -> Iterator[Row]:
    runs = list(bench.collection.run("caltech-small", ["ugm"], 1))
    runs += [r for r in bench.collection.run("original", ["ugm"], 1) if r.instance == "opengm1"]
    times = [run.answer.time_to(run.reference + run.allowance) for run in runs]
    reached = [seconds for seconds in times if seconds <= 1]
    missed = {run.instance for run, seconds in zip(runs, times, strict=True) if seconds > 1}
    yield Row(
        "caltech-small and opengm1",
        "the reference value within 1 s, but for number 11",
        f"{len(reached)} of {len(runs)}, the last after {duration(max(reached, default=0))}; "
        f"{sum(run.answer.proven for run in runs)} proven",
        missed <= {"caltech-small11"},
    )


def caltech(bench: Bench) -> Iterator[Row]:
    sources = bench.collection.sample("caltech-small") + bench.collection.sample("caltech-large")
    runs = [bench.on_every_core(source(), 60) for source in sources]
    *quick, slowest = sorted(runs, key=lambda run: run.answer.seconds)
    yield _all_proven("caltech, but for the slowest, on every core", quick, 5)
    yield _all_proven("the slowest of caltech, on every core", [slowest], 60)


def qaplib(bench: Bench) -> Iterator[Row]:
    runs = list(bench.collection.run("qaplib", ["ugm", "faq", "2opt"], 1))
    ours, faq, swaps = (
        fmean((run.energy - run.reference) / run.reference for run in runs if run.solver == solver)
        for solver in ("ugm", "faq", "2opt")
    )
    measured = f"{ours:.3%}; scipy's FAQ {faq:.2%} and 2-opt {swaps:.2%}, restarted for 1 s"
    yield Row(
        f"QAPLIB ({len(runs) // 3}), 1 s each", "mean excess at most 0.3%", measured, ours <= 3e-3
    )
