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
        for side, molecule in zip("rp", (self.reactants, self.products), strict=True):
            atoms = range(molecule.GetNumAtoms())
            name = [k if side == "r" else source.get(k, -1 - k) for k in atoms]
            for atom, node in zip(molecule.GetAtoms(), name, strict=True):
                own = atom.GetSymbol(), atom.GetFormalCharge(), atom.GetTotalNumHs()
                before = joined.nodes.get(node, {}).get("kind", "")
                joined.add_node(node, kind=f"{before}{side}{own}")
            for bond in molecule.GetBonds():
                a, b = name[bond.GetBeginAtomIdx()], name[bond.GetEndAtomIdx()]
                before = joined.get_edge_data(a, b, {}).get("kind", "")
                joined.add_edge(a, b, kind=f"{before}{side}{bond.GetBondTypeAsDouble()}")
        return joined


def _side(smiles: str, rng: random.Random) -> tuple[Any, dict[int, int]]:
    """The molecules as one, and the atom that had each number."""
    molecule = Chem.MolFromSmiles(smiles.replace("~", "-"))  # a bond of any order is a query
    molecule = Chem.RenumberAtoms(molecule, rng.sample(range(n := molecule.GetNumAtoms()), n))
    numbered = {a.GetAtomMapNum(): a.GetIdx() for a in molecule.GetAtoms() if a.GetAtomMapNum()}
    for atom in molecule.GetAtoms():
        atom.SetAtomMapNum(0)
    return molecule, numbered


def read(path: Path) -> Iterator[Reaction]:
    rng = random.Random(0)
    with open_text(path) as file:
        for row in csv.DictReader(file):
            (one, before), (two, after) = (_side(side, rng) for side in row["mapped"].split(">>"))
            yield Reaction(one, two, {before[n]: after[n] for n in before.keys() & after.keys()})
