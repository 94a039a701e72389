"""What must hold of any annotated set: its pictures, its objects and its points."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from ugm import train
from ugm.data import load_dataset
from ugm.data.overview import summary
from ugm.data.samples import annotated

SHAPE = np.array([[20.0, 15], [60, 20], [40, 45]])
TURN = np.array([[0, -1], [1, 0]])


def photo(path, seed=0, size=(80, 60)):
    path.parent.mkdir(parents=True, exist_ok=True)
    clouds = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    Image.fromarray(clouds).resize(size, Image.Resampling.BICUBIC).save(path)


def tps(path, specimens, height=60):
    """Pairs of a picture's name and its points, with y from the top."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for name, points in specimens:
            rows = "".join(f"{x} {height - y}\n" for x, y in points)
            file.write(f"LM={len(points)}\n{rows}IMAGE={name}\n")


def coco(path, objects, kind="ant", **size):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [np.c_[points, np.full(len(points), 2)].ravel().tolist() for _, points in objects]
    data = {
        "images": [{"id": k, "file_name": name, **size} for k, (name, _) in enumerate(objects)],
        "categories": [{"id": 1, "name": kind, "keypoints": list("abc")}],
        "annotations": [
            {"image_id": k, "category_id": 1, "keypoints": row} for k, row in enumerate(rows)
        ],
    }
    path.write_text(json.dumps(data))


def album(folder, count=5, seed=0):
    for k in range(count):
        photo(folder / f"{k}.png", seed + k)
    return [(f"{k}.png", SHAPE + k) for k in range(count)]


def shifts(dataset):
    """Each object's picture, and how far its first point lies from the shape's."""
    return sorted((s.image.name, s.points[0, 0] - 20) for s in dataset.train + dataset.test)


ALBUM = [(f"{k}.png", k) for k in range(5)]


@pytest.mark.parametrize(
    ("here", "there", "gone"),
    [
        ("monday", "monday/", "friday/"),
        ("monday", "C:\\lab\\monday\\", "C:\\lab\\friday\\"),
        ("monday/raw", "/old/monday/raw/", "/old/friday/raw/"),
        ("monday", "", "friday/"),
        ("", "", "friday/"),
        ("day1", "day1/", "D:/day2/"),
    ],
)
def test_a_missing_pictures_labels_go_to_no_namesake(tmp_path, here, there, gone):
    objects = album(tmp_path / here)
    own = [(there + name, points) for name, points in objects]
    coco(tmp_path / "a.json", own + [(gone + name, points + 9) for name, points in objects])
    with pytest.warns(UserWarning, match="left out 5 of 10.*\n.*there is no"):
        assert shifts(load_dataset("coco", tmp_path)) == ALBUM


@pytest.mark.parametrize("gone", ["friday/", "/lab/day2/"])
def test_nor_to_one_that_has_no_labels(tmp_path, gone):
    coco(tmp_path / "a.json", [(gone + name, p) for name, p in album(tmp_path / "day1")])
    with pytest.raises(ValueError, match="is in another folder"):
        load_dataset("coco", tmp_path)


def test_nor_to_one_beside_another_file(tmp_path):
    tps(tmp_path / "monday/a.tps", objects := album(tmp_path / "monday"))
    tps(tmp_path / "friday/a.tps", [(name, points + 9) for name, points in objects])
    with pytest.warns(UserWarning, match="left out 5 of 10"):
        assert shifts(load_dataset("tps", tmp_path)) == ALBUM


def test_a_folder_may_be_renamed_with_its_annotations(tmp_path):
    objects = album(tmp_path / "v2")
    tps(tmp_path / "v2/a.tps", [(f"C:/lab/v1/{name}", points) for name, points in objects])
    assert shifts(load_dataset("tps", tmp_path)) == ALBUM


def test_two_folders_are_not_one_after_a_move(tmp_path):
    objects = album(tmp_path, 2)
    stated = [(f"/lab/{day}/0.png", SHAPE + k) for k, day in enumerate(["monday", "friday"])]
    tps(tmp_path / "a.tps", [*stated, objects[1]])
    with pytest.warns(UserWarning, match="left out 2 of 3"):
        assert shifts(load_dataset("tps", tmp_path)) == [("1.png", 1)]


