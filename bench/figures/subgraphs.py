"""Common subgraphs and embeddings beside the specialists. Times are CPU seconds on one thread.

The times of McSplit, the clique search and Glasgow are stored ones, scaled to this machine.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from time import process_time
from typing import Any

from ugm_solver import common_subgraph, find_subgraph

from .. import subgraphs as data
from .measuring import Bench, Figure, against, count, cpu_timed, require, stored_second

_SPECIALISTS = {"plain": "McSplit", "connected": "McSplit", "labelled": "clique2016"}
_STORED_LIMIT = 2.0


def _limited(seconds: float, search: Callable[..., Any]) -> tuple[float, Any, bool]:
    """Its time, its result, and whether that was proven within so many CPU seconds."""
    end = process_time() + seconds
    options = {"threads": 1, "time_limit": math.inf, "callback": lambda _: process_time() > end}
    took, result = cpu_timed(partial(search, **options))
    return took, result, result.status == "optimal" and took <= seconds


def _sizes(name: str, proven: list[bool], gains: list[int]) -> Iterator[Figure]:
    yield count(f"{name}: proven", proven)
    yield count(f"{name}: ours is larger", (gain > 0 for gain in gains))
    yield count(f"{name}: ours is smaller", (gain < 0 for gain in gains))


def scaffolds(bench: Bench) -> Iterator[Figure]:
    """Connected common subgraphs of molecules beside RDKit's FindMCS, with 10 s for each."""
    from rdkit import Chem

    rows = data.table(bench.path("graphs/molecules"), "pairs.csv")
    pairs = [[Chem.MolFromSmiles(row[key]) for key in ("smiles1", "smiles2")] for row in rows]
    for name, rings in ("connected", False), ("complete rings", True):
        proven, gains, own, theirs = [], [], 0.0, 0.0
        for pair in pairs:
            search = partial(common_subgraph, *pair, connected=True, complete_rings=rings)
            took, result, done = _limited(10, search)
            other, bonds = cpu_timed(partial(data.find_mcs, pair, rings, 10))
            own, theirs = own + took, theirs + other
            proven.append(done)
            gains.append(len(result.edges) - bonds)
        yield from _sizes(name, proven, gains)
        yield from against(f"{name}, in all", own, "FindMCS", theirs)


def induced(bench: Bench) -> Iterator[Figure]:
    """Common induced subgraphs of the ARG pairs, beside stored runs of 2 s."""
    folder, second = bench.path("graphs/subgraphs"), stored_second()
    stored = data.table(folder, "arg.measured.csv")
    for variant, peer in _SPECIALISTS.items():
        rows = [row for row in stored if (row["variant"], row["solver"]) == (variant, peer)]
        labelled, connected = variant == "labelled", variant == "connected"
        pairs = data.arg_pairs(folder, {row["name"] for row in rows}, labelled)
        matches = ["label" if labelled else None] * 2
        proven, gains, own, theirs = [], [], 0.0, 0.0
        for row in rows:
            pair, value = pairs[row["name"]], int(row["value"])
            search = partial(common_subgraph, *pair, *matches, induced=True, connected=connected)
            took, result, done = _limited(_STORED_LIMIT * second, search)
            data.check_induced(*pair, result.mapping, labelled, connected)
            proven.append(done)
            gains.append(len(result.mapping) - value)
            if row["proven"] == "1":
                right = len(result.mapping) <= value <= result.upper_bound
                require(right, f"{peer} proves the size {value} on {row['name']}")
                own, theirs = own + took, theirs + float(row["cpu_s"]) * second
        yield from _sizes(variant, proven, gains)
        yield count(f"{variant}: proven by {peer}", (row["proven"] == "1" for row in rows))
        yield from against(f"{variant}, the peer's proofs in all", own, peer, theirs)


def _embed(row: dict[str, str], pair: tuple[Any, Any], seconds: float) -> tuple[float, bool]:
    took, result, done = _limited(seconds, partial(find_subgraph, *pair))
    for mapping in result.mappings:
        data.check_embedding(*pair, mapping)
    agrees = not done or row["published_sat"] in ("", str(len(result.mappings)))
    require(agrees, f"another answer is published for {row['name']}")
    return took, done


def embeddings(bench: Bench) -> Iterator[Figure]:
    """Solnon's patterns beside igraph, rustworkx and Glasgow's stored runs of 2 s."""
    folder, second = bench.path("graphs/subgraphs"), stored_second()
    stored = data.table(folder, "solnon.measured.csv")
    glasgow = {r["name"]: float(r["cpu_s"]) * second for r in stored if r["solver"] == "Glasgow"}
    rows = [row for row in data.table(folder, "solnon.pairs.csv") if row["name"] in glasgow]
    pairs, limit = list(data.solnon_pairs(folder, rows)), _STORED_LIMIT * second
    own, done = zip(*map(partial(_embed, seconds=limit), rows, pairs), strict=True)
    yield count("decided", done)
    others = {"Glasgow": tuple(glasgow.values())}
    for name, peer in ("igraph's LAD", data.igraph_lad), ("rustworkx's VF2", data.rustworkx_vf2):
        others[name], found = zip(*(data.within(limit, peer(*pair)) for pair in pairs), strict=True)
        yield count(f"decided by {name}", (answer is not None for answer in found))
    for name, theirs in others.items():
        yield from against("median", median(own), name, median(theirs))
        yield from against("in all", sum(own), name, sum(theirs))


MEASUREMENTS = scaffolds, induced, embeddings
