"""Heads that each leave out a part of the training objects, and so can judge its annotations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from ..data.samples import Dataset, Sample, by_category
from ..devices import Team
from ..matcher import Matcher
from ..model.head import Head, network_for
from .learner import Learner

_STEPS_PER_OBJECT, _FEWEST_STEPS = 10, 200  # but no more than the run took
_FEWEST_OBJECTS = 5  # of a class; fewer teach too little to be worth leaving one out


def judges(
    matcher: Matcher, samples: Sequence[Sample], folds: int
) -> Iterator[tuple[Head, list[Sample]]]:
    """Each head with the objects that it has not seen. Those of small classes are in no fold.

    The heads start afresh, since the run's own has learned the errors too.
    """
    run, base = matcher.run, matcher.heads[0]
    groups = [group for group in by_category(samples).values() if len(group) >= _FEWEST_OBJECTS]
    dealt = [sample for group in groups for sample in group]
    steps = max(_FEWEST_STEPS, _STEPS_PER_OBJECT * len(dealt))
    steps = min(steps, run.recipe.epochs * run.recipe.steps)
    recipe = replace(run.recipe, epochs=1, steps=steps, backbone_rate=0.0)
    for fold in range(min(folds, len(dealt))):
        rest = [sample for k, sample in enumerate(dealt) if k % folds != fold]
        torch.manual_seed(run.seed + fold)
        network = network_for(recipe, base.backbone.channels, Dataset(dealt, []).nodes)
        learner = Learner(base.backbone, network.to(matcher.device), samples, run.seed, Team())
        next(learner.epochs([rest], title=f"steps of fold {fold + 1} of {folds}"))
        yield Head(base.backbone, network, base.calibration), dealt[fold::folds]
