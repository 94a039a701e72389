"""Network alignment and large QAPLIB instances, on one thread."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import scipy.optimize

from ugm_solver import quadratic_assignment, solve

from .. import networks
from ..instance import Indices, Qap, Reals
from ..networks import Pair
from ..runs import Run
from ..solvers import ours
from ..tables import duration
from .row import Bench, Row

_PROVEN = "highschool80", "email0", "email10", "yeast5"
_NEARLY = "yeast10", "yeast15", "yeast20", "yeast25"
_CONNECTOMES = "larva", "celegans-herm", "celegans-male"
_SECONDS = 10

# The peak in /proc is in kB.
_SCRIPT = """
import pathlib, sys
from bench import networks
from bench.targets.networks import align
pair = networks.read(pathlib.Path(sys.argv[1]), "acm-dblp")
found = align(pair, float(sys.argv[2]))
peak = next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line)
print(found.earned, found.right, found.seconds, int(peak) / 1e6)
"""


class Found(NamedTuple):
    labels: Indices
    earned: float
    right: float
    seconds: float
    proven: bool = False

    def __str__(self) -> str:
        proof = ", proven" if self.proven else ""
        return f"{self.earned:,.0f}, {self.right:.0%} right, {duration(self.seconds)}{proof}"


def align(pair: Pair, seconds: float, **options: Any) -> Found:
    """Building the problem counts."""
    start = perf_counter()
    problem = pair.problem()
    left = max(0, seconds - (perf_counter() - start))
    result = solve(problem, time_limit=left, threads=1, **options)
    spent, labels = perf_counter() - start, result.labels
    return Found(labels, pair.earned(labels), pair.right(labels), spent, result.status == "optimal")


def _timed_faq(one: Reals, two: Reals, options: dict[str, Any]) -> tuple[Indices, float]:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        start = perf_counter()
        labels = scipy.optimize.quadratic_assignment(one, two, options=options).col_ind
        return labels, perf_counter() - start


def _faq(pair: Pair, seeds: Indices | None = None) -> Found:
    one = (pair.one if pair.directed else pair.one + pair.one.T).toarray()
    labels, spent = _timed_faq(one, pair.two.toarray(), {"maximize": True, "partial_match": seeds})
    return Found(labels, pair.earned(labels), pair.right(labels), spent)


def folder_of(bench: Bench) -> Path:
    if bench.networks is None:
        raise ValueError("these targets need --networks DIR")
    return bench.networks


def against_faq(bench: Bench) -> Iterator[Row]:
    """We stop at FAQ's objective, or at the limit."""
    for pair in (
        networks.read(folder_of(bench), name) for name in networks.names(folder_of(bench))
    ):
        for seeds in (None, pair.seeds()) if pair.nodes <= 1200 else ():
            faq, timed = _faq(pair, seeds), pair.nodes >= 600
            limit = faq.seconds / 2 if timed else _SECONDS
            fixed = {} if seeds is None else dict(seeds.tolist())
            own = align(
                pair, limit, fixed=fixed, callback=lambda now, f=faq: -now.energy >= f.earned
            )
            yield Row(
                f"{pair.name}, {'10%' if fixed else 'no'} seeds",
                "FAQ's objective" + " in half of its time" * timed,
                f"{own}; FAQ {faq}",
                own.earned >= faq.earned and own.seconds <= limit,
            )


def true_edges(bench: Bench) -> Iterator[Row]:
    for name in _PROVEN + _NEARLY:
        pair = networks.read(folder_of(bench), name)
        own, true = align(pair, _SECONDS), pair.earned(pair.true_labels())
        if name in _PROVEN:
            yield Row(
                name, f"{true:,.0f} edges, proven", str(own), own.proven and own.earned >= true
            )
        else:
            yield Row(name, f"98% of {true:,.0f} edges", str(own), own.earned >= 0.98 * true)


