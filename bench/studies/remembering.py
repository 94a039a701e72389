"""A frozen backbone that keeps its maps on disk, since many runs look at the same test images."""

import hashlib

import torch
from torch import Tensor

from ugm.io.tensors import cached
from ugm.model.backbone import Backbone, Maps
from ugm.training.views import feature_folder


def remember(backbone: Backbone) -> Backbone:
    compute, folder = backbone.forward, feature_folder(backbone)

    def one(image: Tensor) -> Maps:
        path = folder / f"{hashlib.sha256(image.cpu().numpy().tobytes()).hexdigest()}.safetensors"
        maps = cached(path, lambda: compute(image)._asdict())
        return Maps(**{name: layer.to(backbone.net.device) for name, layer in maps.items()})

    def forward(images: Tensor) -> Maps:
        return Maps(*map(torch.cat, zip(*map(one, images[:, None]), strict=True)))

    backbone.forward = forward  # type: ignore[method-assign]
    return backbone
