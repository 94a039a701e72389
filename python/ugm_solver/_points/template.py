"""Where points are expected, how they may bend together, and how far each strays alone."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._input.convert import Indices, Reals
from .._input.pace import pieces
from .bends import Fields, beside_pose
from .cloud import POINT, Cloud, spread_out
from .noise import whiteners


@dataclass(frozen=True, eq=False)
class Template:
    """Point i lies at `mean[i] + fields[i] @ (mixing @ bend)`, give or take `noise[i]`.

    The entries of `bend`, its modes, are independent normals, and the first ones matter most.
    """

    mean: Reals
    """(k, d), about the origin and in spacings."""
    fields: Reals
    """(k, q)"""
    mixing: Reals
    """(q, d, modes)"""
    noise: Reals
    """(k, d, d) covariances."""
    presence: Reals
    """(k,): how often each point is there, compared with the others."""
    learned: bool
    """Whether the noise is about right and the modes are standard. If not, a fit estimates both."""

    @classmethod
    def of(cls, cloud: Cloud, smooth: Fields, motion: str) -> "Template":
        """From a single set. Mode j bends it along its principal axis j % d."""
        steps = pieces(len(cloud), POINT)
        fields, (k, d) = (
            np.concatenate([smooth(cloud.points[p]) for p in steps]),
            cloud.points.shape,
        )
        q = fields.shape[1]
        mixing = beside_pose(cloud.points, fields, motion) @ np.kron(np.eye(q), cloud.axes[1].T)
        redundant = {"none": 0, "affine": d + 1}.get(motion, 1)  # fields that the pose replaces
        mixing = mixing.reshape(q, d, q * d)[..., redundant * d :]
        noise = np.broadcast_to(np.eye(d), (k, d, d))
        return cls(cloud.points, fields, mixing, noise, np.ones(k), learned=False)

    def stiff(self) -> "Template":
        """The same points, with nothing known of their noise."""
        noise = np.broadcast_to(np.eye(self.mean.shape[1]), self.noise.shape)
        return replace(self, mixing=self.mixing[..., :0], noise=noise, learned=False)

    @cached_property
    def usual_noise(self) -> float:
        """The standard deviation along an axis."""
        return math.sqrt(np.median(np.trace(self.noise, axis1=1, axis2=2)) / self.mean.shape[1])

    def sample(self, most: int) -> "Template":
        return self if len(self.mean) <= most else self.part(spread_out(len(self.mean), most))

    def part(self, rows: Indices) -> "Template":
        return replace(
            self,
            mean=self.mean[rows],
            fields=self.fields[rows],
            noise=self.noise[rows],
            presence=self.presence[rows],
        )

    @cached_property
    def modes(self) -> Reals:
        """(k, d, modes): how each moves each point."""
        return np.tensordot(self.fields, self.mixing, 1)

    def bent(self, bend: Reals) -> Reals:
        return self.mean + self.fields @ (self.mixing[..., : len(bend)] @ bend)

    def whiteners(self, modes: int) -> Reals:
        """For a fit of the first few modes, to which the others are noise."""
        if not self.learned:
            return self.noise
        rest = self.modes[..., modes:]
        return whiteners(self.noise + rest @ np.swapaxes(rest, 1, 2))
