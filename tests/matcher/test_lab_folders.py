"""Annotated folders: COCO JSON, TPS, DeepLabCut, YOLO pose and SLEAP."""

import gc
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ugm import migration, read_image
from ugm.data import load_dataset

SAMPLES = Path(__file__).parents[1] / "samples"


def put(path, text=None, size=(40, 30), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        Image.new("RGB", size).save(path, **options)
    else:
        path.write_text(text)


def named(samples):
    return [
        {
            (s.names[k] if s.names else k): p
            for k, p in zip(s.ids, s.points.round(6).tolist(), strict=True)
        }
        for s in samples
    ]


@pytest.fixture
def coco(tmp_path):
    """Loads the sample, with some of its text replaced."""
    for image in "a.png", "b.png":
        put(tmp_path / image)

    def changed(old, new):
        text = (SAMPLES / "coco.json").read_text()
        assert old in text
        (tmp_path / "a.json").write_text(text.replace(old, new, 1), "utf-8")
        samples = load_dataset("coco", tmp_path).train
        return [(s.image.name, s.category, s.ids.tolist(), s.points.tolist()) for s in samples]

    return changed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{", "\ufeff{"),
        ('"image_id": 1', '"image_id": "1"'),
        ('"iscrowd": 0', '"iscrowd": "0"'),
        ('"ant"', '" ant "'),
        ("[9.5, 8, 2, 0, 0, 0, 25, 6, 1]", '[["9.5", 8, 2], [0, 0, 0], [25, 6, 1]]'),
        ('"images": [', '"images": [{"id": 1, "file_name": "a.png"}, '),
    ],
)
def test_coco_as_tools_save_it(coco, old, new):
    assert coco(old, new) == [
        ("a.png", "ant", [0, 2], [[9.5, 8], [25, 6]]),
        ("b.png", "ant", [0, 1, 2], [[3, 4], [5, 6], [7, 8]]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('{"id": 2, "file', '{"id": 1, "file', "image at position 1: id 1 is both"),
        ('"ant"', "null", "category at position 0: 'name' is missing"),
        ('"categories"', "categories", "not valid JSON: .*line 3"),
        ("{", "[" * 10**5, "nested too deeply"),
        ('"tail"', json.dumps(list(map(str, range(99))))[1:-1], "ant needs 101 times"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_coco(coco, old, new, cause):
    with pytest.raises(ValueError, match=rf"a\.json.*{cause}"):
        coco(old, new)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("9.5", str(10**400), "too large"),
        ("9.5", "NaN", "not a finite number"),
        ("9.5, 8, 2, ", "", "needs 3 times"),
        ("a.png", "x" * 300, "no files"),
        ('"a.png"', '"a.json"', "cannot read the image"),
        ("[1, 1, 30, 20]", "[90, 90, 5, 5]", "holds none of its keypoints"),
    ],
    ids=lambda value: value[:20],
)
def test_one_bad_object_is_left_out(coco, old, new, cause):
    with pytest.warns(UserWarning, match=rf"left out 1 of 2 objects:\n.*annotation 1: .*{cause}"):
        assert [each[0] for each in coco(old, new)] == ["b.png"]


def test_a_huge_coco_file_is_not_read(tmp_path):
    with Path(shutil.copy(SAMPLES / "coco.json", tmp_path)).open("r+b") as file:
        file.truncate(2**31 + 1)  # a hole, where the file system allows
    with pytest.raises(ValueError, match="the limit for a COCO file is 2 GB"):
        load_dataset("coco", tmp_path)


def put_coco(path, name="a.png", names="ab", points=(10, 5, 2, 30, 20, 2), box=None, **image):
    data = {
        "images": [{"id": 1, "file_name": name, **image}],
        "categories": [{"id": 1, "name": "ant", "keypoints": list(names)}],
        "annotations": [{"image_id": 1, "category_id": 1, "keypoints": points, "bbox": box}],
    }
    put(path, json.dumps(data))


def test_subsets_with_their_own_order_of_names_and_equal_file_names(tmp_path):
    for subset, names in ("Testing", "BA"), ("Train", "ab"), ("day_2", "ab"):
        put_coco(tmp_path / f"annotations/person_keypoints_{subset}.json", names=names)
        put(tmp_path / f"images/{subset}/a.png")
    dataset = load_dataset("coco", tmp_path)
    assert [s.image.parent.name for s in dataset.train + dataset.test] == [
        "Train",
        "day_2",
        "Testing",
    ]
    assert dataset.names == {"ant": ("a", "b")}
    assert named(dataset.test) == [{"a": [30, 20], "b": [10, 5]}]
    for subset in "Train", "day_2":  # the other subset's picture must not stand in
        (tmp_path / f"images/{subset}/a.png").rename(tmp_path / f"images/{subset}/b.png")
    with pytest.warns(UserWarning, match="left out 2 of 3"):
        load_dataset("coco", tmp_path)


def test_a_keypoint_that_no_object_shows(tmp_path):
    put(tmp_path / "a.png")
    put_coco(tmp_path / "a.json", points=[10, 5, 2, 0, 0, 0])
    dataset = load_dataset("coco", tmp_path)
    assert (dataset.nodes, migration.dataset(dataset, 1).nodes) == (2, 1)


def test_a_renamed_keypoint_is_reported(tmp_path):
    for name, names in ("a", "ab"), ("b", "ac"):
        put(tmp_path / f"{name}.png")
        put_coco(tmp_path / f"{name}.json", f"{name}.png", names)
    with pytest.warns(UserWarning, match="have 'b' and others 'c'"):
        assert load_dataset("coco", tmp_path).names == {"ant": ("a", "b", "c")}


@pytest.mark.parametrize(("y", "box"), [(20, [10, 5, 20, 15]), (5, [10, 5, 20, 0])])
def test_tight_and_flat_boxes_get_room(tmp_path, y, box):
    put(tmp_path / "a.png")
    put_coco(tmp_path / "a.json", points=[10, 5, 2, 30, y, 2], box=box)
    assert load_dataset("coco", tmp_path).train[0].box == (2, -3, 36, y + 11)


def test_sizes_that_disagree_with_the_file(tmp_path):
    put(tmp_path / "a.png")
    put_coco(tmp_path / "a.json", width=80, height=60, box=[0, 0, 60, 40])
    with pytest.warns(UserWarning, match="40 x 30 pixels, but is said to have 80 x 60"):
        (sample,) = load_dataset("coco", tmp_path).train
    assert (sample.points.tolist(), sample.box) == ([[5, 2.5], [15, 10]], (0, 0, 30, 20))
    put_coco(tmp_path / "a.json", width=80, height=80)
    with pytest.raises(ValueError, match="said to have 80 x 80"):
        load_dataset("coco", tmp_path)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_annotations_that_ignore_the_cameras_rotation(tmp_path, orientation):
    image, exif = Image.new("L", (40, 30)), Image.Exif()
    exif[0x0112] = orientation
    image.putpixel((10, 5), 255)
    image.save(tmp_path / "a.png", exif=exif)
    put_coco(tmp_path / "a.json", names="a", points=[10.5, 5.5, 2], width=40, height=30)
    ((x, y),) = load_dataset("coco", tmp_path).train[0].points
    assert read_image(tmp_path / "a.png").getpixel((int(x), int(y))) == (255, 255, 255)


def test_tps(tmp_path):
    good = "LM=2\n1 2\n3 4\nIMAGE=a.jpg\nLM=2\n-1 -1\n5 6\nIMAGE=b.JPG\n"
    bad = "LM=1\n1 2\nIMAGE=a.jpg\nLM=2\n1 2\nIMAGE=a.jpg\nLM=2\n1 2\n3 4\nIMAGE=c.jpg\n"
    put(tmp_path / "notes/fins.TPS", good + bad)
    for name in "abc":
        put(tmp_path / f"photos/{name}.jpg")
    (tmp_path / "photos/c.jpg").write_bytes((tmp_path / "photos/c.jpg").read_bytes()[:-12])
    with pytest.warns(UserWarning, match=r"(?s)3 of 5.*followed by 1.*c\.jpg.*others have 2"):
        dataset = load_dataset("tps", str(tmp_path))
    assert named(dataset.train) == [{0: [1, 28], 1: [3, 26]}, {1: [5, 24]}]
    assert {(s.category, s.box) for s in dataset.train} == {("fins", None)}


def test_deeplabcut(tmp_path):
    put(tmp_path / "config.yaml", "Task: mice\n")
    labels = (SAMPLES / "CollectedData_lab.csv").read_text()
    for folder in "labeled-data/one", "labeled-data/renamed", "training-datasets/old":
        put(tmp_path / folder / "CollectedData_lab.csv", labels)
        put(tmp_path / folder / "a.png")
    put(tmp_path / "labeled-data/one/b.png")
    with pytest.warns(UserWarning, match=r"left out 1 of 4.*\n.*renamed.* called b\.png"):
        dataset = load_dataset("dlc", tmp_path / "config.yaml")
    first = {"snout": [1.5, 2], "leftear": [30, 4.25], "rightear": [12, 7]}
    assert named(dataset.train) == [first, {"snout": [3, 4], "rightear": [7, 8]}, first]
    assert [s.image.parent.name for s in dataset.train] == ["one", "one", "renamed"]
    assert {(s.category, s.mirror, s.box) for s in dataset.train} == {("mice", (0, 2, 1), None)}


def test_several_animals_get_a_box_each(tmp_path):
    put(tmp_path / "a.png")
    put(
        tmp_path / "CollectedData_lab.csv",
        "scorer,s,s,s,s,s,s,s,s\nindividuals,m,m,n,n,o,o,single,single\n"
        "bodyparts,nose,nose,nose,nose,nose,nose,dish,dish\ncoords,x,y,x,y,x,y,x,y\n"
        "labeled-data\\clip\\a.png,8,9,30,20,,,1,1\n",
    )
    with pytest.warns(UserWarning, match="unique body parts"):
        dataset = load_dataset("dlc", tmp_path)
    assert named(dataset.train) == [{"nose": [8, 9]}, {"nose": [30, 20]}]
    assert [s.box for s in dataset.train] == [(0, 1, 16, 16), (22, 12, 16, 16)]


def test_deeplabcut_without_its_tables(tmp_path):
    put(tmp_path / "labeled-data/one/CollectedData_lab.h5", "")
    with pytest.raises(ValueError, match=r"lab\.h5 has no CSV file"):
        load_dataset("dlc", tmp_path)


@pytest.mark.parametrize(
    ("places", "pictures", "labels"),
    [
        ("path: /elsewhere/ants\ntrain: images/train\nval: [images/val]", "images/{}", "labels/{}"),
        ("train: ../train/images\nval: ../val/images\ntest: ../none", "{}/images", "{}/labels"),
        ("path: ./\ntrain: train.txt\nval: val.txt", "images/{}", "labels/{}"),
    ],
)
def test_yolo(tmp_path, places, pictures, labels):
    text = (SAMPLES / "pose.yaml").read_text()
    put(tmp_path / "data.yaml", places + "\n" + text[text.index("kpt_shape") :])
    for part in "train", "val":
        put(tmp_path / pictures.format(part) / "a.png")
        put(tmp_path / pictures.format(part) / "background.png")
        put(tmp_path / labels.format(part) / "a.txt", (SAMPLES / "pose.txt").read_text())
        put(tmp_path / f"{part}.txt", f"data/images/{part}/a.png\n")
    dataset = load_dataset("yolo", tmp_path)
    assert named(dataset.train) == named(dataset.test) == [{"head": [10, 15], "tip": [30, 6]}]
    (sample,) = dataset.test
    assert (sample.category, sample.mirror, sample.box) == ("ant", (0, 2, 1), (2, 1.5, 36, 27))
    put(tmp_path / labels.format("val") / "a.txt", "0 .5 .5 1 1 10 15 2 0 0 0 30 6 1\n0 .5 .5 1 1")
    with pytest.warns(UserWarning, match="line 1: .*fractions.*\n.*line 2: expected 14 numbers"):
        load_dataset("yolo", tmp_path)


def test_yolo_without_visibility(tmp_path):
    put(tmp_path / "a.yml", "train: images\nval: images\nkpt_shape: [3, 2]\nnames: [ant]")
    put(tmp_path / "images/a.png")
    put(tmp_path / "labels/a.txt", "0 .5 .5 1 1 0 0 .5 .5 -1 -1")
    assert named(load_dataset("yolo", tmp_path).train) == [{1: [20, 15]}]


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # imageio leaves the pipes to ffmpeg open
@pytest.mark.parametrize("kind", ["pictures", "package", "video"])
def test_sleap(tmp_path, kind):
    sleap = pytest.importorskip("sleap_io")
    (folder := tmp_path / "first").mkdir()
    frames = np.repeat([0, 100, 200], 32 * 48).reshape(3, 32, 48).astype(np.uint8)
    for k, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"{k}.png")
    video = sleap.load_video([str(folder / f"{k}.png") for k in range(3)])
    if kind == "video":
        sleap.save_video(frames[..., None], folder / "clip.mp4")
        video = sleap.load_video(str(folder / "clip.mp4"))
    skeleton = sleap.Skeleton(["head", "wingL", "wingR"], name="fly")
    points = np.array([[1, 2], [np.nan, np.nan], [5, 6]])
    placed = sleap.Instance.from_numpy(points, skeleton)
    guess = sleap.PredictedInstance.from_numpy(points + 9, skeleton)
    labels = sleap.Labels([sleap.LabeledFrame(video, 2, [placed, guess])])
    labels.save(str(folder / "labels.v002.slp"), embed=kind == "package", verbose=False)
    video.close()
    put(folder / "labels.v001.slp", "an earlier version")
    if kind == "package":
        (folder / "2.png").unlink()
    (sample,) = load_dataset("sleap", folder.rename(tmp_path / "moved")).train
    assert named([sample]) == [{"head": [1, 2], "wingR": [5, 6]}]
    assert (sample.category, sample.mirror) == ("fly", (0, 2, 1))
    assert np.mean(read_image(sample.image)) == pytest.approx(200, abs=3)
    with pytest.raises(ValueError, match=r"v001\.slp: sleap-io cannot read it"):
        load_dataset("sleap", tmp_path / "moved/labels.v001.slp")
    gc.collect()


def test_sleap_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sleap_io", None)
    with pytest.raises(ValueError, match="pip install sleap-io"):
        load_dataset("sleap", tmp_path)


def test_the_real_laboratories(shared):
    wings = load_dataset("tps", shared("data/labs/ml-morph-wings"))
    with pytest.warns(UserWarning, match="left out 58 of 116"):
        mouse = load_dataset("dlc", shared("data/labs/deeplabcut-openfield"))
    assert [(len(d.train + d.test), d.nodes) for d in (wings, mouse)] == [(58, 12), (58, 4)]
    assert wings.train[0].points[0].tolist() == [290, 480 - 108]
    assert mouse.names == {"openfield": ("snout", "leftear", "rightear", "tailbase")}
