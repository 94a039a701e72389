"""Measures how keypoints are placed on objects that the network has not trained on, and keeps the
refinements that help there."""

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
from ..model.assignment import Reals
from ..model.head import Head, network_for
from ..model.landmarks.errors import HeldOut
from ..model.landmarks.finder import Finder, Object
from ..model.landmarks.placing import Measured, measured
from ..model.landmarks.prior import ShapePrior, exemplars
from ..model.landmarks.shapes import Pose, laid
from ..model.landmarks.steps import learn_steps
from ..model.landmarks.views import View
from ..progress import progress
from .learner import Learner

Reader = Callable[[Path], Image]

_FOLDS, _OBJECTS = 3, 48  # the most
_STEPS, _STEPS_PER_OBJECT, _PAIRS = 100, 5, 2  # of a fold, whose steps are at most the run's
_RATE = 0.008  # of learning, for so few steps
_SHIFT, _TURN = 0.04, 0.08  # how far off a detection is: in lengths; in radians and in log size
_PULLS = 0, 0.3, 0.6, 1
_LEAST_TYPICAL = 0.5
_TELLING = 5  # objects, by which a class's refinements are chosen
_OWN = 12  # objects; a class with fewer shares those of classes whose keypoints have its names


class _Trial(NamedTuple):
    sample: Sample
    prior: ShapePrior  # which does not know it
    found: Measured


def _views(head: Head, prior: ShapePrior, sample: Sample, image: Image) -> Object:
    """From about where the detector would put it, which knows it too well to be asked."""
    finder, rng = Finder(head, prior, image), np.random.default_rng(int(abs(sample.points).sum()))
    view, places = View.upright(image, sample.box), None
    if not prior.loose and (pose := laid(prior.mean, prior.places_of(sample))):
        turn, shift = np.exp(complex(*rng.normal(0, _TURN, 2))), complex(*rng.normal(0, _SHIFT, 2))
        places = pose.after(Pose(turn, shift))(prior.mean)
        view = finder.roomy(places) or view
    return finder.followed(finder.candidate(view, places))


def _joined(parts: Sequence[HeldOut]) -> HeldOut:
    """The latest objects of them all."""
    columns = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(HeldOut))
    return HeldOut(*(column[-_OBJECTS:] for column in columns))


def _rows(trials: Sequence[_Trial], count: int) -> HeldOut:
    rows = [HeldOut.none(count)]
    for sample, prior, found in trials:
        truth = prior.places_of(sample)
        pose = (laid(prior.mean, truth) or Pose(found.length))._replace(shift=0)
        rough, errors = pose.inverse(found.rough - truth), abs(found.places - truth) / found.length
        others = errors.astype(np.float64), np.isfinite(truth).astype(np.float64), *found.signs
        rows.append(HeldOut(rough[None], *(column[None] for column in others)))
    return _joined(rows)


def _pulled(trials: Sequence[_Trial], prior: ShapePrior) -> Iterator[ShapePrior]:
    """With each pull of the shape, which has its say on an object by the errors of the others."""
    rows, fused = _rows(trials, count := len(prior.names)), []
    for k, (_, unaware, found) in enumerate(trials):
        others = replace(rows, rough=np.delete(rows.rough, k, 0))
        fused.append(found.fused_by(replace(unaware, errors=others, pull=1)))
    for pull in _PULLS if len(trials) >= _TELLING else (0,):
        moved = (f._replace(places=f.rough + pull * (f.places - f.rough)) for f in fused)
        errors = _rows([t._replace(found=f) for t, f in zip(trials, moved, strict=True)], count)
        yield replace(prior, errors=errors, pull=pull)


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
    short = replace(recipe, epochs=1, steps=steps, pairs=_PAIRS, learning_rate=_RATE)
    for fold in range(folds):
        held = set(pictures[fold::folds])
        if not (rest := [sample for sample in samples if sample.image not in held]):
            return
        torch.manual_seed(seed + fold)
        frozen, learned = replace(short, backbone_rate=0.0), head.network.state_dict().items()
        network = network_for(frozen, head.backbone.channels, head.network.size)
        network.load_state_dict({k: v for k, v in learned if "locator" not in k}, strict=False)
        learner = Learner(head.backbone, network.to(head.network.device), samples, seed, Team())
        next(learner.epochs([rest], title=f"fold {fold + 1} of {folds}"))
        yield Head(head.backbone, network, head.calibration), [s for s in chosen if s.image in held]