@pytest.mark.parametrize("start", ["./shots/", "SHOTS\\", "C:\\lab\\shots\\", "", "link/"])
def test_one_picture_under_two_spellings(tmp_path, start):
    objects = album(tmp_path / "shots")
    (tmp_path / "link").symlink_to(tmp_path / "shots")
    coco(tmp_path / "a.json", [(s + name, p) for s in ("shots/", start) for name, p in objects])
    assert shifts(load_dataset("coco", tmp_path)) == ALBUM


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    tps(tmp_path / "disk/notes/a.tps", album(tmp_path / "disk/shots"))
    tps(tmp_path / "other/a.tps", album(tmp_path / "other", seed=9))
    (data := tmp_path / "data").mkdir()
    for name, target in ("n", "disk/notes"), ("s", "disk/shots"), ("up", "."), ("self", "data"):
        (data / name).symlink_to(tmp_path / target)
    assert shifts(load_dataset("tps", data)) == ALBUM


@pytest.mark.parametrize(
    "wrong", [SHAPE[[1, 0, 2]], SHAPE + 2 * np.eye(3, 2), SHAPE + 12, [*SHAPE[:2], (-1, 61)]]
)
@pytest.mark.parametrize("name", ["a_corrected.tps", "fixed/a.tps"])
def test_a_corrected_file_beside_its_original(tmp_path, wrong, name):
    objects = album(tmp_path)
    tps(tmp_path / "a.tps", [("0.png", wrong), *objects[1:]])
    tps(tmp_path / name, objects)
    with pytest.warns(UserWarning, match=r"annotates 0\.png differently"):
        dataset = load_dataset("tps", tmp_path)
    assert shifts(dataset) == ALBUM[1:]
    assert not any(sample.box for sample in dataset.train)


def test_objects_of_one_picture_in_one_file(tmp_path):
    objects = album(tmp_path, 3)
    again = [("0.png", SHAPE + 1), ("1.png", SHAPE + 12), ("2.png", objects[2][1][::-1])]
    tps(tmp_path / "a.tps", objects + again)
    with pytest.warns(UserWarning, match=r"annotates 2\.png differently"):
        found = shifts(load_dataset("tps", tmp_path))
    assert found == [("0.png", 1), ("1.png", 1), ("1.png", 12)]


def test_a_later_export_may_add_objects_and_round(tmp_path):
    objects = album(tmp_path, 1)
    coco(tmp_path / "a.json", [("0.png", SHAPE + 0.25)])
    coco(tmp_path / "b.json", [*objects, ("0.png", SHAPE + 12)], "Ant")
    dataset = load_dataset("coco", tmp_path)
    assert (shifts(dataset), list(dataset.names)) == ([("0.png", 0.25), ("0.png", 12)], ["ant"])


@pytest.mark.parametrize(
    ("name", "scale", "shift"), [("c.png", 1, 9), ("c.bmp", 1, 1), ("c.jpg", 1, 0), ("c.png", 2, 0)]
)
def test_a_copy_of_a_test_picture_does_not_train(tmp_path, name, scale, shift):
    objects = album(tmp_path, 3)
    with Image.open(tmp_path / "0.png") as image:
        image.resize((80 * scale, 60 * scale)).save(tmp_path / name, quality=90)
    coco(tmp_path / "train.json", objects)
    coco(tmp_path / "val.json", [(name, SHAPE * scale + shift)])
    dataset = load_dataset("coco", tmp_path)
    assert [s.image.name for s in dataset.train] == ["1.png", "2.png"]
    assert [s.points.tolist() for s in dataset.test] == [(SHAPE * scale + shift).tolist()]


