"""The loaders, on small folders in each data set's layout, and downloads from a local server."""

import functools
import hashlib
import http.server
import json
import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import ugm
from ugm import train
from ugm.data import download, load_dataset, voc


def put(path, content=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        Image.new("RGB", (40, 30)).save(path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))


def summary(samples):
    return [(s.image.name, s.category, s.ids.tolist(), s.points.tolist(), s.box) for s in samples]


def make_willow(root):
    for k in range(23):
        put(root / "WILLOW-ObjectClass" / "Duck" / f"{k:02}.png")
        points = np.arange(16 if k == 3 else 20).reshape(2, -1)
        savemat(root / "WILLOW-ObjectClass" / "Duck" / f"{k:02}.mat", {"pts_coord": points})


def test_willow(tmp_path):
    make_willow(tmp_path)
    dataset = load_dataset("willow", tmp_path)
    assert (len(dataset.train), [s.image.stem for s in dataset.test]) == (20, ["21", "22"])
    assert dataset.test[0].points[1].tolist() == [1, 11]
    put(tmp_path / "WILLOW-ObjectClass" / "Duck" / "05.mat", "")
    with pytest.raises(ValueError, match=r"05\.mat"):
        load_dataset("willow", tmp_path)


def test_cub(tmp_path):
    put(tmp_path / "images/001.Gull/a b.jpg")
    put(tmp_path / "images/001.Gull/c.jpg")
    put(tmp_path / "images.txt", "7 001.Gull/a b.jpg\n\n9 001.Gull/c.jpg\n")
    put(tmp_path / "bounding_boxes.txt", "7 1 2 30 20\n9 0 0 50 50\n")
    put(tmp_path / "train_test_split.txt", "7 1\n9 0\n")
    put(tmp_path / "parts/parts.txt", "1 left eye\n2 right eye\n")
    put(tmp_path / "parts/part_locs.txt", "7 1 0 0 0\n7 2 5.0 6.0 1\n9 1 3 4 1\n")
    dataset = load_dataset("cub", tmp_path)
    assert summary(dataset.train) == [("a b.jpg", "001.Gull", [1], [[5, 6]], (1, 2, 30, 20))]
    assert (len(dataset.test), dataset.test[0].mirror) == (1, (1, 0))
    (tmp_path / "images/001.Gull/c.jpg").unlink()
    with pytest.raises(ValueError, match=r"missing.*c\.jpg"):
        load_dataset("cub", tmp_path)


def test_voc(tmp_path):
    images = tmp_path / "TrainVal/VOCdevkit/VOC2011"
    things = "".join(f"<object><truncated>{k}</truncated></object>" for k in (0, 1, 0))
    for name in "2008_01", "2010_02":
        put(images / f"JPEGImages/{name}.jpg")
        put(images / f"Annotations/{name}.xml", f"<annotation>{things}</annotation>")
    objects = {
        "cat/2008_01_1.xml": "Nose R_Eye",
        "cat/2008_01_2.xml": "Nose",
        "person/2010_02_1.xml": "Nose",
        "cat/2010_02_3.xml": "L_Eye",
    }
    for name, parts in objects.items():
        points = "".join(f'<keypoint name="{p}" x="{len(p)}" y="2.5"/>' for p in parts.split())
        bounds = '<visible_bounds height="4" width="3" xmin="1" ymin="2"/>'
        put(tmp_path / "annotations" / name, f"<a>{bounds}<keypoints>{points}</keypoints></a>")
    *fitted, tested = objects
    lists = {"train": np.array([fitted, []], object), "test": np.array([[tested], []], object)}
    np.savez(tmp_path / "voc2011_pairs.npz", **lists)
    dataset = load_dataset("voc", tmp_path)
    assert summary(dataset.train) == [
        ("2008_01.jpg", "cat", [1, 2], [[4, 2.5], [5, 2.5]], (1, 2, 3, 4))
    ]
    assert summary(dataset.test) == [("2010_02.jpg", "cat", [0], [[5, 2.5]], (1, 2, 3, 4))]


