"""A new class gets a head of its own on the run's backbone, and the others stay as they are."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from ..data.samples import Dataset, Sample
from ..devices import Team
from ..evaluation.protocol import Setting
from ..evaluation.scoring import draw_pairs, graph_batches
from ..matcher import Matcher
from ..model.head import Head, network_for
from ..record import Record
from ..weights import write_head
from .learner import Learner
from .priors import with_priors

_SHORT = {"epochs": 1, "steps": 400, "views": 120, "backbone_rate": 0.0}
# A class that the run nearly knows, such as one more bird, would lose more than it gains at the
# full learning rate.
_FAMILIAR, _GENTLER = 0.8, 15


def _share_right(head: Head, samples: Sequence[Sample]) -> float:
    """Of the first few objects' points, those that the head labels as they are annotated."""
    shown = list(draw_pairs(samples[:5], Setting(), 8, seed=0))
    found = [each.nodes for batch in graph_batches(head, shown) for each in head.label(batch)]
    right = sum(int((nodes == each.truth).sum()) for nodes, each in zip(found, shown, strict=True))
    return right / max(1, sum(map(len, found)))


def check_addable(matcher: Matcher, name: str, samples: Sequence[Sample]) -> None:
    run = matcher.run
    if name in matcher.heads[0].exemplars:
        raise ValueError(f"{run.folder} has been trained on the class {name} already")
    if run.added(name).exists():
        raise ValueError(f"{name} has been added already. To add it anew, delete {run.added(name)}")
    if len(samples) < 2:
        raise ValueError(f"{name} has only {len(samples)} object to train on; 5 to 20 are usual")
    if run.cropped and (bare := next((s for s in samples if not s.box), None)):
        raise ValueError(f"{run.folder} was trained on objects' boxes, and {bare.image} has none")


def add_class(matcher: Matcher, samples: Sequence[Sample], seed: int = 0) -> None:
    """Trains on objects of one class, and writes only new files into the run's folder."""
    run, base, name = matcher.run, matcher.heads[0], samples[0].category
    check_addable(matcher, name, samples)
    if not run.cropped:  # it will be shown whole images
        samples = [replace(sample, box=None) for sample in samples]
    recipe, nodes = run.recipe.changed(_SHORT), Dataset(list(samples), []).nodes
    if nodes <= base.network.size and _share_right(base, samples) >= _FAMILIAR:
        recipe = replace(recipe, learning_rate=recipe.learning_rate / _GENTLER)
        nodes = base.network.size
    torch.manual_seed(seed)
    network = network_for(recipe, base.backbone.channels, nodes)
    fresh, learned = network.state_dict(), base.network.state_dict()
    network.load_state_dict(
        {
            key: learned[key] if learned[key].shape == new.shape else new
            for key, new in fresh.items()
        }
    )
    learner = Learner(base.backbone, network.to(matcher.device), samples, seed, Team())
    next(learner.epochs([samples]))
    head = Head(base.backbone, network, base.calibration, learner.exemplars())
    write_head(with_priors(head, samples, seed), run.added(name))
    Record().extended(samples).write(run.pictures(name))
