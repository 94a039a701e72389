"""A search that is stopped, saved and taken up again."""

import gzip
import itertools
import json
import math
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from problems import hard_problem, sparse_terms
from rules import SEEDS, drawn_case
from ugm_solver import InfeasibleError, Problem, graph_edit_distance, margins, solve
from ugm_solver.__main__ import main

SAMPLES = Path(__file__).parent / "samples"


def grid_qap(rows, columns, seed=0, scale=1):
    """The distances have the grid's symmetries."""
    places = np.indices((rows, columns)).reshape(2, -1).T
    flow = np.triu(np.random.default_rng(seed).integers(6, size=(len(places),) * 2), 1)
    return Problem.from_qap(scale * (flow + flow.T), abs(places[:, None] - places).sum(2))


def saved(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def in_slices(problem, path, iterations, **options):
    results = []
    while not results or results[-1].status == "iteration_limit":
        assert len(results) < 400, "the slices make no progress"
        results.append(solve(problem, checkpoint=path, max_iterations=iterations, **options))
    assert (np.diff([result.lower_bound for result in results]) >= 0).all()
    assert all(a.energy >= b.energy for a, b in itertools.pairwise(results))
    return results


def _tall(seed):
    rng = np.random.default_rng(seed)
    edges = np.argwhere(np.triu(np.ones((10, 10)), 1))
    return Problem(rng.random((10, 7)), edges, rng.random((len(edges), 7, 7)))


HARD = {
    "dense and symmetric": lambda seed: (grid_qap(3, 4, seed), {}),
    "dense with real costs": lambda seed: (grid_qap(3, 4, seed, math.pi), {}),
    "dense with bans": lambda seed: (grid_qap(3, 4, seed), {"forbidden": [(0, 5), (1, 0)]}),
    "semidefinite": lambda seed: (grid_qap(3, 4, seed), {"method": "semidefinite"}),
    "written out": lambda seed: (grid_qap(2, 4, seed), {"method": "amp"}),
    "message passing": lambda seed: (hard_problem(8, seed), {"fixed": {2: 3}}),
    "two-sided": lambda seed: (hard_problem(9, seed), {"method": "two-sided"}),
    "more nodes than labels": lambda seed: (_tall(seed), {"method": "amp"}),
    "parts": lambda seed: (sparse_terms(seed, 12, 5, 7, groups=2).problem(), {}),
    "a count": lambda seed: (sparse_terms(seed, 12, 3, 5, partial=True).problem(), {"matches": 5}),
}


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("kind", HARD)
def test_slices_prove_what_one_go_proves(kind, seed, tmp_path):
    problem, options = HARD[kind](seed)
    whole = solve(problem, **options)
    results = in_slices(problem, tmp_path / "saved", max(50, whole.iterations // 4), **options)
    assert results[-1].status == whole.status == "optimal"
    assert results[-1].energy == pytest.approx(whole.energy, abs=1e-5)
    assert results[-1].lower_bound <= whole.energy
    assert len(results) > 1 or whole.iterations < 100
    again = solve(problem, checkpoint=tmp_path / "saved", **options)
    assert (again.status, again.energy, again.iterations) == ("optimal", results[-1].energy, 0)


@pytest.mark.parametrize("first", range(0, 100 * SEEDS, 100))
def test_a_stop_at_any_iteration_loses_no_matching(first, tmp_path):
    for seed in range(first, first + 100):
        case, path = drawn_case(seed), tmp_path / f"{seed}"
        if case.optimum == math.inf:
            continue
        for iterations in seed % 5, 6, 11, None:
            result = solve(case.problem, checkpoint=path, max_iterations=iterations, **case.options)
            assert result.lower_bound <= case.optimum + 1e-9, seed
        assert result.status == "optimal", seed
        assert case.energy(result.labels) == pytest.approx(case.optimum, abs=1e-5), seed


@pytest.mark.parametrize("kind", ["dense and symmetric", "written out", "message passing", "parts"])
def test_the_open_subproblems_hold_the_optimum(kind, tmp_path):
    """Without the saved matching, the search has to find one as good in what is left."""
    problem, options = HARD[kind](1)
    whole, path = solve(problem, **options), tmp_path / "saved"
    for iterations in whole.iterations // 3, whole.iterations // 2:
        path.unlink(missing_ok=True)
        early = solve(problem, checkpoint=path, max_iterations=iterations, **options)
        energies = [early.energy]
        for each in saved(path)["search"]["open"]:
            rules = {"fixed": dict(each["taken"]) | options.get("fixed", {})}
            rules["forbidden"] = each["banned"] + options.get("forbidden", [])
            try:
                own = solve(problem, **options | rules, cutoff=whole.energy + 1e-3)
            except InfeasibleError:
                continue
            assert own.status == "cutoff" or own.energy >= min(each["bound"], early.energy) - 1e-9
            energies.append(own.energy)
        assert min(energies) == pytest.approx(whole.energy, abs=1e-5)


def test_a_wider_cutoff_opens_the_search_again(tmp_path):
    problem, path = grid_qap(2, 5), tmp_path / "saved"
    optimum = solve(problem).energy
    assert solve(problem, checkpoint=path, cutoff=optimum - 8).status == "cutoff"
    result = solve(problem, checkpoint=path)
    assert (result.status, result.energy) == ("optimal", optimum)


def test_ctrl_c_in_the_middle_of_a_round_is_saved(tmp_path):
    problem, path = grid_qap(3, 5), tmp_path / "saved"

    def interrupt(progress):
        if progress.iterations > 300:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as stop:
        solve(problem, checkpoint=path, callback=interrupt)
    assert len(saved(path)["search"]["open"]) > 1
    result = solve(problem, checkpoint=path)
    assert result.history[0, 1] >= stop.value.result.lower_bound
    assert (result.status, result.energy) == ("optimal", solve(problem).energy)


def test_a_kill_while_it_is_written_leaves_the_last_file(tmp_path):
    problem, path = grid_qap(3, 4), tmp_path / "saved"
    problem.write(tmp_path / "grid.dat")
    first = solve(tmp_path / "grid.dat", checkpoint=path, max_iterations=100)
    script = """
import os, pathlib, sys, ugm_solver
def write_half(path, content):
    with open(path, "wb") as file:
        file.write(content[: len(content) // 2])
    os._exit(9)
pathlib.Path.write_bytes = write_half
ugm_solver.solve(sys.argv[1], checkpoint=sys.argv[2])
"""
    assert (
        subprocess.run([sys.executable, "-c", script, tmp_path / "grid.dat", path]).returncode == 9
    )
    result = solve(tmp_path / "grid.dat", checkpoint=path)
    assert result.history[0, 1] >= first.lower_bound
    assert (result.status, result.energy) == ("optimal", solve(problem).energy)


def test_a_damaged_file_is_refused_and_kept(tmp_path):
    problem, path = grid_qap(3, 4), tmp_path / "saved"
    solve(problem, checkpoint=path, max_iterations=60)
    whole, content = path.read_bytes(), saved(path)

    def with_fields(**fields):
        return gzip.compress(json.dumps(content | {"search": content["search"] | fields}).encode())

    outside = {"taken": [[12, 0]], "banned": [], "bound": 0, "symmetric": False}
    damaged = [whole[:size] for size in range(0, len(whole), 17)]
    damaged += [
        whole[:k] + bytes([whole[k] ^ 4]) + whole[k + 1 :] for k in range(20, len(whole), 23)
    ]
    damaged += [with_fields(open=[outside]), with_fields(incumbent=[0]), with_fields(open=[{}])]
    damaged += [with_fields(closed="x"), gzip.compress(b"[]"), b"p 1 1 0 0\n", whole + b"x"]
    for each in damaged:
        path.write_bytes(each)
        with pytest.raises(
            ValueError, match=r"cannot go on from the checkpoint .*saved: .*damaged"
        ):
            solve(problem, checkpoint=path)
        assert path.read_bytes() == each
    path.write_bytes(gzip.compress(json.dumps(content | {"version": 2}).encode()))
    with pytest.raises(ValueError, match="version 2, and this release reads 1"):
        solve(problem, checkpoint=path)


@pytest.mark.parametrize(
    ("other", "options"),
    [
        (grid_qap(3, 4, seed=1), {}),
        (grid_qap(2, 4), {}),
        (grid_qap(3, 4), {"fixed": {0: 1}}),
        (grid_qap(3, 4), {"forbidden": [(0, 1)]}),
        (grid_qap(3, 4), {"matches": 11}),
    ],
)
def test_another_problems_file_is_refused_and_kept(other, options, tmp_path):
    solve(grid_qap(3, 4), checkpoint=tmp_path / "saved", max_iterations=60)
    before = (tmp_path / "saved").read_bytes()
    with pytest.raises(ValueError, match="belongs to another problem"):
        solve(other, checkpoint=tmp_path / "saved", **options)
    assert (tmp_path / "saved").read_bytes() == before


def test_a_missing_folder_is_refused_before_the_search(tmp_path):
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        solve(hard_problem(), checkpoint=tmp_path / "missing" / "saved")


def test_a_file_of_version_1_is_taken_up(tmp_path):
    path = tmp_path / "saved"
    path.write_bytes(gzip.compress((SAMPLES / "checkpoint1.json").read_bytes()))
    assert len(saved(path)["search"]["open"]) > 1
    steps = abs(np.subtract.outer(range(10), range(10)))
    problem = Problem.from_qap(np.multiply.outer(range(10), range(10)) % 7, steps)
    assert solve(problem, checkpoint=path).energy == solve(problem).energy
    for name, fingerprint in json.loads((SAMPLES / "fingerprints.json").read_bytes()).items():
        solve(SAMPLES / name, checkpoint=tmp_path / name, forbidden=[(0, 0)])
        assert saved(tmp_path / name)["search"]["problem"] == fingerprint


def test_other_jobs_take_a_checkpoint(tmp_path):
    graphs = nx.gnp_random_graph(11, 0.4, seed=1), nx.gnp_random_graph(11, 0.5, seed=2)
    graph_edit_distance(*graphs, checkpoint=tmp_path / "edits", max_iterations=30)
    result = graph_edit_distance(*graphs, checkpoint=tmp_path / "edits")
    assert (result.status, result.distance) == ("optimal", graph_edit_distance(*graphs).distance)
    solve(grid_qap(2, 4), checkpoint=tmp_path / "saved")
    assert margins(grid_qap(2, 4), checkpoint=tmp_path / "saved").stats.matching_by == "checkpoint"


def test_the_command_line(tmp_path, capsys):
    grid_qap(3, 4).write(tmp_path / "grid.dat")
    arguments = [str(tmp_path / "grid.dat"), "--json", "--checkpoint", str(tmp_path / "saved")]
    assert main([*arguments, "--time-limit", "0"]) == main(arguments) == main(arguments) == 0
    cut, first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert [cut["status"], first["status"], second["status"]] == ["time_limit"] + ["optimal"] * 2
    assert (second["iterations"], second["stats"]["bound_by"]) == (0, "checkpoint")
    with pytest.raises(SystemExit):
        main([str(tmp_path / "grid.dat"), *arguments])
    assert "give one file" in capsys.readouterr().err
