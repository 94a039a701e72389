"""Fuzzes a reader that is written in Python. Any bytes must give sound data or a named fault.

python tests/fuzz.py READER [libFuzzer's flags, such as -max_total_time=600]

The readers are the keys of `KINDS`.
"""

import contextlib
import inspect
import io
import json
import logging
import math
import random
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import atheris
import numpy as np
import tifffile
from PIL import Image

import ugm.data.points
from ugm.data import load_dataset, read_landmarks, write_landmarks
from ugm.data.points import MAX_POINTS, read_points
from ugm.io.images import image_size, read_image
from ugm_solver import read

SAMPLES = Path(__file__).parent / "samples"
ODD = [None, True, 0, -1, 0.5, 10**400, 1e308, math.inf, math.nan, "", "1", "x" * 300, [], {}]


def qaplib(path):
    problem = read(path)
    assert math.isfinite(problem.energy(range(problem.shape[0])))


def points(path):
    found = read_points(path)
    assert (found.shape[1:], found.dtype) == ((2,), float)
    assert len(found) <= MAX_POINTS
    assert np.isfinite(found).all()


def landmarks(path):
    """What is read must also come back from a file that we write."""
    objects = [replace(o, image=path.with_name("a.png"), size=None) for o in read_landmarks(path)]
    objects = [
        o for o in objects if len(o.points) and np.abs(o.points[o.seen]).max(initial=0) < 1e9
    ]
    if objects:
        write_landmarks(copy := path.parent.parent / "copy.csv", objects)
        for back, each in zip(read_landmarks(copy), objects, strict=True):
            np.testing.assert_allclose(back.points[back.seen], each.points[each.seen], atol=1e-3)


def check_dataset(layout, path):
    dataset = load_dataset(layout, path)
    for sample in dataset.train + dataset.test:
        assert sample.points.shape == (len(set(sample.ids)), 2)
        assert np.isfinite(sample.points).all()
        for by_id in sample.mirror, sample.names:
            assert not by_id or sample.ids.max() < len(by_id)


def coco(path):
    check_dataset("coco", path)


def tps(path):
    check_dataset("tps", path)


def dlc(path):
    check_dataset("dlc", path)


def yolo(path):
    """The input is the settings, or the labels of input.png."""
    other = ".txt" if path.suffix == ".yaml" else ".yaml"
    path.with_suffix(other).write_bytes(sample(f"pose{other}"))
    check_dataset("yolo", path.with_suffix(".yaml"))


def image(path):
    with contextlib.suppress(ValueError):
        image_size(path)
    assert read_image(path).mode == "RGB"


def tiff(shape, kind, **options):
    tifffile.imwrite(
        file := io.BytesIO(), np.arange(np.prod(shape), dtype=kind).reshape(shape), **options
    )
    return file.getvalue()


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


TABLES = [
    b" ,Label,X,Y\n1,a.tif,1,2\n2,Mean,1,2\n3,SD,0,0\n4,Min,1,2\n5,Max,1,2\n",
    b"index;axis-0;axis-1;axis-2\n0;0;1,5;2\n",
    b"# Y_px X_px\n1 2\n",
    b"track,frame_idx,a.x,a.y,a.score,b.x,b.y,b.score\n,0,1,2,1,3,4,1\n",
    b"image,object,class,name,x,y,confidence\na.png,1,c,'=a,1,2,1\na.png,1,c,b,,,0\n",
    b"scorer,s,s,s,s\nindividuals,m,m,single,single\nbodyparts,a,a,b,b\ncoords,x,y,x,y\na.png,1,2,3,4",
]
LABEL_STUDIO = b"""[{"data": {}, "annotations": [{"result": [{"type": "keypointlabels",
    "original_width": 4, "original_height": 3,
    "value": {"x": 1, "y": 2, "keypointlabels": ["a"]}}]}]}]"""
SIZED = b'"a.png", "width": 80, "height": 60'
CURVES = b'LM=1\n1 2\nCURVES=1\nPOINTS=1\n3 4\nIMAGE=b.png\nCOMMENT=landmarks ["a"]\n'


