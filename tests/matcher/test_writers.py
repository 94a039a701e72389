"""What is written reads back, here and elsewhere, and names stay text."""

import csv
import os
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from ugm import read_points
from ugm.data import Landmarks, load_dataset, read_landmarks, write_landmarks

FILES = [("a.csv", None), ("a.json", None), ("a.TPS", None), ("a.TPS", "tpsdig"), ("a.csv", "dlc")]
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
    Image.new("L", (40, 30)).save(empty := tmp_path / "new" / " -c.png")
    objects.insert(0, replace(objects[0], image=empty, points=np.full((len(NAMES), 2), np.nan)))
    write_landmarks(path := tmp_path / folder / name, objects, kind)
    for back, each in zip(read_landmarks(path), objects, strict=True):
        assert (back.image.resolve(), back.names) == (each.image, NAMES)
        np.testing.assert_allclose(back.points, each.points, atol=1e-3)
        if name != "a.TPS":
            np.testing.assert_allclose(back.confidence, each.confidence, atol=1e-3)
    write_landmarks(path, objects[1:2], kind)
    np.testing.assert_allclose(read_points(path), objects[1].points, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "layout"), [("a.json", "coco"), ("a.tps", "tps"), ("CollectedData_me.csv", "dlc")]
)
def test_results_can_be_trained_on(tmp_path, objects, name, layout):
    write_landmarks(tmp_path / name, objects, layout)
    for sample, each in zip(load_dataset(layout, tmp_path).train, objects, strict=True):
        assert (sample.image, sample.names) == (each.image, NAMES)
        assert sample.ids.tolist() == np.flatnonzero(each.seen).tolist()
        np.testing.assert_allclose(sample.points, each.points[each.seen], atol=1e-3)


@pytest.mark.parametrize(("kind", "frail"), [("csv", FRAIL), ("dlc", ["=1+1", "-x", "@a", "'=b"])])
def test_names_stay_text_and_paths_name_their_pictures(tmp_path, objects, kind, frail):
    write_landmarks(path := tmp_path / "new" / "a.csv", objects, kind)
    cells = {cell for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row}
    assert {"'" * (name in frail) + name for name in NAMES} | {"./=b, #2.png"} <= cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_the_files_themselves(tmp_path):
    (folder := tmp_path / "labeled-data" / "clip").mkdir(parents=True)
    Image.new("L", (40, 30)).save(image := folder / "a.png")
    objects = [Landmarks(image, np.array([[1.5, 2], [np.nan, 0]]), confidence=np.array([0.9, 0.1]))]

    def lines(name, kind=None):
        write_landmarks(folder / name, objects, kind)
        return (folder / name).read_text().splitlines()

    assert lines("a.csv") == ["image,name,x,y,confidence", "a.png,1,1.5,2.0,0.9", "a.png,2,,,0.1"]
    assert lines("a.tps") == ["LM=2", "1.500 28.000", "NaN NaN", "IMAGE=a.png", "ID=0"]
    assert lines("a.tps", "tpsdig")[1:3] == ["1.500 28.000", "-1.000 -1.000"]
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


def test_a_table_keeps_frames_individuals_and_scales(tmp_path, objects):
    notes = [(0, "m1", 1e-5), (0, "007", 1e-5), (1, "m1", None)]
    given = [replace(objects[0], frame=k, individual=who, scale=s) for k, who, s in notes]
    write_landmarks(path := tmp_path / "a.csv", given)
    assert [(o.frame, o.individual, o.scale) for o in read_landmarks(path)] == notes
    with pytest.raises(ValueError, match="has frames"):
        write_landmarks(tmp_path / "a.json", given)


def test_a_failure_leaves_the_old_file(tmp_path, objects):
    (path := tmp_path / "a.tps").write_text("old")
    with pytest.raises(ValueError, match="a name and a confidence for each point"):
        write_landmarks(path, [objects[0], replace(objects[1], names=["one"])])
    assert path.read_text() == "old"
    with pytest.raises(ValueError, match="must end in"):
        write_landmarks(tmp_path / "a.xlsx", objects)


@pytest.mark.parametrize("name", ["a\nb.png", "a\udce9.png"])
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name):
    with pytest.raises(ValueError, match="rename it"):
        write_landmarks(tmp_path / "a.csv", [Landmarks(tmp_path / name, np.ones((1, 2)))])


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_paths_through_links(tmp_path, objects):
    (tmp_path / "new" / "deep").mkdir()
    (link := tmp_path / "link").symlink_to(tmp_path / "new" / "deep")
    for folder in tmp_path, link, link / "..":
        write_landmarks(path := folder / "a.csv", [replace(objects[0], image=link / "../a.png")])
        name = path.read_text("utf-8").splitlines()[1].split(",")[0]
        assert (folder / name).samefile(objects[0].image)