@pytest.mark.parametrize(
    ("name", "edit", "move"),
    [
        ("c.jpg", lambda image: image, lambda p: p + 0.8),
        ("c.png", lambda image: image.convert("L"), lambda p: p),
        ("c.png", lambda image: image.resize((160, 120)), lambda p: 2 * p - [3, 0]),
        ("c.png", ImageOps.mirror, lambda p: p * [-1, 1] + [80, 0]),
        ("c.png", lambda image: image.rotate(90, expand=True), lambda p: p @ TURN + [0, 80]),
    ],
)
def test_nor_does_a_copy_that_was_altered_and_annotated_anew(tmp_path, name, edit, move):
    objects = album(tmp_path)
    with Image.open(tmp_path / "4.png") as image:
        edit(image).save(tmp_path / name, quality=90)
    coco(tmp_path / "train.json", [*objects[:4], (name, move(SHAPE + 4))])
    coco(tmp_path / "val.json", objects[4:])
    assert shifts(stated := load_dataset("coco", tmp_path)) == ALBUM
    assert "looks like" in stated.left_out["training objects on a test picture"][0]
    (tmp_path / "val.json").rename(tmp_path / "more.json")
    assert {s.image.name for s in load_dataset("coco", tmp_path).test} == {"4.png", name}


def test_frames_of_a_still_scene_are_no_copies(tmp_path):
    photo(tmp_path / "scene.png")
    with Image.open(tmp_path / "scene.png") as image:
        frames = np.asarray(image) + np.random.default_rng(0).normal(0, 2, (10, 60, 80, 3))
    for k, frame in enumerate(frames):
        Image.fromarray(frame.clip(0, 255).astype(np.uint8)).save(tmp_path / f"{k}.jpg")
    coco(tmp_path / "a.json", [(f"{k}.jpg", SHAPE + k / 10) for k in range(10)])
    dataset = load_dataset("coco", tmp_path)
    assert (len(dataset.train), len(dataset.test)) == (8, 2)


def test_accents_as_a_mac_stores_them(tmp_path):
    photo(tmp_path / "Flu\u0308gel/e\u0301.png")
    coco(tmp_path / "a.json", [("Fl\xfcgel/\xe9.png", SHAPE)])
    assert len(load_dataset("coco", tmp_path).train) == 1


def test_copies_are_dealt_as_one_picture(tmp_path):
    objects = album(tmp_path)
    shutil.copy(tmp_path / "4.png", tmp_path / "5.png")
    tps(tmp_path / "a.tps", [*objects, ("5.png", SHAPE - 9)])
    dataset = load_dataset("tps", tmp_path)
    assert [s.image.name for s in dataset.test] == ["4.png", "4.png"]


def test_other_pictures_with_the_same_points_stay(tmp_path):
    for k in range(3):
        photo(tmp_path / f"{k}.jpg", k)
    tps(tmp_path / "a.tps", [(f"{k}.jpg", SHAPE) for k in range(3)])
    assert len(load_dataset("tps", tmp_path).train) == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: (p - p.mean(0)) * 0.02, "millimetres"),
        (lambda p: p * 0.11, "millimetres"),
        (lambda p: p / [80, 60], "fractions"),
        (lambda p: p - p.mean(0), "outside"),
        (lambda p: p * 1.4, "resized"),
        (lambda p: p * 20, "another unit"),
    ],
)
def test_numbers_that_are_not_pixels(tmp_path, change, cause):
    tps(tmp_path / "a.tps", [(name, change(p) * [1, -1]) for name, p in album(tmp_path)], 0)
    with pytest.raises(ValueError, match=cause):
        load_dataset("tps", tmp_path)


def test_a_stated_size_does_not_vouch_for_points_outside(tmp_path):
    coco(tmp_path / "a.json", [(name, 2 * p) for name, p in album(tmp_path)], width=80, height=60)
    with pytest.raises(ValueError, match="resized"):
        load_dataset("coco", tmp_path)


def test_one_specimen_in_millimetres(tmp_path):
    objects = album(tmp_path, 6)
    tps(tmp_path / "a.tps", [*objects[:5], ("5.png", SHAPE * [0.11, -0.11] + [0, 60])])
    with pytest.warns(UserWarning, match="millimetres"):
        assert shifts(load_dataset("tps", tmp_path)) == ALBUM


