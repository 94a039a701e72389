"""A finished run learns what has been annotated since. A copy of it as it was stays inside it."""

import math
import shutil
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..data.samples import Dataset, Sample, by_category
from ..devices import Team
from ..model.head import Head
from ..record import Record
from ..runs import Run
from ..weights import write_head
from .learner import Learner
from .priors import with_priors

_STEPS = 0.2  # as a share of the run's
_VIEWS = 4  # the most of each object
_GENTLER = 0.5  # its learning rate, beside the run's
_EARLIER = "earlier"  # the folder of the copies


def for_update(run: Run, heads: Sequence[Head], dataset: Dataset, record: Record) -> Dataset:
    """In the classes and numbering of the run's own head. A new picture is there to be learned, so
    it tests only if the data's own split says so."""
    priors, samples = heads[0].priors, dataset.train + dataset.test
    added = {name for head in heads[1:] for name in head.priors}
    tests = {s.image for s in dataset.test}
    if dataset.dealt:
        tests = {image for image in tests if record.picture(image) in record.tested}
    samples = [sample for sample in samples if sample.category not in added]
    if len(priors) == len(by_category(samples)) == 1:  # which may be named after its first file
        samples = [replace(sample, category=next(iter(priors))) for sample in samples]
    if missing := sorted(priors.keys() - by_category(samples).keys()):
        raise ValueError(f"{run.folder} knows the class {missing[0]}, which the data now lacks")
    if unknown := sorted(by_category(samples).keys() - priors.keys()):
        raise ValueError(f"{run.folder} has no class {unknown[0]}; add it with python -m ugm.add")
    for sample in samples:
        if not set(sample.names) <= set(priors[sample.category].names):
            raise ValueError(f"{run.folder} has other keypoints than the data; train a new run")
    if any(sample.box for sample in samples) != run.cropped:
        then, now = (
            ("boxes", "none")
            if run.cropped
            else ("whole pictures", "boxes, or several objects in a picture")
        )
        raise ValueError(f"{run.folder} learned {then}, and the data has {now}; train a new run")
    samples = [sample.numbered_as(priors[sample.category].names) for sample in samples]
    return replace(Dataset.split(samples, tests), left_out=dataset.left_out)


def updated(head: Head, samples: Sequence[Sample], new: Sequence[Sample], seed: int) -> Head:
    """Trained on from where it was. The `new` ones among the samples get about half the steps."""
    recipe, network = head.network.recipe, deepcopy(head.network)
    network.recipe = replace(
        recipe,
        epochs=1,
        steps=math.ceil(_STEPS * recipe.epochs * recipe.steps),
        views=min(recipe.views, _VIEWS * len(samples)),
        learning_rate=_GENTLER * recipe.learning_rate,
        backbone_rate=0.0,  # added classes depend on it
    )
    learner = Learner(head.backbone, network, samples, seed, Team())
    again = max(0, round(len(samples) / len(new)) - 2)
    next(learner.epochs([[*samples, *list(new) * again]]))
    network.recipe = recipe
    learned = Head(head.backbone, network, head.calibration, learner.exemplars())
    return with_priors(learned, samples, seed, earlier=(head, new))


def store(run: Run, head: Head, dataset: Dataset, record: Record) -> Path:
    """Returns the copy of the earlier run. Wherever this is cut short, both open, no picture that
    has trained can test, and none that has not counts as learned."""
    kept = _copied(run)
    begun = {record.picture(sample.image): "" for sample in record.changed(dataset.train)}
    replace(record, trained=record.trained | begun).write(run.pictures())
    write_head(head, run.model)
    record.extended(dataset.train, dataset.test).write(run.pictures())
    return kept


def _copied(run: Run) -> Path:
    partial = run.folder / _EARLIER / ".partial"
    shutil.rmtree(partial, ignore_errors=True)
    shutil.copytree(run.folder, partial, ignore=shutil.ignore_patterns(_EARLIER, ".*", "new-*"))
    free = (partial.with_name(str(number)) for number in count(1))
    return partial.rename(next(path for path in free if not path.exists()))
