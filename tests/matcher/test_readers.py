"""Points files and COCO JSON: as people save them, damaged, and past their limits."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from ugm.data import load_dataset
from ugm.data.points import read_points

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def points(tmp_path):
    def from_text(text, name="a.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_points(tmp_path / name).tolist()

    return from_text


@pytest.mark.parametrize("name", ["bare.csv", "named.csv", "points.json"])
def test_the_samples(name):
    assert read_points(SAMPLES / name).tolist() == [[1.5, 2], [30, 4.25], [1200.5, 7]]


@pytest.mark.parametrize(
    "text",
    [
        "1.125,2\r30,4\r",
        "1.125,\t2\n30,\t4\n",
        "x|y\n1.125|2\n30|4\n",
        "1,125;2\n30;4\n",
        "1.125;2\n30;4\n",
        "1,125\t2,0\n30\t4\n",
        "sep=;\nX;Y\n1,125;2\n;\n30;4\n",
        "name,x,y\nGr\xf6\xdfe,1.125,2\ntail,30,4\n".encode("cp1252"),
    ],
)
def test_points_as_people_save_them(points, text):
    assert points(text) == [[1.125, 2], [30, 4]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", 'x,y\n3,4\n"1,200",7\n', "line 3: the comma in 1,200 may mark"),
        ("a.csv", "1,5;2\n1.200;7\n", r"line 2: the point in 1\.200 may mark"),
        ("a.csv", "1.5;2\n1,200;7\n", "line 2: the comma in 1,200 may mark"),
        ("a.csv", "name,x,y\neye,1,2\nTotal,1,2\n", "line 3 looks like a row of totals"),
        ("a.csv", "x,y\n1,2\nnan,3\n", "line 3: .*finite"),
        ("a.csv", 'name,x,y\n"left\neye",1,2\n', "line 2: .*span lines"),
        ("a.csv", "1,2\n".encode("utf-16"), "this is not UTF-8"),
        ("a.csv", "1,2\n" * 1001, "the limit is 1000"),
        ("a.csv", "1,2\n" * 10**6, "the limit is 1000"),
        ("a.csv", " " * 2**24 + "1,2", "the limit for a points file"),
        ("a.json", "[[1, 2],\n[3, 4],]", "not valid JSON: .*line 2"),
        ("a.json", "[" * 10**5, "nested too deeply"),
        ("a.json", f"[[1, {10**400}]]", "too large"),
        ("a.npy", b"\x93NUMPY\x01\x00\x04\x00{'a\n", "damaged"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_points(points, name, text, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        points(text, name)


def test_npy(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.array([[1, 2], [3, 4]], ">i2", order="F"))
    assert read_points(path).tolist() == [[1, 2], [3, 4]]
    for array in np.eye(2, dtype=complex), np.full((2, 2), 2**31, "u4").view("U1"):
        np.save(path, array)
        with pytest.raises(ValueError, match="real numbers"):
            read_points(path)
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(ValueError, match="damaged"):
        read_points(path)


@pytest.fixture
def coco(tmp_path):
    """Loads the sample, with some of its text replaced."""
    for image in "a.png", "b.png":
        (tmp_path / image).touch()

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
        ("9.5", str(10**400), "annotation 1: .*too large"),
        ("a.png", "x" * 300, "annotation 1: "),
        ('"categories"', "categories", "not valid JSON: .*line 3"),
        ("{", "[" * 10**5, "nested too deeply"),
        ('"tail"', json.dumps(list(map(str, range(99))))[1:-1], "ant needs 101 times"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_coco(coco, old, new, cause):
    with pytest.raises(ValueError, match=rf"a\.json.*{cause}"):
        coco(old, new)


def test_a_huge_coco_file_is_not_read(tmp_path):
    with Path(shutil.copy(SAMPLES / "coco.json", tmp_path)).open("r+b") as file:
        file.truncate(2**31 + 1)  # a hole, where the file system allows
    with pytest.raises(ValueError, match="the limit for a COCO file is 2 GB"):
        load_dataset("coco", tmp_path)
