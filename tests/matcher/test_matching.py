"""A trained matcher, on images and points as users have them."""

import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from PIL import Image

import ugm
from ugm import audit, evaluate
from ugm import match as match_command
from ugm.data import load_dataset
from ugm.data.points import read_points
from ugm.io.images import as_image


@pytest.fixture(scope="module")
def houses():
    return [sample for sample in load_dataset("toy", None).test if sample.category == "house"]


def test_a_match(matcher, houses):
    first, second = houses[:2]
    order = [7, 2, 0, 9, 4, 1, 5, 3]
    match = matcher.match(first.image, [*first.points, (3, 3)], second.image, second.points[order])
    assert match.labels.tolist() == [order.index(i) if i in order else -1 for i in range(11)]
    assert match.universe1.tolist() == [*range(10), -1]
    assert match.energies1.argmax() == 10


def test_an_image_is_encoded_once(run, houses):
    matcher, encoded = ugm.load(run), []
    matcher.heads[0].backbone.register_forward_pre_hook(lambda _, x: encoded.append(len(x[0])))
    first, second = houses[:2]
    match = matcher.match(first.image, first.points, second.image, second.points)
    before, pixels = sum(encoded), np.array(as_image(first.image))
    again = matcher.match(pixels, first.points[::-1], second.image, second.points)
    assert sum(encoded) == before >= 2
    np.testing.assert_array_equal(again.energies1[::-1], match.energies1)
    pixels[:50] = 0
    matcher.match(pixels, first.points, second.image, second.points)
    assert sum(encoded) > before


def test_only_unclear_points_get_a_closer_look(run, houses):
    house = houses[0]

    def looks_closer(points, lead):
        matcher = ugm.load(run)
        network = matcher.heads[0].network
        network.recipe = network.recipe.changed({"clear_lead": lead})
        network.fine_pass = Mock(wraps=network.fine_pass)
        (labels,) = matcher.match_many([house.image], [points])
        assert labels[1:10].tolist() == list(range(1, 10))
        return network.fine_pass.called

    assert not looks_closer(house.points, 1.0)
    assert looks_closer(house.points, 0.0)
    assert looks_closer([*house.points, house.points[0]], 1.0)  # two points tie for one node


def test_many_images(matcher, houses):
    labelings = matcher.match_many([h.image for h in houses], [h.points for h in houses])
    assert np.mean(np.array(labelings) == np.arange(10)) > 0.9
    assert matcher.match_many([], []) == []


@pytest.mark.parametrize(
    "points", [[], [[5, 5]], [[5, 5], [90, 90]], [[k, k] for k in range(10, 90, 9)], [[7, 7]] * 4]
)
def test_few_or_degenerate_points(matcher, houses, points):
    for other in points, houses[1].points:
        match = matcher.match(houses[0].image, points, houses[1].image, other)
        assert (
            match.labels.shape == match.universe1.shape == match.energies1.shape == (len(points),)
        )
        assert match.universe2.shape == (len(other),)
        assert np.isfinite(np.r_[match.energies1, match.energies2]).all()


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        (np.zeros((5, 3)), r"points2 must have shape \(n, 2\).*not \(5, 3\)"),
        ([[1, 2], [np.nan, 3]], "row 1"),
        ([[1, 2], [3]], r"shape \(n, 2\)"),
        ([[0.1, 0.2], [0.5, 0.5], [0.9, 0.3]], "between 0 and 1"),
        ([[4000, 3]], "far outside"),
        (np.ones((1001, 2)), "limit is 1000"),
    ],
)
def test_bad_points(matcher, houses, points, cause):
    with pytest.raises(ValueError, match=cause):
        matcher.match(houses[0].image, [], houses[1].image, points)


def test_ranges_of_pixels():
    expected = [[[0] * 3, [51] * 3, [255] * 3]]
    for pixels in (
        np.array([[0, 51, 255]], np.uint16),
        np.array([[-0.05, 0.2, 1.12]]),
        torch.tensor([[0, 51, 255]], dtype=torch.bfloat16),
    ):
        assert np.array(as_image(pixels)).tolist() == expected
    with pytest.raises(ValueError, match="from 0 to 1 or 255"):
        as_image(np.array([[-2.1, 2.6]]))  # already normalised


