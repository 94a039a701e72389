"""Reads an RDKit molecule. RDKit is imported only once a molecule has been given."""

import sys
from collections.abc import Callable, Iterable
from operator import methodcaller
from typing import Any, TypeAlias

Rows: TypeAlias = list[dict[str, Any]]
_Readers: TypeAlias = dict[str, Callable[[Any], Any]]

# What must agree unless the user says otherwise.
ATOM_MATCH, BOND_MATCH = ("element", "charge"), ("order",)

_FEW_BONDS = 1000  # RDKit finds a bond by its number only by walking those before it
_MAX_CIP_STEPS = 1_250_000  # about a second, by RDKit's manual; a cage can take hours


def _stereo(item: Any) -> str | None:
    return str(item.GetProp("_CIPCode")) if item.HasProp("_CIPCode") else None


_ATOM: _Readers = {
    "element": methodcaller("GetSymbol"),
    "charge": methodcaller("GetFormalCharge"),
    "isotope": methodcaller("GetIsotope"),
    "hydrogens": methodcaller("GetTotalNumHs", True),  # with those that are atoms
    "aromatic": methodcaller("GetIsAromatic"),
    "ring": methodcaller("IsInRing"),
    "stereo": _stereo,
}
_BOND: _Readers = {
    "order": methodcaller("GetBondTypeAsDouble"),
    "ring": methodcaller("IsInRing"),
    "stereo": _stereo,
}


def is_molecule(graph: Any) -> bool:
    chem = sys.modules.get("rdkit.Chem.rdchem")
    return chem is not None and isinstance(graph, chem.Mol)


def read_molecule(
    name: str, given: Any, of_atoms: tuple[str, ...] | None, of_bonds: tuple[str, ...] | None
) -> tuple[Rows, list[tuple[int, int]], Rows]:
    """The atoms' attributes, the bonds' ends and their attributes: those named, or else all."""
    refuse_queries(name, given)
    atom_readers, bond_readers = _wanted(_ATOM, of_atoms), _wanted(_BOND, of_bonds)
    try:
        molecule = _perceived(given, "stereo" in atom_readers or "stereo" in bond_readers)
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = _bonds(molecule, atoms)
        pairs = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds]
        ends = [(a, b) if a < b else (b, a) for a, b in pairs]
        return _rows(atoms, atom_readers), ends, _rows(bonds, bond_readers)
    except RuntimeError as error:
        raise ValueError(f"RDKit cannot describe {name}: {' '.join(str(error).split())}") from None


def _bonds(molecule: Any, atoms: list[Any]) -> list[Any]:
    numbers = range(molecule.GetNumBonds())
    if len(numbers) <= _FEW_BONDS:
        return list(map(molecule.GetBondWithIdx, numbers))
    bonds = {bond.GetIdx(): bond for atom in atoms for bond in atom.GetBonds()}
    return [bonds[k] for k in numbers]


def _wanted(readers: _Readers, names: tuple[str, ...] | None) -> _Readers:
    """All of them for an unknown name too, so that its error can list them."""
    if names is None or not readers.keys() >= set(names):
        return readers
    return {name: readers[name] for name in names}


def _rows(items: list[Any], readers: _Readers) -> Rows:
    """Items that are alike share a dictionary."""
    if not readers:
        return [{}] * len(items)
    keys = list(zip(*(map(read, items) for read in readers.values()), strict=True))
    distinct = {key: dict(zip(readers, key, strict=True)) for key in set(keys)}
    return [distinct[key] for key in keys]


def _perceived(given: Any, stereo: bool) -> Any:
    """A copy with RDKit's usual rings and aromaticity, however the molecule was drawn or read."""
    from rdkit import Chem, rdBase

    molecule, step = Chem.Mol(given, True), Chem.SanitizeFlags
    steps = step.SANITIZE_ALL ^ step.SANITIZE_SETCONJUGATION ^ step.SANITIZE_SETHYBRIDIZATION
    steps = step.SANITIZE_ALL if stereo else steps
    with rdBase.BlockLogs():
        # A step that fails, as on an unusual valence, is left out.
        while failed := Chem.SanitizeMol(molecule, steps, catchErrors=True):
            if not steps & failed:
                raise RuntimeError(f"{failed} failed")
            molecule, steps = Chem.Mol(given, True), steps ^ failed
    if stereo:
        Chem.SetDoubleBondNeighborDirections(molecule)  # E and Z are found from these alone
        Chem.AssignStereochemistry(molecule, cleanIt=True, force=True)
        Chem.AssignCIPLabels(molecule, maxRecursiveIterations=_MAX_CIP_STEPS)
    return molecule


def refuse_queries(name: str, molecule: Any) -> None:
    """To read such as [C,N] as an element would give wrong answers. A bare * is a dummy atom."""
    if not molecule.HasQuery():
        return
    parts: dict[str, Iterable[Any]] = {"atom": molecule.GetAtoms(), "bond": molecule.GetBonds()}
    for part, items in parts.items():
        for item in items:
            if item.HasQuery() and item.DescribeQuery().strip() != "AtomNull":
                raise ValueError(
                    f"{part} {item.GetIdx()} of {name} is a query, as in SMARTS, which only RDKit "
                    "can test; give a plain molecule, such as one from a SMILES without ~"
                )
