"""Searches of a `GraphIndex`, on one thread and in CPU seconds."""

import csv
import json
import lzma
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from typing import Any

import networkx as nx

from ugm_solver import GraphIndex

from ..tables import duration
from .row import Bench, Row, cpu_timed, stored_second

_QUERIES = 30  # of the nearest


def _folder(bench: Bench) -> Path:
    if bench.collections is None:
        raise ValueError("the targets of the index need --collections")
    return bench.collections


@cache
def _lines(path: Path) -> list[str]:
    with lzma.open(path, "rt") as file:
        return list(file)


def _graph(line: str) -> Any:
    record, graph = json.loads(line), nx.Graph()
    graph.add_nodes_from((k, {"label": label}) for k, label in enumerate(record["nodes"]))
    graph.add_weighted_edges_from(record["edges"], "label")
    return graph


def _molecules(count: int) -> list[Any]:
    """The first of the NCI's, which come with RDKit."""
    from rdkit import Chem, RDConfig, rdBase

    lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text("utf-8").splitlines()
    with rdBase.BlockLogs():
        return list(filter(None, (Chem.MolFromSmiles(line.split()[0]) for line in lines[:count])))


def index_within(bench: Bench) -> Iterator[Row]:
    stored: dict[str, dict[int, list[dict[str, str]]]] = defaultdict(lambda: defaultdict(list))
    with (_folder(bench) / "measured.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            stored[row["database"]][int(row["threshold"])].append(row)
    for name, by_distance in stored.items():
        lines = _lines(_folder(bench) / f"{name}.jsonl.xz")
        index = GraphIndex(map(_graph, lines), "label", "label")
        for distance, rows in by_distance.items():
            ours, same = [], True
            for row in rows:
                query = _graph(lines[int(row["query"])])
                seconds, hits = cpu_timed(partial(index.within, query, distance, threads=1))
                ours.append(seconds)
                same &= hits.status == "optimal"
                same &= sorted(hits.indices) == sorted(map(int, row["hits"].split()))
            speed, factor = stored_second(), 3 if distance >= 9 else 1
            theirs = [speed * float(row["cpu_s"]) for row in rows]
            yield Row(
                f"within {distance} in {name}, {len(rows)} queries",
                f"{factor}x AStar-BMao's speed, and its hits",
                f"mean {duration(mean(ours))} against {duration(mean(theirs))}, "
                f"median {duration(median(ours))} against {duration(median(theirs))}; "
                f"{'the same' if same else 'OTHER'} hits",
                same and all(factor * own(ours) <= own(theirs) for own in (mean, median)),
            )


def index_nearest(bench: Bench) -> Iterator[Row]:
    """The queries are spread over the collection, and are not in the index."""
    aids = list(map(_graph, _lines(_folder(bench) / "aids.jsonl.xz")[: 5000 + _QUERIES]))
    for name, graphs, match in ("NCI", _molecules(5000), None), ("aids", aids, "label"):
        step = len(graphs) // _QUERIES
        queries = [graphs.pop(k * step) for k in reversed(range(_QUERIES))]
        index = GraphIndex(graphs, match, match)
        runs = [cpu_timed(partial(index.nearest, query, 10, threads=1)) for query in queries]
        times, limit = [seconds for seconds, _ in runs], 0.05 * stored_second()
        yield Row(
            f"the ten nearest of {len(index)} molecules of {name}",
            f"a median of {duration(limit)}, which is 50 ms scaled",
            f"median {duration(median(times))}, mean {duration(mean(times))}, "
            f"at most {duration(max(times))}",
            median(times) <= limit and all(hits.status == "optimal" for _, hits in runs),
        )


def index_containing(bench: Bench) -> Iterator[Row]:
    """RDKit finds more: to it, an atom with no charge in a pattern may have any."""
    from rdkit import Chem

    def by_rdkit(pattern: Any) -> list[bool]:
        return [molecule.HasSubstructMatch(pattern) for molecule in molecules]

    molecules = _molecules(5000)
    index = GraphIndex(molecules)
    for smiles in "NC(=O)c1ccccc1", "c1ccncc1", "CCCCCCCC", "CO", "c1ccc2ccccc2c1", "C1CCCCC1":
        pattern = Chem.MolFromSmiles(smiles)
        ours, hits = cpu_timed(partial(index.containing, pattern, threads=1), 3)
        theirs, found = cpu_timed(partial(by_rdkit, pattern), 3)
        yield Row(
            f"{smiles} in {len(molecules)} molecules",
            "within 2x of HasSubstructMatch",
            f"{duration(ours)} against {duration(theirs)}; "
            f"{len(hits.indices)} and {sum(found)} hits",
            ours <= 2 * theirs and all(found[k] for k in hits.indices),
        )


def _build(path: Path, repeats: int) -> tuple[int, float, float]:
    """Graphs, seconds, and megabytes above what the process had reached before. Linux only."""

    def peak() -> float:
        status = Path("/proc/self/status").read_text("utf-8")
        return int(status.split("VmHWM:")[1].split()[0]) / 1000

    graphs, before = list(map(_graph, _lines(path))), peak()
    seconds, index = cpu_timed(lambda: GraphIndex(chain(*[graphs] * repeats), "label", "label"))
    return len(index), seconds, peak() - before


def index_growth(bench: Bench) -> Iterator[Row]:
    """Each in a new process. The graphs are made beforehand, and come ten times over."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(partial(_build, _folder(bench) / "aids.jsonl.xz"), (1, 10))
    yield Row(
        f"building the index of {small[0]} and of {large[0]} molecules",
        "at most 12 times the time and the memory",
        f"{duration(small[1])} and {duration(large[1])}; {small[2]:.0f} and {large[2]:.0f} MB",
        large[1] <= 12 * small[1] and large[2] <= 12 * small[2],
    )
