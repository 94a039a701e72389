"""The command line reads files as users save them."""

import argparse
import gzip
import lzma

import networkx as nx
import numpy as np
import pytest

from ugm_solver._cli.readers.graphs import read_graphs
from ugm_solver._cli.readers.points import read_points


@pytest.fixture
def save(tmp_path):
    def write(name, text):
        opener = {".gz": gzip.open, ".xz": lzma.open}.get(name[-3:], open)
        with opener(tmp_path / name, "wb") as file:
            file.write(text.encode() if isinstance(text, str) else text)
        return str(tmp_path / name)

    return write


def read(file, complain=pytest.fail, **options):
    usual = {"format": None, "directed": False, "no_header": False, "column": None}
    return list(read_graphs(file, argparse.Namespace(**usual | options), complain))


def edges(file, **options):
    (named,) = read(file, **options)
    return sorted((*sorted((a, b)), weight) for a, b, weight in named.graph.edges(data="weight"))


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 3 2\n",
        "\ufeff1,2,0.5\r\n,,\r\n2,3,2",
        "1;2;0,5\n2;3;2\n",
        "1 2 0,5\n2 3 2\n",
        "1 2\t0.5\n2 3\t2\n",
        "% sym weighted\n% 2 3 3\n1 2 .5 # a remark\n2\t3\t2\n",
        "# from the survey to be\n# FromNodeId\tToNodeId\tWeight\n1\t2\t0.5\n2\t3\t2\n",
        "My network\n\nWeight,Target,Source\n0.5,2,1\n2,3,2\n",
        "Survey 2024\nego alter weight\n1 2 0.5\n2 3 2\n",
        ",left,right,weight\n0,1,2,0.5\n1,2,3,2\n",
        '"from" "to" "weight"\n"1" 1 2 0.5\n"2" 2 3 2\n',
        "Source,Target,Type,Id,Weight\n1,2,Undirected,0,0.5\n2,3,Undirected,1,2\n",
        "1 2 {'weight': 0.5, 'kind': 'a b'}\n2 3 {'weight': 2}\n",
        "1,2,{'weight': 0.5, 'kind': 'a'}\n2,3,{'weight': 2}\n",
        "1.000e+00 2.000e+00 5.000e-01\n2.000e+00 3.000e+00 2.000e+00\n",
        "1 2 0.5\n2 1 0.5\n2 3 2\n2 3 2\n",
        "from,to,weight\n1,2,0.5\nfrom,to,weight\n2,3,2\n",
    ],
)
def test_numbered_nodes(save, text):
    assert edges(save("a.txt", text)) == [("1", "2", 0.5), ("2", "3", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "Gene 1,Gene 2\nGene 2,José\n",
        "Gene 1\tGene 2\nGene 2\tJose\u0301\n",
        '"Gene 1" "Gene 2"\n"Gene 2" José\n',
        'Title\nprotein_a;protein_b\n"Gene\n1";Gene 2\nGene 2;José\n',
        "0,1\nGene 1,Gene 2\nGene 2,José\n",
        "FROM | TO\nGene 1 | Gene 2\nGene 2 | José\n",
    ],
)
def test_named_nodes(save, text):
    expected = [("Gene 1", "Gene 2", None), ("Gene 2", "José", None)]
    assert edges(save("a.CSV.gz", text)) == expected


