"""Proofs as the solver writes them: they are accepted, and say what the result says."""

import math
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import ugm_solver as ugm
from problems import hard_problem, random_terms, sparse_terms
from ugm_solver import InfeasibleError, Problem, check, solve
from ugm_solver._cli.main import main
from ugm_solver._proof import limits, tree
from ugm_solver._proof.costs import listed
from ugm_solver._running.deadline import unsolved

SEEDS = int(os.environ.get("UGM_SEEDS", 1))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.proof"


def verified(problem_file, path):
    return check.verify(check.read_problem(str(problem_file)), check.lines_of(str(path)))


def proven(problem, path, suffix=".dd", **options):
    """A result that the checker has borne out."""
    problem.write(file := path.with_suffix(suffix))
    result = solve(problem, proof=path, threads=1, **options)
    assert verified(file, path) == (result.energy, result.lower_bound)
    assert result.history[-1].tolist() == [result.seconds, result.lower_bound, result.energy]
    assert (result.history[:, 1] <= result.lower_bound).all()
    return result


def qap(n, seed):
    return Problem.from_qap(*np.random.default_rng(seed).integers(0, 10, (2, n, n)))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.1, 0), (1e-310, 0), (1e280, 0), (1, 1e9)])
def test_the_optimum_of_enumeration_is_proven(path, scale, offset):
    for seed in range(16 * SEEDS):
        terms = random_terms(seed, ternary=False).changed(scale, offset)
        if (optimum := terms.optimum()[0]) == math.inf:
            with pytest.raises(InfeasibleError):
                solve(terms.problem(), proof=path)
            continue
        result = proven(terms.problem(), path)
        assert result.status == "optimal"
        assert result.lower_bound <= optimum <= terms.energy(result.labels)
        assert result.gap <= 1e-5 * scale + 1e-15 * offset


@pytest.mark.parametrize("suffix", [".dat", ".dd", ".qap.xz", ".dd.gz"])
def test_integers_leave_no_gap_in_any_format(path, suffix):
    result = proven(qap(9, 0), path, suffix)
    assert (result.status, result.gap, result.stats.bound_by) == ("optimal", 0, "proof")


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (1, 1), (40, 60), (60, 40)])
def test_linear_problems(path, shape):
    costs = np.random.default_rng(0).random(shape)
    assert proven(Problem(costs), path).status == "optimal"


@pytest.mark.parametrize("score", ["difference", "product", "overlap"])
@pytest.mark.parametrize("sizes", [(5, 7), (7, 5), (6, 6)])
def test_networks(path, score, sizes):
    a, b = (np.random.default_rng(n).integers(0, 3, (n, n)) for n in sizes)
    problem = Problem.from_networks(a, b[::-1], score=score)
    result = proven(problem, path)
    assert (result.status, result.energy) == ("optimal", solve(problem).energy)


def test_a_large_problem_of_real_costs_gets_within_the_tolerance(path):
    assert (
        solve(np.random.default_rng(0).random((300, 300)), proof=path, tolerance=1e-8).status
        == "optimal"
    )


def test_a_huge_cost_that_is_paid_leaves_a_gap_and_says_so(path):
    terms = random_terms(3, n=6, m=4, ternary=False, partial=True, forbid=False, whole=False)
    terms.unmatched[:] = 1e18
    result = proven(terms.problem(), path)
    assert result.status == "stalled"
    assert result.lower_bound <= terms.optimum()[0]


def test_too_few_labels_for_some_nodes_need_no_branches():
    unary = np.zeros((12, 14))
    unary[3:, 8:] = math.inf
    model, problem = listed(Problem(unary)._model)
    search = tree.Tree(problem, ugm._core.Stepper(model, math.inf, 1e-6), 1e-6)
    search.search(timed=False)
    assert search.root.bound >= search.limit
    assert search.subproblems == 0


def test_waiting_subproblems_may_start_afresh(path, monkeypatch):
    monkeypatch.setattr(tree, "_WARM_BYTES", 0)
    monkeypatch.setattr(tree, "_WORTH_REMOVING", 0)
    result = proven(hard_problem(8), path)
    assert result.status == "optimal"
    assert check.lines_of(str(path)).count(b"leaf") > 1


def test_the_same_solve_writes_the_same_file(path):
    solve(hard_problem(8), proof=path, threads=1)
    first = path.read_bytes()
    with ThreadPoolExecutor(1) as executor:
        solve(hard_problem(8), proof=path, executor=executor)
    assert path.read_bytes() == first


def test_a_lesser_bound_is_proven_as_far_as_it_was_reached(path):
    problem = hard_problem(8)
    for options in {"max_iterations": 3}, {"branch": False}, {"cutoff": 10.0}:
        plain, result = solve(problem, **options), proven(problem, path, **options)
        assert plain.status == result.status != "optimal"
        assert plain.lower_bound <= result.lower_bound <= solve(problem).energy


