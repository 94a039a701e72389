"""The scores of both recipes, and what each of their parts gives."""

from typing import Any

import numpy as np

from .lab import Lab, Row, altered

# The heat maps' loss involves none of these, so one run serves.
_PARTS: dict[str, dict[str, Any]] = {
    "the close-up": {"zoom": False},
    "the shape model": {"shape_weight": 0.0},
    "the shape model and edges": {"shape_weight": 0.0, "edge_learning": False},
    "outlier handling": {"outlier_handling": False},
}
_PAPER_USED: dict[str, dict[str, Any]] = {
    "without the filter": {"outlier_handling": False},
    "without edges": {"edge_learning": False},
    "the published threshold": {"threshold": -4.5},
    "the published weight of edges": {"edge_weight": 1.0},
}
_PAPER_TRAINED: dict[str, dict[str, Any]] = {
    "without the class embedding": {"class_embedding": False},
    "without dropout": {"dropout": 0, "hidden_dropout": 0},
}


def scores(lab: Lab) -> str:
    """With the first and with the last images of each class training."""
    rows: list[Row] = []
    for split, own in ("first", lab), ("last", lab.other_split()):
        for seed in range(lab.seeds):
            matcher = own.trained(f"best-{seed}" if seed else "best", lab.best, seed=seed)
            rows.append((f"the {split} images train, seed {seed}", own.f1(matcher)))
    return lab.table("F1", [*rows, ("mean", np.mean([values for _, values in rows], 0).tolist())])


def ablations(lab: Lab) -> str:
    rows: list[Row] = [("best", lab.f1(lab.trained("best", lab.best)))]
    for part, settings in _PARTS.items():
        rows.append((f"without {part}", lab.f1(altered(lab.trained("best", lab.best), **settings))))
    return lab.table("F1", rows)


def paper(lab: Lab) -> str:
    return lab.table("F1", [("paper", lab.f1(lab.trained("paper", lab.paper)))])


def paper_ablations(lab: Lab) -> str:
    rows: list[Row] = [("paper", lab.f1(lab.trained("paper", lab.paper)))]
    for name, settings in _PAPER_USED.items():
        rows.append((name, lab.f1(altered(lab.trained("paper", lab.paper), **settings))))
    for name, settings in _PAPER_TRAINED.items():
        matcher = lab.trained(f"paper-{name.replace(' ', '-')}", lab.paper.changed(settings))
        rows.append((name, lab.f1(matcher)))
    return lab.table("F1", rows)
