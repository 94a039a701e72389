"""The fine pass: heat maps of a close-up of the object, joined with those of the whole frame."""

import math

import torch
from torch import Tensor

from ...data.frames import close_up
from ...data.landmarks import Points
from ..backbone import interpolate

_WORTHWHILE = 0.7  # a close-up of more than this share of the frame shows nothing new


def centres(cells: int, device: torch.device) -> Tensor:
    """(x, y) of a square grid's cells, row by row."""
    steps = (torch.arange(cells, device=device) + 0.5) / cells
    return torch.cartesian_prod(steps, steps).flip(1)


def _visible(heat: Tensor) -> Tensor:
    """Each node's log-probability of being in the picture at all."""
    return heat.logsumexp((0, 1)) - 2 * math.log(len(heat))


def close_up_box(heat: Tensor) -> Points | None:
    """The box around one image's likeliest keypoints. The given points have no say in it, since
    outliers are among them."""
    likely = _visible(heat).exp() > 0.5
    peaks = centres(len(heat), heat.device)[heat.flatten(0, 1).argmax(0)][likely]
    if not len(peaks):
        return None
    box = close_up(peaks.cpu().double().numpy())
    return box if box[2] * box[3] <= _WORTHWHILE else None


def joined(heat: Tensor, close: Tensor, box: Points) -> Tensor:
    """The geometric mean of both densities, on a grid twice as fine, with the mass of `heat`."""
    cells, visible = 2 * len(heat), _visible(heat)
    heat = heat - visible
    grid, (corner, extent) = centres(cells, heat.device), heat.new_tensor(box.tolist()).view(2, 2)
    within = (grid - corner) / extent
    far, near = interpolate(heat[None], grid[None])[0], interpolate(close[None], within[None])[0]
    inside = ((within - 0.5).abs() <= 0.5).all(1, keepdim=True)
    mean = torch.where(inside, (far + near - extent.prod().log()) / 2, far)
    return (mean.log_softmax(0) + 2 * math.log(cells) + visible).view(cells, cells, -1)
