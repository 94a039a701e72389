"""The matcher's promises: what a release offered keeps working, and what it stored opens whole."""

import json
import math
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import load_file, save_file

import ugm
from surface import check_flags, check_names
from ugm import train
from ugm.data import load_dataset
from ugm.runs import Run
from ugm.weights import read_heads


def test_names_and_parameters(release):
    check_names(release, "ugm")


def test_flags(release):
    check_flags(release, "ugm")


def parsed(path):
    return json.loads(path.read_bytes())


def copied(source, folder):
    """Writable, with runs that know where their data now is."""
    shutil.copytree(source, folder)
    for path in folder, *folder.rglob("*"):
        path.chmod(0o700)
    for path in folder.glob("*/run.json"):
        path.write_text(path.read_text().replace("@HERE@", folder.as_posix()))
    return folder


@pytest.fixture
def trained(release, shared, tmp_path):
    return copied(shared(f"released/{release.name}"), tmp_path / "trained")


@pytest.fixture
def copy(release, tmp_path):
    """The release's runs with random numbers for their weights and pictures."""
    folder, rng = copied(release, tmp_path / "copy"), np.random.default_rng(0)
    for path in sorted(folder.rglob("*.header")):
        header = parsed(path)
        notes, tensors = header.pop("__metadata__"), {}
        for name, entry in header.items():
            kind = {"F32": np.float32, "I64": np.int64}[entry["dtype"]]
            positive = name.startswith("guides/") or name.endswith(("var", "_sq", "step"))
            values = rng.uniform(*(1, 2) if positive else (-0.1, 0.1), entry["shape"])
            tensors[name] = np.array(values, kind)
        save_file(tensors, path.with_suffix(".safetensors"), notes)
        path.unlink()
    for path in sorted(folder.glob("*/all.json")):
        for image in parsed(path)["images"]:
            cells = Image.fromarray(rng.integers(256, size=(12, 12, 3), dtype=np.uint8))
            cells.resize((192, 192)).save(path.parent / image["file_name"], compress_level=0)
    return folder


def first_fish(folder):
    return next(s for s in load_dataset("coco", folder / "old").train if s.category == "fish")


def test_runs_give_their_recorded_answers(trained):
    shutil.rmtree(trained / "tiny")  # a finished run has its own copy of the backbone
    answers = parsed(trained / "answers.json")
    assert answers
    for answer in answers:
        (image1, points1), (image2, points2) = answer["views"]
        matcher = ugm.load(trained / answer["run"], "cpu")
        match = matcher.match(trained / image1, points1, trained / image2, points2)
        assert match.labels.tolist() == answer["labels"]
        assert match.universe1.tolist() == answer["universe1"]
        # Some processors run the backbone in bfloat16, and others do not.
        np.testing.assert_allclose(match.energies1, answer["energies1"], atol=0.1)


@pytest.mark.slow
def test_a_trained_run_places_keypoints_and_learns_their_shapes(trained):
    fish, matcher = first_fish(trained), ugm.load(trained / "best", "cpu")
    found = matcher.locate(fish.image, category="fish")
    assert np.nanmedian(np.linalg.norm(found.points[fish.ids] - fish.points, axis=1)) < 15
    before = matcher.match_many([fish.image], [fish.points])
    train.main(["--out", str(trained / "best"), "--resume", "--data", str(trained / "old")])
    matcher = ugm.load(trained / "best", "cpu", any_pose=False)
    assert len(matcher.names("kite")) == 5
    assert np.array_equal(matcher.match_many([fish.image], [fish.points]), before)


@pytest.mark.parametrize("name", ["best", "paper"])
def test_every_stored_weight_is_read(copy, name):
    paths = copy / name / "model.safetensors", *copy.glob(f"{name}/added/*.safetensors")
    heads = read_heads(Run.open(copy / name), torch.device("cpu"))
    for path, head in zip(paths, heads, strict=True):
        read = head.network.state_dict() | {f"exemplars/{k}": v for k, v in head.exemplars.items()}
        stored = {k: v for k, v in load_file(path).items() if not k.startswith("guides/")}
        np.testing.assert_equal({key: value.numpy() for key, value in read.items()}, stored)


@pytest.mark.parametrize("name", ["best", "paper"])
def test_runs_answer_and_stay_as_they_are(copy, name):
    shutil.rmtree(copy / "tiny")
    files = {path: path.read_bytes() for path in (copy / name).rglob("*") if path.is_file()}
    fish, matcher = first_fish(copy), ugm.load(copy / name, "cpu")
    found = matcher.locate(fish.image, category="fish")
    assert found.names == [str(k + 1) for k in range(7)]
    assert found.points.shape == (7, 2)
    assert np.isfinite(matcher.match(*[fish.image, fish.points] * 2).energies1).all()
    assert all(path.read_bytes() == content for path, content in files.items())


@pytest.mark.parametrize("name", ["best", "paper", "cut"])
def test_a_run_keeps_its_settings_in_the_new_format(copy, name):
    stored, run = parsed(copy / name / "run.json")["recipe"], Run.open(copy / name)
    assert run.recipe.heat_maps == stored["heat_maps"]
    assert all(value == stored.get(key, value) for key, value in vars(run.recipe).items())
    assert not run.recipe.shape_weight
    run.save()
    assert Run.open(copy / name) == run


def test_a_run_keeps_its_added_classes(copy):
    names = [
        category["name"]
        for data in ("old", "new")
        for category in parsed(copy / data / "all.json")["categories"]
    ]
    assert sorted(ugm.load(copy / "best", "cpu").classes) == sorted(names)


@pytest.mark.usefixtures("quick_priors")
def test_a_cut_run_resumes(copy):
    before, notes = parsed(copy / "cut/metrics.json"), parsed(copy / "cut/run.json")
    notes["recipe"] |= {"steps": 1, "views": 2}
    (copy / "cut/run.json").write_text(json.dumps(notes))
    stored = load_file(copy / "cut/checkpoint.safetensors")["weights/universe.edges.weight"]
    train.main(["--out", str(copy / "cut"), "--resume", "--device", "cpu"])
    after = parsed(copy / "cut/metrics.json")
    assert after[:1] == before
    assert [row["epoch"] for row in after] == [1, 2, 3]
    (head,) = read_heads(Run.open(copy / "cut"), torch.device("cpu"))
    np.testing.assert_allclose(head.network.state_dict()["edges.weight"], stored, atol=0.02)


@pytest.mark.slow
def test_a_cut_run_learns_on_as_if_it_had_not_been_cut(trained):
    before = parsed(trained / "cut/metrics.json")
    train.main(["--out", str(trained / "cut"), "--resume", "--device", "cpu"])
    after, uncut = parsed(trained / "cut/metrics.json"), parsed(trained / "best/metrics.json")
    assert after[: len(before)] == before
    assert [row["epoch"] for row in after] == [row["epoch"] for row in uncut]
    # Starting afresh would give the first epoch's loss again.
    loss, expected = after[len(before)]["loss"], uncut[len(before)]["loss"]
    assert math.isclose(loss, expected, abs_tol=(before[-1]["loss"] - expected) / 4)
    answer = parsed(trained / "answers.json")[0]
    (image1, points1), (image2, points2) = answer["views"]
    match = ugm.load(trained / "cut", "cpu").match(
        trained / image1, points1, trained / image2, points2
    )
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
