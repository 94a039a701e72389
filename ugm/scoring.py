"""Scores a matcher on seeded pairs of test objects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from tqdm import tqdm

from .data.samples import Ids, Points, Sample, by_category
from .frames import plain_view
from .matcher import Match, Matcher
from .model.assignment import compose
from .protocol import Scores, Setting, score

_IMAGES, _GRAPHS = 8, 32  # per batch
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


def match_pairs(matcher: Matcher, shown: Sequence[Shown]) -> list[Match]:
    """The backbone sees each object once, for all the pairs that it is in."""
    uses = defaultdict(list)
    for k, each in enumerate(shown):
        uses[each.sample].append(k)
    samples, graphs = list(uses), {}
    for first in range(0, len(samples), _IMAGES):
        batch, views, positions = samples[first : first + _IMAGES], [], dict[int, Points]()
        for sample in batch:
            image, framed, _ = plain_view(sample, matcher.backbone.size)
            positions |= {k: shown[k].positions(framed) for k in uses[sample]}
            views.append((image, np.concatenate([positions[k] for k in uses[sample]])))
        for sample, (x, whole) in zip(batch, matcher.features(views), strict=True):
            pieces = torch.split(x, [len(positions[k]) for k in uses[sample]])
            for k, piece in zip(uses[sample], pieces, strict=True):
                graphs[k] = matcher.graph(positions[k], piece, whole, k % _GRAPHS // 2)
    ordered = [graphs[k] for k in range(len(shown))]
    batches = (ordered[k : k + _GRAPHS] for k in range(0, len(shown), _GRAPHS))
    return [match for batch in batches for match in matcher.match_graphs(batch)]


def evaluate(
    matcher: Matcher, objects: Sequence[Sample], settings: Sequence[Setting], pairs: int, seed: int
) -> list[dict[str, Scores]]:
    """For each setting, the scores of every class that has a pair to score."""
    results: list[dict[str, Scores]] = [{} for _ in settings]
    for category, group in tqdm(by_category(objects).items(), "classes", leave=False, disable=None):
        drawn = [list(draw_pairs(group, setting, pairs, seed)) for setting in settings]
        matches = match_pairs(matcher, [each for shown in drawn for each in shown])
        labelings = (nodes for match in matches for nodes in (match.universe1, match.universe2))
        for result, shown in zip(results, drawn, strict=True):
            if shown:
                result[category] = score([s.truth for s in shown], [next(labelings) for _ in shown])
    if not all(results):
        raise ValueError("no class has two test objects with a keypoint in common")
    return results


def mean_of(classes: dict[str, Scores]) -> Scores:
    return Scores(*np.mean(list(classes.values()), axis=0).tolist())