def test_spair(tmp_path):
    root = tmp_path / "SPair-71k"
    put(root / "Layout/large/trn.txt", "000001-2008_1-2008_2:cow\n000002-2008_2-2008_1:cow\n")
    put(root / "Layout/large/test.txt", "000001-2009_1-2009_2:cow\n")
    for name in "2008_1", "2008_2", "2009_1", "2009_2":
        put(root / f"JPEGImages/cow/{name}.jpg")
        note = {"bndbox": [1, 2, 11, 22], "kps": {"0": None, "1": [3, 4], "29": None}}
        put(root / f"ImageAnnotation/cow/{name}.json", note)
    dataset = load_dataset("spair", tmp_path)
    assert (len(dataset.train), len(dataset.test)) == (2, 2)
    assert summary(dataset.test)[0] == ("2009_1.jpg", "cow", [1], [[3, 4]], (1, 2, 10, 20))


def make_coco(root, name, numbers, **changes):
    for k in numbers:
        put(root / "pictures" / f"{k}.png")
    note = {"category_id": 3, "keypoints": [9, 8, 2, 0, 0, 0, 25, 6, 1], "bbox": [1, 1, 30, 20]}
    data = {
        "images": [{"id": k, "file_name": f"C:\\shots\\{k}.png"} for k in numbers],
        "categories": [{"id": 3, "name": "ant", "keypoints": ["a", "b", "c"]}],
        "annotations": [{"id": 50 + k, "image_id": k, **note, **changes} for k in numbers],
    }
    put(root / "annotations" / name, data)


def test_coco(tmp_path):
    make_coco(tmp_path, "train.json", range(10))
    for data in tmp_path, tmp_path / "annotations" / "train.json":
        assert [s.image.stem for s in load_dataset("coco", data).test] == ["4", "9"]
    make_coco(tmp_path, "person_keypoints_val2017.json", [20])
    dataset = load_dataset("coco", tmp_path)
    assert len(dataset.train) == 10
    assert summary(dataset.test) == [("20.png", "ant", [0, 2], [[9, 8], [25, 6]], (1, 1, 30, 20))]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"keypoints": [1, 2, 3, 4]}, "annotation 50: ant needs 3 times"),
        ({"image_id": 8}, "annotation 50: 'image 8' is missing"),
        ({"bbox": [5, 5, 0, 3]}, "has no area"),
        ({"bbox": [0.1, 0.1, 0.5, 0.5]}, "must be in pixels"),
        ({"keypoints": []}, "found no COCO JSON"),
    ],
)
def test_bad_coco(tmp_path, changes, cause):
    make_coco(tmp_path, "all.json", [0], **changes)
    with pytest.raises(ValueError, match=cause):
        load_dataset("coco", tmp_path)


def test_training_on_ones_own_boxes(tmp_path, tiny):
    make_coco(tmp_path, "all.json", range(3))
    data = ["--dataset", "coco", "--data", str(tmp_path), "--out", str(tmp_path / "run")]
    train.main([*data, *tiny, "epochs=1", "steps=60"])
    image, points = tmp_path / "pictures/0.png", [[9, 8], [25, 6]]
    box = (1, 1, 30, 20)
    match = ugm.load(tmp_path / "run").match(image, points, image, points[::-1], box1=box, box2=box)
    assert match.labels.tolist() == [1, 0]


def test_a_full_export_beside_its_parts(tmp_path):
    for name, numbers in ("all", range(6)), ("train", range(4)), ("val", [4, 5]):
        make_coco(tmp_path, f"{name}.json", numbers)
    dataset = load_dataset("coco", tmp_path)
    assert [s.image.stem for s in dataset.train + dataset.test] == list("012345")


def test_a_given_folder_is_only_read(tmp_path):
    make_coco(tmp_path, "train.json", range(3))
    before = sorted(tmp_path.rglob("*"))
    assert load_dataset("toy", tmp_path).train[0].category == "ant"
    assert sorted(tmp_path.rglob("*")) == before


