"""Writes TPS files, whose y counts from the bottom of the picture."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...io.images import image_size
from ..landmarks import DECIMALS, Landmarks, numbered

_NAMES = "landmarks "  # and then a JSON list, in a COMMENT: the format has no field for names


def write(objects: Sequence[Landmarks], path: Path, for_tpsdig: bool = False) -> str:
    """geomorph and ktch know a missing point by NaN, and tpsDig by negative numbers."""
    lines: list[str] = []
    orders: dict[tuple[str, ...], Sequence[str]] = {}
    for k, each in enumerate(objects):
        image, labels = each.image_from(path), each.labels
        points = each.points * [1, -1] + [0, (each.size or image_size(each.image or image))[1]]
        if len(set(labels)) == len(labels):  # other programs know a landmark only by its place
            labels = orders.setdefault(tuple(sorted(labels)), labels)
            points = points[[each.labels.index(label) for label in labels]]
        points[(points < 0).all(1)] = 0  # just beyond the corner, but not missing
        if for_tpsdig:
            points = np.nan_to_num(points.clip(0), nan=-1)
        lines.append(f"LM={len(points)}")
        lines += [f"{x:.{DECIMALS}f} {y:.{DECIMALS}f}".replace("nan", "NaN") for x, y in points]
        image = f"./{image}" if image[0].isspace() else image
        fields = [f"IMAGE={image}", f"ID={' '.join(each.specimen.split()) or k}"]
        fields += (
            [f"SCALE={np.format_float_positional(each.scale, trim='0')}"] if each.scale else []
        )
        # geomorph takes the first line that has one of these words anywhere.
        lines += fields[::-1] if "ID" in image or "SCALE" in image else fields
        if tuple(labels) != numbered(len(points)):  # other readers look for "=" anywhere
            lines.append(f"COMMENT={_NAMES}" + json.dumps(list(labels)).replace("=", r"\u003d"))
    return "".join(line + "\r\n" for line in lines)
