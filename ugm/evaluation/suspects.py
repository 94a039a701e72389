"""Finds the annotated keypoints that a model believes least."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..data.landmarks import numbered
from ..data.samples import Sample, reading
from ..io.images import as_image
from ..matcher import Matcher
from ..model.confidence import doubts
from ..model.head import Head
from ..model.landmarks.finder import Finder, graph_in
from ..model.landmarks.views import View
from ..progress import progress

_ACCUSED = 2  # log-odds against an annotation; below this the model is too often the one that errs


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
    def accused(self) -> bool:
        return self.doubt > _ACCUSED

    def name(self, keypoint: int) -> str:
        names = self.sample.names
        return names[keypoint] if keypoint < len(names) else numbered(keypoint + 1)[-1]

    @property
    def verdict(self) -> str:
        if not self.accused:
            return "plausible"
        if self.seen_as in (-1, self.keypoint):
            return "misplaced"
        return f"{'swapped with' if self.swapped else 'looks like'} {self.name(self.seen_as)}"


def _examine(matcher: Matcher, sample: Sample, judge: Head | None) -> Iterator[Suspect]:
    image = as_image(sample.image)
    with reading(sample.image):
        view = View.upright(image, sample.box)
    head = judge or next((h for h in matcher.heads if sample.category in h.exemplars), None)
    if head is None:
        evidence = matcher.router.evidence([view.show(image, matcher.frame_size)], 1)
        head = matcher.router.choose(evidence)
    if sample.ids.max() >= head.network.size:
        raise ValueError(
            f"{sample.image} has keypoints that the run's {head.network.size} do not cover"
        )
    if prior := head.priors.get(sample.category):
        graph = Finder(head, prior, image, matcher.any_pose).graph(sample.points, sample.box)
    else:
        graph = graph_in(head, image, view, sample.points)
    (found,) = head.label([graph])
    seen = dict(zip(sample.ids.tolist(), found.nodes.tolist(), strict=True))
    against = doubts(found.image, sample.ids, head.rules)
    for index, (keypoint, other) in enumerate(seen.items()):
        swapped = other != keypoint and seen.get(other) == keypoint
        if not swapped or keypoint < other:
            yield Suspect(sample, index, float(against[index]), other, swapped)


def suspects(
    matcher: Matcher,
    samples: Sequence[Sample],
    judges: Iterable[tuple[Head, Sequence[Sample]]] = (),
) -> list[Suspect]:
    """Every keypoint, the most doubtful first. A swap is listed once.

    Each of the `judges` examines its own objects, and the matcher examines the rest.
    """
    heads = {sample: head for head, own in judges for sample in own}
    bar = progress(samples, "judging objects")
    found = (each for sample in bar for each in _examine(matcher, sample, heads.get(sample)))
    return sorted(found, key=lambda each: -each.doubt)
