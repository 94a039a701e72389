"""How far placed keypoints lie from their annotations."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from ..data.samples import Sample
from ..matcher import Matcher


def misses(matcher: Matcher, samples: Sequence[Sample]) -> dict[str, list[float]]:
    """By keypoint, in pixels, and NaN where it was left out. Only an object that shares its
    picture is given its box, since a new picture has none."""
    found: dict[str, list[float]] = defaultdict(list)
    pictures = [sample.image for sample in samples]
    several = len({sample.category for sample in samples}) > 1
    for sample in tqdm(samples, "pictures", leave=False, disable=None):
        box = sample.box if pictures.count(sample.image) > 1 else None
        placed = matcher.locate(sample.image, box, category=sample.category)
        for keypoint, point in zip(
            sample.numbered_as(placed.names).ids, sample.points, strict=True
        ):
            if keypoint < len(placed.names):
                name = f"{sample.category}: " * several + placed.names[keypoint]
                found[name].append(float(np.linalg.norm(placed.points[keypoint] - point)))
    return dict(found)


def table(found: dict[str, list[float]]) -> str:
    rows = [*found.items(), ("all", [miss for own in found.values() for miss in own])]
    width = max(8, *map(len, found))
    lines = [f"{'keypoint':{width}}  annotated  left out  median px    mean px   worst px"]
    for name, own in rows:
        placed = [miss for miss in own if np.isfinite(miss)]
        figures = (np.median(placed), np.mean(placed), max(placed)) if placed else ()
        counts = f"{name:{width}}{len(own):11}{len(own) - len(placed):10}"
        lines.append(counts + "".join(f"{figure:11.2f}" for figure in figures))
    return "\n".join(lines)
