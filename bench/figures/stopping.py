"""When a solve without a limit gives up, and how well it foresees a proof. All on one thread."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import networkx as nx

from ugm_solver import common_subgraph, graph_edit_distance, solve

from .. import subgraphs
from ..graphs import CHEMICAL, UNIT, load_pairs
from ..instance import Qap
from .measuring import Bench, Figure, count, ratio, share

Search = Callable[..., Any]

_DEFAULT_WORK = 6e9
_FAMILIES = "caltech-small", "caltech-large", "worms-like", "pairs-like", "qaplib", "qaplib-more"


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


MEASUREMENTS = still_proven, forecasts