def test_tps_keeps_scales_ids_and_the_order_of_landmarks(tmp_path, objects):
    text = "LM=1\n3.000 4.000\nIMAGE=new/a.png\nID=F 17\nSCALE=0.0000125\n"
    (path := tmp_path / "a.tps").write_text(text)
    write_landmarks(path, read_landmarks(path))
    assert path.read_text() == text
    path.write_text(text.replace("0.0000125", "0"))  # which is no scale
    assert read_landmarks(path)[0].scale is None
    other = replace(objects[0], points=objects[0].points[::-1], names=NAMES[::-1])
    write_landmarks(path, [objects[0], other])
    first, second = path.read_text().split("LM=")[1:]
    assert first == second.replace("ID=1", "ID=0")
    with pytest.raises(ValueError, match="must be a positive number"):
        write_landmarks(path, [replace(other, scale=0)])


def clip(root, name="day", orientation=1):
    """The labels' path, and an object in a picture beside it."""
    (folder := root / "labeled-data" / name).mkdir(parents=True)
    (exif := Image.Exif())[274] = orientation
    Image.new("L", (40, 30)).save(folder / "a.png", exif=exif)
    points = np.array([[1.0, 2], [3, 4]])
    return folder / "CollectedData_me.csv", Landmarks(folder / "a.png", points, ["nose", "007"])


@pytest.mark.parametrize("name", ["2024-05-17", "01", "1.50", "12", "=a", "Mäuse, 2"])
def test_deeplabcut_finds_the_frames(tmp_path, name):
    pandas = pytest.importorskip("pandas")
    path, each = clip(tmp_path, name)
    for points in each.points, np.nan * each.points:
        write_landmarks(path, [replace(each, points=points)], "dlc")
        table = pandas.read_csv(path, header=[0, 1, 2], index_col=[0, 1, 2])  # as DeepLabCut does
        assert [tmp_path.joinpath(*map(str, row)) for row in table.index] == [each.image]
        np.testing.assert_equal(table["me"]["007"].to_numpy(), points[1:])
        assert path.read_bytes().startswith(b"scorer")
        assert read_landmarks(path)[0].image == each.image


def test_deeplabcut_gets_the_stored_pixels(tmp_path):
    path, each = clip(tmp_path, orientation=6)  # the stored bottom left is shown top left
    write_landmarks(path, [each], "dlc")
    assert path.read_text().endswith("a.png,2.0,29.0,4.0,27.0\n")
    assert (read_landmarks(path)[0].points == each.points).all()


def test_deeplabcut_gets_its_individuals(tmp_path):
    path, each = clip(tmp_path)
    text = (
        "scorer,,,me,me,me,me,me,me\nindividuals,,,m1,m1,m2,m2,single,single\n"
        "bodyparts,,,a,a,a,a,door,door\ncoords,,,x,y,x,y,x,y\n"
        "labeled-data,day,a.png,1.0,2.0,3.0,4.0,5.0,6.0\n"
    )
    path.write_text(text)
    write_landmarks(path, read_landmarks(path), "dlc")
    assert path.read_text() == text
    write_landmarks(path, [each, replace(each, individual="individual1")], "dlc")
    assert [back.individual for back in read_landmarks(path)] == ["individual2", "individual1"]
    with pytest.raises(ValueError, match="individual m1 twice"):
        write_landmarks(path, [replace(each, individual="m1")] * 2, "dlc")


def test_deeplabcut_labels_follow_their_project(tmp_path, objects):
    path, each = clip(tmp_path)
    (config := tmp_path / "config.yaml").write_text(
        "multianimalproject: true\nindividuals: [m1, m2]\nmultianimalbodyparts: ['007', nose]\n"
    )
    write_landmarks(path, [each], "dlc")
    rows = [line.split(",")[3:] for line in path.read_text().splitlines()]
    assert (rows[1], rows[4]) == (["m1"] * 4 + ["m2"] * 4, ["3.0", "4.0", "1.0", "2.0"] + [""] * 4)
    for wrong, cause in [
        ([each] * 3, "more animals than"),
        ([replace(each, individual="m3")], "no individual 'm3'"),
        ([replace(each, names=["nose", "tail"])], "no body part 'tail'"),
        ([replace(each, image=objects[0].image)], "beside their labels"),
    ]:
        with pytest.raises(ValueError, match=cause):
            write_landmarks(path, wrong, "dlc")
    config.write_text("bodyparts: [007, nose]")
    with pytest.raises(ValueError, match="more animals than"):
        write_landmarks(path, [each] * 2, "dlc")
