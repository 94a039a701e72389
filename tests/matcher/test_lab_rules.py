"""Each loader follows the rule of the tool that wrote its files."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from ugm import read_image, read_points
from ugm.data import load_dataset, read_landmarks


def put(path, text=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        rng = np.random.default_rng(list("/".join(path.parts[-4:]).encode()))
        Image.fromarray(rng.integers(0, 256, (30, 40, 3), np.uint8)).save(path, **options)
    else:
        path.write_text(text)
    return path


def points_of(dataset):
    return [sample.points.tolist() for sample in dataset.train + dataset.test]


def table(rows, scorer="me", parts=("head", "tail")):
    names = ",".join(part for part in parts for _ in "xy")
    header = (
        f"scorer{f',{scorer}' * 2 * len(parts)}\nbodyparts,{names}\ncoords{',x,y' * len(parts)}"
    )
    return "\n".join([header, *rows]) + "\n"


def clip(root, video, cells="5,6,30,20", name="me", **options):
    put(root / f"labeled-data/{video}/a.png")
    rows = [f"labeled-data/{video}/a.png,{cells}"]
    put(root / f"labeled-data/{video}/CollectedData_{name}.csv", table(rows, **options))


@pytest.mark.parametrize("video", ["/videos/cam.mp4", "C:\\videos\\cam.avi"])
def test_deeplabcut_reads_what_its_config_names(tmp_path, video):
    config = f"Task: fly\nscorer: 007\nbodyparts: [no, tail]\nvideo_sets:\n  {video}:\n  b.avi:\n"
    put(tmp_path / "config.yaml", config)
    put(tmp_path / "config_old.yaml", "scorer: you\n")
    clip(tmp_path, "cam", "5,6,9,9,30,20", "007", scorer="007", parts=("no", "old", "tail"))
    clip(tmp_path, "cam", "15,6,30,20", "007singleanimal", scorer="007")
    clip(tmp_path, "removed", name="007", scorer="007")
    clip(tmp_path, "b", name="007", scorer="you")
    clip(tmp_path / "backup", "cam", name="007", scorer="007")
    for data in tmp_path, tmp_path / "config.yaml", tmp_path / "labeled-data":
        dataset = load_dataset("dlc", data)
        assert (points_of(dataset), dataset.names) == (
            [[[5, 6], [30, 20]]],
            {"fly": ("no", "tail")},
        )
        assert [len(lines) for lines in dataset.left_out.values()] == [3, 1]


@pytest.mark.parametrize(
    ("video", "listed"), [("total", "total"), ("day 1 2", "DAY 1 2"), ("Ma\u0308use", "M\\xe4use")]
)
def test_deeplabcut_with_any_name_of_a_video(tmp_path, video, listed):
    put(tmp_path / "config.yaml", f'video_sets:\n  "{listed}.mp4":\n  b.avi:\n')
    clip(tmp_path, "b")
    folder = put(tmp_path / f"labeled-data/{video}/0.png").parent
    rows = [f"labeled-data,{video},{k}.png," + (",,," if k else "7,6,30,20") for k in range(60)]
    header = "scorer,,,me,me,me,me\nbodyparts,,,head,head,tail,tail\ncoords,,,x,y,x,y\n"
    (folder / "CollectedData_me.csv").write_bytes((header + "\n".join(rows)).encode())
    assert sorted(p[0][0] for p in points_of(load_dataset("dlc", tmp_path))) == [5, 7]


def test_deeplabcut_with_a_linked_video(tmp_path):
    for video in "cam", "top":
        clip(tmp_path, video)
    (tmp_path / "labeled-data/top").rename(tmp_path / "disk")
    (tmp_path / "labeled-data/top").symlink_to(tmp_path / "disk")
    assert [s.image.parent.name for s in load_dataset("dlc", tmp_path).train] == ["cam", "disk"]


def test_deeplabcut_rows_name_their_frames(tmp_path):
    clip(tmp_path, "cam")
    put(tmp_path / "labeled-data/top/a.png")
    put(tmp_path / "labeled-data/cam/b.png")
    rows = ["cam/a.png,5,6,,", "top/a.png,7,8,30,20", "cam\\a.png,,,30,20", "gone/b.png,1,2,9,9"]
    path = tmp_path / "labeled-data/cam/CollectedData_me.csv"
    put(path, table([f"labeled-data/{row}" for row in rows]))
    with pytest.warns(UserWarning, match="left out 1 of 3.*\n.*gone"):
        dataset = load_dataset("dlc", tmp_path)
    assert points_of(dataset) == [[[5, 6], [30, 20]], [[7, 8], [30, 20]]]
    assert [(s.image.parent.name, s.box) for s in dataset.train] == [("cam", None), ("top", None)]
    put(path, table([f"labeled-data/{row}" for row in rows[:3]]))
    assert [each.image.parent.name for each in read_landmarks(path)] == ["cam", "top", "cam"]
    put(path, table(["labeled-data/cam/a.png,5,6,9,9", "labeled-data\\cam\\a.png,,,30,20"]))
    with pytest.raises(ValueError, match="differently"):
        load_dataset("dlc", tmp_path)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_tools_that_label_the_stored_pixels(tmp_path, orientation):
    image, exif = Image.new("L", (40, 30)), Image.Exif()
    exif[0x0112] = orientation
    image.putpixel((35, 5), 255)
    image.save(picture := tmp_path / "a.png", exif=exif)
    labels = put(tmp_path / "CollectedData_me.csv", table(["a.png,35.5,5.5"], parts=["dot"]))
    put(tmp_path / "a.tps", "LM=1\n35.5 24.5\nID=a.png\n")
    with Image.open(picture) as opened:
        found = [read_points(labels, given) for given in (None, picture, opened)]
    found += [load_dataset(layout, tmp_path).train[0].points for layout in ("dlc", "tps")]
    for ((x, y),) in found:
        assert read_image(picture).getpixel((int(x), int(y))) == (255, 255, 255)


def yolo(root):
    for part in "train", "val":
        put(root / f"images/{part}/a.png")
        put(root / f"labels/{part}/a.txt", "0 .5 .5 .8 .8 .25 .2 2 .75 .5 2\n")


def described(path, text):
    return put(path, f"{text}\ntrain: images/train\nkpt_shape: [2, 3]\nnames: [fly]\n")


def test_yolos_path_and_validation(tmp_path, monkeypatch):
    for version in "v1", "v2":
        yolo(tmp_path / version)
    for path in tmp_path / "v2", "../v2", "v2", "/elsewhere/v2":
        data = described(tmp_path / "v1/a.yaml", f"path: {path}\nvalidation: images/val")
        dataset = load_dataset("yolo", data)
        assert [s.image.parts[-4:-1:2] for s in dataset.train + dataset.test] == [
            ("v2", "train"),
            ("v2", "val"),
        ]
    for text, cause in ("path: ../v3", "no folder"), ("val: day2/images/val", "no day2"):
        with pytest.raises(ValueError, match=cause):
            load_dataset("yolo", described(data, text))
    yolo(tmp_path / "work/v2")
    monkeypatch.chdir(tmp_path / "work")
    with pytest.raises(ValueError, match="its path may mean"):
        load_dataset("yolo", described(data, "path: v2"))


@pytest.mark.parametrize(("val", "tested"), [("images/val", ["val"]), ("images", [])])
def test_yolos_val_within_its_train(tmp_path, val, tested):
    yolo(tmp_path)
    put(tmp_path / "images/val/empty.png")
    put(tmp_path / "camera.yml", "%YAML:1.0\nmatrix: !!opencv-matrix {}\n")
    put(tmp_path / "a.yaml", f"train: images\nval:\nvalidation: {val}\nkpt_shape: [2, 3]\n")
    dataset = load_dataset("yolo", tmp_path)
    assert [s.image.parent.name for s in dataset.test] == tested
    assert len(dataset.train) == 2 - len(tested)
    assert "empty.png" in dataset.left_out["pictures without a label file"][0]


def test_yolo_with_linked_pictures(tmp_path):
    yolo(tmp_path / "pool")
    data = described(tmp_path / "set/a.yaml", "val: images/val")
    (tmp_path / "set/images").symlink_to(tmp_path / "pool/images")
    assert points_of(load_dataset("yolo", data)) == [[[10, 6], [30, 15]]] * 2


@pytest.mark.parametrize("name", ["wing{}.jpg", "shots/wing{}.JPG", "wing{}"])
def test_geomorph(tmp_path, name):
    rows = ["10.5 12\n30 20\nNA NA", "0 0\n0 0\n0 0"]
    for k in 0, 1:
        put(tmp_path / f"shots/wing{k}.jpg")
    text = "".join(
        f"LM=3\n{own}\nSCALE=0.02\nID={name.format(k)}\n\n" for k, own in enumerate(rows)
    )
    dataset = load_dataset("tps", put(tmp_path / "wings.tps", text))
    assert points_of(dataset) == [[[10.5, 18], [30, 10]]]
    assert list(dataset.left_out) == ["objects without a point"]


def test_a_running_number_names_no_picture(tmp_path):
    put(tmp_path / "1.jpg")
    with pytest.raises(ValueError, match="names no picture"):
        load_dataset("tps", put(tmp_path / "a.tps", "LM=1\n9 9\nID=0\nLM=1\n9 9\nID=1\n"))


@pytest.mark.parametrize(
    "text", ["id,X1,Y1,X2,Y2\n70.jpg,", "ID,x0,y0,x1,y1\n70,", "sex,id,X1,Y1,X2,Y2\nf,70.jpg,"]
)
def test_ml_morph_counts_from_the_bottom(tmp_path, text):
    picture, path = put(tmp_path / "70.jpg"), put(tmp_path / "a.csv", text + "5,6,30,20\n")
    assert read_points(path).tolist() == read_points(path, picture).tolist() == [[5, 24], [30, 10]]
    assert read_landmarks(path)[0].image == picture
    put(path, "id,box_id,box_top,X0,Y0,X1,Y1\n70.jpg,1_1,1,5,6,30,20\n")
    assert read_points(path).tolist() == [[5, 6], [30, 20]]
    with pytest.raises(ValueError, match="y counts from the picture's bottom"):
        read_points(put(path, "id,X1,Y1,X2,Y2\n71.jpg,5,6,30,20\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ,Area,Feret,FeretX,FeretY\n1,90,14,12,30\n", "'FeretX' is not a point's position"),
        ("bbox_x,bbox_y,head_x,head_y\n1,2,3,4\n", "'bbox_x' may be"),
        ("x,y\n5,6\n-1,-1\n", "no finite position"),
        ("x,y,score\n5,6,1\n0,0,0\n", "no finite position"),
        ("x,y\n0.2,0.5\n0.7,0.1\n", "fractions"),
        ("x,y\n200,500\n700,100\n", "outside the picture's 40 x 30"),
    ],
)
def test_numbers_that_are_no_points_of_the_picture(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read_points(put(tmp_path / "a.csv", text), np.zeros((30, 40)))


SIZE = {"original_width": 200, "original_height": 100}


def mark(key, x, name, kind="keypointlabels", **more):
    value = {"x": x, "y": 50, "width": 1} | ({kind: [name]} if name else {})
    value |= {"height": 9} if kind == "rectanglelabels" else {}
    return {"id": key, "type": kind, "value": value, **SIZE, **more}


@pytest.mark.parametrize("tie", ["parentID", "relation", "from_name", None])
def test_label_studios_animals(tmp_path, tie):
    result = [mark(animal, 0, "mouse", "rectanglelabels") for animal in "ab"]
    for k, (name, animal) in enumerate(
        [("snout", "a"), ("snout", "b"), ("tail", "b"), ("tail", "a")]
    ):
        result.append(mark(str(k), 10 * k, name) | ({tie: animal} if tie else {}))
        if tie == "relation":
            result.append({"type": "relation", "from_id": str(k), "to_id": animal})
    task = {"data": {"img": "a.png"}, "annotations": [{"result": result}]}
    path = put(tmp_path / "a.json", json.dumps([task]))
    if tie is None:
        with pytest.raises(ValueError, match="names repeat"):
            read_landmarks(path)
    else:
        found = [(e.image.name, e.names, e.points[:, 0].tolist()) for e in read_landmarks(path)]
        assert found == [("a.png", ("snout", "tail"), xs) for xs in ([0, 60], [20, 40])]


def test_label_studios_control_tags(tmp_path):
    bare = [mark(name, x, "", "keypoint") for x, name in [(10, "a"), (20, "b")]]
    named = [mark(name, x, name, "labels") for x, name in [(10, "a"), (20, "b")]]
    oval = {"x": 50, "y": 50, "radiusX": 9, "radiusY": 5, "ellipselabels": ["body"]} | SIZE
    short = {"kp": [m["value"] | SIZE for m in bare], "name": [m["value"] | SIZE for m in named]}
    for task in short | {"oval": [oval]}, {"data": {}, "annotations": [{"result": bare + named}]}:
        (found,) = read_landmarks(put(tmp_path / "a.json", json.dumps([task])))
        assert (found.names, found.points.tolist()) == (("a", "b"), [[20, 50], [40, 50]])


@pytest.fixture
def project(tmp_path):
    """Saves SLEAP labels of five pictures."""
    sleap = pytest.importorskip("sleap_io")
    pictures = [str(put(tmp_path / f"shots/{k}.png")) for k in range(5)]

    def save(name, x=5, nodes=("head", "tail"), frames=range(5), **options):
        video, skeleton = (
            sleap.Video.from_filename(pictures),
            sleap.Skeleton(list(nodes), name=name),
        )
        places = np.array([{"head": [x, 6], "tail": [30, 20]}[node] for node in nodes], float)
        instances = {k: [sleap.Instance.from_numpy(places, skeleton)] for k in frames}
        labels = sleap.Labels([sleap.LabeledFrame(video, *pair) for pair in instances.items()])
        labels.save(str(tmp_path / name), verbose=False, **options)

    return save


def test_a_sleap_project_beside_its_packages(tmp_path, project):
    project("labels.v001.slp")
    project("labels.v001.pkg.slp", x=9, embed="user")
    project("val.pkg.slp", frames=[0], embed="user")
    dataset = load_dataset("sleap", tmp_path)
    assert [s.image.stem for s in dataset.train] == list("1234")
    assert points_of(dataset) == [[[5, 6], [30, 20]]] * 5
    shutil.rmtree(tmp_path / "shots")
    (tmp_path / "val.pkg.slp").unlink()
    assert points_of(load_dataset("sleap", tmp_path)) == [[[9, 6], [30, 20]]] * 5


def test_sleap_projects_in_deeper_folders(tmp_path, project):
    sleap = pytest.importorskip("sleap_io")
    project("a.slp", frames=[0])
    put(tmp_path / "models/run/labels_gt.train.slp", "never opened")
    put(tmp_path / "backup/.keep", "")
    project("backup/a.slp", x=9, frames=[0])
    labels = sleap.load_slp(str(tmp_path / "backup/a.slp"))
    labels.videos[0].replace_filename([str(put(tmp_path / "day2/0.png"))])
    labels.save(str(tmp_path / "day2/a.slp"), verbose=False)
    dataset = load_dataset("sleap", tmp_path)
    assert [(s.image.parent.name, s.points[0, 0]) for s in dataset.train] == [
        ("shots", 5),
        ("day2", 9),
    ]


def test_two_skeletons_with_the_same_names_are_one_class(tmp_path, project):
    project("a.slp", frames=[0])
    project("b.slp", nodes=("tail", "head"), frames=[1])
    dataset = load_dataset("sleap", tmp_path)
    assert dataset.names == {"a.slp": ("head", "tail")}
    assert points_of(dataset) == [[[5, 6], [30, 20]]] * 2


def test_sleap_labels_the_stored_pixels(tmp_path, project):
    exif = Image.Exif()
    exif[0x0112] = 3
    put(tmp_path / "shots/0.png", exif=exif)
    project("a.slp", frames=[0])
    assert points_of(load_dataset("sleap", tmp_path)) == [[[35, 24], [10, 10]]]
