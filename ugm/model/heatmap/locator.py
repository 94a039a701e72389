"""Where each universe node lies in an image, as a density over the whole picture."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, layer_norm, pixel_shuffle, threshold
from torch.nn.functional import interpolate as resize

from ...devices import mixed_precision, without_tiny_gradients
from ..backbone import Maps

_WIDTH = 64
_DILATIONS = (1, 2, 4)
_FINER = 2  # cells of the heat map per cell of the features, along each axis
_CELL_DROPOUT = 0.75  # as a share of the channels' dropout


def _activated(x: Tensor) -> Tensor:
    """Below this GELU is flat, but for a slope that soon is subnormal and slow to compute with."""
    return gelu(threshold(x, -6, -6))


class Locator(nn.Module):
    """Every place in the picture competes with the true one, so a few images teach far more than
    they do through a few random outliers."""

    def __init__(self, channels: list[int], class_width: int, nodes: int, drop: float) -> None:
        super().__init__()
        self.drop = drop  # without much of it, twenty images are learned by heart
        self.project = nn.ModuleList(nn.Linear(count, _WIDTH) for count in channels)
        self.from_class = nn.Linear(class_width, _WIDTH)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(_WIDTH, _WIDTH, 3, padding=d, dilation=d) for d in _DILATIONS
        )
        self.shared = nn.Parameter(torch.zeros(nodes * _FINER**2, _WIDTH))
        self.by_class = nn.Linear(class_width, nodes * _FINER**2 * _WIDTH, bias=False)
        self.visible = nn.Linear(2 * _WIDTH + class_width, nodes)

    def forward(self, maps: Maps, classes: Tensor) -> tuple[Tensor, Tensor]:
        """For each image and node: given that the node is visible, its log-density over that of a
        random point, (images, rows, columns, nodes); and the log-odds that it is visible."""
        with mixed_precision(classes.device):
            x = self._features(maps) + self.from_class(classes)[..., None, None]
            for convolution in self.convolutions:
                x = x + convolution(_activated(x))
        hidden = _activated(x.float()).flatten(2)
        kernels = self.shared + 0.1 * self.by_class(classes).unflatten(1, self.shared.shape)
        logits = pixel_shuffle((kernels @ hidden).unflatten(2, x.shape[2:]), _FINER)
        cells = without_tiny_gradients(logits.flatten(2))
        heat = (cells.log_softmax(2) + math.log(cells.shape[2])).view_as(logits)
        summary = torch.cat([hidden.mean(2), hidden.amax(2), classes], 1)
        return heat.permute(0, 2, 3, 1), self.visible(summary)

    def _features(self, maps: Maps) -> Tensor:
        layers = []
        for layer, project in zip(maps, self.project, strict=True):
            ones = torch.ones(len(layer), 1, layer.shape[3], device=layer.device)
            weights = project.get_parameter("weight") * dropout(ones, self.drop, self.training)
            exact = layer if torch.is_autocast_enabled(layer.device.type) else layer.float()
            x = layer_norm(exact, layer.shape[3:]).flatten(1, 2) @ weights.mT
            x = (x + project.get_parameter("bias")).view(*layer.shape[:3], _WIDTH)
            layers.append(x.permute(0, 3, 1, 2))
        early, late = layers
        if late.shape != early.shape:
            late = resize(late, early.shape[2:], mode="bilinear")
        cells = dropout(torch.ones_like(early[:, :1]), _CELL_DROPOUT * self.drop, self.training)
        return (early + late) * cells
