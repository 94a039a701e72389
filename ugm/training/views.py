"""Augmented views of the training objects, as pixels or as cached features."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from ..data.samples import Sample
from ..devices import Team, mixed_precision
from ..files import cache_folder, replacing
from ..frames import augmented_view, plain_view
from ..model.backbone import Backbone, pixels_of

# `pos` and `y` hold the keypoints, then places for outliers, whose `y` is -1. With them comes
# either `image`, or the points' features `x` and the image's features `whole`.
View = dict[str, Tensor]
Views = Callable[[Sample, np.random.Generator], View]

_OUTLIER_PLACES = 96
_CACHE_VERSION = 1  # of how views are drawn


def draw_view(sample: Sample, rng: np.random.Generator, size: int, plain: bool = False) -> View:
    image, points, ids = plain_view(sample, size) if plain else augmented_view(sample, size, rng)
    return {
        "image": pixels_of(image),
        "pos": torch.tensor(np.r_[points, rng.random((_OUTLIER_PLACES, 2))], dtype=torch.float32),
        "y": torch.tensor(np.r_[ids, np.full(_OUTLIER_PLACES, -1)]),
    }


@torch.no_grad()
def with_features(view: View, backbone: Backbone) -> View:
    device = backbone.net.device
    with mixed_precision(device):
        x, whole = backbone(view["image"].to(device), [view["pos"].to(device)])
    return {"pos": view["pos"], "y": view["y"], "x": x.half().cpu(), "whole": whole.cpu()}


class CachedViews:
    """A frozen backbone's features of a few views of each object, the first of them plain.

    They are kept on disk under a digest of all that they depend on, so later runs find them.
    """

    def __init__(
        self, samples: Sequence[Sample], backbone: Backbone, count: int, team: Team
    ) -> None:
        self.backbone, self.count = backbone, count
        digest = hashlib.sha256(
            repr((_CACHE_VERSION, backbone.size, backbone.net.out_features)).encode()
        )
        for weights in backbone.state_dict().values():
            digest.update(weights.numpy().tobytes())
        self.folder = cache_folder() / "features" / digest.hexdigest()[:16]
        self.paths = {sample: self._paths(sample) for sample in samples}
        # Processes start at different places, so those that share a disk share the work.
        first = team.rank * len(samples) // team.size
        jobs = [
            (sample, path)
            for sample in [*samples[first:], *samples[:first]]
            for path in self.paths[sample]
        ]
        for sample, path in tqdm(jobs, "features", unit="view", disable=bool(team.rank) or None):
            if not path.exists():
                self._compute(sample, path)

    def _paths(self, sample: Sample) -> list[Path]:
        notes = sample.points.tolist(), sample.ids.tolist(), sample.box, sample.mirror
        name = hashlib.sha256(sample.image.read_bytes() + repr(notes).encode()).hexdigest()[:24]
        return [self.folder / f"{name}-{k}.safetensors" for k in range(self.count)]

    def _compute(self, sample: Sample, path: Path) -> None:
        rng = np.random.default_rng(list(path.stem.encode()))
        view = draw_view(sample, rng, self.backbone.size, plain=path == self.paths[sample][0])
        with replacing(path) as partial:
            save_file(with_features(view, self.backbone), partial)

    def __call__(self, sample: Sample, rng: np.random.Generator) -> View:
        return load_file(self.paths[sample][rng.integers(self.count)])