def test_one_object_in_fractions(tmp_path):
    objects = album(tmp_path, 6)
    coco(tmp_path / "a.json", [*objects[:5], ("5.png", SHAPE / [80, 60])], width=80, height=60)
    with pytest.warns(UserWarning, match="fractions"):
        assert shifts(load_dataset("coco", tmp_path)) == ALBUM


def test_padding_is_no_sign_of_resized_pictures(tmp_path):
    tps(tmp_path / "a.tps", [(n, [p[0], *[(999, 60 - 999)] * 2]) for n, p in album(tmp_path)])
    assert shifts(load_dataset("tps", tmp_path)) == ALBUM


@pytest.mark.parametrize("point", [(-1, -1), (0, 0), (-999, -999), (9999, 9999), (95, 20), (9, -7)])
def test_padding_and_points_outside_are_missing(tmp_path, point):
    coco(tmp_path / "a.json", [(name, [*p[:2], point]) for name, p in album(tmp_path)])
    dataset = load_dataset("coco", tmp_path)
    assert shifts(dataset) == ALBUM
    assert {tuple(sample.ids) for sample in dataset.train + dataset.test} == {(0, 1)}


def test_the_edge_is_inside(tmp_path):
    album(tmp_path, 1)
    coco(tmp_path / "a.json", [("0.png", edge := [[0, 0], [80, 60], [0, 30]])], width=80, height=60)
    assert load_dataset("coco", tmp_path).train[0].points.tolist() == edge


@pytest.mark.parametrize("layout", ["tps", "coco"])
def test_points_that_are_upside_down(tmp_path, layout):
    objects = []
    for k in range(4):
        image, points = Image.new("L", (160, 120), 200), np.add(SHAPE, [20 * k, 0])
        ImageDraw.Draw(image).polygon(points.ravel().tolist(), 40)
        image.save(tmp_path / f"{k}.png")
        objects.append((f"{k}.png", points))

    def loaded(objects):
        tps(tmp_path / "a.tps", objects, 120)
        coco(tmp_path / "a.json", objects)
        return load_dataset(layout, tmp_path)

    assert len(loaded(objects).train) == 4
    with pytest.raises(ValueError, match="upside down"):
        loaded([(name, points * [1, -1] + [0, 120]) for name, points in objects])


@pytest.mark.usefixtures("quick_priors")
def test_training_shows_what_was_read(tmp_path, tiny, capsys):
    coco(tmp_path / "data/a.json", [*album(tmp_path / "data"), ("gone.png", SHAPE)], "蟻\n$")
    data = ["--dataset", "coco", "--data", str(tmp_path / "data"), "--out", str(tmp_path / "run")]
    with pytest.warns(UserWarning, match="left out 1 of 6"):
        train.main([*data, *tiny, "epochs=1", "steps=1", "views=4", "held_out=0"])
    before = capsys.readouterr().out.split("epoch")[0]
    for text in before, (tmp_path / "run/annotations.txt").read_text("utf-8"):
        for part in "5 objects in 5 pictures", "3 landmarks (a, b, c)", "used: 1", "gone.png":
            assert part in text
    with Image.open(tmp_path / "run/annotations.png") as sheet:
        assert sheet.getpixel((3 + 20 * 5, 3 + 18 + 15 * 5)) == (255, 23, 68)


def test_a_clean_set_says_so(tmp_path):
    tps(tmp_path / "fins.tps", album(tmp_path))
    assert summary(load_dataset("tps", tmp_path)).splitlines() == [
        "Read 5 objects in 5 pictures.",
        "  To train: 4 objects in 4 pictures. To test: 1 object in 1 picture.",
        "  fins: 5 objects, 3 landmarks",
        "Nothing was left out.",
    ]


def test_objects_take_a_runs_numbers_by_name(tmp_path):
    sample = annotated(
        tmp_path, "fly", SHAPE[:2], np.array([0, 2]), None, (1, 0, 2), ("L", "R", "tip")
    )
    renumbered = sample.numbered_as(["tip", "dropped", "R", "L"])
    assert (renumbered.ids.tolist(), renumbered.mirror) == ([3, 0], (0, 1, 3, 2))
    assert sample.numbered_as(["1", "2", "3"]) is sample
