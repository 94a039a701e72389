"""Proofs and heuristics on QAPLIB. Times are on the clock."""

from collections.abc import Iterator
from statistics import fmean

from ..instance import Qap
from ..runs import Run
from .measuring import Bench, Figure, count, share


def _instances(bench: Bench, least: int, most: int) -> list[Qap]:
    found = bench.instances("qaplib", "qaplib-more")
    return [qap for qap in found if isinstance(qap, Qap) and least <= len(qap.flow) <= most]


def _excess(run: Run) -> float:
    return run.energy / run.reference - 1


def qaplib_proofs(bench: Bench) -> Iterator[Figure]:
    """All instances of up to 22 nodes, on every core, with 10 minutes for each."""
    small = [bench.solve(qap, 600, threads=None) for qap in _instances(bench, 1, 16)]
    yield count("n up to 16: proven", (run.answer.proven for run in small))
    yield Figure("n up to 16: slowest", max(run.answer.seconds for run in small), "s")
    large = []
    for qap in _instances(bench, 17, 22):
        large.append(answer := bench.solve(qap, 600, threads=None).answer)
        if answer.proven:
            yield Figure(f"{qap.name}: proven in", answer.seconds, "s")
    yield count("n from 17 to 22: proven", (answer.proven for answer in large))


def _long_proofs(bench: Bench, **limits: float) -> Iterator[Figure]:
    """Of the named instances, each with its time limit."""
    found = {qap.name: qap for qap in bench.instances("qaplib", "qaplib-hard")}
    for name, limit in limits.items():
        if name not in found:
            continue
        run = bench.solve(found[name], limit, threads=None)
        assert run.answer.history is not None
        bound = max(bound for seconds, bound, _ in run.answer.history if seconds <= 60)
        yield share(f"{name}: gap after 60 s", 1 - bound / run.reference)
        if run.answer.proven:
            yield Figure(f"{name}: proven in", run.answer.seconds, "s")


def hard_qaplib(bench: Bench) -> Iterator[Figure]:
    """Instances of 24 to 30 nodes, on every core: the gap after a minute, and the short proofs."""
    return _long_proofs(bench, nug24=900, nug25=900, kra30a=900, kra30b=60, tai25b=900)


def nug30(bench: Bench) -> Iterator[Figure]:
    """The same for nug30, which may take up to two hours."""
    return _long_proofs(bench, nug30=7200)


def qaplib_heuristics(bench: Bench) -> Iterator[Figure]:
    """The excess over the best known values after 1 s, beside scipy's restarted FAQ and 2-opt."""
    for runs in bench.run("qaplib", ["ugm", "faq", "2opt"], 1):
        yield share(f"{runs[0].solver}: mean excess of {len(runs)}", fmean(map(_excess, runs)))


def large_qaplib(bench: Bench) -> Iterator[Figure]:
    """The excess on the instances of 49 nodes and more, after 10 s on one thread."""
    runs = [bench.solve(qap, 10) for qap in _instances(bench, 49, 256) if qap.family != "qaplib"]
    yield share(f"mean excess of {len(runs)}", fmean(map(_excess, runs)))
    for run in runs:
        yield share(f"{run.instance}: excess", _excess(run))


MEASUREMENTS = qaplib_proofs, hard_qaplib, nug30, qaplib_heuristics, large_qaplib
