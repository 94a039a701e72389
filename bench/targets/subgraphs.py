"""Common subgraphs and embeddings against the specialists. Times are CPU seconds on one thread."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import networkx as nx

from ugm_solver import Problem, common_subgraph, find_subgraph, solve

from .. import subgraphs as data
from ..files import open_text
from ..tables import duration
from .row import Bench, Row, cpu_timed, stored_second

_SPECIALISTS = {"plain": "McSplit", "connected": "McSplit", "labelled": "clique2016"}
_STORED_LIMIT = 2.0


def _limited(seconds: float, search: Callable[..., Any]) -> tuple[float, Any, bool]:
    """Its time, its result, and whether that was proven within so many CPU seconds."""
    end = process_time() + seconds
    options = {"threads": 1, "time_limit": float("inf"), "callback": lambda _: process_time() > end}
    took, result = cpu_timed(partial(search, **options))
    return took, result, result.status == "optimal" and took <= seconds


def _given(path: Path | None, option: str) -> Path:
    if path is None:
        raise ValueError(f"this target needs {option}")
    return path


def scaffolds(bench: Bench) -> Iterator[Row]:
    from rdkit import Chem

    path = _given(bench.molecule_pairs, "--molecule-pairs")
    rows = data.table(path.parent, path.name)
    pairs = [[Chem.MolFromSmiles(row[key]) for key in ("smiles1", "smiles2")] for row in rows]
    for rings in False, True:
        ours = theirs = 0.0
        proven = smaller = larger = 0
        for pair in pairs:
            search = partial(common_subgraph, *pair, connected=True, complete_rings=rings)
            took, result, done = _limited(10, search)
            other, bonds = cpu_timed(partial(data.find_mcs, pair, rings, 10))
            ours, theirs, proven = ours + took, theirs + other, proven + done
            smaller += len(result.edges) < bonds
            larger += len(result.edges) > bonds
        yield Row(
            f"connected common subgraphs of molecules{', complete rings' * rings}",
            "all proven; never smaller than FindMCS; a fifth of its time",
            f"{proven} of {len(pairs)} proven; {smaller} smaller, {larger} larger; "
            f"{duration(ours)} against {duration(theirs)}",
            proven == len(pairs) and not smaller and 5 * ours <= theirs,
        )


def arg(bench: Bench) -> Iterator[Row]:
    folder, second = _given(bench.subgraphs, "--subgraphs"), stored_second()
    stored = data.table(folder, "arg.measured.csv")
    for variant, peer in _SPECIALISTS.items():
        rows = [row for row in stored if (row["variant"], row["solver"]) == (variant, peer)]
        labelled, connected = variant == "labelled", variant == "connected"
        pairs = data.arg_pairs(folder, {row["name"] for row in rows}, labelled)
        matches = ["label" if labelled else None] * 2
        proven, gains, ours, theirs = 0, [], 0.0, 0.0
        for row in rows:
            pair = pairs[row["name"]]
            search = partial(common_subgraph, *pair, *matches, induced=True, connected=connected)
            took, result, done = _limited(_STORED_LIMIT * second, search)
            data.check_induced(*pair, result.mapping, labelled, connected)
            proven += done
            gains.append(len(result.mapping) - int(row["value"]))
            if row["proven"] == "1":
                assert gains[-1] <= 0 <= result.upper_bound - int(row["value"]), row["name"]
                ours, theirs = ours + took, theirs + float(row["cpu_s"]) * second
        wanted = sum(row["proven"] == "1" for row in rows)
        yield Row(
            f"common induced subgraphs, {len(rows)} {variant} ARG pairs",
            f"as many proven as {peer}'s {wanted}, and no smaller answer",
            f"{proven} proven; {sum(g < 0 for g in gains)} smaller, {sum(g > 0 for g in gains)} "
            f"larger; its proofs in {duration(ours)} against {duration(theirs)}",
            proven >= wanted and min(gains) >= 0,
        )


def _embed(row: dict[str, str], pair: tuple[Any, Any], seconds: float) -> tuple[float, bool]:
    took, result, done = _limited(seconds, partial(find_subgraph, *pair))
    for mapping in result.mappings:
        data.check_embedding(*pair, mapping)
    assert not done or row["published_sat"] in ("", str(len(result.mappings))), row["name"]
    return took, done


def solnon(bench: Bench) -> Iterator[Row]:
    folder, second = _given(bench.subgraphs, "--subgraphs"), stored_second()
    stored = data.table(folder, "solnon.measured.csv")
    glasgow = {r["name"]: float(r["cpu_s"]) * second for r in stored if r["solver"] == "Glasgow"}
    rows = [row for row in data.table(folder, "solnon.pairs.csv") if row["name"] in glasgow]
    pairs, limit = list(data.solnon_pairs(folder, rows)), _STORED_LIMIT * second
    times, done = zip(*map(partial(_embed, seconds=limit), rows, pairs), strict=True)
    ours = f"{sum(done)} decided in {duration(sum(times))}, median {duration(median(times))}"
    yield Row(
        f"embeddings, {len(rows)} of Solnon's pairs",
        f"all decided; Glasgow's median of {duration(median(glasgow.values()))}",
        f"{ours}; Glasgow takes {duration(sum(glasgow.values()))}",
        all(done) and median(times) <= median(glasgow.values()),
    )
    for name, peer in ("igraph's LAD", data.igraph_lad), ("rustworkx's VF2", data.rustworkx_vf2):
        others, found = zip(*(data.within(limit, peer(*pair)) for pair in pairs), strict=True)
        decided = len(found) - found.count(None)
        yield Row(
            f"the same, against {name}",
            "as many decided, in less time",
            f"it has {decided} in {duration(sum(others))}, median {duration(median(others))}",
            sum(done) >= decided and sum(times) < sum(others),
        )


def all_of_solnon(bench: Bench) -> Iterator[Row]:
    folder = _given(bench.subgraphs, "--subgraphs")
    rows = data.table(folder, "solnon.pairs.csv")
    embed = partial(_embed, seconds=stored_second())
    ours = sum(done for _, done in map(embed, rows, data.solnon_pairs(folder, rows)))
    theirs = sum(float(row["pub_glasgow2015_ms"] or "inf") <= 1000 for row in rows)
    yield Row(
        f"embeddings, all {len(rows)} of Solnon's pairs, 1 s each",
        f"Glasgow 2015's published {theirs}",
        str(ours),
        ours >= theirs,
    )


def _grown(graph: Any, size: int, seed: int) -> Any:
    """A random connected part, with its nodes renamed and in another order."""
    rng = random.Random(seed)
    nodes = [rng.choice(list(graph))]
    while len(nodes) < size:
        if (node := rng.choice(list(graph[rng.choice(nodes)]))) not in nodes:
            nodes.append(node)
    rng.shuffle(nodes)
    part = nx.empty_graph(size)
    part.add_edges_from((nodes.index(a), nodes.index(b)) for a, b in graph.subgraph(nodes).edges)
    return part


def planted_patterns(bench: Bench) -> Iterator[Row]:
    with open_text(_given(bench.networks, "--networks") / "email0.a.edges.xz") as file:
        network = nx.parse_edgelist(file, nodetype=int)

    def as_networks(pattern: Any, **options: Any) -> Any:
        return solve(Problem.from_networkx(pattern, network), **options)

    patterns = [_grown(network, size, seed) for size in (10, 20, 30, 40) for seed in range(10, 13)]
    ours = [_limited(1, partial(common_subgraph, pattern, network)) for pattern in patterns]
    theirs = [_limited(1, partial(as_networks, pattern)) for pattern in patterns]
    times = [median(took for took, _, _ in runs) for runs in (ours, theirs)]
    found = [sum(done for _, _, done in runs) for runs in (ours, theirs)]
    yield Row(
        f"common subgraph of the e-mail network and {len(patterns)} parts of it",
        "at most twice the time of from_networkx",
        f"{found[0]} proven against {found[1]}; median {' against '.join(map(duration, times))}",
        times[0] <= 2 * times[1] and found[0] >= found[1],
    )
