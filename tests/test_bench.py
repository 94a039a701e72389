"""The benchmark's own reading, checking and reporting. Nothing here is timed."""

import csv
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from bench import files, generate, runs
from bench.answer import Answer
from bench.earlier import release_in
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


def test_an_earlier_release_runs_in_its_own_process(tmp_path):
    with pytest.raises(ValueError, match="has no release"), release_in(tmp_path):
        pass
    (tmp_path / "ugm_solver").mkdir()
    (tmp_path / "ugm_solver/__init__.py").write_text("seconds = 7.0")
    job = partial(eval, "getattr(__import__('ugm_solver'), 'seconds', 2.0)")
    with release_in(tmp_path) as release:
        assert release.in_turns(job) == (2, 7)
