"""Writes TPS files, whose y counts from the bottom of the picture."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...io.images import image_size
from ..formats.landmarks import DECIMALS, Landmarks, numbered

_NAMES = "landmarks "


def write(objects: Sequence[Landmarks], path: Path) -> str:
    lines = []
    for k, each in enumerate(objects):
        name = each.image_from(path)
        points = each.points * [1, -1] + [0, (each.size or image_size(path.parent / name))[1]]
        points[(points < 0).all(1)] = 0  # just beyond the corner, but not missing
        points[~each.seen] = -1
        lines.append(f"LM={len(points)}")
        lines += [f"{x:.{DECIMALS}f} {y:.{DECIMALS}f}" for x, y in points]
        lines += [f"IMAGE={' '.join(name.splitlines())}", f"ID={k}"]
        if tuple(each.labels) != numbered(len(points)):  # other readers look for "=" anywhere
            lines.append(f"COMMENT={_NAMES}" + json.dumps(list(each.names)).replace("=", r"\u003d"))
    return "".join(line + "\r\n" for line in lines)
