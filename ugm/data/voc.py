"""Pascal VOC 2011 with the Berkeley keypoints, under the split and filter that the field uses."""

import pickletools
import zipfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from .landmarks import Box
from .samples import Dataset, annotated, as_box, locate, reading
from .sides import mirror_of

_WHAT = "Pascal VOC with keypoints"


def split_names(path: Path, part: str) -> list[str]:
    """The file holds pickles. Their strings are read off without running them."""
    with reading(path):
        if not zipfile.is_zipfile(path):
            raise ValueError("not an .npz file")
        with zipfile.ZipFile(path) as archive, archive.open(f"{part}.npy") as file:
            np.lib.format.read_magic(file)
            np.lib.format.read_array_header_1_0(file)
            values = [value for _, value, _ in pickletools.genops(file.read())]
    return [value for value in values if isinstance(value, str) and value.endswith(".xml")]


def _is_clear(voc: Path, name: Path) -> bool:
    """Not truncated, occluded or difficult, and no person from after 2008."""
    image, number = name.stem.rsplit("_", 1)
    if name.parent.name == "person" and int(image[:4]) > 2008:
        return False
    with reading(path := voc / "Annotations" / f"{image}.xml"):
        thing = ElementTree.parse(path).findall("object")[int(number) - 1]
        return not any(int(thing.findtext(f, "0")) for f in ("truncated", "occluded", "difficult"))


def _keypoints(path: Path) -> tuple[Box, dict[str, tuple[float, float]]]:
    with reading(path):
        tree = ElementTree.parse(path)
        bounds = tree.findall("visible_bounds")[0].attrib
        points = [point.attrib for point in tree.findall("keypoints/keypoint")]
        box = as_box(bounds[key] for key in ("xmin", "ymin", "width", "height"))
        return box, {point["name"]: (float(point["x"]), float(point["y"])) for point in points}


def load(folder: Path) -> Dataset:
    split = locate(folder, "voc2011_pairs.npz", _WHAT)
    voc = locate(folder, "JPEGImages", _WHAT).parent
    annotations = locate(folder, "annotations/*/*_*_*.xml", _WHAT).parents[1]
    dataset, objects = Dataset([], []), []
    seen: dict[str, set[str]] = defaultdict(set)
    for part, samples in ("train", dataset.train), ("test", dataset.test):
        for name in map(Path, split_names(split, part)):
            if _is_clear(voc, name):
                box, points = _keypoints(annotations / name)
                objects.append((samples, name, box, points))
                seen[name.parent.name].update(points)
    names = {category: tuple(sorted(keypoints)) for category, keypoints in seen.items()}
    mirrors = {category: mirror_of(keypoints) for category, keypoints in names.items()}
    for samples, name, box, points in objects:
        category, image = (
            name.parent.name,
            voc / "JPEGImages" / f"{name.stem.rsplit('_', 1)[0]}.jpg",
        )
        ids = np.array([names[category].index(keypoint) for keypoint in points], np.int64)
        rows = np.reshape(list(points.values()), (-1, 2))
        samples.append(
            annotated(image, category, rows, ids, box, mirrors[category], names[category])
        )
    return dataset
