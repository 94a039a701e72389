"""A frozen backbone that keeps its maps on disk, since many runs look at the same test images."""

import hashlib

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from ugm.files import replacing
from ugm.model.backbone import Backbone, Maps
from ugm.training.views import feature_folder


def remember(backbone: Backbone) -> Backbone:
    compute, folder = backbone.forward, feature_folder(backbone)

    def one(image: Tensor) -> Maps:
        path = folder / f"{hashlib.sha256(image.cpu().numpy().tobytes()).hexdigest()}.safetensors"
        if not path.exists():
            with replacing(path) as partial:
                save_file({k: v.contiguous() for k, v in compute(image)._asdict().items()}, partial)
        return Maps(**load_file(path, str(image.device)))

    def forward(images: Tensor) -> Maps:
        return Maps(*map(torch.cat, zip(*map(one, images[:, None]), strict=True)))

    backbone.forward = forward  # type: ignore[method-assign]
    return backbone
