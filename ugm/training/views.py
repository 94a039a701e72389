"""Augmented views of the training objects, as pixels or as cached features."""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils.data import get_worker_info

from ..data.frames import Augmented, augmented_view, plain_view
from ..data.landmarks import Points
from ..data.samples import Sample
from ..devices import Team
from ..io.files import cache_folder, remove_partial_files
from ..io.images import READING, read_image
from ..io.tensors import Tensors, cached
from ..model.backbone import Backbone, pixels_of
from ..progress import progress
from ..recipe import Recipe

# The keypoints' `pos` and labels `y`, with either `image` or its maps, `early` and `late`.
View = Tensors
_Framer = Callable[[Sample, int], tuple[Image.Image, Points]]

_CACHE_VERSION = 2  # of how views are drawn


def _digest(sample: Sample) -> str:
    notes = sample.points.tolist(), sample.box, bool(sample.mirror)
    return hashlib.sha256(sample.image.read_bytes() + repr(notes).encode()).hexdigest()[:24]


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


class FreshViews:
    """Drawn anew each time. With `zoom`, half of them are close-ups.

    Each object is decoded and shrunk once. It is then kept on disk, where all workers share it.
    """

    def __init__(self, samples: Sequence[Sample], size: int, recipe: Recipe) -> None:
        self.size, self.recipe, self.folder = size, recipe, cache_folder() / "frames"
        self.names = {sample: _digest(sample) for sample in samples}
        remove_partial_files(self.folder)

    def _framed(self, sample: Sample, size: int) -> tuple[Image.Image, Points]:
        def make() -> Tensors:
            image, points = plain_view(sample, size)
            return {"image": pixels_of(image)[0], "pos": torch.tensor(points)}

        stored = cached(self.folder / f"{self.names[sample]}-{size}-{READING}.safetensors", make)
        return Image.fromarray(stored["image"].numpy()), stored["pos"].numpy()

    def plain(self, sample: Sample) -> View:
        return _labelled(sample, _drawn(Augmented(*self._framed(sample, self.size))))

    def __call__(self, sample: Sample, rng: np.random.Generator) -> View:
        close = self.recipe.zoom and rng.random() < 0.5
        view = augmented_view(sample, self.size, rng, close, self.recipe.distortion, self._framed)
        return _labelled(sample, _drawn(view))


def feature_folder(backbone: Backbone) -> Path:
    notes = _CACHE_VERSION, READING, backbone.size, backbone.net.out_features, backbone.colours
    digest = hashlib.sha256(repr(notes).encode())
    for weights in backbone.state_dict().values():
        digest.update(weights.cpu().numpy().tobytes())
    return cache_folder() / "features" / digest.hexdigest()[:16]


class CachedViews:
    """A frozen backbone's maps of a few views of each object. The first is plain, and with `zoom`
    every second one is a close-up.

    They are kept on disk under a digest of all that they depend on, so later runs find them.
    A pickled copy, as a loader's worker gets it, has no backbone and only reads them.
    """

    def __init__(
        self, samples: Sequence[Sample], backbone: Backbone, recipe: Recipe, team: Team
    ) -> None:
        self.backbone: Backbone | None = backbone
        self.recipe = recipe
        self.count = min(max(recipe.views // len(samples), 2), 20)
        self.folder = feature_folder(backbone) / f"{recipe.distortion:g}"
        self.paths = {sample: self._paths(sample) for sample in samples}
        remove_partial_files(self.folder)
        # Processes start at different places, so those that share a disk share the work.
        first = team.rank * len(samples) // team.size
        order = [*samples[first:], *samples[:first]]
        jobs = [(s, k) for s in order for k, path in enumerate(self.paths[s]) if not path.exists()]
        framed = lru_cache(2)(partial(plain_view, read=lru_cache(1)(read_image)))  # both sizes
        for sample, k in progress(jobs, "encoding views", quiet=bool(team.rank)):
            if not self.paths[sample][k].exists():
                self._view(sample, k, framed)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"backbone": None}

    def _paths(self, sample: Sample) -> list[Path]:
        kinds = [f"{k}-close" if k % 2 else str(k) for k in range(2 * self.count)]
        kinds = kinds[: self.count] if self.recipe.zoom else kinds[::2]
        name = _digest(sample)
        return [self.folder / f"{name}-{kind}.safetensors" for kind in kinds]

    @torch.no_grad()
    def _compute(self, sample: Sample, k: int, framed: _Framer) -> View:
        if self.backbone is None or get_worker_info():  # a forked worker cannot use the GPU
            raise ValueError(f"{self.paths[sample][k]} is missing or damaged")
        name, size = self.paths[sample][k].stem, self.backbone.size
        rng, close = np.random.default_rng(list(name.encode())), name.endswith("close")
        view = _drawn(
            augmented_view(sample, size, rng, close, self.recipe.distortion, framed)
            if k
            else Augmented(*framed(sample, size))
        )
        maps = self.backbone(view.pop("image"))._asdict()
        return view | {layer: values.bfloat16() for layer, values in maps.items()}

    def _view(self, sample: Sample, k: int, framed: _Framer = plain_view) -> View:
        compute = partial(self._compute, sample, k, framed)
        return _labelled(sample, cached(self.paths[sample][k], compute))

    def plain(self, sample: Sample) -> View:
        return self._view(sample, 0)

    def __call__(self, sample: Sample, rng: np.random.Generator) -> View:
        return self._view(sample, int(rng.integers(self.count)))


Views = FreshViews | CachedViews
