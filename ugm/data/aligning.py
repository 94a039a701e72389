"""Gives like keypoints of different classes the same label, judged by where they lie.

Synchronisation numbers each class's keypoints in an order of its own. Similar classes, such as
species of birds, then contradict each other, and the shared universe learns none of them well.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ugm_solver import Problem, solve

from .landmarks import Ids, Points
from .samples import Sample, by_category

_PASSES, _SWEEPS, _MOST_TERMS = 3, 200, 1_000_000
_SHAPE = 5  # lengths count for more than offsets, since some classes stand at another angle


def _layout(group: Sequence[Sample], nodes: int) -> Points:
    """For each two labels, sums of their offset, its length and 1, over the objects with both.
    Offsets tell left from right, since a side is in view only when the object faces one way."""
    sums = np.zeros((nodes, nodes, 4))
    for sample in group:
        if len(sample.ids) > 1:
            points = sample.points / (np.linalg.norm(sample.points.std(0)) + 1e-9)
            offsets = points - points[:, None]
            lengths = np.linalg.norm(offsets, axis=2, keepdims=True)
            seen = np.dstack([offsets, _SHAPE * np.sqrt(lengths), np.ones_like(lengths)])
            sums[np.ix_(sample.ids, sample.ids)] += seen
    return sums


def _relabeling(own: Points, others: Points) -> Ids:
    """The least squared distance between the two layouts' means."""
    nodes, overall = len(own), others.sum((0, 1))
    pairs = np.argwhere(np.triu(own[..., 3], 1) > 0)
    pairs = pairs[np.argsort(-own[(*pairs.T, 3)], kind="stable")[: _MOST_TERMS // nodes**2]]
    targets = np.argwhere(~np.eye(nodes, dtype=bool))
    mine, theirs = own[tuple(pairs.T)], others[tuple(targets.T)] + overall / max(1, overall[3])
    means = [sums[:, :3] / sums[:, 3:].clip(1) for sums in (mine, theirs)]
    costs = mine[:, 3:] * ((means[0][:, None] - means[1]) ** 2).sum(2)
    problem = Problem.from_graphs(np.zeros((nodes, nodes)), pairs, targets, costs)
    return solve(problem, max_iterations=_SWEEPS).labels


def aligned(samples: Sequence[Sample]) -> list[Sample]:
    """The same matches within each class, under other labels."""
    groups = by_category(samples)
    nodes = 1 + max((int(sample.ids.max(initial=0)) for sample in samples), default=0)
    if len(groups) < 2 or nodes < 2:
        return list(samples)
    layouts = {name: _layout(group, nodes) for name, group in groups.items()}
    labels = dict.fromkeys(list(groups)[:1], np.arange(nodes))

    def relabelled(name: str) -> Points:
        back = np.argsort(labels[name])
        return layouts[name][np.ix_(back, back)]

    total = relabelled(next(iter(labels)))
    for name in (list(groups) * _PASSES)[1:]:
        others = total - relabelled(name) if name in labels else total
        labels[name] = _relabeling(layouts[name], others)
        total = others + relabelled(name)
    return [replace(sample, subset=labels[sample.category][sample.ids]) for sample in samples]
