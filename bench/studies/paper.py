"""The published method: its scores, its own ablations, and what our departures from it give."""

from typing import Any

import numpy as np

from .lab import Lab, Row, altered

# The paper's values, where ours differ. These two need no other training.
_AS_PUBLISHED = {"threshold": -4.5, "edge_weight": 1.0}
_UNDONE: dict[str, dict[str, Any]] = {
    "dropout": {"dropout": 0, "hidden_dropout": 0},
    "reach": {"reach": 0.5},
    "equal_maps": {"equal_maps": False},
    "weight_decay": {"weight_decay": 0},
    "learning_rate": {"learning_rate": 1e-3},
    "distortion": {"distortion": 0},
    "backbone_rate": {"backbone_rate": 1e-4},
}


def _used_with(lab: Lab, **settings: Any) -> list[float]:
    return lab.f1(altered(lab.trained("paper", lab.paper), **settings))


def _trained_with(lab: Lab, name: str, **settings: Any) -> list[float]:
    return lab.f1(lab.trained(f"paper-no-{name}", lab.paper.changed(settings)))


def reproduction(lab: Lab) -> str:
    rows: list[Row] = [
        ("the first images train", _used_with(lab)),
        ("the last images train", _used_with(lab.other_split())),
    ]
    mean = np.mean([values for _, values in rows], 0).tolist()
    return lab.table("F1", [*rows, ("mean", mean)])


def claims(lab: Lab) -> str:
    rows: list[Row] = [("paper", _used_with(lab))]
    rows.append(("matched without the filter", _used_with(lab, outlier_handling=False)))
    rows.append(("matched without edges", _used_with(lab, edge_learning=False)))
    for key in "outlier_handling", "edge_learning", "class_embedding":
        rows.append((f"trained without {key}", _trained_with(lab, key, **{key: False})))
    return lab.table("F1", rows)


def departures(lab: Lab) -> str:
    rows: list[Row] = [("paper", _used_with(lab))]
    for key, value in _AS_PUBLISHED.items():
        rows.append((f"{key}={value}", _used_with(lab, **{key: value})))
    for name, settings in _UNDONE.items():
        label = " ".join(f"{key}={value}" for key, value in settings.items())
        rows.append((label, _trained_with(lab, name, **settings)))
    return lab.table("F1", rows)
