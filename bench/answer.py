"""What every solver in the benchmark returns."""

import math
from dataclasses import dataclass

from .instance import Indices, Reals


@dataclass(frozen=True)
class Answer:
    labels: Indices | None  # None if the solver found no matching
    seconds: float  # building the solver's model and solving it, but not parsing
    lower_bound: float = math.nan
    proven: bool = False
    history: Reals | None = None  # rows (seconds, lower bound, energy)
