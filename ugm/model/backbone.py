"""A pretrained network's feature maps, and their values at keypoints."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from PIL.Image import Image
from torch import Tensor, nn

from ..devices import mixed_precision

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's


def _pretrained(name: str, earlier_layer: int) -> Any:
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if type(config) not in transformers.MODEL_FOR_BACKBONE_MAPPING:
        raise ValueError(f"a {config.model_type} model gives no feature maps")
    if config.model_type == "resnet":  # the last map is taken early in the last stage
        config.depths = [*config.depths[:-1], 1]
    stages = config.stage_names
    config.out_features = [stages[max(0, len(stages) - 1 - earlier_layer)], stages[-1]]
    # AutoBackbone would ask the hub about the name, even about a folder's.
    kind: Any = transformers.MODEL_FOR_BACKBONE_MAPPING[type(config)]
    net, report = kind.from_pretrained(
        name, config=config, use_safetensors=True, output_loading_info=True
    )
    if report["missing_keys"]:
        raise ValueError(f"its weights lack {min(report['missing_keys'])}")
    return net.float()


class Maps(NamedTuple):
    """Two layers' features, each (images, rows, columns, channels)."""

    early: Tensor
    late: Tensor

    @property
    def whole(self) -> Tensor:
        """The features of each whole image."""
        return self.late.float().mean((1, 2))

    def at(self, positions: Tensor, images: Tensor | int = 0) -> Tensor:
        return torch.cat([interpolate(layer, positions, images) for layer in self], 1)


def interpolate(maps: Tensor, positions: Tensor, images: Tensor | int = 0) -> Tensor:
    """Bilinear. Each position is (x, y) from 0 to 1, in the map that `images` gives for it."""
    last = torch.tensor([maps.shape[2], maps.shape[1]], device=maps.device) - 1
    place = (positions * (last + 1) - 0.5).clamp(min=0).minimum(last)
    low, share = place.long(), place.frac()
    (left, top), (right, bottom) = low.T, (low + 1).minimum(last).T
    upper, lower = (
        maps[images, row, left].float().lerp(maps[images, row, right].float(), share[:, :1])
        for row in (top, bottom)
    )
    return upper.lerp(lower, share[:, 1:])


class Backbone(nn.Module):
    def __init__(self, name: str, earlier_layer: int, size: int) -> None:
        super().__init__()
        try:
            self.net = _pretrained(name, earlier_layer).eval()
        except Exception as error:  # the hub's, safetensors' and transformers' have no common base
            raise ValueError(
                f"cannot load the backbone {name}: {error}\n"
                "A backbone is a name on the Hugging Face hub, or a folder with config.json and "
                "model.safetensors."
            ) from error
        patch = getattr(self.net.config, "patch_size", 1)
        self.size: int = max(1, round(size / patch)) * patch
        self.channels: list[int] = self.net.channels

    def save(self, folder: Path) -> None:
        self.net.save_pretrained(folder)

    def train(self, mode: bool = True) -> "Backbone":
        """Batches are too small to update batch statistics, so this stays in evaluation mode."""
        return self

    def forward(self, images: Tensor) -> Maps:
        pixels = (images / 255 - torch.tensor(_MEAN, device=images.device)) / torch.tensor(
            _DEVIATION, device=images.device
        )
        with mixed_precision(images.device):
            layers = self.net(pixels.permute(0, 3, 1, 2)).feature_maps
        return Maps(*(layer.permute(0, 2, 3, 1) for layer in layers))


def pixels_of(image: Image) -> Tensor:
    """As `Backbone` takes them: (1, size, size, 3) bytes."""
    return torch.from_numpy(np.array(image))[None]
