"""Gives a trained head its shape priors: what it needs besides its weights to place keypoints."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..data.samples import Sample, by_category
from ..io.images import as_image
from ..model.head import Head
from ..model.landmarks.finder import Finder
from ..model.landmarks.prior import ShapePrior
from ..model.landmarks.views import View
from ..progress import progress
from ..runs import Run
from ..weights import write_head
from .detecting import learn_detector
from .held_out import Reader, with_errors, with_new_errors
from .views import feature_folder

_TRIED = 2  # objects per class, to learn what a training object scores
_LEAST_USUAL = 4  # a head that scores less on its own objects cannot tell one pose from another
_VIEWS, _FEWEST_VIEWS = 96, 32  # for the detectors of all classes together, and for each


def _prior(head: Head, samples: Sequence[Sample], read: Reader) -> ShapePrior:
    prior, recipe = ShapePrior.learn(samples, read), head.network.recipe
    if not recipe.heat_maps:
        return prior
    scores = []
    for sample in samples[:: -(-len(samples) // _TRIED)]:
        image = read(sample.image)
        homes = prior.homes(prior.places_of(sample), recipe.zoom, any_pose=True)
        view = homes[0] if homes else View.upright(image, sample.box)
        scores.append(Finder(head, prior, image).candidate(view).picks.score)
    usual = float(np.median(scores))
    return replace(prior, usual=usual) if usual >= _LEAST_USUAL else prior


def with_priors(
    head: Head,
    samples: Sequence[Sample],
    seed: int = 0,
    earlier: tuple[Head, Sequence[Sample]] | None = None,
) -> Head:
    """`earlier` is the head that this one went on from, and the objects that are new to that.
    Its errors on them then take the place of folds."""
    groups, priors = by_category(samples), {}
    read: Reader = lru_cache(1)(as_image)
    views, folder = max(_FEWEST_VIEWS, _VIEWS // len(groups)), None
    for name, group in progress(groups.items(), "classes", quiet=len(groups) == 1):
        prior = priors[name] = _prior(head, group, read)
        if prior.usual:
            folder = folder or feature_folder(head.backbone)
            detector = learn_detector(head.backbone, prior, group, views, folder, read)
            priors[name] = replace(prior, detector=detector)
    head = replace(head, priors=priors)
    if earlier and all(len(prior.errors) for prior in earlier[0].priors.values()):
        return with_new_errors(head, samples, *earlier, read)
    return with_errors(head, samples, seed, read)


def add_missing_priors(run: Run, head: Head, samples: Sequence[Sample]) -> None:
    """To a finished run whose priors have no held-out errors. Its weights stay as they are."""
    blank = not any(len(prior.errors) for prior in head.priors.values())
    if blank and set(by_category(samples)) == set(head.exemplars):
        write_head(with_priors(head, samples, run.seed), run.model)
