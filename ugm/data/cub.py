"""CUB-200-2011: the official split, visible parts only, with each species as a class."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from .samples import Dataset, annotated, as_box, locate, reading
from .sides import mirror_of


def _rows(path: Path) -> list[list[str]]:
    with reading(path):
        lines = path.read_text("utf-8-sig").splitlines()
    return [line.split(None, 1) for line in lines if line.strip()]


def _table(path: Path) -> dict[str, str]:
    rows = _rows(path)
    with reading(path):
        return {key: value.strip() for key, value in rows}


def load(folder: Path) -> Dataset:
    root = locate(folder, "parts/part_locs.txt", "CUB-200-2011").parents[1]
    names = tuple(_table(root / "parts/parts.txt").values())
    mirror = mirror_of(names)
    boxes, split = _table(root / "bounding_boxes.txt"), _table(root / "train_test_split.txt")
    parts = defaultdict(list)
    for row in _rows(root / "parts/part_locs.txt"):
        with reading(f"{root / 'parts/part_locs.txt'}, row {' '.join(row)!r}"):
            part, x, y, visible = map(float, row[1].split())
            if visible:
                parts[row[0]].append((part - 1, x, y))
    dataset = Dataset([], [])
    for image, name in _table(root / "images.txt").items():
        with reading(f"{root}, image {image}"):
            rows, box = np.reshape(parts[image], (-1, 3)), as_box(boxes[image].split())
            path, species = root / "images" / name, name.split("/")[0]
            ids = rows[:, 0].astype(np.int64)
            sample = annotated(path, species, rows[:, 1:], ids, box, mirror, names)
            (dataset.train if int(split[image]) else dataset.test).append(sample)
    return dataset