def test_edges_that_stand_alone_or_repeat(save):
    assert len(edges(save("a.edges", "a b\n"))) == 1
    assert len(edges(save("a.edges", "a b\nc d\nd e\n"), no_header=True)) == 3
    assert len(edges(save("a.edges", "a b 1\nc d 1\nd e 1\n"))) == 3
    assert len(edges(save("a.edges", "x y\ny z\nz x\n"))) == 3
    assert edges(save("a.edges", "a b 1\na b 2\n")) == [("a", "b", 1), ("a", "b", 2)]
    assert len(edges(save("a.edges", "a b 1\nb a 2\n"), directed=True)) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "ego,alter\na,b\nb,c\n", "line 1 may be a header or an edge"),
        ("a.csv", "n1,n2\nn3,n4\nn4,n5\n", "line 1 may be a header or an edge"),
        ("a.edges", "a b 1\nb a 2\n", "--directed"),
        ("a.edges", "1 2\n2 3\n3\n", "line 3: an edge needs two nodes"),
        ("a.edges", "a b\nb\tc\nc\td\n", "line 1: an edge needs two nodes"),
        ("a.edges", "New York Oslo\nRome Oslo\nRome Bern\n", "line 1 has 3 cells"),
        ("a.edges", "Rome Oslo\nOslo New York\nRome Bern\n", "line 2 has 3 cells"),
        ("a.csv", "1,2,1\n2,3,one\n3,4,1\n1,4,2\n", "line 2: the weight 'one'"),
        ("a.tsv", "1\t2\t1,200\n2\t3\t0.5\n", "line 1: .* decimals or thousands"),
        ("a.csv", "0,1,1\n1,0,0\n1,0,0\n", "adjacency matrix"),
        ("a.csv", ",a,b\na,0,1\nb,1,0\n", "adjacency matrix"),
        ("a.csv", "x,y\n0.5,1\n2.5,3.5\n", "table of points"),
        ("a.csv", "0.5,1\n2.5,3.5\n", "table of points"),
        ("a.csv", '"a,b\nb,c\n', "line 1: a quote is not closed"),
        ("a.csv", "1,2".encode("utf-16"), "save it as UTF-8"),
        ("a.edges", "# nothing\n", "no edges"),
        ("a.csv", "smiles1,smiles2\nCC,CO\n", "smiles1 or smiles2; choose with --column"),
        ("a.csv", "CC>>CO,one\nCN>>CO,two\n", "reactions"),
        ("a.dd", "p 1 1 1 0\n", "matching problem"),
        ("a.xlsx", "PK", "--format"),
        ("a.graphml", "<graphml><graph>", "GraphML: no element found: line 1"),
        ("a.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "GML: .*undefined target"),
    ],
)
def test_doubtful_graphs_are_refused_with_the_cause(save, name, text, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(save(name, text))


def test_graphml_and_gml(save):
    graph = nx.Graph([("Zoë", "b", {"weight": 0.5}), ("b", "c", {"weight": 2})])
    expected = [("Zoë", "b", 0.5), ("b", "c", 2)]
    assert edges(save("a.graphml.xz", "\n".join(nx.generate_graphml(graph)))) == expected
    assert edges(save("a.gml", "\n".join(nx.generate_gml(graph)))) == expected
    twins = 'graph [ node [ id 1 label "Ü" ] node [ id 2 label "Ü" ] edge [ source 1 target 2 ] ]'
    assert edges(save("a.net", twins), format="gml") == [("1", "2", None)]
    several = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
        <key id="k" for="node" attr.name="kind" attr.type="string"><default>C</default></key>
        <graph><node id="a"/><node id="b"><data key="k">N</data></node></graph><graph/></graphml>"""
    one, two = read(save("a.graphml", several))
    assert (dict(one.graph.nodes(data="kind")), len(two.graph)) == ({"a": "C", "b": "N"}, 0)


def molecules(file, complain=pytest.fail):
    chem = pytest.importorskip("rdkit.Chem")
    return [(each.name, chem.MolToSmiles(each.graph)) for each in read(file, complain)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.smi", "CC#N ethane nitrile\nc1ccccc1O phenol\n"),
        ("a.smi.gz", "# My SMILES\nSMILES Name\n\nCC#N ethane nitrile\nOC1=CC=CC=C1\tphenol"),
        ("a.smi", "CC#N |$;;$| ethane nitrile\nc1ccccc1O |$;;;;;;$| phenol\n"),
        ("a.smi", "ethane nitrile\tCC#N\nphenol\tc1ccccc1O\n"),
        ("a.txt", "CC#N\tethane nitrile\t41\nc1ccccc1O\tphenol\t94\n"),
        ("a.csv", "CC#N,ethane nitrile\nc1ccccc1O,phenol\n"),
        ("a.csv", 'Hits\nid,Name,Canonical_SMILES\n1,"ethane nitrile",CC#N\n2,phenol,c1ccccc1O\n'),
        ("a.csv", "sep=;\nSmiles;MW;ChEMBL ID\nCC#N;41,1;ethane nitrile\nc1ccccc1O;94;phenol\n"),
    ],
)
def test_smiles(save, name, text):
    assert molecules(save(name, text)) == [("ethane nitrile", "CC#N"), ("phenol", "Oc1ccccc1")]


def test_the_column_of_smiles(save):
    pytest.importorskip("rdkit")
    file = save("a.csv", "CanonicalSMILES,IsomericSMILES,Parent\nC,[13CH4],CC\n")
    assert read(file)[0].graph.GetAtomWithIdx(0).GetIsotope() == 13
    assert read(file, column="parent")[0].graph.GetNumAtoms() == 2


def test_bad_molecules_are_named_by_their_lines(save, capfd):
    file, errors = save("a.smi", "CCO\n\nC1CC ring\nC(C)(C)(C)(C)C\nCC\u00e9\nCN\n"), []
    assert molecules(file, errors.append) == [(f"{file}:1", "CCO"), (f"{file}:6", "CN")]
    assert errors[0] == f"{file}: line 3: 'C1CC' is not SMILES"
    assert "line 4: RDKit refuses the molecule: Explicit valence" in errors[1]
    assert "line 5" in errors[2]
    assert capfd.readouterr().err == ""


def test_sdf(save):
    chem = pytest.importorskip("rdkit.Chem")
    one = chem.MolToMolBlock(chem.AddHs(chem.MolFromSmiles("CO methanol")))
    two = chem.MolToV3KMolBlock(chem.MolFromSmiles("CC#N nitrile"))
    expected = [("methanol", "CO"), ("nitrile", "CC#N")]
    for between in ">  <mp>\n-98\n\n$$$$\n", "$$$$\n\n\n", "":
        text = one + between + two + between
        assert molecules(save("a.sdf", text.replace("\n", "\r\n"))) == expected
    untitled = chem.MolToMolBlock(chem.MolFromSmiles("CO")).lstrip("\n")
    assert molecules(save("a.mol", untitled))[0][1] == "CO"
    errors, query = [], chem.MolToMolBlock(chem.MolFromSmarts("C[O,N]"))
    parts = [one, "broken\n", two, query, one[:200]]
    assert molecules(save("a.sdf", "$$$$\n".join(parts)), errors.append) == expected
    assert len(errors) == 3
    assert f"line {len(one.splitlines()) + 2}: RDKit cannot parse" in errors[0]
    assert "is a query" in errors[1]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1.5 2\n-3 4.25\n7 0.5\n", [0, 1, 2]),
        ("3\n1,5;2\n-3;4,25\n7;0,5\n", [0, 1, 2]),
        ("0,1\n1.5,2\n-3,4.25\n7,0.5\n", [0, 1, 2]),
        ("Scan of 2024\nrow,col\n1.5,2\n-3,4.25\n7,0.5\n", [0, 1, 2]),
        ("# y x\n2 1.5\n4.25 -3\n0.5 7\n", [0, 1, 2]),
        ("1\t1.5\t2\n2\t-3\t4.25\n3\t7\t0.5\n", ["1", "2", "3"]),
        (" ,Area,X,Y\n1,9,1.5,2\n2,8,-3,4.25\n3,9,7,0.5\nMean,8.7,1.8,2.3\n", ["1", "2", "3"]),
        ("a 1.5 2\nb -3 4.25\nc 7 0.5\n", ["a", "b", "c"]),
        ("Position Y (µm),Position X (µm),Name\n2,1.5,a\n4.25,-3,b\n0.5,7,c\n", ["a", "b", "c"]),
    ],
)
def test_points(save, text, names):
    found = read_points(save("a.csv", text), None)
    assert (found.names, found.points.tolist()) == (names, [[1.5, 2], [-3, 4.25], [7, 0.5]])


def test_points_by_their_columns_or_as_an_array(save, tmp_path):
    file = save("a.csv", "t,Row,col,size\n5,1,2,9\n5,3,4,9\n")
    for columns in ["ROW", "col"], ["2", "3"]:
        assert read_points(file, columns).points.tolist() == [[1, 2], [3, 4]]
    np.save(tmp_path / "a.npy", np.eye(3))
    assert (read_points(str(tmp_path / "a.npy"), None).points == np.eye(3)).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NaN,NaN\n1.5,2\n3,4\n", "line 1: column 1 has 'NaN'"),
        ("#DIV/0!,1\n1.5,2\n3,4\n", "line 1: column 1"),
        ("x,y\n1,2\n3,\n", "line 3: column 2 is empty"),
        ("x,y\n1,5,2,5\n3,4\n", "line 2 has 4 cells"),
        ("5 2 3 4\n5 6 7 8\n", "4 columns of numbers"),
        ("x,y,centroid_x,centroid_y\n1,2,3,4\n", "--columns"),
        ("x,y\n", "no row"),
    ],
)
def test_doubtful_points_are_refused_with_the_cause(save, text, message):
    with pytest.raises(ValueError, match=f"a.csv: .*{message}"):
        read_points(save("a.csv", text), None)