@pytest.mark.parametrize("seconds", [0, 0.003, 0.3])
def test_a_time_limit_leaves_a_proof(path, seconds):
    assert proven(hard_problem(16), path, time_limit=seconds).status == "time_limit"


def test_a_proof_that_runs_out_of_work_does_not_claim_the_optimum(path, monkeypatch):
    bounds = []
    for work in 1e5, 3e6:
        monkeypatch.setattr(limits, "_WORK_FOR_OPTIMUM", work)
        result = proven(hard_problem(9), path)
        assert result.status == "iteration_limit"
        bounds.append(result.lower_bound)
    assert -math.inf < bounds[0] < bounds[1] < result.energy == solve(hard_problem(9)).energy


def test_no_node_matched_is_a_matching_too(path, monkeypatch):
    monkeypatch.setattr("ugm_solver._solve._searched", lambda *_: (unsolved((2, 2), 0), None))
    assert proven(Problem(np.ones((2, 2)), unmatched_cost=0), path).energy == 0


def test_the_second_search_finds_a_matching_that_the_first_has_missed(path, monkeypatch):
    monkeypatch.setattr("ugm_solver._proof.writer._FIRST_SHARE", 0)
    problem = qap(8, 1)
    result = proven(problem, path, time_limit=1000)
    assert (result.status, result.energy) == ("optimal", solve(problem).energy)
    assert problem.energy(result.labels) == result.energy


@pytest.mark.parametrize("after", [1, 12])
def test_ctrl_c_in_either_search_leaves_a_proof(path, monkeypatch, after):
    problem, calls = hard_problem(16), iter(range(1, 10**9))
    problem.write(file := path.with_suffix(".dd"))
    monkeypatch.setattr(limits, "_REPORT_SECONDS", 0)
    monkeypatch.setattr("ugm_solver._proof.writer._FIRST_SHARE", 1 if after == 1 else 0)

    def interrupt(_):
        if next(calls) == after:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as stop:
        solve(problem, proof=path, callback=interrupt, time_limit=1000)
    result = stop.value.result
    assert result.status == "stopped"
    assert verified(file, path) == (result.energy, result.lower_bound)


def test_a_callback_stops_both_searches(path):
    assert proven(hard_problem(16), path, callback=lambda _: True).status == "stopped"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fixed": {0: 1}}, "fixed"),
        ({"forbidden": iter([(0, 1)])}, "forbidden"),
        ({"matches": 0}, "matches"),
        ({"checkpoint": "x"}, "checkpoint"),
        ({"proof": True}, "name of a file"),
        ({"proof": "no/such/folder/x"}, "no folder"),
        ({"proof": "."}, "directory"),
        ({"costs": random_terms(4, n=5, m=5, ternary=True).problem()}, "ternary"),
        ({"costs": Problem.from_qap(*np.ones((2, 100, 100)))}, "at most 5000000 costs"),
    ],
)
def test_what_is_not_covered_is_refused_before_the_solve(path, options, cause):
    path.write_text("old")
    given = {"costs": qap(4, 0), "proof": path, "callback": pytest.fail} | options
    with pytest.raises((ValueError, OSError), match=cause):
        solve(**given)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["x.dd", "x.txt"])
def test_a_proof_does_not_replace_its_problem(tmp_path, capsys, name):
    qap(4, 0).write(file := tmp_path / name)
    with pytest.raises(ValueError, match="would replace the problem"):
        solve(file, proof=file)
    assert main([str(file), "--proof", str(file)]) == 1
    assert "would replace" in capsys.readouterr().err
    assert ugm.read(file).shape == (4, 4)


def test_nor_does_a_pair_of_graphs_replace_a_stranger(path):
    qap(4, 0).write(file := f"{path}.dd")
    with pytest.raises(ValueError, match="would replace"):
        ugm.graph_edit_distance(nx.path_graph(2), nx.path_graph(3), proof=path)
    assert ugm.read(file).shape == (4, 4)


def test_no_function_ignores_a_proof(path):
    costs, graph, points = np.eye(3), nx.path_graph(3), np.random.default_rng(0).random((5, 2))
    index = ugm.GraphIndex([graph])
    for function, *arguments in [
        (ugm.solve_batch, [costs]),
        (ugm.best_matchings, costs, 2),
        (ugm.margins, costs),
        (ugm.quadratic_assignment, costs, costs),
        (ugm.match_points, points, points),
        (ugm.best_edits, graph, graph),
        (ugm.edit_distances, [graph]),
        (ugm.find_subgraph, graph, graph),
        (index.within, graph, 1),
        (index.nearest, graph, 1),
        (index.containing, graph),
    ]:
        with pytest.raises(TypeError, match="writes no proof"):
            function(*arguments, proof=path)
        function(*arguments, proof=None)
    with pytest.raises(ValueError, match="does not cover connected"):
        ugm.common_subgraph(graph, graph, connected=True, proof=path)
    for options, cause in ({"roots": (0, 0)}, "fixed"), ({"node_del_cost": math.inf}, "finite"):
        with pytest.raises(ValueError, match=cause):
            ugm.graph_edit_distance(graph, graph, proof=path, **options)
    assert not list(path.parent.iterdir())