def test_kinds_of_image(matcher, houses, tmp_path):
    with Image.open(houses[0].image) as file:
        palette, grey = file.quantize(), file.convert("L")
    rgb, points = palette.convert("RGB"), torch.tensor(houses[0].points, requires_grad=True)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    rgb.rotate(90).save(tmp_path / "camera.png", exif=sideways)
    Image.fromarray(np.array(grey).astype(np.uint16) * 257).save(tmp_path / "deep.png")

    def energies(image):
        return matcher.match(image, points, rgb, []).energies1.tolist()

    for same in palette, rgb.convert("RGBA"), np.array(rgb) / 255, tmp_path / "camera.png":
        assert energies(same) == energies(rgb)
    for same in grey, grey.convert("LA"), np.array(grey)[..., None], tmp_path / "deep.png":
        assert energies(same) == energies(grey.convert("RGB"))
    with pytest.raises(ValueError, match=r"image1 must be.*\(3, 20, 20\)"):
        energies(np.zeros((3, 20, 20)))
    (tmp_path / "page.png").write_text("<html>")
    with pytest.raises(ValueError, match="cannot read the image"):
        energies(tmp_path / "page.png")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "1.5,2\n30,4\n"),
        ("a.csv", "\ufeffMy points, day 2 of 3\r\n\r\nname,Y, X \r\neye,2,1.5\r\n,,\r\near,4,30"),
        ("a.csv", "x;y\n1,5;2\n30;4\n"),
        ("a.csv", '"1,5","2"\n"30","4"\n'),
        ("a.txt", "# x y\nimage 7\n 1.5e0   2 \n30 4\n"),
        ("a.tsv", "col\trow\n1.5\t2\t\n30\t4\t\n"),
        ("a.JSON", "[[1.5, 2], [30, 4]]"),
        ("a.json", '{"Points": [{"X": 1.5, "Y": 2}, {"y": 4, "x": 30}]}'),
    ],
)
def test_points_files(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_points(tmp_path / name).tolist() == [[1.5, 2], [30, 4]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "0,1,2\n1,3,4\n", "line 1.*name two of them"),
        ("a.csv", "1,oops\n3,4\n", "line 1"),
        ("a.csv", "x,y\n1,2\n3,\n", "line 3"),
        ("a.csv", "x,y\n1,5,2,5\n", "line 2"),
        ("a.csv", "<html>", "line 1"),
        ("a.csv", "1,2\n#DIV/0!,4\n", "line 2"),
        ("a.csv", "", "empty"),
        ("a.csv", "0,1\n5.0,6.0\n", "column numbers"),
        ("a.json", "[1, 2, 3]", "shape"),
        ("a.json", '[{"x": 1}]', "'y' is missing"),
        ("a.npy", "1,2", "a.npy"),
    ],
)
def test_bad_points_files(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_points(tmp_path / name)


def test_the_commands(run, houses, tmp_path, capsys):
    np.save(tmp_path / "a.npy", houses[0].points)
    np.savetxt(tmp_path / "b.csv", houses[1].points[::-1], delimiter=",")
    files = run, houses[0].image, tmp_path / "a.npy", houses[1].image, tmp_path / "b.csv"
    match_command.main([*map(str, files), "--json", "--plot", str(tmp_path / "match.png")])
    assert json.loads(capsys.readouterr().out)["labels"] == list(range(9, -1, -1))
    match_command.main([*map(str, files)])
    assert "0 -> 9" in capsys.readouterr().out
    options = "--occlusion", "--outliers", "1-3", "--pairs", "5"
    evaluate.main([str(run), *options, "--plot", str(tmp_path / "b.png")])
    names = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert names == ["class", "fish", "house", "kite", "rocket", "mean"]
    for name in "match.png", "b.png":
        with Image.open(tmp_path / name) as picture:
            assert picture.width > 600


def test_a_doubled_point_lowers_confidence(matcher, houses):
    first, second = houses[:2]
    match = matcher.match(
        first.image, [*first.points, first.points[0]], second.image, second.points
    )
    assert sorted(match.confidence[[0, 10]]) == [0, pytest.approx(0.3, abs=0.21)]
    assert np.median(match.confidence) > 0.8


def test_the_audit_finds_planted_errors(run, cache, tmp_path, capsys):
    data = shutil.copytree(cache / "data" / "toy", tmp_path / "toy")
    coco = json.loads((data / "test.json").read_text())
    swapped, moved = (note["keypoints"] for note in coco["annotations"][-2:])
    swapped[0:3], swapped[6:9], moved[3:5] = swapped[6:9], swapped[0:3], [4, 188]
    (data / "test.json").write_text(json.dumps(coco))
    audit.main(
        [str(run), "--data", str(data), "--top", "2", "--json", "--plot", str(data / "a.png")]
    )
    rows = map(json.loads, capsys.readouterr().out.splitlines())
    found = {(Path(row["image"]).stem, row["keypoint"], row["swapped"]) for row in rows}
    assert found == {("test-house-8", 0, True), ("test-house-9", 1, False)}
    assert (data / "a.png").stat().st_size
