"""RDKit molecules as graphs."""

import pickle
import subprocess
import sys

import networkx as nx
import pytest

from ugm_solver import (
    Problem,
    best_edits,
    common_subgraph,
    edit_distances,
    graph_edit_distance,
    solve,
)

Chem = pytest.importorskip("rdkit.Chem")
mol = Chem.MolFromSmiles

DRUGS = [
    "CC(=O)Nc1ccc(O)cc1",
    "CC(=O)Oc1ccccc1C(=O)[O-].[Na+]",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "O=[N+]([O-])c1ccc2[nH]ccc2c1",
    "N#CC1CC1[N+](=O)[O-]",
    "[NH3]->[Pt](Cl)(Cl)<-[NH3]",
    "*CC(=O)[O-]",
]


def distance(a, b, *matches, **options):
    result = graph_edit_distance(a, b, *matches, **options)
    assert result.status == "optimal"
    return result.distance


def kekulised(molecule, clear=True):
    molecule = Chem.Mol(molecule)
    Chem.Kekulize(molecule, clearAromaticFlags=clear)
    return molecule


def by_hand(molecule):
    graph = nx.Graph()
    for atom in molecule.GetAtoms():
        graph.add_node(atom.GetIdx(), element=atom.GetSymbol(), charge=atom.GetFormalCharge())
    for bond in molecule.GetBonds():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        graph.add_edge(*ends, order=bond.GetBondTypeAsDouble())
    return graph


def test_every_entry_point_tells_an_acid_from_its_anion():
    acid, anion = mol("CC(=O)O"), mol("CC(=O)[O-]")
    assert distance(acid, anion) == 1
    assert edit_distances(iter([acid, anion])).distance.tolist() == [[0, 1], [1, 0]]
    assert [one.distance for one in best_edits(acid, anion).results] == [1]
    assert sorted(common_subgraph(acid, anion).edges) == [(0, 1), (1, 2)]
    result = solve(Problem.from_networkx(acid, anion))
    assert (result.energy, result.labels.tolist()) == (-2, [0, 1, 2, -1])
    assert distance(acid, anion, "element") == 0


def test_molecules_are_the_graphs_that_one_would_build():
    molecules = list(map(mol, DRUGS))
    alike = {"node_match": ["element", "charge"], "edge_match": "order"}
    expected = edit_distances(map(by_hand, molecules), **alike).distance
    assert (edit_distances(molecules).distance == expected).all()
    assert (edit_distances(molecules, map(by_hand, molecules)).distance == expected).all()


@pytest.mark.parametrize(
    ("a", "b", "nodes", "edges"),
    [
        ("C[C@H](N)O", "C[C@@H](N)O", "stereo", None),
        ("C/C=C/C", "C/C=C\\C", None, "stereo"),
        ("[13CH4]", "C", "isotope", None),
        ("[CH3]", "C", "hydrogens", None),
    ],
)
def test_what_is_compared_only_if_asked(a, b, nodes, edges):
    assert distance(mol(a), mol(b)) == 0
    assert distance(mol(a), mol(b), nodes, edges) == 1


def test_attributes():
    atoms, bonds = [], []
    graph_edit_distance(
        mol("[15NH3+][C@@H](F)c1ccccc1"),
        mol(""),
        node_del_cost=lambda atom: atoms.append(dict(atom)) or 1,
        edge_del_cost=lambda bond: bonds.append(dict(bond)) or 1,
    )
    plain = {"isotope": 0, "charge": 0, "aromatic": False, "ring": False, "stereo": None}
    assert atoms[0] == plain | {"element": "N", "charge": 1, "isotope": 15, "hydrogens": 3}
    assert atoms[1] == plain | {"element": "C", "hydrogens": 1, "stereo": "S"}
    assert atoms[3] == plain | {"element": "C", "hydrogens": 0, "aromatic": True, "ring": True}
    assert bonds == [
        {"order": 1, "ring": False, "stereo": None},
        {"order": 1.5, "ring": True, "stereo": None},
    ]


