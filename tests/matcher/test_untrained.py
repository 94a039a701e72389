"""Matching without a run."""

import json

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

import ugm
from ugm import match as match_command
from ugm.data import load_dataset
from ugm.model.untrained import Seen, paired


@pytest.fixture(scope="module")
def untrained(tiny):
    return ugm.load(backbone=tiny[3])


@pytest.fixture(scope="module")
def house():
    return load_dataset("toy", None).test[-1]


@pytest.mark.parametrize(("count", "turn", "mirrored"), [(12, 1, 0), (16, 0.7j, 1), (150, -1, 0)])
def test_geometry_tells_like_points_apart(count, turn, mirrored):
    """Each look belongs to two points, and two points of the first set have no partner."""
    rng = np.random.default_rng(count)
    cells = normalize(torch.tensor(rng.normal(size=(576, 64))).float())
    places, order = rng.random(count) + 1j * rng.random(count), rng.permutation(count)[2:]
    features = cells[np.arange(count) // 2]
    first = Seen(cells, features, places)
    second = Seen(cells, features[order], turn * (places.conj() if mirrored else places)[order])
    assert paired(second, first).labels.tolist() == order.tolist()
    found = paired(first, second)
    assert found.labels[order].tolist() == list(range(count - 2))
    assert (found.confidence == 0).sum() == (found.labels < 0).sum() == 2


def test_two_pictures(untrained, house, tiny, tmp_path, capsys):
    shifted, points = (
        ugm.read_image(house.image).crop((8, 0, 192, 192)),
        house.points[::-1] - [8, 0],
    )
    match = untrained.match(house.image, house.points, shifted, points)
    assert match.labels.tolist() == match.universe2.tolist() == list(range(9, -1, -1))
    labelings = untrained.match_many([house.image, shifted], [house.points, points])
    assert labelings[1].tolist() == match.universe2.tolist()
    shifted.save(tmp_path / "b.png")
    np.save(tmp_path / "a.npy", house.points)
    np.save(tmp_path / "b.npy", points)
    files = [str(house.image), *(str(tmp_path / name) for name in ("a.npy", "b.png", "b.npy"))]
    match_command.main([*files[:2], "--json", *files[2:], "--backbone", tiny[3]])
    assert json.loads(capsys.readouterr().out)["labels"] == match.labels.tolist()


def test_a_tps_file_takes_its_height_from_the_picture(untrained, house, tiny, tmp_path, capsys):
    rows = "".join(f"{x} {192 - y}\n" for x, y in house.points)
    (path := tmp_path / "a.tps").write_text(f"LM=10\n{rows}IMAGE=elsewhere.png\n")
    assert untrained.match(house.image, path, house.image, house.points).labels.tolist() == [
        *range(10)
    ]
    match_command.main([str(house.image), str(path)] * 2 + ["--backbone", tiny[3]])
    assert capsys.readouterr().out.startswith("10 matches")


@pytest.mark.parametrize("points", [[], [[5, 5]], [[5, 5], [90, 90]], [[7, 7]] * 4])
def test_few_or_degenerate_points(untrained, house, points):
    for other in points, house.points:
        match = untrained.match(house.image, points, house.image, other)
        assert match.labels.shape == match.confidence.shape == (len(points),)
        assert len(set(match.universe2)) == len(match.energies2) == len(other)
        assert np.isfinite(np.r_[match.energies1, match.energies2, match.confidence]).all()


def test_it_offers_only_what_it_can_do(untrained):
    assert not isinstance(untrained, ugm.Matcher)
    assert not any(hasattr(untrained, name) for name in ("locate", "names", "classes"))
