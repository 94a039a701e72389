"""Edit distances and common subgraphs. Ratios are on one thread, and time limits on every core."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median
from time import perf_counter
from typing import NamedTuple

from ugm_solver import common_subgraph, edit_distances, graph_edit_distance

from .. import graph_peers
from ..graph_peers import Outcome
from ..graphs import CHEMICAL, UNIT, Costs, Pair, load_pairs
from ..tables import duration
from .row import Bench, Row

TINY = "aids700", "linux", "imdb-small", "acyclic", "alkane"
_ROUNDING = 1e-6  # of the published distances
_MATRIX = 10  # rows and columns of each matrix of tiny graphs


class _Checked(NamedTuple):
    pair: Pair
    outcome: Outcome
    wrong: bool  # it contradicts the known distance, or the cost of its own mapping


def _pairs(bench: Bench, collections: Sequence[str], costs: Costs = UNIT) -> list[Pair]:
    if bench.graphs is None:
        raise ValueError("the edit-distance targets need --graphs")
    return [pair for name in collections for pair in load_pairs(bench.graphs, name, costs)]


def _molecules(bench: Bench, collections: Sequence[str], least: int, most: int) -> list[Pair]:
    return [
        pair
        for pair in _pairs(bench, collections)
        if least <= min(len(pair.graph1), len(pair.graph2)) and pair.size <= most
    ]


def _sample(pairs: list[Pair], count: int) -> list[Pair]:
    """Spread evenly over the sizes."""
    pairs = sorted(pairs, key=lambda pair: pair.size)
    return [pairs[(2 * k + 1) * len(pairs) // (2 * count)] for k in range(count)]


def _contradicts(pair: Pair, distance: float, bound: float) -> bool:
    return bound > pair.distance + _ROUNDING or distance < pair.distance - _ROUNDING


def _distance(pair: Pair, limit: float, threads: int | None = None) -> _Checked:
    start = perf_counter()
    result = graph_edit_distance(
        pair.graph1, pair.graph2, **pair.costs.arguments(), timeout=limit, threads=threads
    )
    outcome = Outcome(result.distance, result.status == "optimal", perf_counter() - start)
    wrong = _contradicts(pair, result.distance, result.lower_bound)
    return _Checked(
        pair, outcome, wrong or not math.isclose(pair.cost(result.mapping), result.distance)
    )


def _proven(work: str, runs: list[_Checked], limit: float, share: float) -> Row:
    times = [run.outcome.seconds for run in runs]
    proven = sum(run.outcome.proven and run.outcome.seconds <= limit for run in runs)
    wrong = [run.pair.name for run in runs if run.wrong]
    return Row(
        f"{work} ({len(runs)})",
        f"{'all' if share == 1 else format(share, '.0%')} proven within {duration(limit)} each",
        f"{proven} of {len(runs)}; median {duration(median(times))}, "
        f"slowest {duration(max(times))}; contradicted: {', '.join(wrong) or 'none'}",
        proven >= share * len(runs) and not wrong,
    )


def _faster(work: str, peer: str, ours: list[Outcome], theirs: list[Outcome], factor: int) -> Row:
    """Where the peer is stopped by its limit, the ratio is too low."""
    own, other = (median(outcome.seconds for outcome in side) for side in (ours, theirs))
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.proven and b.proven]
    differ = sum(abs(a.value - b.value) > _ROUNDING for a, b in both)
    return Row(
        f"{work} ({len(ours)}), median time",
        f"{factor}x faster than {peer}" if factor > 1 else f"no slower than {peer}",
        f"{other / own:.1f}x: {duration(own)} against {duration(other)}; "
        f"{sum(a.proven for a in ours)} proven against {sum(b.proven for b in theirs)}; "
        f"{differ} of the {len(both)} that both proved differ",
        other >= factor * own and not differ,
    )


def _in_a_matrix(pairs: list[Pair]) -> Iterator[_Checked]:
    """The pairs are its diagonal. Each has its own time, and a cell's share of all that is left."""
    start = perf_counter()
    result = edit_distances(
        [pair.graph1 for pair in pairs],
        [pair.graph2 for pair in pairs],
        **UNIT.arguments(),
        timeout=1,
        threads=1,
    )
    share = (perf_counter() - start - result.seconds.sum()) / result.seconds.size
    for k, pair in enumerate(pairs):
        distance = result.distance[k, k]
        outcome = Outcome(distance, bool(result.proven[k, k]), result.seconds[k, k] + share)
        yield _Checked(pair, outcome, _contradicts(pair, distance, result.lower_bound[k, k]))


def tiny_graphs(bench: Bench) -> Iterator[Row]:
    pairs, work = _pairs(bench, TINY), "edit distance, up to 11 nodes"
    runs: list[_Checked] = []
    earlier: list[Outcome] = []
    for k in range(0, len(pairs), _MATRIX):
        runs += _in_a_matrix(pairs[k : k + _MATRIX])
        if bench.release:
            earlier += bench.release.run(partial(graph_peers.earlier, pairs[k : k + _MATRIX], 1))
    yield _proven(f"{work}, through edit_distances", runs, 0.05, 1)
    if earlier:
        yield _faster(work, "the release", [run.outcome for run in runs], earlier, 8)
    seconds = median(_distance(pair, 1, threads=1).outcome.seconds for pair in pairs)
    yield Row(f"{work}, one call for each pair", "none", f"median {duration(seconds)}", None)


def molecules(bench: Bench) -> Iterator[Row]:
    pairs = _molecules(bench, ["aids", "muta", "mao", "pah"], 21, 40)
    work = "edit distance, molecules of 21 to 40 atoms"
    yield _proven(work, [_distance(pair, 1) for pair in pairs], 1, 1)
    sample = _sample(pairs, 21)
    ours = [_distance(pair, 10, threads=1).outcome for pair in sample]
    yield _faster(work, "FORI in milp", ours, [graph_peers.fori(pair, 10) for pair in sample], 100)


def chemical_costs(bench: Bench) -> Iterator[Row]:
    runs = [_distance(pair, 10) for pair in _pairs(bench, ["aids", "muta"], CHEMICAL)]
    yield _proven("published optima under chemical costs, 21 to 100 atoms", runs, 10, 0.9)


def imdb(bench: Bench) -> Iterator[Row]:
    runs = [_distance(pair, 5) for pair in _pairs(bench, ["imdb-11-30"])]
    yield _proven("edit distance, IMDB, 11 to 30 nodes", runs, 5, 0.8)


def common_subgraphs(bench: Bench) -> Iterator[Row]:
    for collection in "aids", "muta":
        ours, theirs = [], []
        for pair in _sample(_molecules(bench, [collection], 21, 50), 21):
            start = perf_counter()
            result = common_subgraph(
                pair.graph1, pair.graph2, "label", "label", time_limit=3, threads=1
            )
            seconds = perf_counter() - start
            ours.append(Outcome(len(result.edges), result.status == "optimal", seconds))
            theirs.append(graph_peers.rascal(pair, 3))
        row = _faster(
            f"common subgraph, {collection}, 21 to 50 atoms", "RascalMCES", ours, theirs, 1
        )
        smaller = sum(a.value < b.value for a, b in zip(ours, theirs, strict=True))
        measured = f"{row.measured}; ours is smaller in {smaller}"
        yield row._replace(measured=measured, met=row.met and not smaller)
