"""Gives a trained head its guides: what it needs besides its weights to place keypoints."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ..data.samples import Sample, by_category
from ..io.images import as_image
from ..model.head import Head
from ..model.landmarks.finder import Finder
from ..model.landmarks.guide import Guide
from ..runs import Run
from ..weights import write_head

_LOOKS = 5  # per class, to learn what a training object scores
_LEAST_USUAL = 4  # a head that scores less on its own objects cannot tell one pose from another


def _guide(head: Head, samples: Sequence[Sample]) -> Guide:
    guide = Guide.learn(samples)
    if not head.network.recipe.heat_maps:
        return guide
    chosen = samples[:: -(-len(samples) // _LOOKS)]
    looks = (Finder(head, guide, as_image(s.image), s.box).upright() for s in chosen)
    usual = float(np.median([look.picks.score for look in looks]))
    return replace(guide, usual=usual) if usual >= _LEAST_USUAL else guide


def guided(head: Head, samples: Sequence[Sample]) -> Head:
    classes = tqdm(by_category(samples).items(), "templates", leave=False, disable=None)
    return replace(head, guides={name: _guide(head, group) for name, group in classes})


def add_missing_guides(run: Run, head: Head, samples: Sequence[Sample]) -> None:
    """To a finished run that was stored without them. Its weights stay as they are."""
    if not head.guides and set(by_category(samples)) == set(head.exemplars):
        write_head(guided(head, samples), run.model)