def labelled(n, seed, kind=nx.Graph):
    rng = np.random.default_rng(seed)
    graph = kind()
    graph.add_nodes_from((i, {"x": rng.integers(3)}) for i in range(n))
    graph.add_edges_from(rng.integers(max(n, 1), size=(3 * n // 2, 2)).tolist())
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
@pytest.mark.parametrize("sizes", [(0, 3), (4, 0), (7, 9), (12, 10)])
def test_an_edit_distance_comes_with_its_problem(path, kind, sizes):
    one, two = (labelled(n, n, kind) for n in sizes)
    for costs in {}, {"node_del_cost": 0.825, "edge_ins_cost": math.pi}:
        result = ugm.graph_edit_distance(one, two, "x", proof=path, **costs)
        energy, bound = verified(f"{path}.dd", path)
        assert (result.status, result.lower_bound) == ("optimal", bound)
        assert energy == pytest.approx(result.distance) == pytest.approx(bound)
        assert energy == pytest.approx(ugm.graph_edit_distance(one, two, "x", **costs).distance)


def test_a_common_subgraph_proves_how_many_edges_are_lost(path):
    one, two = labelled(12, 0), labelled(14, 1)
    common = ugm.common_subgraph(one, two, "x", proof=path)
    lost = one.number_of_edges() - len(common.edges)
    assert (common.status, common.upper_bound) == ("optimal", len(common.edges))
    assert verified(f"{path}.dd", path) == (lost, lost)


@pytest.mark.parametrize("seconds", [0, 0.2])
def test_graphs_under_a_time_limit(path, seconds):
    one, two = nx.gnm_random_graph(30, 90, 0), nx.gnm_random_graph(30, 90, 1)
    result = ugm.graph_edit_distance(one, two, proof=path, timeout=seconds)
    assert result.status == "time_limit"
    assert check.lines_of(str(path))[3] == b"bound %r" % result.lower_bound
    assert ugm.common_subgraph(one, two, proof=path, timeout=seconds).status == "time_limit"


def test_the_command_lines(path, capsys):
    qap(6, 0).write(file := path.with_suffix(".dat"))
    assert main([str(file), "--proof", str(path)]) == 0
    energy = solve(file).energy
    for program in ["-m", "ugm_solver.check"], ["-I", check.__file__]:
        done = subprocess.run([sys.executable, *program, file, path], capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        assert b"energy %r, lower bound %r, gap 0" % (energy, energy) in done.stdout
    with pytest.raises(SystemExit):
        main([str(file), str(file), "--proof", str(path)])
    assert "a proof belongs to one problem" in capsys.readouterr().err
    for name, edges in ("a", "0 1\n1 2\n2 0\n"), ("b", "0 1\n1 2\n"):
        path.with_name(f"{name}.edges").write_text(edges)
    graphs = [str(path.with_name(f"{name}.edges")) for name in "ab"]
    for command in "distance", "common":
        assert main([command, *graphs, "--proof", str(path)]) == 0
        assert verified(f"{path}.dd", path) == (1, 1)
        assert main([command, *graphs, graphs[0], "--proof", str(path)]) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("family", ["tables", "sparse", "full", "qap", "graphs"])
def test_a_second_opinion_beyond_enumeration(path, family, seed):
    """Each engine's optimum, found without `proof`, lies within what the checker has verified."""
    problem = {
        "tables": lambda: hard_problem(11, seed),
        "sparse": lambda: sparse_terms(seed, 40, 5, 3, partial=True).problem(),
        "full": lambda: sparse_terms(seed, 20, 6, 3, groups=2).problem(),
        "qap": lambda: qap(11, seed),
        "graphs": lambda: Problem.from_networkx(labelled(18, seed), labelled(20, seed + 99)),
    }[family]()
    checked = proven(problem, path, time_limit=math.inf)
    assert checked.status == "optimal"
    for method in ["auto", "two-sided"] + ["amp", "amcf"] * (family not in ("qap", "graphs")):
        result = solve(problem, method=method, seed=seed, time_limit=math.inf)
        assert result.status == "optimal"
        assert Fraction(result.lower_bound) <= checked.energy
        assert checked.lower_bound <= result.energy <= checked.energy + 1e-5
