"""The benchmarks of subgraph searches, checks of their answers, and the peers."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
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
