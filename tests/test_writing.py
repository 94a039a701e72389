"""What `write` gives to other programs, and what it does to the file that it replaces."""

import itertools
import math
import os
import stat

import highspy
import numpy as np
import pytest
from scipy import sparse

from problems import random_terms
from ugm_solver import Problem, read, solve
from ugm_solver._io import files

UNARY = np.array([[0.1, -2, 3], [1, 0.7, -1.5]])
PAIR = [[0, 0, 1, 1]]
KINDS = {
    "plain.dd": Problem.from_terms(UNARY, PAIR, [-125], unmatched_cost=0),
    "linear.dd": Problem(UNARY, unmatched_cost=0),
    "full.dd": Problem(UNARY),
    "priced.dd": Problem.from_terms(UNARY, PAIR, [math.inf], unmatched_cost=[0.3, math.inf]),
    "ternary.dd": Problem.from_terms(np.eye(3), None, None, [[0, 0, 1, 1, 2, 2]], [-50]),
    "empty.dd": Problem(np.full((1, 1), math.inf), unmatched_cost=2),
    "whole.dat": Problem.from_qap([[1, 2], [3, 4]], [[10, 20], [30, 400]]),
    "real.dat": Problem.from_qap([[1, 2], [3, 4]], [[10, 20], [30, 0.5]]),
    "packed.dd.gz": Problem(UNARY),
    "packed.dd.xz": Problem(UNARY),
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and pipes")


@pytest.mark.parametrize("name", KINDS)
def test_a_cut_at_any_byte_is_noticed(tmp_path, name):
    KINDS[name].write(path := tmp_path / name)
    assert solve(path).energy == solve(KINDS[name]).energy
    for size in reversed(range(path.stat().st_size)):
        os.truncate(path, size)
        with pytest.raises(ValueError, match=name):
            read(path)


def plain_optimum(path):
    """As a program that knows only the common lines reads them, in their order."""
    header, *lines = (line.split() for line in path.read_text().splitlines())
    _, n, m, assignments, pairs = header
    listed, rest = lines[: int(assignments)], lines[int(assignments) :]
    assert {line[0] for line in rest[int(pairs) :]} <= {"c", "c:"}
    costs = {(int(i), int(s)): (k, float(cost)) for _, k, i, s, cost in listed}
    terms = [(a, b, float(cost)) for _, a, b, cost in rest[: int(pairs)]]
    assert all(math.isfinite(term[-1]) for term in [*terms, *costs.values()])

    def energy(labels):
        chosen = [costs.get(pick, (None, math.inf)) for pick in enumerate(labels) if pick[1] >= 0]
        if len(set(labels) - {-1}) < len(chosen):
            return math.inf
        ids = {k for k, _ in chosen}
        return sum(cost for _, cost in chosen) + sum(c for a, b, c in terms if {a, b} <= ids)

    return min(itertools.product(range(-1, int(m)), repeat=int(n)), key=energy)


@pytest.mark.parametrize("seed", range(40))
def test_the_common_lines_have_the_same_best_matching(tmp_path, seed):
    terms = random_terms(seed, n=2 + seed % 3, m=2 + seed % 2, ternary=False)
    if (optimum := terms.optimum()[0]) < math.inf:
        terms.problem().write(tmp_path / "a.dd")
        assert terms.energy(plain_optimum(tmp_path / "a.dd")) == optimum


def test_pylibmgm_finds_the_same_matching_or_refuses(tmp_path):
    pylibmgm = pytest.importorskip("pylibmgm")
    path, pylibmgm.QAPSolver.libmpopt_seed = tmp_path / "a.dd", 1
    for partial in False, True:
        problem = random_terms(1, n=4, m=5, ternary=False, partial=partial, forbid=True).problem()
        problem.write(path)
        found = pylibmgm.QAPSolver(pylibmgm.io.parse_dd_file_gm(path)).run().labeling()
        assert found == solve(problem).labels.tolist()
    for problem in KINDS["ternary.dd"], Problem([[1, 2, 1e30], [2, 4, 1e30]]):
        problem.write(path)
        with pytest.raises((IndexError, ValueError)):
            pylibmgm.io.parse_dd_file_gm(path)


def test_shifts_that_would_swallow_the_costs_are_not_written(tmp_path):
    problem = Problem([[1, 2, 1e30], [2, 4, 1e30]])
    problem.write(tmp_path / "a.dd")
    assert (tmp_path / "a.dd").read_text().startswith("c\n")
    assert solve(tmp_path / "a.dd").energy == 4


def by_highs(problem, path):
    problem.write(path)
    highs = highspy.Highs()
    for option, value in ("output_flag", False), ("mip_rel_gap", 0.0), ("threads", 1):
        highs.setOptionValue(option, value)
    assert highs.readModel(str(path)) == highspy.HighsStatus.kOk
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return math.inf, None
    labels = [-1] * problem.shape[0]
    for name, value in zip(highs.getLp().col_names_, highs.getSolution().col_value, strict=True):
        if name.startswith("x_") and value > 0.5:
            labels[int(name.split("_")[1])] = int(name.split("_")[2])
    return highs.getObjectiveValue(), labels


@pytest.mark.parametrize("seed", range(30))
def test_the_integer_program_has_the_same_optimum(tmp_path, seed):
    terms = random_terms(seed, n=2 + seed % 3, m=2 + seed // 3 % 3)
    optimum, labels = by_highs(terms.problem(), tmp_path / "a.lp")
    assert optimum == pytest.approx(float(terms.optimum()[0]), abs=1e-5)
    assert labels is None or terms.energy(labels) == terms.optimum()[0]


def test_integer_programs_of_networks_and_of_nothing(tmp_path):
    qap = Problem.from_qap(*np.random.default_rng(0).integers(1, 9, (2, 4, 4)))
    assert by_highs(qap, tmp_path / "a.lp")[0] == pytest.approx(solve(qap).energy)
    assert by_highs(Problem(np.zeros((0, 0))), tmp_path / "a.lp") == (0, [])
    assert by_highs(Problem([[math.inf]]), tmp_path / "a.lp") == (math.inf, None)
    with pytest.raises(ValueError, match="for MIP solvers"):
        read(tmp_path / "a.lp")


@pytest.mark.parametrize(
    ("problem", "name", "message"),
    [
        *((Problem([[1]]), name, "the formats are") for name in ("a.mps", "a.uai.gz", "a.dd.bz2")),
        *((Problem([[1]]), name, r"write a \.dd file") for name in ("a.dat", "a.qap")),
        (Problem([[1e20]]), "a.lp", "1e20"),
        (Problem.from_qap(*[sparse.eye(5001)] * 2), "a.dat", "at most 5000"),
        (Problem.from_qap(*np.ones((2, 400, 400))), "a.dat.gz", "leave .gz out"),
    ],
)
def test_a_refusal_keeps_the_old_file(tmp_path, monkeypatch, problem, name, message):
    monkeypatch.setattr(files, "_FREE", 1000)
    (path := tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        problem.write(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o750])
def test_a_file_keeps_its_permissions_and_a_link_its_place(tmp_path, mode):
    path, link = tmp_path / ("long" * 60 + ".dd"), tmp_path / "link.dd"
    path.touch(), path.chmod(mode), link.symlink_to(path)
    KINDS["full.dd"].write(link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == mode
    assert read(path).shape == (2, 3)


@posix
def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.dd")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        KINDS["plain.dd"].write(pipe)
        assert reader.read().startswith("p 2 3 6 1\n")
    assert pipe.is_fifo()
