"""Measures a trained matcher: its F1, its confidences, and how well its audit finds errors."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import ugm
from ugm.cli.common import run_command
from ugm.data.samples import Sample, by_category
from ugm.evaluation.protocol import SETTINGS, Setting, mean_of
from ugm.evaluation.scoring import draw_pairs, evaluate, match_pairs
from ugm.evaluation.suspects import suspects
from ugm.model.assignment import compose

from .tables import markdown

_OTHERS = {"as annotated": Setting(), "two outliers": Setting(False, (2, 2))}
_PAIRS = 200


def settings_of(dataset: str) -> dict[str, Setting]:
    """The hardest comes last."""
    return SETTINGS if dataset == "willow" else _OTHERS


def scores(matcher: ugm.Matcher, objects: list[Sample], out: Path) -> str:
    settings = settings_of(matcher.run.dataset)
    results = evaluate(matcher, objects, list(settings.values()), _PAIRS, seed=0)
    classes = list(results[0]) if len(results[0]) <= 6 else []
    rows = [
        [name, *(f"{value:.1f}" for value in [*(result[c].f1 for c in classes), *mean_of(result)])]
        for name, result in zip(settings, results, strict=True)
    ]
    return markdown(["setting", *classes, "precision", "recall", "F1", "pooled F1"], rows)


def confidence(matcher: ugm.Matcher, objects: list[Sample], out: Path) -> str:
    """In the hardest setting, with the matches of all pairs ranked together."""
    name, setting = list(settings_of(matcher.run.dataset).items())[-1]
    found, true = [], 0
    for group in by_category(objects).values():
        shown = list(draw_pairs(group, setting, _PAIRS, seed=0))
        for a, b, match in zip(shown[::2], shown[1::2], match_pairs(matcher, shown), strict=True):
            truth = compose(a.truth, b.truth)
            found.append(np.c_[match.confidence, match.labels == truth][match.labels >= 0])
            true += int((truth >= 0).sum())
    sure, right = np.concatenate(found).T
    hits = right[np.argsort(-sure)].cumsum()
    precision, recall = 100 * hits / np.arange(1, len(hits) + 1), 100 * hits / true

    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(recall, precision, label="most confident first")
    axes.plot([0, recall[-1]], [precision[-1]] * 2, ":", label="in random order")
    axes.set(xlabel="recall (%)", ylabel="precision (%)", title=f"{matcher.run.dataset}, {name}")
    axes.legend()
    figure.savefig(out / "confidence.png", dpi=100)
    rows = []
    for share in 25, 50, 75, 100:
        last = max(0, len(hits) * share // 100 - 1)
        rows.append([f"{share}%", f"{precision[last]:.1f}", f"{recall[last]:.1f}"])
    return markdown(["most confident matches kept", "precision", "recall"], rows)


def audit(matcher: ugm.Matcher, objects: list[Sample], out: Path) -> str:
    """A tenth of the objects get two points swapped, and a tenth one moved by a quarter of their
    extent. The data's own errors count as false alarms."""
    rng, samples, planted = np.random.default_rng(0), list(objects), {}
    usable = [k for k in rng.permutation(len(objects)) if len(objects[k].ids) > 1]
    for turn, k in enumerate(usable[: len(usable) // 5]):
        points = objects[k].points.copy()
        chosen = rng.permutation(len(points))[: 2 - turn % 2]
        if len(chosen) == 2:
            points[chosen] = points[chosen[::-1]]
        else:
            angle = rng.uniform(0, 2 * np.pi)
            points[chosen] += np.ptp(points, axis=0).max() / 4 * np.r_[np.cos(angle), np.sin(angle)]
        samples[k] = replace(objects[k], points=points)
        planted[samples[k]] = set(chosen.tolist())
    ranked, rows = suspects(matcher, samples), []
    for count in len(planted) // 4, len(planted) // 2, len(planted), 2 * len(planted):
        hits = [
            each.sample for each in ranked[:count] if each.index in planted.get(each.sample, ())
        ]
        precision, recall = len(hits) / max(1, count), len(set(hits)) / max(1, len(planted))
        rows.append([str(count), f"{100 * precision:.0f}", f"{100 * recall:.0f}"])
    return markdown(["listed", "precision", f"recall of {len(planted)} planted errors"], rows)


def main() -> None:
    studies = {study.__name__: study for study in (scores, confidence, audit)}
    parser = argparse.ArgumentParser("python -m bench.matcher", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add("--data", type=Path, metavar="DIR")
    add("--only", nargs="+", choices=studies, default=list(studies))
    add("--threshold", type=float, metavar="TAU", help="in place of the run's own")
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    args = parser.parse_args()
    matcher = ugm.load(args.run)
    if args.threshold is not None:
        for head in matcher.heads:
            head.calibration = replace(head.calibration, threshold=args.threshold)
    objects = matcher.run.load_dataset(args.data).test
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        print(studies[name](matcher, objects, args.out), end="\n\n", flush=True)


if __name__ == "__main__":
    run_command(main)