def test_a_side_that_only_mirrors_show_has_a_node(tmp_path):
    make_coco(tmp_path, "all.json", [0], keypoints=[1, 1, 2, 5, 5, 2, 0, 0, 0])
    path = tmp_path / "annotations" / "all.json"
    path.write_text(path.read_text().replace('"b", "c"', '"left eye", "right eye"'))
    assert load_dataset("coco", tmp_path).nodes == 3


@pytest.mark.usefixtures("quick_priors")
def test_a_bad_box_is_named_and_does_not_block_the_retry(tmp_path, tiny, capsys):
    make_coco(tmp_path, "all.json", range(2), bbox=[300, 300, 9, 9])
    command = ["--dataset", "coco", "--data", str(tmp_path), "--out", str(run := tmp_path / "run")]
    with pytest.raises(ValueError, match=r"0\.png: the box"):
        train.main([*command, *tiny])
    make_coco(tmp_path, "all.json", range(2))
    train.main([*command, *tiny, "epochs=1", "steps=1", "held_out=0.2"])
    assert "calibration is skipped" in capsys.readouterr().out
    assert ugm.load(run).heads[0].calibration.edge_weight == 0.05
    assert len({path.stat().st_mode for path in run.rglob("[!.]*.*")}) == 1


def test_the_real_sets(shared):
    willow = load_dataset("willow", shared("data/images/willow"))
    cub = load_dataset("cub", shared("data/images/cub"))
    sizes = [(len(each.train), len(each.test), each.nodes) for each in (willow, cub)]
    assert sizes == [(100, 204, 10), (480, 480, 15)]
    assert sum(len(sample.ids) for sample in cub.train + cub.test) == 11672
    split = shared("data/images/voc/voc2011_pairs.npz")
    assert [len(voc.split_names(split, part)) for part in ("train", "test")] == [18553, 4645]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `tmp_path / "site"`, and has Willow downloaded from two of its folders."""
    make_willow(tmp_path / "source")
    shutil.make_archive(tmp_path / "site" / "good" / "w", "gztar", tmp_path / "source")
    put(tmp_path / "site" / "page" / "w.tar.gz", "<html>Sign in</html>")
    monkeypatch.setenv("UGM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()

        def use(*folders, checksum=None):
            places = [f"http://127.0.0.1:{site.server_port}/{folder}" for folder in folders]
            archive = download.Archive("w.tar.gz", places, checksum)
            monkeypatch.setitem(download.SOURCES, "willow", [archive])

        yield use
        site.shutdown()


def test_a_download_is_made_once(server, capsys):
    server("dead", "good")
    assert len(load_dataset("willow", None).train) == 20
    assert "100%" in capsys.readouterr().err
    server("dead")
    assert len(load_dataset("willow", None).train) == 20


def test_a_download_must_have_its_checksum(server, tmp_path):
    good = (tmp_path / "site/good/w.tar.gz").read_bytes()
    put(tmp_path / "source/more.txt", "altered")
    shutil.make_archive(tmp_path / "site/other/w", "gztar", tmp_path / "source")
    checksum, folder = f"sha256:{hashlib.sha256(good).hexdigest()}", tmp_path / "cache/data/willow"
    server("other", checksum=checksum)
    with pytest.raises(ValueError, match="does not match"):
        load_dataset("willow", None)
    assert not list(folder.glob("[!.]*"))
    server("other", "good", checksum=checksum)
    assert len(load_dataset("willow", None).train) == 20
    assert (folder / "w.tar.gz").read_bytes() == good


def test_a_failed_download_says_what_to_put_where(server, tmp_path):
    server("dead", "page")
    folder = tmp_path / "cache" / "data" / "willow"
    with pytest.raises(ValueError, match=r"(?s)404.*web page.*Get w\.tar\.gz") as error:
        load_dataset("willow", None)
    assert str(folder) in str(error.value)
    shutil.copy(tmp_path / "site/page/w.tar.gz", folder)
    with pytest.raises(ValueError, match=r"w\.tar\.gz cannot be unpacked"):
        load_dataset("willow", None)
    shutil.copy(tmp_path / "site/good/w.tar.gz", folder)
    assert len(load_dataset("willow", None).train) == 20
