"""The commands for molecules, networks and points."""

import json
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib.image
import networkx as nx
import numpy as np
import pytest

from ugm_solver.__main__ import main
from ugm_solver._cli import arguments

DRUGS = """CC(=O)Nc1ccc(O)cc1 paracetamol
CC(=O)Oc1ccccc1C(=O)O aspirin
CC(C)Cc1ccc(cc1)C(C)C(=O)O ibuprofen
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ring.edges").write_text("a b\nb c\nc d\nd a\n")
    Path("path.csv").write_text("source,target,kind\np,q,red\nq,r,blue\n")


@pytest.fixture
def drugs():
    pytest.importorskip("rdkit")
    Path("drugs.smi").write_text(DRUGS)


@pytest.fixture
def run(capsys):
    """The fields `wanted` of each JSON object. Standard error is kept in `err`."""

    def rows(line, wanted="", code=0):
        assert main([*shlex.split(line), "--json"]) == code
        out, rows.err = capsys.readouterr()
        found = [json.loads(row, parse_constant=pytest.fail) for row in out.splitlines()]
        return [tuple(row[name] for name in wanted.split()) for row in found] if wanted else found

    return rows


def test_distance(drugs, run):
    assert run("distance drugs.smi", "first second distance status") == [
        ("paracetamol", "aspirin", 7, "optimal"),
        ("paracetamol", "ibuprofen", 11, "optimal"),
        ("aspirin", "ibuprofen", 9, "optimal"),
    ]
    assert run("distance drugs.smi --within 8", "second_source") == [("drugs.smi:2",)]
    assert run("--threads 1 distance smiles:CCO drugs.smi", "first") == [("CCO",)] * 3
    assert run("distance smiles:CO smiles:C[O-]", "distance") == [(1,)]
    assert run("distance smiles:CO --node-match element smiles:C[O-]", "distance") == [(0,)]
    assert run(
        "distance smiles:C1CCO1 ring.edges --node-match none --edge-match none", "distance"
    ) == [(0,)]


def test_graphs_are_compared_by_their_shape_and_that_is_said(run):
    (row,) = run("distance ring.edges path.csv --checkpoint saved --verbose")
    assert row["distance"] == sum(edit["cost"] for edit in row["edits"]) == 3
    assert "not compared without --edge-match: kind" in run.err
    run("distance ring.edges path.csv --edge-match kind", code=1)
    assert "--edge-match: edge ('a', 'b') of ring.edges has no attribute 'kind'" in run.err


def test_common(drugs, run):
    pair = "common smiles:C1CC1CO smiles:CCCCO"
    assert run(pair, "edges") == [(4,)]
    assert run(f"{pair} --connected --complete-rings", "edges upper_bound") == [(2, 2)]
    assert run("common ring.edges path.csv --induced", "nodes smarts") == [(3, None)]
    assert all(":" in smarts for (smarts,) in run("common drugs.smi", "smarts"))


def test_find(drugs, run):
    assert run("find 'smiles:C(=O)O' drugs.smi", "target") == [("aspirin",), ("ibuprofen",)]
    assert "found in 2 of 3" in run.err
    assert len(run("find path.csv ring.edges --limit all")) == 8
    assert run("find ring.edges path.csv") == []
    assert "found in 0 of 1" in run.err


def test_nearest(drugs, run):
    query = "nearest 'smiles:CC(=O)Nc1ccccc1' drugs.smi"
    assert run(f"{query} -k 2", "hit distance") == [("paracetamol", 2), ("aspirin", 7)]
    assert run(f"{query} --within 2", "hit") == [("paracetamol",)]
    assert run(f"{query} --within 1") == []
    assert "nothing is within 1" in run.err
    assert run(f"{query} --time-limit 0") == []
    assert "undecided (time_limit)" in run.err


def test_align(run):
    one = nx.gnp_random_graph(12, 0.4, seed=1, directed=True)
    nx.set_edge_attributes(one, {edge: k + 1 for k, edge in enumerate(one.edges)}, "weight")
    truth = {str(node): f"cell {node * 5 % 12}" for node in one}
    nx.write_edgelist(one, "one.edges.gz")
    nx.write_graphml(nx.relabel_nodes(one, lambda node: truth[str(node)]), "two.graphml")
    line = "align one.edges.gz two.graphml"
    assert run(f"{line} --directed", "mapping edges status") == [(truth, one.size(), "optimal")]
    total = one.size(weight="weight")
    assert run(f"{line} --directed --score overlap", "mapping energy") == [(truth, -total)]
    run(line, code=1)
    assert "--directed" in run.err
    Path("known.csv").write_text("left,right\nb,r\n")
    assert run("align ring.edges path.csv --fixed known.csv")[0]["mapping"]["b"] == "r"
    run("align ring.edges path.csv --weight kind", code=1)
    assert "ring.edges: the edge from a to b has no value for kind" in run.err


def save_points():
    one = np.random.default_rng(0).random((25, 2)) * 100
    np.savetxt("one.txt", one)
    rows = [f"p{k};{-y:.4f};{x + 5:.4f}" for k, (x, y) in enumerate(one)]
    Path("two.csv").write_text("\n".join(["name;x;y", *rows[::-1]]).replace(".", ","))


def test_points(run):
    save_points()
    (row,) = run("points one.txt two.csv --plot out.png")
    assert row["mapping"] == {str(k): f"p{k}" for k in range(25)}
    assert np.allclose(row["linear"], [[0, 1], [-1, 0]], atol=1e-3)
    assert matplotlib.image.imread("out.png").std() > 0


def test_plots(drugs, run):
    Path("odd.csv").write_text("from,to\n$\\x$,\x1b[0m\n")
    nx.write_edgelist(nx.path_graph(400), "long.edges")
    for line in (
        "distance smiles:CCO smiles:NCC=O",
        "common odd.csv ring.edges",
        "find path.csv long.edges",
    ):
        run(f"{line} --plot out.svg")
        assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")
        Path("out.svg").unlink()


def test_names_stay_text(capsys):
    Path("odd.csv").write_text("from,to\na,\x1b[0m\n")
    assert main(["common", "odd.csv", "ring.edges"]) == 0
    assert "\\x1b[0m" in capsys.readouterr().out


def test_the_others_are_done_after_a_bad_molecule_or_file(drugs, run):
    Path("more.smi").write_text("CCO\nC1CC\n")
    assert len(run("nearest smiles:CC more.smi gone.sdf drugs.smi", code=1)) == 4
    assert "more.smi: line 2: 'C1CC' is not SMILES" in run.err
    assert "gone.sdf: No such file" in run.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "drugs.smi",
            "not a .dd or QAPLIB problem; for molecules, use python -m ugm_solver distance",
        ),
        ("ring.edges", "for graphs, use"),
        ("path.csv", "for points, use python -m ugm_solver points"),
        ("cut.txt", "before the header"),
        ("distanse ring.edges", "Did you mean distance?"),
        ("distance ring.edges", "give another"),
        ("distance drugs.smi --checkpoint saved", "one pair"),
        ("distance smiles:C1C drugs.smi", "'C1C' is not SMILES"),
        ("align drugs.smi ring.edges", "holds molecules"),
        ("points drugs.smi path.csv", "holds graphs"),
    ],
)
def test_mistakes_are_pointed_the_right_way(drugs, run, line, message):
    Path("cut.txt").write_text("a 0 0 0 -1\n")
    assert run(line, code=1) == []
    assert message in run.err


@pytest.mark.parametrize(
    ("module", "line"), [("rdkit.Chem", "smiles:C smiles:N"), ("networkx", "ring.edges path.csv")]
)
def test_a_missing_library_is_named_once(run, monkeypatch, module, line):
    monkeypatch.setitem(sys.modules, module, None)
    run(f"distance {line}", code=1)
    assert run.err.count(f"pip install {module.split('.')[0]}") == 1


@pytest.mark.parametrize("command", ["distance", "common", "align"])
def test_ctrl_c_prints_the_best_so_far(run, monkeypatch, command):
    class Interrupting(arguments.ProgressLine):
        def __call__(self, progress):
            if progress.energy < np.inf:
                raise KeyboardInterrupt

    for seed in 1, 2:
        nx.write_edgelist(nx.gnp_random_graph(30, 0.3, seed), f"{seed}.edges")
    monkeypatch.setattr(arguments, "ProgressLine", Interrupting)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    (row,) = run(f"{command} 1.edges 2.edges --time-limit inf", code=130)
    assert row["status"] == "stopped"
    assert row["mapping"]
