"""Gives a trained head its shape priors: what it needs besides its weights to place keypoints."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from ..data.samples import Sample, by_category
from ..io.images import as_image
from ..model.head import Head
from ..model.landmarks.finder import Finder
from ..model.landmarks.prior import ShapePrior
from ..runs import Run
from ..weights import write_head

_TRIED = 5  # per class, to learn what a training object scores
_LEAST_USUAL = 4  # a head that scores less on its own objects cannot tell one pose from another


def _prior(head: Head, samples: Sequence[Sample]) -> ShapePrior:
    prior = ShapePrior.learn(samples)
    if not head.network.recipe.heat_maps:
        return prior
    chosen = samples[:: -(-len(samples) // _TRIED)]
    candidates = (Finder(head, prior, as_image(s.image), s.box).upright() for s in chosen)
    usual = float(np.median([candidate.picks.score for candidate in candidates]))
    return replace(prior, usual=usual) if usual >= _LEAST_USUAL else prior


def with_priors(head: Head, samples: Sequence[Sample]) -> Head:
    classes = tqdm(by_category(samples).items(), "templates", leave=False, disable=None)
    return replace(head, priors={name: _prior(head, group) for name, group in classes})


def add_missing_priors(run: Run, head: Head, samples: Sequence[Sample]) -> None:
    """To a finished run whose priors were learned from no object. Its weights stay as they are."""
    blank = not any(len(prior.shapes) for prior in head.priors.values())
    if blank and set(by_category(samples)) == set(head.exemplars):
        write_head(with_priors(head, samples), run.model)
