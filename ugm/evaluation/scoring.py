"""Scores a matcher on seeded pairs of test objects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee

import numpy as np
from PIL.Image import Image
from torch_geometric.data import Data

from ..data.frames import plain_view
from ..data.landmarks import Ids, Points
from ..data.samples import Sample, by_category
from ..matcher import Matcher
from ..model.assignment import compose
from ..model.head import Head
from ..pairing import Match
from ..progress import progress
from .protocol import Scores, Setting, score

_GRAPHS = 32  # per batch
_REDRAWS = 100


@dataclass(frozen=True, eq=False)
class Shown:
    """An object as one pair shows it: some of its points and some outliers, shuffled."""

    sample: Sample
    kept: Ids
    outliers: Points  # in the frame
    order: Ids

    @property
    def truth(self) -> Ids:
        return np.concatenate([self.sample.ids[self.kept], np.full(len(self.outliers), -1)])[
            self.order
        ]

    def positions(self, framed: Points) -> Points:
        """`framed` has all of the sample's points."""
        return np.concatenate([framed[self.kept], self.outliers])[self.order]


def draw_pairs(
    objects: Sequence[Sample], setting: Setting, count: int, seed: int
) -> Iterator[Shown]:
    """Two by two. A pair with no true match is drawn again."""
    rng = np.random.default_rng([seed, *objects[0].category.encode()])

    def shown(sample: Sample) -> Shown:
        kept, added = setting.draw(len(sample.ids), rng)
        return Shown(sample, kept, rng.random((added, 2)), rng.permutation(len(kept) + added))

    for _ in range(count if len(objects) > 1 else 0):
        for _ in range(_REDRAWS):
            first, second = (shown(objects[k]) for k in rng.choice(len(objects), 2, replace=False))
            if (compose(first.truth, second.truth) >= 0).any():
                yield from (first, second)
                break


def graph_batches(head: Head, shown: Sequence[Shown], thrifty: bool = False) -> list[list[Data]]:
    """Each pair is a group. The backbone sees an object once, for all the pairs that it is in.

    If `thrifty`, points that the coarse pass settles get no more than that, as in `Matcher.match`.
    """
    uses, framed, graphs = defaultdict(list), {}, {}
    for k, each in enumerate(shown):
        uses[each.sample].append(k)

    def images() -> Iterator[Image]:
        for sample in uses:
            image, framed[sample] = plain_view(sample, head.frame_size)
            yield image

    first, second = tee(images())
    passes = head.coarse_pass(first), head.fine_pass(second)
    for coarse, fine, sample in zip(*passes, uses, strict=True):
        for k in uses[sample]:
            positions = shown[k].positions(framed[sample])
            enough = thrifty and head.settles(head.graph(coarse, positions))
            graphs[k] = head.graph(coarse if enough else fine, positions, k % _GRAPHS // 2)
    ordered = [graphs[k] for k in range(len(shown))]
    return [ordered[k : k + _GRAPHS] for k in range(0, len(shown), _GRAPHS)]


def match_pairs(matcher: Matcher, shown: Sequence[Shown]) -> list[Match]:
    rows = {sample: k for k, sample in enumerate(dict.fromkeys(each.sample for each in shown))}
    if not rows:
        return []
    images = (plain_view(sample, matcher.frame_size)[0] for sample in rows)
    evidence, pairs = matcher.router.evidence(images, len(rows)), defaultdict(list)
    matches: dict[int, Match] = {}
    for k in range(0, len(shown), 2):
        pairs[matcher.router.choose(evidence[[rows[s.sample] for s in shown[k : k + 2]]])].append(k)
    for head, firsts in pairs.items():
        own = [each for k in firsts for each in shown[k : k + 2]]
        batches = graph_batches(head, own, thrifty=True)
        found = (labeling for batch in batches for labeling in head.label(batch))
        matches |= {k: Match.between(next(found), next(found)) for k in firsts}
    return [matches[k] for k in sorted(matches)]


def evaluate(
    matcher: Matcher, objects: Sequence[Sample], settings: Sequence[Setting], pairs: int, seed: int
) -> list[dict[str, Scores]]:
    """For each setting, the scores of every class that has a pair to score."""
    results: list[dict[str, Scores]] = [{} for _ in settings]
    for category, group in progress(by_category(objects).items(), "scoring classes"):
        drawn = [list(draw_pairs(group, setting, pairs, seed)) for setting in settings]
        matches = match_pairs(matcher, [each for shown in drawn for each in shown])
        labelings = (nodes for match in matches for nodes in (match.universe1, match.universe2))
        for result, shown in zip(results, drawn, strict=True):
            if shown:
                result[category] = score([s.truth for s in shown], [next(labelings) for _ in shown])
    if not all(results):
        raise ValueError("no class has two test objects with a keypoint in common")
    return results
