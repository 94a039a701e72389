"""Houses, fish, rockets and kites, drawn by the program and saved as a COCO data set."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..io.files import replacing
from .landmarks import Points

_SIDE = 192
_IMAGES = {"train": 16, "test": 10}  # per class
# Each class: its keypoints, then polygons over them. A polygon of one point is a dot.
_SHAPES: dict[str, tuple[list[tuple[int, int]], list[tuple[int, ...]]]] = {
    "kite": (
        [(0, -9), (6, -3), (0, 9), (-6, -3), (0, -3)],
        [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)],
    ),
    "fish": (
        [(-9, 0), (-2, -5), (4, 0), (-2, 5), (9, -5), (9, 5), (-5, -1)],
        [(0, 1, 2, 3), (2, 4, 5), (6,)],
    ),
    "rocket": (
        [(0, -9), (3, -4), (3, 5), (-3, 5), (-3, -4), (7, 9), (-7, 9), (0, 0)],
        [(1, 2, 3, 4), (0, 1, 4), (1, 5, 2), (4, 6, 3), (7,)],
    ),
    "house": (
        [(0, -9), (8, -2), (8, 8), (-8, 8), (-8, -2), (1, 8), (1, 2), (5, 2), (5, 8), (-4, 2)],
        [(1, 2, 3, 4), (0, 1, 4), (5, 6, 7, 8), (9,)],
    ),
}
_COLOURS = np.array([(215, 70, 60), (60, 120, 210), (235, 200, 60), (70, 170, 90), (30, 30, 30)])


def _draw(category: str, rng: np.random.Generator) -> tuple[Image.Image, Points]:
    corners, polygons = _SHAPES[category]
    angle, scales = rng.uniform(-0.35, 0.35), rng.uniform(5.5, 7.5, 2)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    points = (corners + rng.normal(0, 0.25, (len(corners), 2))) * scales @ turn
    points = (points + _SIDE / 2 + rng.uniform(-12, 12, 2)).clip(2, _SIDE - 2)
    clouds = Image.fromarray(rng.integers(140, 255, (6, 6, 3), np.uint8))
    image = clouds.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
    pen = ImageDraw.Draw(image)
    for ends in rng.uniform(0, _SIDE, (5, 4)):
        pen.line(ends.tolist(), "grey")
    for polygon, colour in zip(polygons, _COLOURS, strict=False):
        fill = tuple((colour + rng.integers(-50, 50, 3)).clip(0, 255).tolist())
        outline = points[list(polygon)]
        if len(polygon) == 1:
            pen.ellipse([*(outline[0] - 6), *(outline[0] + 6)], fill, "black")
        else:
            pen.polygon(outline.ravel().tolist(), fill, "black")
    return image, points


def draw_into(folder: Path) -> None:
    rng = np.random.default_rng(0)
    if not (folder / "test.json").exists():
        for part, count in _IMAGES.items():
            data: dict[str, list[Any]] = {"images": [], "annotations": []}
            data["categories"] = [{"id": name, "name": name} for name in _SHAPES]
            for category in _SHAPES:
                for number in range(count):
                    image, points = _draw(category, rng)
                    name = f"{part}-{category}-{number}.png"
                    with replacing(folder / name) as path:
                        image.save(path, "PNG")
                    keypoints = np.c_[points.round(1), np.full(len(points), 2)].ravel().tolist()
                    data["images"].append({"id": name, "file_name": name})
                    note = {"image_id": name, "category_id": category, "keypoints": keypoints}
                    data["annotations"].append(note)
            with replacing(folder / f"{part}.json") as path:
                path.write_text(json.dumps(data))
