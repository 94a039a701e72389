"""Edit distances and common subgraphs, on the clock. Times beside a peer are on one thread."""

import math
from collections.abc import Iterator, Sequence
from statistics import median
from time import perf_counter

from ugm_solver import common_subgraph, edit_distances, graph_edit_distance

from .. import graph_peers
from ..graph_peers import Outcome
from ..graphs import CHEMICAL, UNIT, Costs, Pair, load_pairs
from .measuring import Bench, Figure, against, count, require, times

_ROUNDING = 1e-6  # of the published distances
_MATRIX = 10  # rows and columns of each matrix of tiny graphs


def _pairs(bench: Bench, collections: Sequence[str], costs: Costs = UNIT) -> list[Pair]:
    folder = bench.path("graphs/ged")
    return [pair for name in collections for pair in load_pairs(folder, name, costs)]


def _molecules(bench: Bench, collections: Sequence[str], least: int, most: int) -> list[Pair]:
    return [
        pair
        for pair in _pairs(bench, collections)
        if least <= min(len(pair.graph1), len(pair.graph2)) and pair.size <= most
    ]


def _sample(pairs: list[Pair], size: int) -> list[Pair]:
    """Spread evenly over the sizes."""
    pairs = sorted(pairs, key=lambda pair: pair.size)
    return [pairs[(2 * k + 1) * len(pairs) // (2 * size)] for k in range(size)]


def _check(pair: Pair, distance: float, bound: float) -> None:
    wrong = bound > pair.distance + _ROUNDING or distance < pair.distance - _ROUNDING
    require(not wrong, f"{pair.name} has the distance {pair.distance}, not {bound} to {distance}")


def _distance(pair: Pair, limit: float, threads: int | None = None) -> Outcome:
    start = perf_counter()
    result = graph_edit_distance(
        pair.graph1, pair.graph2, **pair.costs.arguments(), timeout=limit, threads=threads
    )
    seconds = perf_counter() - start
    _check(pair, result.distance, result.lower_bound)
    cost = pair.cost(result.mapping)
    require(math.isclose(cost, result.distance), f"the mapping of {pair.name} costs {cost}")
    return Outcome(result.distance, result.status == "optimal", seconds)


def _proofs(name: str, outcomes: list[Outcome]) -> Iterator[Figure]:
    yield count(f"{name}: proven", (outcome.proven for outcome in outcomes))
    yield from times(name, [outcome.seconds for outcome in outcomes])


def _beside(name: str, own: list[Outcome], peer: str, theirs: list[Outcome]) -> Iterator[Figure]:
    for a, b in zip(own, theirs, strict=True):
        agree = not (a.proven and b.proven) or abs(a.value - b.value) <= _ROUNDING
        require(agree, f"{name}: we prove {a.value}, and {peer} proves {b.value}")
    ours, others = (median(outcome.seconds for outcome in side) for side in (own, theirs))
    yield from against(f"{name}, median", ours, peer, others)
    yield count(f"{name}: proven by us", (outcome.proven for outcome in own))
    yield count(f"{name}: proven by {peer}", (outcome.proven for outcome in theirs))


def _in_a_matrix(pairs: list[Pair]) -> Iterator[Outcome]:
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
        _check(pair, result.distance[k, k], result.lower_bound[k, k])
        yield Outcome(result.distance[k, k], result.proven[k, k], result.seconds[k, k] + share)


def tiny_graphs(bench: Bench) -> Iterator[Figure]:
    """Edit distances of graphs with up to 11 nodes, on one thread."""
    pairs = _pairs(bench, ["aids700", "linux", "imdb-small", "acyclic", "alkane"])
    blocks = (_in_a_matrix(pairs[k : k + _MATRIX]) for k in range(0, len(pairs), _MATRIX))
    yield from _proofs("through edit_distances", [each for block in blocks for each in block])
    yield from _proofs("one call for each", [_distance(pair, 1, threads=1) for pair in pairs])


def molecules(bench: Bench) -> Iterator[Figure]:
    """Edit distances of molecules with 21 to 40 atoms, and 21 of them beside FORI in milp."""
    pairs = _molecules(bench, ["aids", "muta", "mao", "pah"], 21, 40)
    yield from _proofs("on every core", [_distance(pair, 1) for pair in pairs])
    sample = _sample(pairs, 21)
    own = [_distance(pair, 10, threads=1) for pair in sample]
    yield from _beside("the sample", own, "FORI", [graph_peers.fori(pair, 10) for pair in sample])


def chemical_costs(bench: Bench) -> Iterator[Figure]:
    """The published optima of molecules with 21 to 100 atoms, with 10 s for each."""
    pairs = _pairs(bench, ["aids", "muta"], CHEMICAL)
    yield from _proofs("on every core", [_distance(pair, 10) for pair in pairs])


def imdb(bench: Bench) -> Iterator[Figure]:
    """Edit distances of IMDB's graphs with 11 to 30 nodes, with 5 s for each."""
    pairs = _pairs(bench, ["imdb-11-30"])
    yield from _proofs("on every core", [_distance(pair, 5) for pair in pairs])


def common_subgraphs(bench: Bench) -> Iterator[Figure]:
    """Molecules of 21 to 50 atoms beside RDKit's RascalMCES, with 3 s for each pair."""
    for collection in "aids", "muta":
        own, theirs = [], []
        for pair in _sample(_molecules(bench, [collection], 21, 50), 21):
            start = perf_counter()
            result = common_subgraph(
                pair.graph1, pair.graph2, "label", "label", time_limit=3, threads=1
            )
            seconds = perf_counter() - start
            own.append(Outcome(len(result.edges), result.status == "optimal", seconds))
            theirs.append(graph_peers.rascal(pair, 3))
        yield from _beside(collection, own, "RascalMCES", theirs)
        smaller = (a.value < b.value for a, b in zip(own, theirs, strict=True))
        yield count(f"{collection}: ours is smaller", smaller)


MEASUREMENTS = tiny_graphs, molecules, chemical_costs, imdb, common_subgraphs