def sample(name):
    return (SAMPLES / name).read_bytes()


# For each reader, its kinds of file and their seeds. An input's first byte chooses the kind.
KINDS = {
    qaplib: {".dat": [sample("small.dat")], ".qap": [b"2 3 3\n\n0 1\n2 0\n\n0 1\n1 0\n\n3\n"]},
    points: {
        ".csv": [
            sample("named.csv"),
            sample("bare.csv"),
            sample("face.pts"),
            sample("fin.tps"),
            *TABLES,
        ],
        ".json": [sample("points.json"), b"[[1, 2], [3, 4]]", LABEL_STUDIO],
        ".npy": [saved(np.eye(2, dtype=kind)) for kind in ("f8", ">i2", "c8", "U1", "f4,f4")],
    },
    landmarks: {".csv": [sample("CollectedData_lab.csv"), *TABLES, CURVES]},
    coco: {".json": [sample("coco.json"), sample("coco.json").replace(b'"a.png"', SIZED)]},
    tps: {".tps": [sample("fin.tps") + CURVES, sample("fin.tps") * 2]},
    dlc: {".csv": [sample("CollectedData_lab.csv"), TABLES[-1]]},
    yolo: {".yaml": [sample("pose.yaml")], ".txt": [sample("pose.txt")]},
    image: {
        ".tif": [tiff((2, 3), "u2"), tiff((2, 2, 3), "u2", compression="zlib"), tiff((2, 3), "f4")]
    },
}


def with_odd_part(value, chance):
    if not (isinstance(value, list | dict) and value) or chance.random() < 0.1:
        return chance.choice([*ODD, [value], [value] * 2, str(value)])
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = with_odd_part(value[key], chance)
    return value


def mutate(data, longest, seed):
    """Changing bytes seldom leaves valid JSON, so half of the changes are to its structure."""
    if seed % 2:
        with contextlib.suppress(ValueError, RecursionError):
            changed = with_odd_part(json.loads(data[1:]), random.Random(seed))
            return (data[:1] + json.dumps(changed).encode())[:longest]
    return atheris.Mutate(data, longest)


def main(name, *flags):
    check = {reader.__name__: reader for reader in KINDS}[name]
    suffixes = list(KINDS[check])
    for name, module in list(sys.modules.items()):
        if name.startswith(("ugm.data", "ugm.io", "ugm_solver._io")):
            classes = [kind for _, kind in inspect.getmembers(module, inspect.isclass)]
            members = (inspect.getmembers(each, inspect.isfunction) for each in (module, *classes))
            for function in {function for found in members for _, function in found}:
                if function.__code__.co_filename == module.__file__:
                    atheris.instrument_func(function)
    logging.disable()  # tifffile's remarks on damaged files
    Image.MAX_IMAGE_PIXELS, ugm.io.tiff._MAX_VALUES = 10**5, 10**5
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", UserWarning)  # reports of what is left out
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)
    ugm.data.points._MAX_BYTES = 4096  # a buffer of the real limit is slow under a sanitizer
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "corpus").mkdir()
        (folder / "data").mkdir()
        for picture in "a.png", "b.png", "input.png":
            Image.new("L", (40, 30)).save(folder / "data" / picture)
        for kind, seeds in enumerate(KINDS[check].values()):
            for k, seed in enumerate(seeds):
                (folder / "corpus" / f"{kind}-{k}").write_bytes(bytes([kind]) + seed)

        def one_input(data):
            path = folder / "data" / f"input{suffixes[sum(data[:1]) % len(suffixes)]}"
            path.unlink(missing_ok=True)
            path.write_bytes(data[1:])
            try:
                check(path)
            except ValueError as error:
                if str(path.with_suffix("")) not in str(error):
                    raise

        arguments = [sys.argv[0], str(folder / "corpus"), "-max_len=2048", "-timeout=10", *flags]
        atheris.Setup(arguments, one_input, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
