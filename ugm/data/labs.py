"""Folders as laboratories annotate them: with tpsDig or DeepLabCut."""

import csv
import warnings
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

import numpy as np

from ..io.images import image_size
from .coco import _Pictures
from .formats import tps
from .samples import Dataset, Points, Sample, reading
from .sides import mirror_of


def _sample(image: Path, points: Points, names: Sequence[str]) -> Sample:
    ids = np.flatnonzero(np.isfinite(points).all(1))
    return Sample(image, "object", points[ids], ids, None, mirror_of(names), tuple(names))


def load_tps(data: Path) -> Dataset:
    pictures, samples = _Pictures(data.parent if data.is_file() else data), []
    for path in [data] if data.is_file() else sorted(data.rglob("*.[tT][pP][sS]")):
        with reading(path):
            for name, points in tps.specimens(path.read_text("utf-8-sig", "replace")):
                image = pictures.find(name, path.parent)
                points[:, 1] = image_size(image)[1] - points[:, 1]
                samples.append(_sample(image, points, [str(k + 1) for k in range(len(points))]))
    return Dataset.split(samples)


def load_dlc(data: Path) -> Dataset:
    samples = []
    for path in sorted(data.rglob("CollectedData*.csv")):
        with reading(path):
            _, parts, axes, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
            start = axes.index("x")
            for row in rows:
                points = np.reshape([float(cell or "nan") for cell in row[start:]], (-1, 2))
                image = path.parent.resolve() / PureWindowsPath(row[start - 1]).name
                samples.append(_sample(image, points, parts[start::2]))
    kept = [sample for sample in samples if sample.image.is_file()]
    if len(kept) < len(samples):
        warnings.warn(
            f"left out {len(samples) - len(kept)} objects without a picture", stacklevel=2
        )
    return Dataset.split(kept)
