"""Atom mapping as an edit distance, and whether a mapping is the true one.

A table has the column `mapped`: a reaction as SMILES, with atom numbers that give the true mapping.
"""

import csv
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
from rdkit import Chem

from ugm_solver import BestEdits, best_edits

from .files import open_text


class Reaction(NamedTuple):
    """Each side's atoms are shuffled, and carry no trace of their numbers."""

    reactants: Any
    products: Any
    truth: dict[int, int]

    def mappings(self, k: int, **options: Any) -> BestEdits:
        """The recipe of the manual."""
        return best_edits(
            self.reactants,
            self.products,
            k,
            node_subst_cost=lambda a, b: 0 if a["element"] == b["element"] else math.inf,
            edge_match="order",
            edge_subst_cost=0.5,
            **options,
        )

    def is_true(self, mapping: dict[int, int]) -> bool:
        """Whether the molecules' symmetries turn it into the true mapping."""
        one, two = self._joined(mapping), self._joined(self.truth)
        hashes = {nx.weisfeiler_lehman_graph_hash(g, "kind", "kind", 8) for g in (one, two)}
        alike = nx.isomorphism.categorical_node_match("kind", None)
        return len(hashes) == 1 and bool(nx.is_isomorphic(one, two, alike, alike))

    def _joined(self, mapping: dict[int, int]) -> Any:
        """The condensed graph: matched atoms are one node, with both sides' atoms and bonds."""
        joined, source = nx.Graph(), {s: i for i, s in mapping.items()}
        names = {i: i for i in self.reactants}, {s: source.get(s, -1 - s) for s in self.products}
        for side, graph, name in zip("rp", (self.reactants, self.products), names, strict=True):
            for atom, own in graph.nodes(data=True):
                before = joined.nodes.get(name[atom], {}).get("kind", "")
                joined.add_node(name[atom], kind=f"{before}{side}{own}")
            for a, b, own in graph.edges(data=True):
                before = joined.get_edge_data(name[a], name[b], {}).get("kind", "")
                joined.add_edge(name[a], name[b], kind=f"{before}{side}{own}")
        return joined


def _side(smiles: str, rng: random.Random) -> tuple[Any, dict[int, int]]:
    """The graph, and the node with each atom number."""
    molecule, graph = Chem.MolFromSmiles(smiles), nx.Graph()
    molecule = Chem.RenumberAtoms(molecule, rng.sample(range(n := molecule.GetNumAtoms()), n))
    for atom in molecule.GetAtoms():
        own = {"charge": atom.GetFormalCharge(), "hydrogens": atom.GetTotalNumHs()}
        graph.add_node(atom.GetIdx(), element=atom.GetSymbol(), **own)
    for bond in molecule.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        graph.add_edge(*ends, order=bond.GetBondTypeAsDouble())
    return graph, {a.GetAtomMapNum(): a.GetIdx() for a in molecule.GetAtoms() if a.GetAtomMapNum()}


def read(path: Path) -> Iterator[Reaction]:
    rng = random.Random(0)
    with open_text(path) as file:
        for row in csv.DictReader(file):
            (one, before), (two, after) = (_side(side, rng) for side in row["mapped"].split(">>"))
            yield Reaction(one, two, {before[n]: after[n] for n in before.keys() & after.keys()})
