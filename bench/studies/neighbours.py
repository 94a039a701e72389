"""A baseline that learns nothing: mutual nearest neighbours on the frozen features."""

from collections.abc import Sequence

import numpy as np
from torch.nn.functional import normalize

from ugm.data.landmarks import Ids
from ugm.data.samples import Sample, by_category
from ugm.evaluation.protocol import Setting, score
from ugm.evaluation.scoring import draw_pairs, graph_batches
from ugm.model.head import Head


def nearest_neighbours(
    head: Head, objects: Sequence[Sample], setting: Setting, pairs: int
) -> float:
    """Mean F1. The head must be one without heat maps, whose graphs hold the raw features."""
    scores = []
    for group in by_category(objects).values():
        shown = list(draw_pairs(group, setting, pairs, seed=0))
        rows = [normalize(graph.x) for batch in graph_batches(head, shown) for graph in batch]
        labelings: list[Ids] = []
        for first, second in zip(rows[::2], rows[1::2], strict=True):
            likeness = (first @ second.T).cpu().numpy()
            forth, back = likeness.argmax(1), likeness.argmax(0)
            mutual = back[forth] == np.arange(len(first))
            labelings += [np.where(mutual, forth, -1), np.arange(len(second))]
        if shown:
            scores.append(score([each.truth for each in shown], labelings).f1)
    return float(np.mean(scores))
