"""Finds the annotated keypoints that a model believes least."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from .data.samples import Sample
from .frames import plain_view
from .matcher import Matcher
from .model.assignment import affinities, universe_labels
from .model.confidence import log_odds


@dataclass(frozen=True)
class Suspect:
    sample: Sample
    index: int  # among the sample's points
    doubt: float  # the log-odds against its annotation
    seen_as: int  # the keypoint that the model takes it for, or -1
    swapped: bool  # that keypoint is in turn taken for this one

    @property
    def keypoint(self) -> int:
        return int(self.sample.ids[self.index])

    @property
    def verdict(self) -> str:
        if self.swapped:
            return f"swapped with {self.seen_as}"
        return "misplaced" if self.seen_as in (-1, self.keypoint) else f"looks like {self.seen_as}"


def _examine(matcher: Matcher, sample: Sample) -> Iterator[Suspect]:
    if sample.ids.max() >= matcher.run.nodes:
        raise ValueError(
            f"{sample.image} has keypoints that the run's {matcher.run.nodes} do not cover"
        )
    picture, positions, _ = plain_view(sample, matcher.backbone.size)
    graph = matcher.graph(positions, *matcher.features([(picture, positions)])[0])
    (image,), settings = (
        affinities(matcher.universe, [graph]),
        (matcher.run.recipe, matcher.calibration),
    )
    seen = dict(
        zip(sample.ids.tolist(), universe_labels([image], *settings)[0].tolist(), strict=True)
    )
    odds = log_odds(image, sample.ids, *settings)
    for index, (keypoint, other) in enumerate(seen.items()):
        swapped = other != keypoint and seen.get(other) == keypoint
        if not swapped or keypoint < other:
            yield Suspect(sample, index, -float(odds[index]), other, swapped)


def suspects(matcher: Matcher, samples: Sequence[Sample]) -> list[Suspect]:
    """Every keypoint, the most doubtful first. A swap is listed once."""
    bar = tqdm(samples, "objects", leave=False, disable=None)
    return sorted(
        (each for sample in bar for each in _examine(matcher, sample)), key=lambda s: -s.doubt
    )
