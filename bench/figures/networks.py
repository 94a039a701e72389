"""Network alignment on one thread. Times are on the clock, and building the problem counts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import scipy.optimize

from ugm_solver import solve

from .. import networks
from ..instance import Indices
from ..networks import Pair
from .measuring import Bench, Figure, against, count, peak_memory, share

_FOLDER = "graphs/align"
_CONNECTOMES = "larva", "celegans-herm", "celegans-male"
_LARGE = "acm-dblp"  # too large for FAQ
_SECONDS = 10


class _Found(NamedTuple):
    labels: Indices
    kept: float
    right: float
    seconds: float
    proven: bool = False


def _align(pair: Pair, seconds: float, **options: Any) -> _Found:
    start = perf_counter()
    problem = pair.problem()
    left = max(0, seconds - (perf_counter() - start))
    result = solve(problem, time_limit=left, threads=1, **options)
    spent, labels, proven = perf_counter() - start, result.labels, result.status == "optimal"
    return _Found(labels, pair.earned(labels), pair.right(labels), spent, proven)


def _faq(pair: Pair, seeds: Indices | None = None) -> _Found:
    from threadpoolctl import threadpool_limits

    one, two = (pair.one if pair.directed else pair.one + pair.one.T).toarray(), pair.two.toarray()
    options = {"maximize": True, "partial_match": seeds}
    with threadpool_limits(1):
        start = perf_counter()
        labels = scipy.optimize.quadratic_assignment(one, two, options=options).col_ind
        spent = perf_counter() - start
    return _Found(labels, pair.earned(labels), pair.right(labels), spent)


def _pairs(bench: Bench, *but: str) -> Iterator[Pair]:
    folder = bench.path(_FOLDER)
    return (networks.read(folder, name) for name in networks.names(folder) if name not in but)


def against_faq(bench: Bench) -> Iterator[Figure]:
    """Our time to the objective of scipy's FAQ, without seeds and with a tenth of the pairs."""
    reached = []
    for pair in _pairs(bench, _LARGE):
        for name, seeds in (pair.name, None), (f"{pair.name} with seeds", pair.seeds()):
            faq, fixed = _faq(pair, seeds), {} if seeds is None else dict(seeds.tolist())
            own = _align(
                pair, _SECONDS, fixed=fixed, callback=lambda now, f=faq: -now.energy >= f.kept
            )
            reached.append(own.kept >= faq.kept)
            yield Figure(f"{name}: kept by FAQ", faq.kept)
            yield share(f"{name}: right by FAQ", faq.right)
            if reached[-1]:
                yield from against(name, own.seconds, "FAQ", faq.seconds)
    yield count("FAQ's objective is reached", reached)


def true_edges(bench: Bench) -> Iterator[Figure]:
    """The networks that are no connectomes, without seeds and with 10 s for each."""
    for pair in _pairs(bench, _LARGE, *_CONNECTOMES):
        own = _align(pair, _SECONDS)
        yield Figure(f"{pair.name}: kept", own.kept)
        yield Figure(f"{pair.name}: kept by the true map", pair.earned(pair.true_labels()))
        yield share(f"{pair.name}: right", own.right)
        if own.proven:
            yield Figure(f"{pair.name}: proven in", own.seconds, "s")


def connectomes(bench: Bench) -> Iterator[Figure]:
    """The neurons paired right, without seeds and with 2 s for each solve."""
    folder = bench.path(_FOLDER)
    for name in _CONNECTOMES:
        own = _align(networks.read(folder, name), 2)
        yield share(f"{name}: side against side", own.right)
        guided = _align(networks.guided(folder, name, own.labels), 2, initial=own.labels)
        yield share(f"{name}: then with the edges across the midline", guided.right)


def _coauthors(folder: Path) -> _Found:
    return _align(networks.read(folder, _LARGE), 60)


def coauthors(bench: Bench) -> Iterator[Figure]:
    """Two networks of ten thousand authors, for 60 s."""
    megabytes, found = peak_memory(partial(_coauthors, bench.path(_FOLDER)))
    yield Figure("kept", found.kept)
    yield share("right", found.right)
    yield Figure("memory", megabytes, "MB")


MEASUREMENTS = against_faq, true_edges, connectomes, coauthors
