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

    def time_to(self, energy: float) -> float:
        """When a matching this good was first known; infinite if never."""
        assert self.history is not None
        seconds, _, energies = self.history.T
        return float(seconds[energies <= energy].min(initial=math.inf))
