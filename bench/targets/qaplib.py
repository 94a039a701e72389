"""Proofs on QAPLIB, on every core."""

from collections.abc import Iterator

from ..instance import Qap
from ..runs import Run
from ..tables import duration
from .row import Bench, Row

_FAMILIES = "qaplib", "qaplib-more"
_NAMED = "had20", "scr20", "tai20b", "nug20"
_LONG = 600  # seconds


def _instances(bench: Bench, least: int, most: int) -> list[Qap]:
    found = (source() for family in _FAMILIES for source in bench.collection.sample(family))
    return [qap for qap in found if isinstance(qap, Qap) and least <= len(qap.flow) <= most]


def _proven(run: Run) -> bool:
    return run.answer.proven and run.energy == run.reference


def _outcome(run: Run) -> str:
    if _proven(run):
        return f"{run.instance} {duration(run.answer.seconds)}"
    return f"{run.instance} open by {1 - run.answer.lower_bound / run.reference:.1%}"


def _summary(runs: list[Run], shown: int) -> str:
    slowest = sorted(runs, key=lambda run: -run.answer.seconds)[:shown]
    count = sum(map(_proven, runs))
    return f"{count} of {len(runs)}; the slowest: {', '.join(map(_outcome, slowest))}"


def qaplib_proofs(bench: Bench) -> Iterator[Row]:
    runs = [bench.on_every_core(qap, 10) for qap in _instances(bench, 1, 16)]
    met = all(map(_proven, runs))
    yield Row("QAPLIB, n up to 16", "each proven within 10 s", _summary(runs, 3), met)
    runs = [
        bench.on_every_core(qap, _LONG) for qap in _instances(bench, 20, 20) if qap.name in _NAMED
    ]
    measured, met = ", ".join(map(_outcome, runs)), all(map(_proven, runs))
    yield Row(", ".join(_NAMED), "each proven within 10 minutes", measured, met)


def longer_qaplib_proofs(bench: Bench) -> Iterator[Row]:
    runs = [
        bench.on_every_core(qap, _LONG)
        for qap in _instances(bench, 17, 22)
        if qap.name not in _NAMED
    ]
    yield Row("the rest of QAPLIB up to n = 22", "10 minutes each", _summary(runs, 6), None)
