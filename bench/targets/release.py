"""Each timed row of the table, on one thread, against an earlier release."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median

from ugm_solver import read, solve, solve_batch

from .. import generate, peers
from ..earlier import Release
from ..instance import Instance, Qap, Reals
from ..runs import Collection, Source, allowance
from ..solvers import ONE_THREAD, ours
from ..tables import duration
from . import proofs, throughput
from .row import Bench, Row, least_seconds

_SLACK = 1.1
_TARGET = "at most 10% slower than the release"

Times = tuple[float, float]  # ours, and the release's


def _proof(instance: Instance | Qap) -> float:
    answer = ours(instance, 10)
    return answer.seconds if answer.proven else math.inf


def _energy(seconds: float, instance: Instance | Qap) -> float:
    labels = ours(instance, seconds).labels
    return math.inf if labels is None else instance.energy(labels)


def _reading(path: Path) -> float:
    return least_seconds(partial(read, path), repeats=1)[0]


def _sweep(instance: Instance | Qap) -> float:
    return throughput.sweep_seconds(instance.problem())


def _batch(instances: list[Instance]) -> float:
    problems = [instance.problem() for instance in instances]
    return least_seconds(partial(solve_batch, problems, threads=1), repeats=1)[0]


def _linear(matrix: Reals) -> float:
    return least_seconds(partial(solve, matrix, **ONE_THREAD), repeats=1)[0]


def _row(work: str, times: Iterable[Times], summary: Callable[[list[float]], float]) -> Row:
    own, old = (summary(list(side)) for side in zip(*times, strict=True))
    measured = f"{own / old:.2f}x its time: {duration(own)} against {duration(old)}"
    return Row(work, _TARGET, measured, 0 < own <= _SLACK * old)


def _renumbered(sources: Iterable[Source]) -> Iterator[Instance | Qap]:
    return (source().renumbered(seed=0)[0] for source in sources)


def _standard(release: Release, collection: Collection) -> Iterator[Row]:
    everything: dict[str, Times] = {}
    for family in proofs.SPEED_UP:
        times = {
            each.name: release.in_turns(partial(_proof, each))
            for each in _renumbered(collection.sample(family))
        }
        yield _row(f"{family} ({len(times)}), median time", times.values(), median)
        everything |= times
    hard = [everything.pop(name) for name in proofs.HARD]
    slowest = max(everything, key=everything.__getitem__)
    work = f"these five families, but for the next row: the slowest, ours {slowest}"
    yield _row(work, everything.values(), max)
    yield _row(f"{', '.join(proofs.HARD)}: the slowest", hard, max)


def _large(release: Release, collection: Collection) -> Iterator[Row]:
    times = []
    for worm in _renumbered(collection.sample("worms-like")):
        if worm.name == "worms-like7":
            best = collection.references[worm.family, worm.name]
            near = release.in_turns(
                partial(proofs.time_to, best + 1e-4 * abs(best), worm), repeats=1
            )
            yield _row(f"{worm.name}, to within 0.01% of its optimum", [near], max)
        else:
            times.append(release.in_turns(partial(_proof, worm)))
    yield _row("worms-like, but for number 7: median time", times, median)
    yield _row("worms-like, but for number 7: the slowest", times, max)
    for pair in _renumbered(collection.sample("pairs-like")):
        peer = peers.pylibmgm(pair, 60)
        assert peer
        assert peer.labels is not None
        level = release.in_turns(
            partial(proofs.time_to, pair.energy(peer.labels) + 1e-6, pair), repeats=1
        )
        yield _row(f"{pair.name}, to pylibmgm's energy", [level], max)
        if pair.name == "pairs-like1":
            yield _row(f"{pair.name}, proven", [release.in_turns(partial(_proof, pair))], max)


def _weak_bounds(release: Release, collection: Collection) -> Iterator[Row]:
    times = {}
    for each in _renumbered(collection.sample("caltech-small") + collection.sample("original")):
        if each.family == "caltech-small" or each.name == "opengm1":
            best = collection.references[each.family, each.name]
            reaching = partial(proofs.time_to, best + allowance(best), each)
            times[each.name] = release.in_turns(reaching, repeats=1)
    row = _row("caltech-small11, to its reference value", [times.pop("caltech-small11")], max)
    yield row._replace(target="none", met=None)
    work = "the rest of caltech-small, and opengm1: the last to reach its reference value"
    yield _row(work, times.values(), max)

    own, old = [], []
    for qap in _renumbered(collection.sample("qaplib")):
        best = collection.references[qap.family, qap.name]
        own.append(_energy(_SLACK, qap) / best - 1)
        old.append(release.run(partial(_energy, 1, qap)) / best - 1)
    measured = f"{fmean(own):.3%} in {_SLACK} s against {fmean(old):.3%} in 1 s"
    yield Row(f"QAPLIB ({len(own)}), mean excess", _TARGET, measured, fmean(own) <= fmean(old))


def _steps(release: Release, collection: Collection) -> Iterator[Row]:
    for family in "hotel", "worms-like":
        with throughput.plain_file(collection, family) as path:
            reading = release.in_turns(partial(_reading, path), repeats=5)
        yield _row(f"{family}: reading a file", [reading], max)
    for family in "car", "hotel":
        instances = _renumbered(collection.sample(family, 15))
        times = (release.in_turns(partial(_sweep, each), repeats=1) for each in instances)
        yield _row(f"{family}: one AMP sweep", times, median)


def _generated(release: Release) -> Iterator[Row]:
    work, instances = "20 points against a universe of 23", list(map(generate.universe, range(100)))
    yield _row(work, (release.in_turns(partial(_proof, each)) for each in instances), fmean)
    yield _row(f"{work}, as a batch", [release.in_turns(partial(_batch, instances))], max)
    for kind, matrix in throughput.linear_matrices().items():
        times = release.in_turns(partial(_linear, matrix), repeats=5)
        yield _row(f"1,000 x 1,000 linear, {kind}", [times], max)
    for scale in 1, 10:
        times = release.in_turns(partial(_sweep, generate.cells(0, 558 * scale, 36)), repeats=1)
        yield _row(f"generated, {scale}x worms-like's size: time per sweep", [times], max)


def no_slower(bench: Bench) -> Iterator[Row]:
    if bench.release is None:
        raise ValueError("no_slower needs --release")
    for rows in _standard, _large, _weak_bounds, _steps:
        yield from rows(bench.release, bench.collection)
    yield from _generated(bench.release)
