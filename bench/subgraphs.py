"""The benchmarks of subgraph searches, checks of their answers, and the peers."""

import csv
import json
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import networkx as nx

from .files import open_text


def table(folder: Path, name: str) -> list[dict[str, str]]:
    with open_text(_file(folder, name)) as file:
        return list(csv.DictReader(file))


def _file(folder: Path, name: str) -> Path:
    plain = folder / name
    return plain if plain.exists() else folder / f"{name}.xz"


def _records(folder: Path, name: str, wanted: set[str]) -> Iterator[dict[str, Any]]:
    with open_text(_file(folder, name)) as file:
        yield from (record for record in map(json.loads, file) if record["name"] in wanted)


def arg_pairs(folder: Path, names: set[str], labelled: bool) -> dict[str, tuple[Any, Any]]:
    """Pairs of MIVIA's ARG database: directed and with a "label" on all, or else plain."""

    def graph(record: dict[str, Any]) -> Any:
        made = nx.DiGraph() if labelled else nx.Graph()
        made.add_nodes_from((k, {"label": label}) for k, label in enumerate(record["nodes"]))
        made.add_weighted_edges_from(record["edges"], "label")
        return made

    records = _records(folder, "arg.jsonl", names)
    return {record["name"]: (graph(record["a"]), graph(record["b"])) for record in records}


def solnon_pairs(folder: Path, rows: list[dict[str, str]]) -> Iterator[tuple[Any, Any]]:
    """The pattern and the target of each row."""
    names = {row[part] for row in rows for part in ("pattern", "target")}
    lists = {record["name"]: record["adj"] for record in _records(folder, "solnon.jsonl", names)}
    for row in rows:
        pattern, target = (dict(enumerate(lists[row[part]])) for part in ("pattern", "target"))
        yield nx.Graph(pattern), nx.Graph(target)


def check_embedding(pattern: Any, target: Any, to: dict[Any, Any]) -> None:
    assert len(set(to.values())) == len(pattern)
    assert all(target.has_edge(to[a], to[b]) for a, b in pattern.edges)


def check_induced(one: Any, two: Any, to: dict[Any, Any], labelled: bool, connected: bool) -> None:
    ours, theirs = nx.relabel_nodes(one.subgraph(to), to), two.subgraph(to.values())
    assert len(ours) == len(to)
    assert nx.utils.graphs_equal(ours, theirs) if labelled else ours.edges == theirs.edges
    assert not connected or nx.is_connected(ours)


def igraph_lad(pattern: Any, target: Any) -> Callable[[], bool]:
    import igraph

    one, two = (igraph.Graph(len(graph), list(graph.edges)) for graph in (pattern, target))
    return lambda: two.subisomorphic_lad(one, induced=False)


def rustworkx_vf2(pattern: Any, target: Any) -> Callable[[], bool]:
    import rustworkx

    one, two = map(rustworkx.networkx_converter, (pattern, target))
    return partial(rustworkx.is_subgraph_isomorphic, two, one, id_order=False, induced=False)


def within(seconds: float, job: Callable[[], bool]) -> tuple[float, bool | None]:
    """The CPU seconds and the answer of a peer that has no limit of its own. It runs in a fork."""
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()

    def work() -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # whose signal ends the process
        start = process_time()
        found = job()
        answers.put((process_time() - start, found))

    process = context.Process(target=work)
    process.start()
    process.join()
    return (seconds, None) if answers.empty() else answers.get()


def find_mcs(molecules: list[Any], complete_rings: bool, seconds: int) -> int:
    """The bonds of RDKit's connected common subgraph, where elements, charges and orders agree."""
    from rdkit.Chem import rdFMCS

    settings = rdFMCS.MCSParameters()
    settings.Timeout, settings.BondTyper = seconds, rdFMCS.BondCompare.CompareOrderExact
    settings.AtomCompareParameters.MatchFormalCharge = True
    settings.BondCompareParameters.CompleteRingsOnly = complete_rings
    settings.BondCompareParameters.RingMatchesRingOnly = complete_rings
    return int(rdFMCS.FindMCS(molecules, settings).numBonds)
