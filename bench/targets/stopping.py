"""When a solve without a limit gives up, and how well it foresees a proof. All on one thread."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import networkx as nx
import numpy as np

from ugm_solver import Problem, common_subgraph, graph_edit_distance, quadratic_assignment, solve

from .. import subgraphs
from ..earlier import Release
from ..graphs import CHEMICAL, UNIT, load_pairs
from ..instance import Qap
from ..tables import duration
from .row import Bench, Row, cpu_timed, stored_second

Search = Callable[..., Any]

_DEFAULT_WORK = 6e9
_SPARSE = (30, 75), (50, 75), (80, 160), (130, 195), (200, 300)  # nodes and edges
_FAMILIES = "caltech-small", "caltech-large", "worms-like", "pairs-like", "qaplib", "qaplib-more"


def _release(bench: Bench) -> Release:
    if bench.release is None:
        raise ValueError("this target needs --release")
    return bench.release


def _dense(seed: int) -> tuple[float, float]:
    flow, distance = np.random.default_rng(seed).random((2, 30, 30))
    return cpu_timed(lambda: quadratic_assignment(flow, distance, threads=1).fun)


def dense_stop(bench: Bench) -> Iterator[Row]:
    jobs = [partial(_dense, seed) for seed in range(5)]
    ours, theirs = np.array([(job(), _release(bench).run(job)) for job in jobs]).swapaxes(0, 1)
    excess, limit = ours[:, 1] / theirs[:, 1] - 1, stored_second() / 2
    yield Row(
        f"quadratic_assignment of {len(jobs)} random 30 x 30 problems",
        f"the release's value within {duration(limit)}, which is 0.5 s on a 2 GHz EPYC",
        f"at most {duration(ours[:, 0].max())} against {duration(median(theirs[:, 0]))}; as good "
        f"in {sum(excess < 1e-9)}; mean excess {excess.mean():.3%}, at most {excess.max():.3%}",
        ours[:, 0].max() <= limit and excess.max() < 1e-9,
    )


def _sparse(kind: str, nodes: int, edges: int) -> tuple[float, float]:
    """The seconds, and the distance or else the common edges."""
    one, two = (nx.gnm_random_graph(nodes, edges, seed=nodes + k) for k in range(2))
    searches: dict[str, Callable[[], float]] = {
        "edit distances": lambda: graph_edit_distance(one, two, threads=1).distance,
        "common subgraphs": lambda: len(common_subgraph(one, two, threads=1).edges),
        "alignments": lambda: -solve(Problem.from_networkx(one, two), threads=1).energy,
    }
    return cpu_timed(searches[kind])


def sparse_stop(bench: Bench) -> Iterator[Row]:
    for kind, sign in ("edit distances", 1), ("common subgraphs", -1), ("alignments", -1):
        jobs = [partial(_sparse, kind, *size) for size in _SPARSE]
        ours, theirs = np.array([(job(), _release(bench).run(job)) for job in jobs]).swapaxes(0, 1)
        share, worse = ours[:, 0].sum() / theirs[:, 0].sum(), sign * (ours[:, 1] / theirs[:, 1] - 1)
        values = ", ".join(f"{a:g}/{b:g}" for a, b in zip(ours[:, 1], theirs[:, 1], strict=True))
        yield Row(
            f"{kind} of {len(jobs)} pairs of unrelated sparse graphs, 30 to 200 nodes",
            "a fifth of the release's time, and each value at most 1% worse",
            f"{share:.2f} of its time, {duration(fmean(ours[:, 0]))} each; ours/its {values}",
            share <= 0.2 and worse.max() <= 0.01,
        )


def _searches(bench: Bench) -> Iterator[tuple[str, Search]]:
    """The benchmarks that take long enough to give up on, of those whose folders are given."""
    for family in _FAMILIES:
        for source in bench.collection.sources.get(family, []):
            given = source()
            yield given.name, partial(solve, given.renumbered(seed=0)[0].problem())
    collections = [("aids", CHEMICAL), ("muta", CHEMICAL), ("imdb-11-30", UNIT)]
    for name, costs in collections if bench.graphs else []:
        assert bench.graphs
        for pair in load_pairs(bench.graphs, name, costs):
            graphs = pair.graph1, pair.graph2
            yield pair.name, partial(graph_edit_distance, *graphs, **costs.arguments())
    if bench.subgraphs:
        names = {row["name"] for row in subgraphs.table(bench.subgraphs, "arg.measured.csv")}
        for name, graphs in subgraphs.arg_pairs(bench.subgraphs, names, False).items():
            yield name, partial(common_subgraph, *graphs, induced=True)


def still_proven(bench: Bench) -> Iterator[Row]:
    """A solve with a checkpoint never gives up, so it shows what the default work would prove."""
    proven, given_up, lost = 0, 0, []
    for name, search in _searches(bench):
        result = search(threads=1)
        proven += result.status == "optimal"
        if result.status == "optimal" or result.stats.work >= _DEFAULT_WORK:
            continue
        given_up += 1
        with tempfile.TemporaryDirectory() as folder:
            if search(threads=1, checkpoint=Path(folder, "search")).status == "optimal":
                lost.append(name)
    yield Row(
        "the default solve on caltech, worms, QAPLIB, molecules, IMDB and ARG",
        "gives up no proof that the default work would reach",
        f"{proven} proven and {given_up} given up; lost: {', '.join(lost) or 'none'}",
        not lost,
    )


def _provable(bench: Bench) -> dict[str, list[Search]]:
    qaps = (source() for name in _FAMILIES[-2:] for source in bench.collection.sample(name))
    pairs = [[nx.gnm_random_graph(26, 44, seed=2 * s + k) for k in range(2)] for s in range(8)]
    return {
        "QAPLIB": [
            partial(solve, qap.problem())
            for qap in qaps
            if isinstance(qap, Qap) and 15 <= len(qap.flow) <= 18
        ],
        "edit distances": [partial(graph_edit_distance, *pair) for pair in pairs],
        "induced subgraphs": [partial(common_subgraph, *pair, induced=True) for pair in pairs],
    }


def forecasts(bench: Bench) -> Iterator[Row]:
    """The estimate is turned into counted work, so that the machine's load does not enter."""
    for kind, searches in _provable(bench).items():
        factors, shares = [], []
        for search in searches:
            seen: list[Any] = []
            whole = search(threads=1, callback=seen.append)
            if whole.status != "optimal" or whole.stats.work < 2e8:
                continue
            early = search(threads=1, max_iterations=seen[-1].iterations // 8)
            if early.stats.proof_seconds is not None:
                foreseen = early.stats.work * early.stats.proof_seconds / early.seconds
                factors.append(foreseen / whole.stats.work)
                shares.append(early.stats.work / whole.stats.work)
        yield Row(
            f"the estimate of a proof, {kind} ({len(factors)})",
            "",
            f"{median(factors):.2f} times its work, from {min(factors):.2f} to {max(factors):.2f}, "
            f"after {median(shares):.0%} of it",
            None,
        )
