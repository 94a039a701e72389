"""The .pts files of ibug's face data sets: a version, a count, and the points between braces."""

import re

import numpy as np

from ugm_solver._io.cells import position

from ..landmarks import Landmarks
from .source import Source

START = re.compile(r"(?im)^[ \t]*n_points[ \t]*:[ \t]*(\d{1,9})")


def read(source: Source) -> list[Landmarks]:
    lines = ((k, line.strip()) for k, line in source.lines())
    lines = ((k, line) for k, line in lines if not line.startswith("#"))
    for k, line in lines:
        if line.endswith("{"):
            break
        if position(line.split()):
            raise ValueError(f"line {k}: a point comes before the opening brace")
    points = []
    for k, line in lines:
        if line == "}":
            break
        if not (point := position(line.split())):
            raise ValueError(f"line {k}: expected x and y, not {line[:60]!r}")
        points.append(point)
    else:
        raise ValueError("its points must stand between the lines { and }")
    if more := next(lines, None):
        raise ValueError(f"line {more[0]}: it goes on after the closing brace")
    if (count := int(START.findall(source.text)[0])) != len(points):
        raise ValueError(f"n_points is {count}, but it has {len(points)} points")
    return [Landmarks(None, np.reshape(points, (-1, 2)))]