def _steps(examples: dict[Sample, list[Reals]], without: Sequence[Sample] = ()) -> Reals | None:
    kept = [rows for sample, own in examples.items() if sample not in without for rows in own]
    return learn_steps(kept) if kept else None


def _examples(
    prior: ShapePrior, samples: Sequence[Sample], read: Reader
) -> dict[Sample, list[Reals]]:
    return {sample: prior.examples(sample, read(sample.image)) for sample in exemplars(samples)}


def _validated(
    prior: ShapePrior,
    samples: Sequence[Sample],
    folds: Sequence[tuple[Head, list[Sample]]],
    read: Reader,
) -> tuple[ShapePrior, list[float]]:
    """Of one class: the prior that places its held-out objects best, and their qualities."""
    telling = sum(len(held) for _, held in folds) >= _TELLING and not prior.loose
    examples = _examples(prior, samples, read) if telling else {}
    jobs = [
        (judge, s, own) for judge, held in folds for own in [_steps(examples, held)] for s in held
    ]
    plain, stepped = [], []
    for judge, sample, steps in progress(jobs, "held-out errors"):
        image = read(sample.image)
        unaware = prior.without(exemplars(samples).index(sample), sample, image)
        views = _views(judge, unaware, sample, image)
        plain.append(_Trial(sample, unaware, measured(unaware, image, views)))
        if examples:
            found = measured(replace(unaware, steps=steps), image, views)
            stepped.append(_Trial(sample, unaware, found))
    choices = [*_pulled(plain, prior)]
    if examples:
        choices += _pulled(stepped, replace(prior, steps=_steps(examples)))
    best = min(choices, key=lambda each: np.nansum(each.errors.errors))
    return best, [trial.found.quality for trial in plain]


def with_errors(head: Head, samples: Sequence[Sample], seed: int, read: Reader) -> Head:
    """By cross-validation."""
    folds, validated = list(_folds(head, samples, seed)), {}
    for name, group in by_category(samples).items():
        own = [(judge, [s for s in held if s.category == name]) for judge, held in folds]
        validated[name] = _validated(head.priors[name], group, own, read)
    priors, everyone = {}, [quality for _, own in validated.values() for quality in own]
    for name, (prior, qualities) in validated.items():
        if len(qualities) < _OWN:
            alike = [other.errors for other, _ in validated.values() if other.names == prior.names]
            prior, qualities = replace(prior, errors=_joined(alike)), everyone
        typical = float(np.clip(np.median(qualities or [1]), _LEAST_TYPICAL, 1))
        priors[name] = replace(prior, typical=typical)
    return replace(head, priors=priors)


def with_new_errors(
    head: Head, samples: Sequence[Sample], earlier: Head, new: Sequence[Sample], read: Reader
) -> Head:
    """Those that an earlier head has measured, and its own on objects that are new to it."""
    priors, news = dict(head.priors), by_category(new)
    for name, group in by_category(samples).items():
        if not (old := earlier.priors.get(name)) or old.names != priors[name].names:
            continue
        examples, ways = {} if old.loose else _examples(priors[name], group, read), [old]
        if old.steps is None:  # with more objects than at first, steps may help after all
            ways.append(replace(old, steps=_steps(examples, new)))
        trials: list[list[_Trial]] = [[] for _ in ways]
        for sample in progress(exemplars(news.get(name, [])), "held-out errors"):
            views = _views(earlier, old, sample, image := read(sample.image))
            for way, own in zip(ways, trials, strict=True):
                own.append(_Trial(sample, way, measured(way, image, views)))
        rows = [_rows(own, len(old.names)) for own in trials]
        best = int(np.argmin([np.nansum(own.errors) for own in rows]))
        errors = _joined([old.errors, rows[best]])
        steps = None if ways[best].steps is None else _steps(examples)
        priors[name] = replace(
            priors[name], errors=errors, steps=steps, typical=old.typical, pull=old.pull
        )
    return replace(head, priors=priors)
