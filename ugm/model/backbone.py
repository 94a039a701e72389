"""A pretrained network's feature maps, and their values at keypoints."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL.Image import Image, Resampling
from torch import Tensor, nn
from torch.nn.functional import grid_sample
from torch_geometric.utils import to_dense_batch

from ..devices import mixed_precision
from ..recipe import Recipe
from . import lean, pretrained


class Maps(NamedTuple):
    """Two layers' features, each (images, rows, columns, channels)."""

    early: Tensor
    late: Tensor

    @property
    def whole(self) -> Tensor:
        """The features of each whole image."""
        return self.late.float().mean((1, 2))


def interpolate(maps: Tensor, positions: Tensor) -> Tensor:
    """(images, points, channels) at (images, points, 2), which are x and y from 0 to 1."""
    # Clamping to the outermost cells' centres is border padding, which Apple's GPUs may lack.
    most = 1 - 1 / positions.new_tensor([maps.shape[2], maps.shape[1]])
    grid = (2 * positions[:, None].nan_to_num() - 1).clamp(-most, most)
    values = grid_sample(maps.permute(0, 3, 1, 2).float(), grid, align_corners=False)
    return values[:, :, 0].mT


def read_at(layers: Iterable[Tensor], positions: Tensor, images: Tensor) -> Tensor:
    """All the layers' channels at each position, in the image that `images` gives for it."""
    layers = list(layers)
    padded, real = to_dense_batch(positions, images, batch_size=len(layers[0]))
    return torch.cat([interpolate(layer, padded) for layer in layers], 2)[real]


class Backbone(nn.Module):
    def __init__(self, name: str, earlier_layer: int, size: int, layers: int | None = None) -> None:
        super().__init__()
        self.net, self.colours = pretrained.load(name, earlier_layer, layers)
        patch = getattr(self.net.config, "patch_size", 1)
        self.size: int = max(1, round(size / patch)) * patch
        self.channels: list[int] = self.net.channels

    @classmethod
    def of(cls, recipe: Recipe) -> "Backbone":
        return cls(recipe.backbone, recipe.earlier_layer, recipe.size, recipe.layers)

    def save(self, folder: Path) -> None:
        pretrained.save(self.net, self.colours, folder)

    def train(self, mode: bool = True) -> "Backbone":
        """Batches are too small to update batch statistics, so this stays in evaluation mode."""
        return self

    def forward(self, images: Tensor) -> Maps:
        """From bytes of shape (images, size, size, 3), on any device."""
        images = images.to(self.net.device)
        mean, deviation = torch.tensor(self.colours, device=images.device)
        with mixed_precision(images.device), lean.where_faster(images.device):
            layers = self.net(((images / 255 - mean) / deviation).permute(0, 3, 1, 2)).feature_maps
        return Maps(*(layer.permute(0, 2, 3, 1) for layer in layers))

    @torch.inference_mode()
    def see(self, images: Sequence[Image]) -> Maps:
        sized = (image.resize((self.size, self.size), Resampling.BICUBIC) for image in images)
        return self(torch.cat([pixels_of(image) for image in sized]))  # type: ignore[no-any-return]


def pixels_of(image: Image) -> Tensor:
    """As `Backbone` takes them: (1, size, size, 3) bytes."""
    return torch.from_numpy(np.array(image))[None]