@pytest.mark.parametrize("smiles", [*DRUGS[:4], "C/C=C/[C@H](F)c1ccccc1N(=O)=O"])
def test_the_forms_of_one_molecule_agree(smiles):
    every = ["element", "charge", "hydrogens", "aromatic", "ring", "stereo"], ["order", "stereo"]
    usual = mol(smiles)
    forms = [kekulised(usual), kekulised(usual, False), mol(smiles, sanitize=False)]
    for form in *forms, mol(Chem.MolToSmiles(usual, rootedAtAtom=3)), Chem.RWMol(usual):
        before = form.ToBinary()
        assert distance(usual, form) == distance(usual, form, *every) == 0
        assert form.ToBinary() == before


def test_stereo_that_was_set_on_the_double_bond_alone():
    built = mol("C/C=C/C")
    for bond in built.GetBonds():
        bond.SetBondDir(Chem.BondDir.NONE)
    assert distance(built, mol("C/C=C/C"), None, "stereo") == 0
    assert distance(built, mol("CC=CC"), None, "stereo") == 1


def test_molecules_that_rdkit_cannot_sanitise_are_read_quietly(capfd):
    odd = mol("C1=CC=CC=C1C(C)(C)(C)C", sanitize=False)
    assert distance(odd, mol("c1ccccc1C(C)(C)C")) == 2
    assert distance(mol("c1cccc1", sanitize=False), mol("c1ccccc1"), "hydrogens") == 4
    assert capfd.readouterr() == ("", "")


def test_every_atom_is_a_node():
    assert distance(Chem.AddHs(mol("CO")), mol("CO"), ["element", "hydrogens"]) == 8
    assert distance(mol("C[NH3+].[Cl-]"), mol("C[NH3+]")) == 1
    assert distance(mol("c1ccccc1"), nx.cycle_graph(6), [], []) == 0


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (None, "graph2 must be .* cannot parse"),
        ("CCO", "MolFromSmiles"),
        (Chem.MolFromSmarts("C[O,N]"), "atom 0 of graph2 is a query"),
        (nx.path_graph(2), "node 0 of graph2 has no attribute 'element'"),
        (nx.DiGraph([(0, 1)]), "graph2 is directed .* to_undirected"),
    ],
)
def test_what_is_no_match_for_a_molecule(other, message):
    with pytest.raises(ValueError, match=message):
        graph_edit_distance(mol("CCO"), other)


def test_other_mistakes():
    with pytest.raises(ValueError, match=r"no attribute 'symbol'; it has 'element', .*'stereo'"):
        graph_edit_distance(mol("C"), mol("N"), "symbol")
    with pytest.raises(ValueError, match="sequence of graphs, not Mol"):
        edit_distances(mol("C"))


@pytest.mark.parametrize("matches", [(None, None), ([], [])])
def test_the_smarts_matches_both_molecules(matches):
    molecules = [*map(mol, DRUGS), kekulised(mol(DRUGS[0])), Chem.AddHs(mol("CC=O"))]
    for k, a in enumerate(molecules):
        for b in molecules[k:]:
            common = pickle.loads(pickle.dumps(common_subgraph(a, b, *matches)))
            pattern = Chem.MolFromSmarts(common.smarts)
            assert pattern.GetNumAtoms() == len(common.mapping)
            assert pattern.GetNumBonds() == len(common.edges)
            assert not common.edges or (a.HasSubstructMatch(pattern) & b.HasSubstructMatch(pattern))


def test_smarts():
    assert common_subgraph(mol("CC(=O)[O-]"), mol("C(=O)[O-]")).smarts == "[#6](=[#8])-[#8&-]"
    assert common_subgraph(mol("CC"), mol("OO")).smarts == ""
    assert common_subgraph(nx.path_graph(2), nx.path_graph(2)).smarts is None


def test_rdkit_is_not_imported():
    code = "import sys, ugm_solver; sys.exit('rdkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
