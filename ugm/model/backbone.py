"""A pretrained network, sampled at keypoints."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL.Image import Image
from torch import Tensor, nn
from torch.nn.functional import grid_sample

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

    def forward(self, images: Tensor, positions: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The features of all the images' points, and those of each whole image."""
        pixels = (images / 255 - torch.tensor(_MEAN, device=images.device)) / torch.tensor(
            _DEVIATION, device=images.device
        )
        maps = [m.float() for m in self.net(pixels.permute(0, 3, 1, 2)).feature_maps]
        grid = 2 * nn.utils.rnn.pad_sequence(list(positions), batch_first=True)[:, None] - 1
        sampled = [grid_sample(m, grid, padding_mode="border", align_corners=False) for m in maps]
        padded = torch.cat(sampled, 1)[:, :, 0].transpose(1, 2)
        points = [rows[: len(own)] for rows, own in zip(padded, positions, strict=True)]
        return torch.cat(points), maps[-1].mean((2, 3))


def pixels_of(image: Image) -> Tensor:
    """As `Backbone` takes them: (1, size, size, 3) bytes."""
    return torch.from_numpy(np.array(image))[None]
