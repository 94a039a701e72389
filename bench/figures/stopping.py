"""When a solve without a limit gives up, and how well it foresees a proof. All on one thread."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import networkx as nx
import numpy as np

from ugm_solver import Problem, common_subgraph, graph_edit_distance, quadratic_assignment, solve

from .. import subgraphs
from ..graphs import CHEMICAL, UNIT, load_pairs
from ..instance import Qap
from .measuring import Bench, Figure, count, cpu_timed, ratio, share, times

Search = Callable[..., Any]

_DEFAULT_WORK = 6e9
_FAMILIES = "caltech-small", "caltech-large", "worms-like", "pairs-like", "qaplib", "qaplib-more"
_SPARSE = (30, 75), (50, 75), (80, 160), (130, 195), (200, 300)  # nodes and edges


def _dense(seed: int) -> float:
    flow, distance = np.random.default_rng(seed).random((2, 30, 30))
    return float(quadratic_assignment(flow, distance, threads=1).fun)


def _sparse(kind: str, nodes: int, edges: int) -> float:
    one, two = (nx.gnm_random_graph(nodes, edges, seed=nodes + k) for k in range(2))
    if kind == "edit distance":
        return graph_edit_distance(one, two, threads=1).distance
    if kind == "common edges":
        return len(common_subgraph(one, two, threads=1).edges)
    return solve(Problem.from_networkx(one, two), threads=1).energy


def giving_up(bench: Bench) -> Iterator[Figure]:
    """Random dense problems of 30 nodes, and unrelated sparse graphs, which get no proof."""
    jobs = {"dense": {f"seed {seed}": partial(_dense, seed) for seed in range(5)}}
    for kind in "edit distance", "common edges", "alignment":
        jobs[kind] = {f"{size[0]} nodes": partial(_sparse, kind, *size) for size in _SPARSE}
    for kind, own in jobs.items():
        runs = {name: cpu_timed(job) for name, job in own.items()}
        yield from (Figure(f"{kind}, {name}: value", value) for name, (_, value) in runs.items())
        yield from times(kind, [seconds for seconds, _ in runs.values()])
        yield Figure(f"{kind}: in all", sum(seconds for seconds, _ in runs.values()), "s")


def _searches(bench: Bench) -> Iterator[tuple[str, Search]]:
    """The benchmarks that take long enough to give up on."""
    graphs, patterns = bench.path("graphs/ged"), bench.path("graphs/subgraphs")
    for instance in bench.instances(*_FAMILIES):
        yield instance.name, partial(solve, instance.problem())
    for name, costs in ("aids", CHEMICAL), ("muta", CHEMICAL), ("imdb-11-30", UNIT):
        for pair in load_pairs(graphs, name, costs):
            both = pair.graph1, pair.graph2
            yield pair.name, partial(graph_edit_distance, *both, **costs.arguments())
    names = {row["name"] for row in subgraphs.table(patterns, "arg.measured.csv")}
    for name, both in subgraphs.arg_pairs(patterns, names, False).items():
        yield name, partial(common_subgraph, *both, induced=True)


def still_proven(bench: Bench) -> Iterator[Figure]:
    """The proofs that are lost by giving up, on caltech, worms, QAPLIB, molecules, IMDB and ARG.

    A solve with a checkpoint never gives up, so it shows what the default work would prove.
    """
    proven, lost = [], {}
    for name, search in _searches(bench):
        result = search(threads=1)
        proven.append(result.status == "optimal")
        if not proven[-1] and result.stats.work < _DEFAULT_WORK:
            with tempfile.TemporaryDirectory() as folder:
                whole = search(threads=1, checkpoint=Path(folder, "search"))
            lost[name] = whole.status == "optimal"
            if lost[name]:
                yield share(f"{name}: given up after", result.stats.work / whole.stats.work)
    yield count("proven", proven)
    yield count("given up, but provable with the default work", lost.values())


def _provable(bench: Bench) -> dict[str, list[Search]]:
    qaps = bench.instances("qaplib", "qaplib-more")
    small, large = (
        [[nx.gnm_random_graph(*size, seed=2 * s + k) for k in range(2)] for s in range(8)]
        for size in ((26, 44), (30, 75))
    )
    return {
        "QAPLIB": [
            partial(solve, qap.problem())
            for qap in qaps
            if isinstance(qap, Qap) and 15 <= len(qap.flow) <= 18
        ],
        "edit distances": [partial(graph_edit_distance, *pair) for pair in small],
        "induced subgraphs": [partial(common_subgraph, *pair, induced=True) for pair in large],
    }


def forecasts(bench: Bench) -> Iterator[Figure]:
    """The estimate of a proof after an eighth of its iterations, over its true size.

    The estimate is turned into counted work, so that the machine's load does not enter.
    """
    for kind, searches in _provable(bench).items():
        factors = []
        for search in searches:
            seen: list[Any] = []
            whole = search(threads=1, callback=seen.append)
            if whole.status != "optimal" or whole.stats.work < 2e8:
                continue
            early = search(threads=1, max_iterations=seen[-1].iterations // 8)
            if early.stats.proof_seconds is not None:
                foreseen = early.stats.work * early.stats.proof_seconds / early.seconds
                factors.append(foreseen / whole.stats.work)
        yield Figure(f"{kind}: proofs", len(factors))
        for name, summary in ("least", min), ("median", median), ("most", max):
            yield ratio(f"{kind}: {name}", summary(factors), 1)


MEASUREMENTS = giving_up, still_proven, forecasts
