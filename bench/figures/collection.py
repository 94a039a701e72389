"""Searches of a `GraphIndex`, on one thread and in CPU seconds."""

import csv
import json
import lzma
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import networkx as nx

from ugm_solver import GraphIndex

from .measuring import Bench, Figure, against, cpu_timed, require, stored_second, times

_QUERIES = 30  # of the nearest


def _graphs(bench: Bench, name: str) -> list[Any]:
    def graph(line: str) -> Any:
        record, made = json.loads(line), nx.Graph()
        made.add_nodes_from((k, {"label": label}) for k, label in enumerate(record["nodes"]))
        made.add_weighted_edges_from(record["edges"], "label")
        return made

    with lzma.open(bench.path(f"graphs/search/{name}.jsonl.xz"), "rt") as file:
        return list(map(graph, file))


def _nci() -> list[Any]:
    """The 5,000 molecules that come with RDKit."""
    from rdkit import Chem, RDConfig, rdBase

    lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text("utf-8").splitlines()
    with rdBase.BlockLogs():
        return list(filter(None, (Chem.MolFromSmiles(line.split()[0]) for line in lines)))


def index_within(bench: Bench) -> Iterator[Figure]:
    """All molecules within a distance, beside AStar-BMao's stored times, scaled to this machine."""
    stored: dict[str, dict[int, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    with bench.path("graphs/search/measured.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            stored[row["database"]][int(row["threshold"])].append(row)
    for name, by_distance in stored.items():
        graphs = _graphs(bench, name)
        built, index = cpu_timed(partial(GraphIndex, graphs, "label", "label"))
        yield Figure(f"{name}: building from {len(graphs):,} graphs", built, "s")
        for distance, rows in by_distance.items():
            own = []
            for row in rows:
                query = graphs[int(row["query"])]
                seconds, hits = cpu_timed(partial(index.within, query, distance, threads=1))
                own.append(seconds)
                same = sorted(hits.indices) == sorted(map(int, row["hits"].split()))
                require(same, f"query {row['query']} of {name} has other hits within {distance}")
            theirs = stored_second() * fmean(float(row["cpu_s"]) for row in rows)
            work = f"{name}, within {distance}, mean of {len(rows)}"
            yield from against(work, fmean(own), "AStar-BMao", theirs)


def index_nearest(bench: Bench) -> Iterator[Figure]:
    """The ten nearest of 5,000 molecules, for 30 queries that are not in the index."""
    aids = _graphs(bench, "aids")[: 5000 + _QUERIES]
    for name, graphs, match in ("NCI", _nci(), None), ("aids", aids, "label"):
        step = len(graphs) // _QUERIES
        queries = [graphs.pop(k * step) for k in reversed(range(_QUERIES))]
        index = GraphIndex(graphs, match, match)
        runs = [cpu_timed(partial(index.nearest, query, 10, threads=1)) for query in queries]
        require(all(hits.status == "optimal" for _, hits in runs), "a search gave up")
        yield from times(name, [seconds for seconds, _ in runs])


MEASUREMENTS = index_within, index_nearest
