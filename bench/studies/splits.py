"""Whether the scores hold for other seeds, other training images and fewer of them."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from ugm.data.frames import plain_view
from ugm.data.samples import Sample, by_category

from .lab import Lab, Row

_FEW = 5


def _unrepeated(test: Sequence[Sample], train: Sequence[Sample]) -> list[Sample]:
    """Without those whose thumbnail is nearly that of a training object."""
    tested, trained = (
        [np.array(plain_view(sample, 16)[0]).ravel() for sample in part] for part in (test, train)
    )
    differences = cdist(tested, trained, "cityblock").min(1) / len(tested[0])
    return [
        sample for sample, grey_levels in zip(test, differences, strict=True) if grey_levels > 2
    ]


def seeds(lab: Lab) -> str:
    fresh = _unrepeated(lab.data.test, lab.data.train)
    matchers = [lab.trained(f"best-{k}" if k else "best", lab.best, seed=k) for k in range(3)]
    rows: list[Row] = [(f"seed {k}", lab.f1(matcher)) for k, matcher in enumerate(matchers)]
    rows.append(("mean", np.mean([values for _, values in rows], 0).tolist()))
    if repeated := [sample.image.stem for sample in lab.data.test if sample not in fresh]:
        mean = np.mean([lab.f1(matcher, fresh) for matcher in matchers], 0).tolist()
        rows.append((f"mean without {', '.join(repeated)}, which repeat training images", mean))
    return lab.table("F1", rows)


def split(lab: Lab) -> str:
    lab = lab.other_split()
    matcher, fresh = lab.trained("best", lab.best), _unrepeated(lab.data.test, lab.data.train)
    rows = [("the last images train", lab.f1(matcher))]
    rows.append(("without repeated images", lab.f1(matcher, fresh)))
    return lab.table("F1", rows)


def few_shot(lab: Lab) -> str:
    """Every fifth class, from the second, keeps only a few of its training images."""
    groups = by_category(lab.data.train)
    few = list(groups)[1::5]
    train = [s for name, group in groups.items() for s in group[: _FEW if name in few else None]]
    views = lab.best.views * len(train) // len(lab.data.train) + 1  # as many for each image
    matchers = {
        f"{_FEW} images": lab.trained("few-shot", lab.best.changed({"views": views}), train),
        "all images": lab.trained("best", lab.best),
    }
    rows = []
    for label, matcher in matchers.items():
        for rare, which in (True, ", ".join(few)), (False, "the other classes"):
            objects = [sample for sample in lab.data.test if (sample.category in few) == rare]
            rows.append((f"{label}: {which}", lab.f1(matcher, objects)))
    return lab.table("F1", rows)
