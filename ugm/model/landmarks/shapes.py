"""Shapes: a class's keypoints as complex numbers x + iy, with NaN for those that are hidden."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.landmarks import Points

Places = NDArray[np.complex128]

_ROUNDS = 4
_ENOUGH = 6  # places, for some to be ignored
_CLEARLY = 0.7  # a mirror must leave less than this share of the misfit


def places_of(points: Points) -> Places:
    return points[..., 0] + 1j * points[..., 1]


def points_of(places: Places) -> Points:
    return np.stack([places.real, places.imag], -1)


class Pose(NamedTuple):
    """A mirror or none, then a turn, which scales too, and a shift."""

    turn: complex
    shift: complex = 0
    mirrored: bool = False

    def __call__(self, places: Places) -> Places:
        return self.turn * (places.conj() if self.mirrored else places) + self.shift

    @property
    def inverse(self) -> "Pose":
        turn, shift = 1 / self.turn, -self.shift / self.turn
        return (
            Pose(turn.conjugate(), shift.conjugate(), True) if self.mirrored else Pose(turn, shift)
        )

    def after(self, first: "Pose") -> "Pose":
        turn = self.turn * (first.turn.conjugate() if self.mirrored else first.turn)
        return Pose(turn, complex(self(np.array(first.shift))), self.mirrored != first.mirrored)

    def resembles(self, other: "Pose") -> bool:
        """In its place and size."""
        size = abs(self.turn)
        return abs(self.shift - other.shift) < size / 8 and abs(size - abs(other.turn)) < size / 5


def length_of(shape: Places) -> float:
    """The greatest distance between two of its places."""
    seen = shape[np.isfinite(shape)]
    return float(abs(seen - seen[:, None]).max(initial=0))


def fitted(
    source: Places, target: Places, robust: bool = False, mirrors: bool = True
) -> tuple[Pose, float] | None:
    """The pose that lays one shape on another, and what misfit is left as a share of the target's
    radius. None if they have no two places in common. `robust` ignores the worst quarter."""
    shared = np.isfinite(source) & np.isfinite(target)
    source, target = source[shared], target[shared]
    if len(source) < 2 or min(source.std(), target.std()) < 1e-6:
        return None
    fits = []
    for mirrored, side in [(False, source), (True, source.conj())][: 1 + mirrors]:
        kept = np.arange(len(side))
        for _ in range(_ROUNDS if robust and len(side) >= _ENOUGH else 1):
            start, end = side[kept], target[kept]
            turn = np.vdot(start - start.mean(), end) / len(kept) / (start.var() + 1e-12)
            pose = Pose(turn, end.mean() - turn * start.mean(), mirrored)
            misses = abs(pose(source) - target)
            misfit = np.sqrt((misses[kept] ** 2).mean() / (end.var() + 1e-12))
            kept = np.argsort(misses, kind="stable")[: len(side) - len(side) // 4]
        fits.append((pose, float(misfit) if abs(turn) > 1e-9 else 1.0))
    best = fits[-1] if fits[-1][1] < _CLEARLY * fits[0][1] - 1e-6 else fits[0]
    return best if best[1] < 0.999 else None


def laid(source: Places, target: Places, mirrors: bool = True) -> Pose | None:
    """The fitted pose, but at the target's size: a fit shrinks a shape the more it differs."""
    if not (fit := fitted(source, target, mirrors=mirrors)):
        return None
    pose, centre = fit[0], source[np.isfinite(source + target)].mean()
    around = 1 / np.sqrt(1 - fit[1] ** 2)
    return pose.after(Pose(around, centre * (1 - around)))


def mean_shape(shapes: Places) -> Places:
    """Of one shape per row, each laid on the mean. It has the pose of the most complete one."""
    mean: Places = shapes[np.isfinite(shapes).sum(1).argmax()]
    for _ in range(_ROUNDS):
        laid = [fit[0](shape) for shape in shapes if (fit := fitted(shape, mean))]
        if laid:
            counts = np.isfinite(laid).sum(0)
            mean = np.where(counts, np.nansum(laid, 0) / counts.clip(1), np.nan)
    return mean
