"""Brings what earlier releases stored into today's form, in memory. Nothing else knows of them.

Each file states its own format, since a class may have been added to a run that is older.
"""

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from .data.landmarks import numbered
from .data.samples import MAX_NODES, Dataset
from .recipe import NETWORKS

if TYPE_CHECKING:
    from .io.tensors import Tensors

FORMAT = 2
Notes = dict[str, Any]

# Format 1 had one recipe for both networks. Its first release lacked these, and behaved so.
_UNSTATED = {
    "layers": 1000,
    "hidden_dropout": 0.0,
    "clear_lead": 0.0,
    "equal_maps": False,
    "reach": 0.5,
    "complete_bonus": 0.0,
    "distortion": 1.0,
    "fresh_views": True,
    "easy_f1": 100.0,
}
_LATER = {"shape_weight": 0.0}  # what no run of format 1 had
_PATCH = 3, 33, 33


def _is_current(version: object) -> bool:
    if version not in (1, FORMAT):
        raise ValueError(f"format {version} needs a newer ugm; this one reads up to {FORMAT}")
    return version == FORMAT


def run_notes(notes: Notes) -> Notes:
    """Those of `run.json`."""
    if _is_current(notes["format"]):
        return notes
    settings = _UNSTATED | _LATER | notes["recipe"]
    network = "heatmap" if settings["heat_maps"] else "paper"
    own = {field.name for field in fields(NETWORKS[network])}
    recipe = {name: value for name, value in settings.items() if name in own}
    return notes | {"format": FORMAT, "network": network, "recipe": recipe}


def dataset(data: Dataset, nodes: int) -> Dataset:
    """The first release gave no nodes to a class's last keypoints, if no object showed them."""
    parts = data.train, data.test
    train, test = ([replace(s, names=s.names[:nodes]) for s in part] for part in parts)
    return replace(data, train=train, test=test)


def head(tensors: "Tensors", notes: Notes) -> tuple["Tensors", Notes]:
    """Those of `model.safetensors`, or of an added class."""
    if _is_current(notes.get("format", 1)):
        return tensors, notes
    tensors = {
        "priors/" + key.removeprefix("guides/") if key.startswith("guides/") else key: value
        for key, value in tensors.items()
    }
    priors = dict(notes.get("guides", {}))
    classes = [key.removeprefix("exemplars/") for key in tensors if key.startswith("exemplars/")]
    for name in (name for name in classes if name not in priors):
        count = min(notes["nodes"], MAX_NODES)  # more are refused later
        priors[name] = {"names": numbered(count), "sided": False, "usual": 0}
        tensors |= {f"priors/{name}/{key}": value for key, value in _blank_prior(count).items()}
    for name, prior in priors.items():  # no release kept a detector or held-out errors
        priors[name] = prior | {
            "templates": {},
            "errors": {},
            "whole": False,
            "typical": 0.9,
            "pull": 0,
            "steps": None,
            "detector": None,
        }
        errors = _no_errors(len(prior["names"]))
        tensors |= {f"priors/{name}/errors/{key}": value for key, value in errors.items()}
    calibration = {"complete_bonus": 0.0} | _LATER | notes["calibration"]
    return tensors, notes | {"format": FORMAT, "priors": priors, "calibration": calibration}


def _blank_prior(count: int) -> "Tensors":
    """The first release kept no shapes. Objects are then taken to be upright, and no patch moves
    their keypoints."""
    import torch  # which opening `run.json` does not wait for

    shapes = {"shapes": (0, count, 2), "frames": (0, 2), "shape": (count, 2), "trust": (3,)}
    shapes |= {"patches": (count, *_PATCH), "midway": (count,), "slope": (count,)}
    return {key: torch.zeros(shape) for key, shape in shapes.items()}


def _no_errors(count: int) -> "Tensors":
    import torch

    shapes = {"rough": (2,), "errors": (), "shown": (), "doubt": (6,), "view": (4,)}
    return {key: torch.zeros(0, count, *shape) for key, shape in shapes.items()}
