"""TPS files, as tpsDig writes them."""

import numpy as np

from ..samples import Points


def specimens(text: str) -> list[tuple[str, Points]]:
    """Each specimen's picture and landmarks, with y counted from the bottom."""
    found: list[tuple[str, list[list[float]]]] = []
    counts = []
    for line in filter(None, map(str.strip, text.splitlines())):
        key, equals, value = (part.strip() for part in line.partition("="))
        if key.upper() == "LM":
            found.append(("", []))
            counts.append(int(value))
        elif key.upper() == "IMAGE":
            found[-1] = value, found[-1][1]
        elif not equals and len(found[-1][1]) < counts[-1]:
            found[-1][1].append([float(cell) for cell in line.split()])
    arrays = [(image, np.reshape(rows, (-1, 2))) for image, rows in found]
    return [(image, np.where((a < 0).any(1, keepdims=True), np.nan, a)) for image, a in arrays]
