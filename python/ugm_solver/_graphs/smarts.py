"""A common subgraph of two molecules as SMARTS."""

from collections.abc import Iterable, Mapping
from typing import Any

from .molecules import is_molecule

_BONDS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "AROMATIC": ":"}


def common_smarts(
    graph1: Any, graph2: Any, mapping: Mapping[int, int], edges: Iterable[tuple[int, int]]
) -> str | None:
    """It matches both molecules as they were given. None unless both are molecules."""
    if not (is_molecule(graph1) and is_molecule(graph2)):
        return None
    from rdkit import Chem

    pattern, place = Chem.RWMol(), {}
    for a, b in sorted(mapping.items()):
        atom = _atom(graph1.GetAtomWithIdx(a), graph2.GetAtomWithIdx(b))
        place[a] = pattern.AddAtom(Chem.AtomFromSmarts(atom))
    for a, b in edges:
        bonds = graph1.GetBondBetweenAtoms(a, b), graph2.GetBondBetweenAtoms(mapping[a], mapping[b])
        count = pattern.AddBond(place[a], place[b])
        pattern.ReplaceBond(count - 1, Chem.BondFromSmarts(_bond(*bonds)))
    return str(Chem.MolToSmarts(pattern))


def _atom(*atoms: Any) -> str:
    elements = ",".join(f"#{number}" for number in sorted({a.GetAtomicNum() for a in atoms}))
    charge, *others = {atom.GetFormalCharge() for atom in atoms}
    return f"[{elements};{charge:+d}]" if charge and not others else f"[{elements}]"


def _bond(*bonds: Any) -> str:
    symbols = {_BONDS.get(bond.GetBondType().name, "~") for bond in bonds}
    return "~" if "~" in symbols else ",".join(sorted(symbols))
