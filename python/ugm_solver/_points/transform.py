"""What lays one point set on another, in the user's coordinates."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._input.convert import Reals, as_array
from .._input.pace import pieces
from .bends import Fields
from .cloud import POINT, Frame
from .pose import Pose

_UNBENDING = 40  # steps that undo a bend; each leaves about its slope times the last error


class Bend(NamedTuple):
    fields: Fields
    weights: Reals

    def __call__(self, points: Reals) -> Reals:
        return points + self.fields(points) @ self.weights

    def undone(self, bent: Reals) -> Reals:
        points = bent
        for _ in range(_UNBENDING):
            points = points + (error := bent - self(points))
            if not (abs(error) > 1e-9).any():
                break
        return points


@dataclass(frozen=True, eq=False)
class Transform:
    """Lays one point set on another. Make one with `match_points`, and call it on points."""

    __module__ = "ugm_solver"

    _source: Frame
    _target: Frame
    _pose: Pose
    _bend: Bend | None = None
    _backwards: bool = False
    """Whether it is the second set that bends."""

    @classmethod
    def identity(cls, dimensions: int) -> "Transform":
        """The transform that moves nothing.

        Args:
            dimensions: 2 or 3.

        Returns:
            The transform.
        """
        frame = Frame(np.zeros(dimensions), 1.0)
        return cls(frame, frame, Pose(np.eye(dimensions), np.zeros((1, dimensions))))

    def _inverse(self) -> "Transform":
        pose = self._pose.inverse()
        return Transform(self._target, self._source, pose, self._bend, not self._backwards)

    @property
    def linear(self) -> Reals:
        """(d, d). Without the bend, the points go to `points @ linear + shift`."""
        return self._pose.linear * (self._target.unit / self._source.unit)

    @property
    def shift(self) -> Reals:
        """(d,), which is added after `linear`."""
        return self._target.left(self._pose.shift[0]) - self._source.origin @ self.linear

    @property
    def bent(self) -> bool:
        """Whether a smooth bend is added to that. It is only where the points show one."""
        return self._bend is not None

    def __call__(self, points: Any) -> Reals:
        """Takes points from the first set's space to the second's.

        Args:
            points: (..., d), any points at all.

        Returns:
            Their places, in the same shape.

        Raises:
            ValueError: They have another dimension.
        """
        given, d = as_array("points", points), len(self._pose.linear)
        if given.size and given.shape[-1:] != (d,):
            raise ValueError(f"points must have shape (n, {d}), not {given.shape}")
        rows = given.reshape(-1, d)
        moved = np.empty(rows.shape)
        for part in pieces(len(rows), POINT):
            moved[part] = self._moved(rows[part].astype(np.float64))
        return moved.reshape(given.shape)

    def _moved(self, points: Reals) -> Reals:
        points = self._source.entered(points)
        if self._bend is None:
            return self._target.left(self._pose(points))
        if self._backwards:
            return self._target.left(self._bend.undone(self._pose(points)))
        return self._target.left(self._pose(self._bend(points)))

    def __repr__(self) -> str:
        bend = ", and a bend" if self.bent else ""
        linear, shift = (np.array2string(a, precision=4) for a in (self.linear, self.shift))
        return f"<Transform: points @ {linear} + {shift}{bend}>".replace("\n", "")
