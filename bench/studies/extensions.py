"""Classes added to a trained run, and training from pairwise matches."""

import json
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from ugm import Matcher
from ugm.data import load_dataset
from ugm.data.samples import Sample, by_category
from ugm.evaluation.protocol import score
from ugm.model.assignment import compose
from ugm.training.adding import add_class

from .lab import Lab, Row

_MISSING, _WRONG = 0.5, 0.1


def new_classes(lab: Lab) -> str:
    """Up to three classes are left out of a run, and then added to it."""
    groups = by_category(lab.data.train)
    new = list(groups)[1::2][:3]
    old = [sample for sample in lab.data.train if sample.category not in new]
    views = lab.best.views * len(old) // len(lab.data.train) + 1  # as many for each image
    base = lab.trained("base", lab.best.changed({"views": views}), old)
    old_tests = [sample for sample in lab.data.test if sample.category not in new]
    new_tests = [sample for sample in lab.data.test if sample.category in new]
    rows: list[Row] = [("old classes, before", lab.f1(base, old_tests))]
    rows.append((f"{', '.join(new)}, before", lab.f1(base, new_tests)))
    for count in 5, 10, 20:
        run = replace(base.run, folder=lab.out / "runs" / f"added-{count}")
        shutil.copytree(base.run.folder, run.folder, dirs_exist_ok=True)
        for name in new:
            if not run.added(name).exists():
                start = time.perf_counter()
                add_class(Matcher(run, lab.device), groups[name][:count])
                print(f"Added {name} from {count} in {time.perf_counter() - start:.0f} s")
        matcher = lab.opened(run)
        rows.append((f"new classes from {count} images", lab.f1(matcher, new_tests)))
        rows.append(("old classes then", lab.f1(matcher, old_tests)))
    rows.append(
        ("new classes, trained with the rest", lab.f1(lab.trained("best", lab.best), new_tests))
    )
    return lab.table("F1", rows)


def spoiled_matches(samples: Sequence[Sample], rng: np.random.Generator) -> list[dict[str, Any]]:
    """Half of the pairs of each class. Wrong matches come as swaps, two at a time."""
    matches = []
    for i, j in combinations(range(len(samples)), 2):
        if samples[i].category == samples[j].category and rng.random() >= _MISSING:
            labels = compose(samples[i].ids, samples[j].ids)
            first = rng.permutation(np.flatnonzero(labels >= 0))
            second, wrong = labels[first], 2 * rng.binomial(len(first) // 2, _WRONG)
            second[:wrong] = second[np.arange(wrong) ^ 1]
            matches.append({"objects": [i, j], "points": np.c_[first, second].tolist()})
    return matches


def _in_order_of(sample: Sample, found: Sample) -> Sample:
    """Only the labels then differ, and the cached features serve."""
    order = np.argsort([(sample.points == point).all(1).argmax() for point in found.points])
    return replace(found, points=found.points[order], subset=found.ids[order])


def pairwise(lab: Lab) -> str:
    rng, shuffled = np.random.default_rng(0), []
    for sample in lab.data.train:
        order = rng.permutation(len(sample.ids))
        shuffled.append(replace(sample, points=sample.points[order], subset=sample.ids[order]))
    objects = [
        {"image": str(s.image.resolve()), "class": s.category, "points": s.points.tolist()}
        | {"box": s.box, "test": False}
        for s in shuffled
    ]
    notes = {"keypoints": lab.data.nodes, "objects": objects}
    path = lab.out / "pairs.json"
    path.write_text(json.dumps(notes | {"matches": spoiled_matches(shuffled, rng)}))
    recovered = load_dataset("pairs", path).train
    known = {(s.image.resolve(), s.box): s for s in lab.data.train}
    train = [_in_order_of(known[s.image, s.box], s) for s in recovered]

    truths, labelings = [], []
    for group in by_category(train).values():
        for pair in combinations(group[:30], 2):
            for found in pair:
                true = known[found.image, found.box]
                labels = np.full(len(true.ids), -1)
                for point, label in zip(found.points, found.ids, strict=True):
                    labels[((true.points == point).all(1) & (labels < 0)).argmax()] = label
                truths.append(true.ids)
                labelings.append(labels)
    rows = [
        ("true labels", lab.f1(lab.trained("best", lab.best))),
        ("pairwise matches", lab.f1(lab.trained("pairwise", lab.best, train))),
    ]
    table, agreement = lab.table("F1, trained on", rows), score(truths, labelings).pooled_f1
    return f"{table}\n\nThe recovered labels have an F1 of {agreement:.1f}."
