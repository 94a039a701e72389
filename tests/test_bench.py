"""The benchmark's own reading, checking and reporting. Nothing here is timed."""

import csv
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bench import compare, files, generate, results, runs
from bench.answer import Answer
from bench.figures import __main__ as figures
from bench.figures.measuring import Figure, require
from ugm_solver import read, solve


def bench(*arguments):
    command = [sys.executable, "-m", "bench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[1])


def test_generated_instances(tmp_path):
    done = bench("--solvers", "ugm", "amp", "--sample", 2, "--time-limit", 5, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    with (tmp_path / "runs.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["solver"] == "ugm"]
    assert len(rows) == 6
    for row in rows:
        assert row["proven"] == "True"
        assert float(row["energy"]) == pytest.approx(float(row["lower_bound"]), rel=1e-5)
    assert all((tmp_path / name).stat().st_size for name in ("gaps.png", "proven.png", "tables.md"))


def test_the_makers_layout(tmp_path):
    """Their files end in .txt, lie beside notes, and carry coordinates."""
    folder = tmp_path / "graph_matching" / "hotel"
    folder.mkdir(parents=True)
    (folder / "README.txt").write_text("Problems by Torresani et al.\n")
    text = "c frames\np 2 2 2 1\na 1 1 0 -2\na 0 0 1 -1\ne 0 1 -4\ni0 0 1.5 2\nn0 0 1\n"
    (folder / "=energy_1.txt").write_text(text)
    (tmp_path / "reference.csv").write_text("family,instance,best_known\nhotel,=energy_1,-7\n")
    done = bench("--data", tmp_path, "--solvers", "gm", "--out", tmp_path / "out")
    assert "| hotel | -7.00 / -7.00 /" in done.stdout
    assert "| hotel | 1 / 1 / 1," in done.stdout
    assert "regenerated" in done.stdout
    assert "hotel,'=energy_1,gm" in (tmp_path / "out" / "runs.csv").read_text()

    (tmp_path / "reference.csv").write_text("family,instance,best_known\nhotel,=energy_1,-8\n")
    done = bench("--data", tmp_path, "--solvers", "gm", "--out", tmp_path / "out")
    assert (done.returncode, "too high" in done.stderr) == (1, True)
    assert "there are hotel" in bench("--data", tmp_path, "--families", "motel").stderr


def test_files_and_renumbering_keep_energies(tmp_path):
    instance = generate.keypoints(0)
    best = solve(instance.problem())
    files.write_dd(instance, tmp_path / "a.dd")
    assert read(tmp_path / "a.dd").energy(best.labels) == pytest.approx(best.energy)
    moved, node, label = files.load(tmp_path / "a.dd").renumbered(1)
    labels = np.empty_like(node)
    labels[node] = np.r_[label, -1][best.labels]
    assert moved.energy(labels) == pytest.approx(best.energy)
    assert moved.energy(np.zeros_like(labels)) == np.inf


def test_a_bound_above_the_energy_is_caught():
    run = runs.Run("a", "b", "ugm", -5.0, np.nan, Answer(None, 1, lower_bound=-5.0))
    assert not run.false_bound
    assert replace(run, energy=-5.001).false_bound


@pytest.fixture
def measure(monkeypatch, tmp_path):
    """Runs some of three made-up measurements, and gives the exit status and the file's rows."""
    values = iter(range(1, 10))

    def counted(bench):
        yield Figure("a, b", next(values) / 4, "s")

    def wrong(bench):
        yield Figure("too early", 1)
        require(False, "the bound is too high")

    made_up = {"first": counted, "second": counted, "wrong": wrong}
    monkeypatch.setattr(figures, "MEASUREMENTS", figures.MEASUREMENTS | made_up)

    def run(*names):
        status = figures.main(["--out", str(tmp_path), "--only", *names])
        return status, [row[:4] for row in results.read(tmp_path / "figures.csv")]

    return run


def test_a_measurement_replaces_only_its_own_figures(measure):
    assert measure("first", "second")[0] == 0
    assert measure("first") == (0, [("second", "a, b", 0.5, "s"), ("first", "a, b", 0.75, "s")])


@pytest.mark.parametrize(
    ("name", "cause"), [("wrong", "the bound is too high"), ("imdb", "needs graphs/ged")]
)
def test_a_failed_measurement_leaves_no_figure_and_stops_no_other(measure, capsys, name, cause):
    assert measure(name, "first") == (1, [("first", "a, b", 0.25, "s")])
    assert cause in capsys.readouterr().err


def test_two_result_files_are_compared(tmp_path, capsys):
    old = [("m", "time", 0.004, "s"), ("m", "lost", 0, "of 3"), ("m", "gone", 2, "x")]
    new = [("m", "time", 0.001, "s"), ("m", "lost", 1, "of 3"), ("n", "time", 2, "s")]
    for side, rows in ("old", old), ("new", new):
        results.write([results.Result(*row, "here", side) for row in rows], tmp_path / side)
    compare.main([str(tmp_path / "old"), str(tmp_path / "new")])
    lines = capsys.readouterr().out.splitlines()
    assert [line.strip() for line in lines[2:6]] == [
        "| m | time | 4 ms | 1 ms | 0.25 |",
        "| m | lost | 0 of 3 | 1 of 3 |  |",
        "| n | time |  | 2 s |  |",
        "| m | gone | 2 x |  |  |",
    ]
    assert lines[-1] == "new: commit new on here"
    (tmp_path / "new").write_text("family,instance\n")
    with pytest.raises(SystemExit, match="1"):
        compare.main([str(tmp_path / "old"), str(tmp_path / "new")])
    assert "is no result file" in capsys.readouterr().err
