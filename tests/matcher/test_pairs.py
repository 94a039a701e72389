"""Data sets that have only matches between pairs of images."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from ugm.data import load_dataset
from ugm.data.aligning import aligned
from ugm.data.samples import annotated
from ugm.model.assignment import compose


@pytest.fixture
def notes(tmp_path):
    for k in range(3):
        Image.new("RGB", (50, 50)).save(tmp_path / f"{k}.png")
    return {
        "objects": [{"image": f"{k}.png", "points": [[5, k], [9, 9], [30, 20]]} for k in range(3)],
        "matches": [
            {"objects": [0, 1], "points": [[0, 1], [1, 0]]},
            {"objects": [2, 1], "points": [[2, 1]]},
        ],
    }


def load(notes, folder):
    (folder / "pairs.json").write_text(json.dumps(notes), "utf-8-sig")
    return load_dataset("pairs", folder)


def test_matches_chain_and_lone_points_drop_out(notes, tmp_path):
    notes["objects"][2]["test"] = True
    dataset = load(notes, tmp_path)
    (first, second), (third,) = dataset.train, dataset.test
    assert compose(first.ids, second.ids).tolist() == [1, 0]
    assert compose(first.ids, third.ids).tolist() == [0, -1]
    assert third.points.tolist() == [[30, 20]]


def spoiled_matches(samples, rng):
    """Half of the pairs of each class. A tenth of the matches are wrong, in swaps of two."""
    matches = []
    for i, j in combinations(range(len(samples)), 2):
        if samples[i].category == samples[j].category and rng.random() >= 0.5:
            labels = compose(samples[i].ids, samples[j].ids)
            first = rng.permutation(np.flatnonzero(labels >= 0))
            second, wrong = labels[first], 2 * rng.binomial(len(first) // 2, 0.1)
            second[:wrong] = second[np.arange(wrong) ^ 1]
            matches.append({"objects": [i, j], "points": np.c_[first, second].tolist()})
    return matches


@pytest.mark.parametrize("seed", range(3))
def test_labels_survive_missing_and_wrong_matches(seed, tmp_path):
    rng, samples = np.random.default_rng(seed), []
    for sample in load_dataset("toy", None).train:
        order = rng.permutation(len(sample.ids))
        samples.append(replace(sample, points=sample.points[order], subset=sample.ids[order]))
    objects = [
        {"image": str(s.image), "class": s.category, "points": s.points.tolist(), "test": False}
        for s in samples
    ]
    found = load({"objects": objects, "matches": spoiled_matches(samples, rng)}, tmp_path).train
    for k in range(0, len(samples), 2):
        true, got = (compose(each[k].ids, each[k + 1].ids) for each in (samples, found))
        assert got.tolist() == true.tolist()


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("matches", {"objects": [0, 3]}, "match 1: there is no object 3"),
        ("matches", {"objects": [1, 1]}, "not two objects of one class"),
        ("matches", {"points": [[-1, 0]]}, "no object 2's point -1"),
        ("matches", {"points": [[0, 0], [1, 0]]}, "another match already"),
        ("matches", {"points": 5}, "match 1"),
        ("objects", {"points": [1, 2, 3]}, "object 1: .*shape"),
        ("objects", {"class": "Cup"}, r"0 \('object'\) and 1 \('Cup'\) are not"),
        ("objects", {"test": "no"}, "true or false"),
        ("objects", {"image": "gone.png"}, "missing"),
    ],
)
def test_faults_are_named(notes, tmp_path, part, change, cause):
    notes[part][1] |= change
    with pytest.raises(ValueError, match=cause):
        load(notes, tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_like_classes_get_like_labels(seed, tmp_path):
    rng, samples, truths = np.random.default_rng(seed), [], []
    shape = 100 * rng.random((8, 2))
    for name in "abcd":
        own = rng.permutation(8)
        for _ in range(6):
            truths.append(shown := rng.permutation(8)[: rng.integers(5, 9)])
            points = rng.uniform(1, 3) * (shape[shown] + rng.normal(0, 1, (len(shown), 2)))
            samples.append(annotated(tmp_path, name, points, own[shown]))
    found = np.concatenate([sample.ids for sample in aligned(samples)])
    assert len(set(zip(found, np.concatenate(truths), strict=True))) == len(set(found)) == 8


@pytest.mark.parametrize("counts", [(0, 0), (1, 3), (3, 0), (2, 2)])
def test_aligning_degenerate_classes(counts, tmp_path):
    samples = [
        annotated(tmp_path, str(k), np.ones((n, 2)), np.arange(n)) for k, n in enumerate(counts)
    ]
    assert tuple(len(set(sample.ids) - {-1}) for sample in aligned(samples)) == counts


def test_a_count_may_have_a_decimal_point(notes, tmp_path):
    dataset = load(notes | {"keypoints": 2.0}, tmp_path)
    assert dataset.nodes == 2


def test_a_class_must_hang_together(notes, tmp_path):
    notes["objects"].append(notes["objects"][0])
    notes["matches"][1]["objects"] = [2, 3]
    with pytest.raises(ValueError, match="no chain of matches leads from object 0 to object 2"):
        load(notes, tmp_path)
