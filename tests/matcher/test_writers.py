"""What is written reads back, here and elsewhere, and names stay text."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ugm import read_points
from ugm.data import Landmarks, load_dataset, read_landmarks, write_landmarks

FILES = [("a.csv", None), ("a.json", None), ("a.TPS", None), ("a.csv", "dlc")]
FRAIL = ["=1+1", "#1", "-x", "@a", "'=b", "007", "1-2", "SEPT2", "total"]
NAMES = (*FRAIL, 'a,"b";c', "Größe", "x", "3")


@pytest.fixture
def objects(tmp_path):
    rng, found = np.random.default_rng(0), []
    (tmp_path / "new").mkdir()
    for k, name in enumerate(["a.png", "=b, #2.png"]):
        Image.new("L", (40, 30 + k)).save(image := tmp_path / "new" / name)
        points = rng.uniform(0, 30, (len(NAMES), 2))
        points[: 2 * k] = np.nan
        found.append(Landmarks(image, points, NAMES, rng.random(len(NAMES), np.float32)))
    return found


@pytest.mark.parametrize("folder", ["", "new", "out"])
@pytest.mark.parametrize(("name", "kind"), FILES)
def test_there_and_back(tmp_path, objects, folder, name, kind):
    objects.append(replace(objects[0], points=np.full((len(NAMES), 2), np.nan)))
    write_landmarks(path := tmp_path / folder / name, objects, kind)
    for back, each in zip(read_landmarks(path), objects, strict=True):
        assert (back.image.resolve(), back.names) == (each.image, NAMES)
        np.testing.assert_allclose(back.points, each.points, atol=1e-3)
        if name != "a.TPS":
            np.testing.assert_allclose(back.confidence, each.confidence, atol=1e-3)
    write_landmarks(path, objects[:1], kind)
    np.testing.assert_allclose(read_points(path), objects[0].points, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "layout"), [("a.json", "coco"), ("a.tps", "tps"), ("CollectedData_me.csv", "dlc")]
)
def test_results_can_be_trained_on(tmp_path, objects, name, layout):
    write_landmarks(tmp_path / name, objects, layout)
    for sample, each in zip(load_dataset(layout, tmp_path).train, objects, strict=True):
        assert (sample.image, sample.names) == (each.image, NAMES)
        assert sample.ids.tolist() == np.flatnonzero(each.seen).tolist()
        np.testing.assert_allclose(sample.points, each.points[each.seen], atol=1e-3)


@pytest.mark.parametrize("kind", ["csv", "dlc"])
def test_names_stay_text(tmp_path, objects, kind):
    write_landmarks(path := tmp_path / "new" / "a.csv", objects, kind)
    cells = {cell for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row}
    assert {"'" + name for name in [*FRAIL, "=b, #2.png"]} | set(NAMES[-4:]) <= cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_the_files_themselves(tmp_path):
    (folder := tmp_path / "labeled-data" / "clip").mkdir(parents=True)
    Image.new("L", (40, 30)).save(image := folder / "a.png")
    objects = [Landmarks(image, np.array([[1.5, 2], [np.nan, 0]]), confidence=np.array([0.9, 0.1]))]

    def lines(name, kind=None):
        write_landmarks(folder / name, objects, kind)
        return (folder / name).read_text().splitlines()

    assert lines("a.csv") == ["image,name,x,y,confidence", "a.png,1,1.5,2.0,0.9", "a.png,2,,,0.1"]
    assert lines("a.tps") == ["LM=2", "1.500 28.000", "-1.000 -1.000", "IMAGE=a.png", "ID=0"]
    assert lines("CollectedData_me.csv", "dlc") == [
        "scorer,,,me,me,me,me",
        "bodyparts,,,1,1,2,2",
        "coords,,,x,y,x,y",
        "labeled-data,clip,a.png,1.5,2.0,,",
    ]
    assert read_landmarks(folder / "CollectedData_me.csv")[0].image == image


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_several_classes(tmp_path, objects, name):
    other = Landmarks(objects[1].image, np.ones((1, 2)), ["tip"], category="fish")
    write_landmarks(tmp_path / name, [objects[0], other])
    back = [(each.category, each.names) for each in read_landmarks(tmp_path / name)]
    assert back == [("object", NAMES), ("fish", ("tip",))]


def test_objects_of_one_point_stay_apart(tmp_path):
    write_landmarks(tmp_path / "a.csv", [Landmarks(tmp_path / "a.png", np.ones((1, 2)))] * 2)
    assert len(read_landmarks(tmp_path / "a.csv")) == 2


def test_a_failure_leaves_the_old_file(tmp_path, objects):
    (path := tmp_path / "a.tps").write_text("old")
    with pytest.raises(ValueError, match="a name and a confidence for each point"):
        write_landmarks(path, [objects[0], replace(objects[1], names=["one"])])
    assert path.read_text() == "old"
    with pytest.raises(ValueError, match="must end in"):
        write_landmarks(tmp_path / "a.xlsx", objects)