def connectomes(bench: Bench) -> Iterator[Row]:
    for name in _CONNECTOMES:
        own = align(networks.read(folder_of(bench), name), 2)
        target, met = ("80% of nodes right", own.right >= 0.8) if name == "larva" else ("", None)
        yield Row(f"{name}, no seeds", target, str(own), met)
        guided = align(networks.guided(folder_of(bench), name, own.labels), 2, initial=own.labels)
        yield Row(f"{name}, then the edges across the midline as unary", "", str(guided), None)
        whole = align(networks.mirrored(folder_of(bench), name), 2)
        yield Row(f"{name}, the whole against its mirror image", "", str(whole), None)


def coauthors(bench: Bench) -> Iterator[Row]:
    """In a new interpreter, whose whole memory counts. Linux only."""
    command = [sys.executable, "-c", _SCRIPT, str(folder_of(bench).resolve()), "60"]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    earned, right, seconds, gigabytes = map(float, output.split())
    yield Row(
        "acm-dblp",
        "29,500 edges and half of the known pairs, within 2 minutes and 2 GB",
        f"{earned:,.0f} edges, {right:.1%} of the pairs, {duration(seconds)}, {gigabytes:.2f} GB",
        earned >= 29_500 and right >= 0.5 and seconds <= 120 and gigabytes <= 2,
    )


def shuffled_copies(bench: Bench) -> Iterator[Row]:
    for nodes in 100, 300:
        for edges in 3 * nodes, nodes * nodes // 20, nodes * nodes // 4:
            pairs = [networks.shuffled_copy(nodes, edges, seed) for seed in range(3)]
            own = [align(pair, _SECONDS) for pair in pairs]
            faq = [_faq(pair) for pair in pairs]
            seconds, peer = (fmean(found.seconds for found in side) for side in (own, faq))
            proven, kept = sum(found.proven for found in own), sum(f.earned == edges for f in faq)
            yield Row(
                f"3 random graphs of {pairs[0].name} against shuffled copies",
                "proven, within 3x of FAQ's time",
                f"{proven} proven in {duration(seconds)}; FAQ keeps all edges of {kept} in "
                + duration(peer),
                proven == len(pairs) and seconds <= 3 * peer,
            )


def dense_in_time(bench: Bench) -> Iterator[Row]:
    """Random integers below 100. Energies are shares of a random matching's mean."""
    size = 1500
    flow, distance = np.random.default_rng(0).integers(0, 100, (2, size, size)).astype(float)
    usual = flow.sum() * distance.mean()
    for limit in 0.5, 1, 3:
        start = perf_counter()
        found = quadratic_assignment(flow, distance, time_limit=limit, threads=1)
        spent = perf_counter() - start
        yield Row(
            f"dense matrices of {size:,} rows, {limit} s",
            "ends within 0.1 s of the limit",
            f"energy {found.fun / usual:.2%}, bound {found.bound / usual:.2%}, {duration(spent)}",
            spent <= limit + 0.1,
        )
    labels, spent = _timed_faq(flow, distance, {})
    energy = (flow * distance[labels][:, labels]).sum()
    yield Row("the same, by FAQ", "", f"energy {energy / usual:.2%}, {duration(spent)}", None)


def large_qaplib(bench: Bench) -> Iterator[Row]:
    runs = []
    for given in (source() for source in bench.collection.sample("qaplib-more")):
        if isinstance(given, Qap) and len(given.flow) >= 49:
            instance = given.renumbered(seed=0)[0]
            answer = ours(instance, _SECONDS)
            assert answer.labels is not None
            reference = bench.collection.references[given.family, given.name]
            energy = instance.energy(answer.labels)
            runs.append(Run(given.family, given.name, "ugm", energy, reference, answer))
    bench.runs += runs
    excess = {run.instance: run.energy / run.reference - 1 for run in runs}
    each = ", ".join(f"{name} {share:.2%}" for name, share in excess.items())
    mean = fmean(excess.values())
    work = f"the {len(runs)} large QAPLIB instances, {_SECONDS} s each"
    yield Row(work, "mean excess at most 0.3%", f"{mean:.3%}: {each}", mean <= 3e-3)
