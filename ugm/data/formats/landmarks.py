"""What every format is read into, and written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..samples import Box, Points


@dataclass(frozen=True, eq=False)
class Landmarks:
    """The keypoints of one object in one picture. A row of NaN is a keypoint that is not seen."""

    image: Path | None
    points: Points
    names: Sequence[str] = ()  # empty if the keypoints are only numbered
    confidence: NDArray[np.floating] | None = None
    category: str = "object"
    box: Box | None = None
