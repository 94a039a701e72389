"""How the keypoints that `locate` places in whole pictures compare with their annotations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ugm_solver import Problem, solve

from ..data.landmarks import Found, Landmarks
from ..data.samples import Dataset, Sample
from ..matcher import Matcher
from ..model.landmarks.errors import COVERAGE
from ..model.landmarks.shapes import length_of, places_of
from ..progress import progress
from ..record import Record

_TITLES = "annotated", "left out", "median px", "mean px", "worst px", "invented", "in radius"
_FAR = 0.4  # of an object's size: one whose keypoints are usually further off is another


class Outcome(NamedTuple):
    """Of one keypoint that is annotated, or placed, or both."""

    name: str
    annotated: bool
    placed: bool
    error: float  # in pixels, like the radius; NaN unless it is both
    radius: float
    confidence: float


@dataclass
class Check:
    several: bool = False  # classes, whose keypoints then get rows of their own
    pictures: int = 0
    objects: int = 0
    missed: int = 0
    invented: int = 0
    hidden: int = 0  # keypoints of the objects that were found
    hidden_placed: int = 0
    outcomes: list[Outcome] = field(default_factory=list)

    def add(self, matcher: Matcher, samples: Sequence[Sample], found: Sequence[Found]) -> None:
        """The annotated and the placed objects of one picture."""
        truths = [_in_full(sample, matcher.names(sample.category)) for sample in samples]
        self.pictures += 1
        self.objects += len(truths)
        for truth, each in _paired(truths, found):
            self.missed += each is None
            self.invented += truth is None
            if truth and each:
                self.hidden += int((~truth.seen).sum())
                self.hidden_placed += int((~truth.seen & each.seen).sum())
            self.outcomes += _outcomes(truth, each, self.several)

    def __str__(self) -> str:
        rows: dict[str, list[Outcome]] = defaultdict(list)
        for outcome in self.outcomes:
            rows[outcome.name].append(outcome)
        width = max(8, *map(len, rows))
        lines = [f"{'keypoint':{width}}" + "".join(f"{title:>11}" for title in _TITLES)]
        for name, own in [*rows.items(), ("all", self.outcomes)]:
            lines.append(f"{name:{width}}" + "".join(f"{cell:>11}" for cell in _cells(own)))
        lines.append(
            f"Found {self.objects - self.missed} of {self.objects} objects in {self.pictures} "
            f"pictures, and invented {self.invented}. The radii should hold {COVERAGE:.0%}."
        )
        return "\n".join(lines)


def _cells(outcomes: Sequence[Outcome]) -> list[str]:
    annotated, placed, errors, radii, _ = np.array([own[1:] for own in outcomes], float).T
    radii, errors = radii[both := np.isfinite(errors)], errors[both]
    counts = annotated.sum(), annotated.sum() - both.sum(), placed.sum() - both.sum()
    figures, covered = ["-"] * 3, "-"
    if both.any():
        figures = [f"{figure:.2f}" for figure in (np.median(errors), errors.mean(), errors.max())]
        covered = f"{(errors <= radii).mean():.0%}"
    total, missed, invented = (f"{count:.0f}" for count in counts)
    return [total, missed, *figures, invented, covered]


def _in_full(sample: Sample, names: Sequence[str]) -> Landmarks:
    """With a row for each of the run's keypoints."""
    sample = sample.numbered_as(names)
    points, known = np.full((len(names), 2), np.nan), sample.ids < len(names)
    points[sample.ids[known]] = sample.points[known]
    return Landmarks(sample.image, points, names, None, sample.category, sample.box)


def _distance(truth: Landmarks, found: Found) -> float:
    """The usual one between their keypoints, as a share of the object's size."""
    if list(truth.names) != found.names or not (shared := truth.seen & found.seen).any():
        return np.inf
    sizes = (length_of(places_of(own.points)) for own in (truth, found))
    size = max(*sizes, *(truth.box or found.box or (0, 0, 1))[2:])
    return float(np.median(np.linalg.norm(truth.points - found.points, axis=1)[shared]) / size)


def _paired(
    truths: Sequence[Landmarks], found: Sequence[Found]
) -> Iterator[tuple[Landmarks | None, Found | None]]:
    labels = [-1] * len(truths)
    if found:
        costs = np.array([[min(_distance(t, f), 2 * _FAR) for f in found] for t in truths])
        labels = solve(Problem(costs, unmatched_cost=_FAR)).labels.tolist()
    yield from ((t, found[k] if k >= 0 else None) for t, k in zip(truths, labels, strict=True))
    yield from ((None, each) for k, each in enumerate(found) if k not in labels)


def _outcomes(truth: Landmarks | None, found: Found | None, several: bool) -> Iterator[Outcome]:
    either = truth or found
    assert either
    for k, name in enumerate(either.names):
        annotated, placed = (bool(own and own.seen[k]) for own in (truth, found))
        error = np.linalg.norm(truth.points[k] - found.points[k]) if truth and found else np.nan
        radius = found.radius[k] if found and found.radius is not None else np.nan
        if annotated or placed:
            name = f"{either.category}: " * several + name
            confidence = found.confidence[k] if found else 0
            yield Outcome(name, annotated, placed, float(error), float(radius), float(confidence))


def untrained(matcher: Matcher, dataset: Dataset) -> list[Sample]:
    """The objects of the run's classes on pictures that did not train. Where no record tells, those
    of the data's test pictures whose shapes the run has not kept."""
    run, tests = matcher.run, set(dataset.test)
    samples = [s for s in dataset.train + dataset.test if s.category in matcher.classes]
    trained: set[Path] = set()
    for path in {run.pictures(name) for name in matcher.classes}:
        own = [sample for sample in samples if run.pictures(sample.category) == path]
        if record := Record.read(path):
            fresh = set(record.untrained(own))
        else:
            fresh = {s for s in own if s in tests and not matcher.prior(s.category).knows(s)}
        trained |= {sample.image for sample in own if sample not in fresh}
    return [sample for sample in samples if sample.image not in trained]


def check(
    matcher: Matcher, dataset: Dataset, category: str | None = None, objects: int | None = None
) -> Check:
    """Nothing that is annotated is told to the matcher, not even a box."""
    named = {sample.category for sample in dataset.train + dataset.test}
    if len(named) == len(matcher.classes) == 1:  # a TPS set's is named after its first file
        parts = dataset.train, dataset.test
        train, test = ([replace(s, category=matcher.classes[0]) for s in p] for p in parts)
        dataset = Dataset(train, test)
    elif not named & set(matcher.classes):
        raise ValueError(f"the data has none of the run's classes: {', '.join(matcher.classes)}")
    pictures = defaultdict(list)
    result = Check(several=category is None and len(matcher.classes) > 1)
    for sample in untrained(matcher, dataset):
        if category in (None, sample.category):
            pictures[sample.image].append(sample)
    if not pictures:
        raise ValueError("all the annotated pictures have trained; annotate others to check with")
    for image, samples in progress(pictures.items(), "pictures"):
        result.add(matcher, samples, matcher.locate_all(image, category=category, objects=objects))
    return result
