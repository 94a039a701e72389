"""The labelled graphs of the edit-distance benchmarks, and their known distances."""

import csv
import json
import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from .files import open_text


class Costs(NamedTuple):
    """Of relabelling, and of deleting or inserting."""

    node_relabel: float
    node: float
    edge_relabel: float
    edge: float

    def arguments(self) -> dict[str, Any]:
        """For `graph_edit_distance` and `edit_distances`."""
        return {
            "node_match": "label",
            "edge_match": "label",
            "node_subst_cost": self.node_relabel,
            "node_del_cost": self.node,
            "node_ins_cost": self.node,
            "edge_subst_cost": self.edge_relabel,
            "edge_del_cost": self.edge,
            "edge_ins_cost": self.edge,
        }


UNIT = Costs(1, 1, 1, 1)
CHEMICAL = Costs(5.5, 2.75, 0.825, 0.825)  # those of the FORI paper's published optima


@dataclass(frozen=True)
class Pair:
    """Two NetworkX graphs whose nodes count from 0. Nodes and edges have a "label"."""

    name: str
    graph1: Any
    graph2: Any
    costs: Costs
    distance: float  # NaN if unknown

    @property
    def size(self) -> int:
        return max(len(self.graph1), len(self.graph2))

    def cost(self, mapping: dict[int, int]) -> float:
        """Of the edits that keep these nodes, worked out without any solver."""
        one, two, costs = self.graph1, self.graph2, self.costs
        assert len(set(mapping.values())) == len(mapping)
        kept = [
            (label, two.edges[mapping[a], mapping[b]]["label"])
            for a, b, label in one.edges(data="label")
            if two.has_edge(mapping.get(a), mapping.get(b))
        ]
        unlike = sum(one.nodes[a]["label"] != two.nodes[b]["label"] for a, b in mapping.items())
        return float(
            costs.node_relabel * unlike
            + costs.node * (len(one) + len(two) - 2 * len(mapping))
            + costs.edge_relabel * sum(a != b for a, b in kept)
            + costs.edge * (len(one.edges) + len(two.edges) - 2 * len(kept))
        )


def load_graphs(folder: Path, collection: str) -> dict[str, Any]:
    """By name. Each graph's nodes and edges are shuffled, with a seed from its name."""
    with open_text(folder / f"{collection}.jsonl.xz") as file:
        return {row["name"]: _renumbered(row) for row in map(json.loads, file)}


def load_pairs(folder: Path, collection: str, costs: Costs = UNIT) -> list[Pair]:
    graphs = load_graphs(folder, collection)
    listing = {UNIT: "pairs", CHEMICAL: "chem2-costs"}[costs]
    with open_text(folder / f"{collection}.{listing}.csv.xz") as file:
        return [
            Pair(
                f"{collection} {row['name1']} / {row['name2']}",
                graphs[row["name1"]],
                graphs[row["name2"]],
                costs,
                float(row["distance"] or math.nan),
            )
            for row in csv.DictReader(file)
        ]


def _renumbered(row: dict[str, Any]) -> Any:
    rng = np.random.default_rng(zlib.crc32(row["name"].encode()))
    number = rng.permutation(len(row["nodes"])).tolist()
    graph = nx.Graph()
    graph.add_nodes_from(
        (k, {"label": row["nodes"][old]}) for k, old in enumerate(np.argsort(number))
    )
    for k in rng.permutation(len(row["edges"])):
        a, b, label = row["edges"][k]
        graph.add_edge(number[a], number[b], label=label)
    return graph
