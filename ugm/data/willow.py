"""WILLOW-ObjectClass: `<Class>/<name>.png`, with ten keypoints in `<name>.mat`."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from .samples import Dataset, annotated, by_category, locate, reading

_TRAINING_IMAGES = 20


def load(folder: Path) -> Dataset:
    root = locate(folder, "*/[!.]*.mat", "Willow").parents[1]
    samples = []
    for path in sorted(root.glob("*/[!.]*.mat")):
        with reading(path):
            try:
                points = np.array(loadmat(path)["pts_coord"], float).T
            except (MatReadError, OSError) as error:
                raise ValueError(error) from None
            if points.shape == (10, 2):  # one face has eight, and nothing says which
                samples.append(
                    annotated(path.with_suffix(".png"), path.parent.name, points, np.arange(10))
                )
    groups = by_category(samples).values()
    return Dataset(
        [sample for group in groups for sample in group[:_TRAINING_IMAGES]],
        [sample for group in groups for sample in group[_TRAINING_IMAGES:]],
    )
