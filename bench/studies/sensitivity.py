"""The published outlier filter: its temperature, threshold and margins, and its energies."""

from dataclasses import replace

import numpy as np
from scipy.stats import mannwhitneyu

from ugm import Matcher
from ugm.data.samples import by_category
from ugm.evaluation.protocol import score
from ugm.evaluation.scoring import Shown, draw_pairs, graph_batches
from ugm.model.assignment import Affinities, assign

from .lab import Lab, Row, panels

_THRESHOLDS = (-7.5, -6, -4.5, -3, -1.5, 0)
_VARIANTS: dict[str, dict[str, float]] = {
    "paper": {},
    "T 0.8": {"temperature": 0.8},
    "T 2": {"temperature": 2},
    "T 10": {"temperature": 10},
    "margins -9, -3": {"inlier_margin": -9},
    "margins -6, 0": {"outlier_margin": 0},
}


def _seen(lab: Lab, matcher: Matcher) -> list[tuple[list[Shown], list[Affinities]]]:
    """For each class, its pairs in the hardest setting."""
    (head,), setting, seen = matcher.heads, list(lab.settings.values())[-1], []
    for group in by_category(lab.data.test).values():
        if shown := list(draw_pairs(group, setting, lab.pairs, seed=0)):
            batches = graph_batches(head, shown)
            seen.append((shown, [a for batch in batches for a in head.network.affinities(batch)]))
    return seen


def sensitivity(lab: Lab) -> str:
    rows, (figure, (axes,)) = list[Row](), panels(1)
    for name, settings in _VARIANTS.items():
        matcher = lab.trained(name.replace(",", "").replace(" ", "_"), lab.paper.changed(settings))
        (head,), seen, values = matcher.heads, _seen(lab, matcher), []
        for threshold in _THRESHOLDS:
            rules = replace(head.rules, threshold=threshold)
            scores = [
                score([each.truth for each in shown], assign(images, rules)).f1
                for shown, images in seen
            ]
            values.append(float(np.mean(scores)))
        rows.append((name, values))
        axes.plot(_THRESHOLDS, values, "o-", label=name)
    axes.set(xlabel="threshold τ", ylabel="F1 (%)", title=lab.name)
    axes.legend(fontsize="small")
    lab.save(figure, "sensitivity")
    return lab.table("F1 at this τ", rows, list(map(str, _THRESHOLDS)))


def energies(lab: Lab) -> str:
    without = lab.paper.changed({"outlier_handling": False})
    matchers = {
        "paper, no energy loss": lab.trained("paper-no-outlier_handling", without),
        "paper": lab.trained("paper", lab.paper),
        "best": lab.trained("best", lab.best),
    }
    rows, (figure, every) = list[Row](), panels(len(matchers))
    for (name, matcher), axes in zip(matchers.items(), every, strict=True):
        seen = _seen(lab, matcher)
        energy = np.concatenate([image.energies for _, images in seen for image in images])
        real = np.concatenate([each.truth >= 0 for shown, _ in seen for each in shown])
        for label, chosen in ("keypoints", real), ("outliers", ~real):
            axes.hist(
                energy[chosen], 60, range=(energy.min(), energy.max()), alpha=0.6, label=label
            )
        axes.set(xlabel="energy", title=name)
        higher = mannwhitneyu(energy[~real], energy[real]).statistic
        rows.append((name, [100 * higher / real.sum() / (~real).sum()]))
    every[0].set(ylabel=f"points in {lab.name}")
    every[0].legend()
    lab.save(figure, "energies")
    return lab.table("outliers told by energy", rows, ["area under the ROC curve"])
