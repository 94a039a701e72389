"""Finds the annotated keypoints that a model believes least."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from ..data.frames import plain_view
from ..data.samples import Sample
from ..matcher import Matcher
from ..model.confidence import log_odds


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
    picture, positions = plain_view(sample, matcher.frame_size)
    head = next((h for h in matcher.heads if sample.category in h.exemplars), None)
    head = head or matcher.router.choose(matcher.router.evidence([picture], 1))
    if sample.ids.max() >= head.network.size:
        raise ValueError(
            f"{sample.image} has keypoints that the run's {head.network.size} do not cover"
        )
    (found,) = head.label([head.graph(next(head.look([picture])), positions)])
    seen = dict(zip(sample.ids.tolist(), found.nodes.tolist(), strict=True))
    odds = log_odds(found.image, sample.ids, head.rules)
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
