"""Measures how keypoints are placed on objects that the network has not trained on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL.Image import Image

from ..data.samples import Sample, by_category
from ..devices import Team
from ..model.head import Head, network_for
from ..model.landmarks.errors import HeldOut
from ..model.landmarks.finder import Finder
from ..model.landmarks.placing import Measured, measured
from ..model.landmarks.prior import ShapePrior, exemplars
from ..model.landmarks.shapes import Pose, laid
from ..model.landmarks.views import View
from ..progress import progress
from .learner import Learner

Reader = Callable[[Path], Image]

_FOLDS, _OBJECTS = 3, 48  # the most
_STEPS, _STEPS_PER_OBJECT, _PAIRS = 120, 5, 2  # of a fold, whose steps are at most the run's
_RATE = 0.008  # of learning, for so few steps
_SHIFT, _TURN = 0.04, 0.08  # how far off a detection is: in lengths; in radians and in log size
_LEAST_TYPICAL = 0.5
_PULLS = 0, 0.3, 0.6, 1
_OWN = 10  # objects; a class with fewer shares those of classes whose keypoints have its names


class _Trial(NamedTuple):
    sample: Sample
    prior: ShapePrior  # which does not know it
    found: Measured


def _tried(head: Head, prior: ShapePrior, sample: Sample, image: Image) -> Measured:
    """From where the detector would put it, which knows it too well to be asked."""
    finder, rng = Finder(head, prior, image), np.random.default_rng(len(sample.image.read_bytes()))
    view, places = View.upright(image, sample.box), None
    if not prior.loose and (pose := laid(prior.mean, prior.places_of(sample))):
        turn, shift = np.exp(complex(*rng.normal(0, _TURN, 2))), complex(*rng.normal(0, _SHIFT, 2))
        places = pose.after(Pose(turn, shift))(prior.mean)
        view = next(iter(prior.homes(places, head.network.recipe.zoom, any_pose=True)), view)
    return measured(prior, image, finder.followed(finder.candidate(view, places)))


def _rows(trials: Sequence[_Trial], count: int) -> HeldOut:
    rows = [HeldOut.none(count)]
    for sample, prior, found in trials:
        truth = prior.places_of(sample)
        pose = (laid(prior.mean, truth) or Pose(found.length))._replace(shift=0)
        errors = pose.inverse(found.rough - truth), abs(found.places - truth) / found.length
        rows.append(
            HeldOut(*(own[None] for own in (*errors, 1.0 * np.isfinite(truth), *found.signs)))
        )
    return _joined(rows)


def _joined(parts: Sequence[HeldOut]) -> HeldOut:
    columns = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(HeldOut))
    return HeldOut(*(column[-2 * _OBJECTS :] for column in columns))


def _fused(trials: Sequence[_Trial], count: int) -> tuple[HeldOut, float]:
    """Of one class, with the pull of the shape that serves it best. The shape has its say on each
    object by the errors of the others."""
    rows, pulled = _rows(trials, count), []
    for k, (_, prior, found) in enumerate(trials):
        others = replace(rows, rough=np.delete(rows.rough, k, 0))
        pulled.append(found.fused_by(replace(prior, errors=others, pull=1)))

    def at(pull: float) -> tuple[HeldOut, float]:
        moved = (f._replace(places=f.rough + pull * (f.places - f.rough)) for f in pulled)
        return _rows([t._replace(found=f) for t, f in zip(trials, moved, strict=True)], count), pull

    return min(map(at, _PULLS), key=lambda pair: np.nansum(pair[0].errors))


def _folds(head: Head, samples: Sequence[Sample], seed: int) -> Iterator[tuple[Head, list[Sample]]]:
    """Briefly trained heads, each with objects whose pictures its heat maps have not seen."""
    groups = by_category(s for s in samples if head.priors[s.category].usual).values()
    fit = [exemplars(group) for group in groups if len({s.image for s in group}) >= _FOLDS]
    fit = fit[:: -(-len(fit) // _OBJECTS) or 1]
    chosen = [sample for row in zip_longest(*fit) for sample in row if sample][:_OBJECTS]
    pictures = list(dict.fromkeys(s.image for group in by_category(chosen).values() for s in group))
    recipe, folds = head.network.recipe, -(-_FOLDS * len(chosen) // len(samples))
    total = recipe.epochs * recipe.steps
    steps = min(total, max(_STEPS, min(_STEPS_PER_OBJECT * len(samples), total // (folds or 1))))
    short = replace(
        recipe, epochs=1, steps=steps, pairs=_PAIRS, learning_rate=_RATE, backbone_rate=0.0
    )
    for fold in range(folds):
        held = set(pictures[fold::folds])
        if not (rest := [sample for sample in samples if sample.image not in held]):
            return
        torch.manual_seed(seed + fold)
        network = network_for(short, head.backbone.channels, head.network.size)
        learned = head.network.state_dict().items()
        network.load_state_dict({k: v for k, v in learned if "locator" not in k}, strict=False)
        learner = Learner(head.backbone, network.to(head.network.device), samples, seed, Team())
        next(learner.epochs([rest], title=f"fold {fold + 1} of {folds}"))
        yield Head(head.backbone, network, head.calibration), [s for s in chosen if s.image in held]


def with_errors(head: Head, samples: Sequence[Sample], seed: int, read: Reader) -> Head:
    """By cross-validation."""
    trials: dict[str, list[_Trial]] = {name: [] for name in head.priors}
    groups = {name: exemplars(group) for name, group in by_category(samples).items()}
    for judge, held in _folds(head, samples, seed):
        for sample in progress(held, "held-out errors"):
            name, image = sample.category, read(sample.image)
            prior = head.priors[name].without(groups[name].index(sample), sample, image)
            trials[name].append(_Trial(sample, prior, _tried(judge, prior, sample, image)))
    fused = {name: _fused(trials[name], len(prior.names)) for name, prior in head.priors.items()}
    priors, everyone = {}, [trial for group in trials.values() for trial in group]
    for name, prior in head.priors.items():
        alike = [
            fused[other][0] for other, each in head.priors.items() if each.names == prior.names
        ]
        enough = len(trials[name]) >= _OWN
        qualities = [trial.found.quality for trial in (trials[name] if enough else everyone)]
        typical = float(np.clip(np.median(qualities or [1]), _LEAST_TYPICAL, 1))
        errors, pull = fused[name] if enough else (_joined(alike), 0)
        priors[name] = replace(prior, errors=errors, typical=typical, pull=pull)
    return replace(head, priors=priors)


def with_new_errors(head: Head, earlier: Head, new: Sequence[Sample], read: Reader) -> Head:
    """Those that an earlier head has measured, and its own on objects that are new to it."""
    priors, groups = dict(head.priors), by_category(new)
    for name, prior in ((n, p) for n, p in earlier.priors.items() if n in priors):
        held = progress(exemplars(groups.get(name, [])), "held-out errors")
        trials = [_Trial(s, prior, _tried(earlier, prior, s, read(s.image))) for s in held]
        errors = _joined([prior.errors, _rows(trials, len(prior.names))])
        priors[name] = replace(priors[name], errors=errors, typical=prior.typical, pull=prior.pull)
    return replace(head, priors=priors)
