"""Points files: as people save them, damaged, and past their limits."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ugm import read_points
from ugm.data import read_landmarks

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def points(tmp_path):
    def from_text(text, name="a.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_points(tmp_path / name).tolist()

    return from_text


@pytest.mark.parametrize("name", ["bare.csv", "named.csv", "points.json", "face.pts"])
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
        "sep=;\nX;Y\n1,125;2\n30;4\n;\n",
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
        ("a.tps", "LM=1\n" + "1 2\n" * 10**6, "the limit is 1000"),
        ("a.csv", "this has x and y", "line 1"),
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


@pytest.mark.parametrize(
    "text",
    [
        "row,col\n2,1.5\n4,30\n",
        "Y (px),X (px)\n2,1.5\n4,30\n",
        "y [pixels];x [pixels]\n2;1,5\n4;30\n",
        "y_px,x_px,x_mm,y_mm\n2,1.5,8,9\n4,30,8,9\n",
        "POSITION_Y,POSITION_X,FRAME\n2,1.5,0\n4,30,0\n",
        "centerY,centerX\n2,1.5\n4,30\n",
        "ypos xpos\n2 1.5\n4 30\n",
        "# y x\n2 1.5\n4 30\n",
        "# row,col\n2,1.5\n4,30\n",
        "# y,x\n2 1.5\n4 30\n",
        "# columns: Y (px) X (px)\n2,1.5\n4,30\n",
        "# y is down and x is right\n1.5 2\n30 4\n",
        "# x,y in pixels\ny,x\n2,1.5\n4,30\n",
        "Y (px) X (px) area\n2 1.5 7\n4 30 7\n",
        "bodyparts,y,x\na,2,1.5\nb,4,30\n",
        "Y,X,Label, \n2,1.5,,1\n4,30,,2\n9,9,Mean,3\n9,9,SD,4\n2,1,Min,5\n4,30,Max,6\n",
        "# id y x\n1 2 1.5\n2 4 30\n",
        "# x, y of each landmark\n1.5,2\n30,4\n",
        "#,y,x\n1,2,1.5\n2,4,30\n",
        "index,axis-0,axis-1\n0,2,1.5\n1,4,30\n",
        "index,axis-0,axis-1,axis-2\n0,7,2,1.5\n1,7.0,4,30\n",
        ",label,bbox-0,bbox-1,centroid-0,centroid-1\n0,1,0,0,2,1.5\n1,2,0,0,4,30\n",
        " ,Area,XM,YM\n1,0,1.5,2\n2,0,30,4\n",
        " \tX\tY\tXM\tYM\tBX\tBY\n1\t1.5\t2\t0\t0\t0\t0\n2\t30\t4\t0\t0\t0\t0\n",
        " ,Label,X,Y\n1,a.tif:1,1.5,2\n2,a.tif:2,30,4\n3,Mean,9,9\n4,SD,9,9\n5,Min,1,2\n6,Max,30,4",
        "name,x,y\n#1,1.5,2\n# a remark, with a comma\n#2,30,4\n",
        "x,y\n1.5,2\n# 9,9\n30,4\n",
        'name,x,y\neye,1.5,2\n"tail; tip",30,4\n',
        "name,x,y\neye,1.5,2\n,,\ntail|tip;end,30,4\n",
        "object,x,y\n1,1.5,2\n2,30,4\n",
        "image,x,y\na.png,1.5,2\n,30,4\n",
        "image,X1,Y1,X2,Y2\na.jpg,1.5,2,30,4\n",
        "track,frame_idx,instance.score,a.score,a.x,a.y,b.score,b.x,b.y\n,0,1,1,1.5,2,1,30,4\n",
        "scorer,s,s,s,s,s,s\nbodyparts,a,a,a,b,b,b\ncoords,x,y,likelihood,x,y,likelihood\n"
        "0,1.5,2,0.9,30,4,0.1\n",
        "scorer;s;s;s;s\nindividuals;m;m;m;m\nbodyparts;x;x;y;y\ncoords;y;x;y;x\na.png;2;1,5;4;30",
        "version: 1\nn_points:  2\n{\n1.5 2\n30 4\n}",
    ],
)
def test_headers_that_say_which_is_x(points, text):
    assert points(text) == [[1.5, 2], [30, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("u,v\n1,2\n", "line 1.* which column is x"),
        ("vertical horizontal\n1 2\n", "which column is x"),
        ("x,y,x,y\n1,2,3,4\n", "2 x and 2 y"),
        ("x,y,x.1,y.1\n1,2,3,4\n", "both x and x.1"),
        ("a.x,a.y,b.x\n1,2,3\n", "1 x and 0 y for 'b'"),
        ("row,col,axis-0,axis-1\n1,2,3,4\n", "may be x"),
        ("X (µm),Y (µm)\n1,2\n", "not in pixels"),
        ("x,y\n1,2\n,\n3,4\n", "line 3.*renumber"),
        (",\n1,2\n", "line 1.*renumber"),
        ("5,2\n,\n3,4\n", "line 2.*renumber"),
        ("name,x,y\n#1,,\n#2,3,4\n", "line 2.*renumber"),
        ("#1,1,2\n#2,3,4\n", "line 1.*name two of them"),
        ("5,6\nx,y\n1,2\n", "line 2"),
        ("y x\n1,2\n", "different separators"),
        ("1px 2\n3 4\n", "line 1"),
        ("5 6\n1,2\n3,4\n", "line 1"),
        ("# 1,1,2\n# 2,3,4\n", "only comments"),
        ("name,x,y\na,1,2\nb,3,4\nMean,2,3\n", "line 4 looks like a row of totals"),
        ("image,x,y\na,1,2\nb,3,4\n", "2 frames"),
        (" ,Label,X,Y\n1,a.tif,1,2\n2,b.tif,3,4\n", "2 frames"),
        (" ,X,Y,Slice\n1,1,2,1\n2,3,4,2\n", "2 frames"),
        ("axis-0,axis-1,axis-2\n0,1,2\n1,3,4\n", "2 frames"),
        ("track,node,x,y\n1,a,1,2\n1,b,3,4\n2,a,5,6\n", "2 frames or objects"),
        ("frame_idx,a.x,a.y,b.x,b.y\n0,1,2,3,4\n1,1,2,3,4\n", "2 frames"),
        ("frame_idx,a.x,a.y,b.x,b.y\n0,1,2,,\n", "'b' has no finite position"),
        ("version: 1\nn_points: 3\n{\n1 2\n}\n", "n_points is 3, but it has 1"),
        ("LM=1\n1 2\nIMAGE=gone.png\n", "gone.png; y counts from the picture's bottom"),
        ("LM=1\n1 2\nLM=1\n3 4\n", "2 specimens"),
        ("LM=2\n1 2\n", "LM=2 is followed by 1"),
        ("LM3=1\n1 2 3\n", "three dimensions"),
    ],
)
def test_what_is_in_doubt_is_refused(points, text, cause):
    with pytest.raises(ValueError, match=rf"a\.csv: .*{cause}"):
        points(text)


def test_missing_points_keep_their_places(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n,\nNA,NA\n3,4\n")
    (found,) = read_landmarks(tmp_path / "a.csv")
    assert found.seen.tolist() == [True, False, False, True]


def test_tps_counts_from_the_bottom_of_its_picture(points, tmp_path):
    text = "lm=2\r\n1,5 2,0\r\n30. 4.\r\nimage=C:\\fins\\FIN.PNG\r\nSCALE=0,02\r\n"
    (tmp_path / "b.tps").write_text(text)
    assert read_points(tmp_path / "b.tps", np.zeros((10, 50))).tolist() == [[1.5, 8], [30, 6]]
    Image.new("L", (50, 20)).save(tmp_path / "fin.png")
    assert points(text, "b.tps") == [[1.5, 18], [30, 16]]
    with pytest.warns(UserWarning, match="curves and outlines are left out"):
        assert points("LM=1\n1 2\nCURVES=1\nPOINTS=2\n3 4\n5 6\n", "fin.tps") == [[1, 18]]


def test_label_studio(points):
    size, value = {"original_width": 200, "original_height": 50}, {"x": 10, "y": 20}
    result = [{"type": "keypointlabels", **size, "value": value}, {"type": "choices", "value": {}}]
    full, short = {"data": {}, "annotations": [{"result": result}]}, {"kp-1": [size | value]}
    for task in full, short:
        assert (
            points(json.dumps(task), "a.json") == points(json.dumps([task]), "a.json") == [[20, 10]]
        )
        with pytest.raises(ValueError, match="2 frames"):
            points(json.dumps([task, task]), "a.json")
    with pytest.raises(ValueError, match="percentages need original_width"):
        points(json.dumps([value | {"keypointlabels": ["a"]}]), "a.json")
