"""Augmented views of the training objects, as pixels or as cached features."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from ..data.samples import Sample
from ..devices import Team
from ..files import cache_folder, replacing
from ..frames import Augmented, augmented_view, plain_view
from ..model.backbone import Backbone, pixels_of

# The keypoints' `pos` and labels `y`, with either `image` or its maps, `early` and `late`.
View = dict[str, Tensor]

_CACHE_VERSION = 2  # of how views are drawn


def _unchanged(sample: Sample, size: int) -> Augmented:
    return Augmented(*plain_view(sample, size), mirrored=False)


def _drawn(view: Augmented) -> View:
    return {
        "image": pixels_of(view.image),
        "pos": torch.tensor(view.points, dtype=torch.float32),
        "mirrored": torch.tensor(view.mirrored),
    }


def _labelled(sample: Sample, view: View) -> View:
    """Points outside the picture drop out."""
    ids = np.array(sample.mirror)[sample.ids] if view.pop("mirrored") else sample.ids
    inside = ((view["pos"] - 0.5).abs() <= 0.5).all(1)
    return view | {"pos": view["pos"][inside], "y": torch.tensor(ids)[inside]}


class Views:
    """Drawn anew each time. With `zoom`, half of them are close-ups."""

    def __init__(self, size: int, zoom: bool) -> None:
        self.size, self.zoom = size, zoom

    def plain(self, sample: Sample) -> View:
        return _labelled(sample, _drawn(_unchanged(sample, self.size)))

    def __call__(self, sample: Sample, rng: np.random.Generator) -> View:
        view = augmented_view(sample, self.size, rng, close=self.zoom and rng.random() < 0.5)
        return _labelled(sample, _drawn(view))


def feature_folder(backbone: Backbone) -> Path:
    digest = hashlib.sha256(
        repr((_CACHE_VERSION, backbone.size, backbone.net.out_features)).encode()
    )
    for weights in backbone.state_dict().values():
        digest.update(weights.cpu().numpy().tobytes())
    return cache_folder() / "features" / digest.hexdigest()[:16]


class CachedViews(Views):
    """A frozen backbone's maps of a few views of each object. The first is plain, and with `zoom`
    every second one is a close-up.

    They are kept on disk under a digest of all that they depend on, so later runs find them.
    """

    def __init__(
        self, samples: Sequence[Sample], backbone: Backbone, count: int, zoom: bool, team: Team
    ) -> None:
        super().__init__(backbone.size, zoom)
        self.backbone, self.count = backbone, count
        self.folder = feature_folder(backbone)
        self.paths = {sample: self._paths(sample) for sample in samples}
        # Processes start at different places, so those that share a disk share the work.
        first = team.rank * len(samples) // team.size
        jobs = [
            (sample, k) for sample in [*samples[first:], *samples[:first]] for k in range(count)
        ]
        for sample, k in tqdm(jobs, "features", unit="view", disable=bool(team.rank) or None):
            if not self.paths[sample][k].exists():
                self._compute(sample, k)

    def _paths(self, sample: Sample) -> list[Path]:
        notes = sample.points.tolist(), sample.box, bool(sample.mirror)
        name = hashlib.sha256(sample.image.read_bytes() + repr(notes).encode()).hexdigest()[:24]
        kinds = [f"{k}-close" if k % 2 else str(k) for k in range(2 * self.count)]
        kinds = kinds[: self.count] if self.zoom else kinds[::2]
        return [self.folder / f"{name}-{kind}.safetensors" for kind in kinds]

    @torch.no_grad()
    def _compute(self, sample: Sample, k: int) -> None:
        path, size = self.paths[sample][k], self.backbone.size
        rng = np.random.default_rng(list(path.stem.encode()))
        view = _drawn(
            augmented_view(sample, size, rng, path.stem.endswith("close"))
            if k
            else _unchanged(sample, size)
        )
        maps = self.backbone(view.pop("image"))._asdict()
        with replacing(path) as partial:
            save_file(view | {name: m.bfloat16().contiguous() for name, m in maps.items()}, partial)

    def plain(self, sample: Sample) -> View:
        return _labelled(sample, load_file(self.paths[sample][0]))

    def __call__(self, sample: Sample, rng: np.random.Generator) -> View:
        return _labelled(sample, load_file(self.paths[sample][rng.integers(self.count)]))
