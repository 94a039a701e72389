"""SPair-71k: the images of the large layout's training and test pairs, with all their keypoints."""

import json
from pathlib import Path

import numpy as np

from .samples import Dataset, Sample, annotated, as_box, locate, reading


def _samples(root: Path, part: str) -> list[Sample]:
    images = set()
    with reading(layout := root / "Layout" / "large" / f"{part}.txt"):
        for line in layout.read_text("utf-8-sig").split():
            pair, category = line.split(":")
            images |= {(category, image) for image in pair.split("-")[1:]}
    samples = []
    for category, image in sorted(images):
        with reading(path := root / "ImageAnnotation" / category / f"{image}.json"):
            note = json.loads(path.read_bytes())
            visible = {int(key): point for key, point in note["kps"].items() if point}
            left, top, right, bottom = note["bndbox"]
            samples.append(
                annotated(
                    root / "JPEGImages" / category / f"{image}.jpg",
                    category,
                    np.array(list(visible.values()), float).reshape(-1, 2),
                    np.array(list(visible), np.int64),
                    as_box([left, top, right - left, bottom - top]),
                )
            )
    return samples


def load(folder: Path) -> Dataset:
    root = locate(folder, "Layout/large/trn.txt", "SPair-71k").parents[2]
    return Dataset(_samples(root, "trn"), _samples(root, "test"))
