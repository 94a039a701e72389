"""The matcher's promises: what a release offered keeps working, and what it stored opens whole."""

import json
import math
import shutil

import numpy as np
import pytest

import ugm
from surface import check_flags, check_names
from ugm import train
from ugm.data import load_dataset
from ugm.runs import Run


def test_names_and_parameters(release):
    check_names(release, "ugm")


def test_flags(release):
    check_flags(release, "ugm")


def parsed(path):
    return json.loads(path.read_bytes())


@pytest.fixture
def copy(release, tmp_path):
    """The release's folder, writable, with runs that know where their data now is."""
    folder = shutil.copytree(release, tmp_path / "copy")
    for path in folder, *folder.rglob("*"):
        path.chmod(0o700)
    for path in folder.glob("*/run.json"):
        path.write_text(path.read_text().replace("@HERE@", folder.as_posix()))
    return folder


def test_runs_give_their_recorded_answers(copy):
    shutil.rmtree(copy / "tiny")  # a finished run has its own copy of the backbone
    answers = parsed(copy / "answers.json")
    assert answers
    for answer in answers:
        (image1, points1), (image2, points2) = answer["views"]
        matcher = ugm.load(copy / answer["run"], "cpu")
        match = matcher.match(copy / image1, points1, copy / image2, points2)
        assert match.labels.tolist() == answer["labels"]
        assert match.universe1.tolist() == answer["universe1"]
        # Some processors run the backbone in bfloat16, and others do not.
        np.testing.assert_allclose(match.energies1, answer["energies1"], atol=0.1)


@pytest.mark.parametrize("run", ["best", "paper"])
def test_runs_place_keypoints_and_stay_as_they_are(copy, run):
    files = {path: path.read_bytes() for path in (copy / run).rglob("*") if path.is_file()}
    fish = next(s for s in load_dataset("coco", copy / "old").train if s.category == "fish")
    found = ugm.load(copy / run, "cpu").locate(fish.image, category="fish")
    assert found.names == [str(k + 1) for k in range(7)]
    assert found.points.shape == (7, 2)
    if run == "best":
        assert np.nanmedian(np.linalg.norm(found.points[fish.ids] - fish.points, axis=1)) < 15
    assert all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.parametrize("name", ["best", "paper", "cut"])
def test_a_run_keeps_its_settings_in_the_new_format(copy, name):
    stored, run = parsed(copy / name / "run.json")["recipe"], Run.open(copy / name)
    assert run.recipe.heat_maps == stored["heat_maps"]
    assert all(value == stored.get(key, value) for key, value in vars(run.recipe).items())
    run.save()
    assert Run.open(copy / name) == run


def test_a_run_keeps_its_added_classes(copy):
    names = [
        category["name"]
        for data in ("old", "new")
        for category in parsed(copy / data / "all.json")["categories"]
    ]
    assert sorted(ugm.load(copy / "best", "cpu").classes) == sorted(names)


def test_a_cut_run_resumes(copy):
    before = parsed(copy / "cut/metrics.json")
    train.main(["--out", str(copy / "cut"), "--resume", "--device", "cpu"])
    after, uncut = parsed(copy / "cut/metrics.json"), parsed(copy / "best/metrics.json")
    assert after[: len(before)] == before
    assert [row["epoch"] for row in after] == [row["epoch"] for row in uncut]
    # Starting afresh would give the first epoch's loss again.
    loss, expected = after[len(before)]["loss"], uncut[len(before)]["loss"]
    assert math.isclose(loss, expected, abs_tol=(before[-1]["loss"] - expected) / 4)
    answer = parsed(copy / "answers.json")[0]
    (image1, points1), (image2, points2) = answer["views"]
    match = ugm.load(copy / "cut", "cpu").match(copy / image1, points1, copy / image2, points2)
    assert match.labels.tolist() == answer["labels"]


def test_a_file_of_pairwise_matches_opens_whole(copy):
    """With every field that the first release documented."""
    points, box = [[50, 60], [90, 70], [70, 120]], [40, 50, 100, 80]
    objects = [
        {"image": f"old/train-fish-{k}.png", "class": "fish", "points": points, "box": box}
        | {"test": k == 2}
        for k in range(3)
    ]
    matches = [{"objects": [0, k], "points": [[0, 1], [1, 2], [2, 0]]} for k in (1, 2)]
    notes = {"keypoints": 3, "objects": objects, "matches": matches}
    (copy / "pairs.json").write_text(json.dumps(notes))
    dataset = load_dataset("pairs", copy)
    (first, second), (third,) = dataset.train, dataset.test
    for k, sample in enumerate((first, second, third)):
        assert (sample.image.name, sample.category) == (f"train-fish-{k}.png", "fish")
        assert (sample.points.tolist(), list(sample.box)) == (points, box)
    assert sorted(first.ids) == [0, 1, 2]
    assert first.ids.tolist() == second.ids[[1, 2, 0]].tolist() == third.ids[[1, 2, 0]].tolist()
