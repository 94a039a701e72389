"""The trained heads in a run's folder."""

import shutil
from dataclasses import asdict
from pathlib import Path

import torch

from . import migration
from .io.tensors import opened, write_tensors
from .model.backbone import Backbone
from .model.head import Calibration, Head, network_for
from .model.landmarks.storing import packed, unpacked
from .recipe import Recipe
from .runs import Run, checked_nodes

_EXEMPLARS = "exemplars/"


def finish(run: Run, head: Head) -> None:
    """The backbone goes in too, so that the run needs no network."""
    shutil.rmtree(run.backbone, ignore_errors=True)
    head.backbone.save(run.backbone)
    for path in run.backbone.iterdir():
        shutil.copymode(run.folder / "run.json", path)  # safetensors ignores the umask
    write_head(head, run.model)
    run.checkpoint.unlink(missing_ok=True)


def write_head(head: Head, path: Path) -> None:
    exemplars = {_EXEMPLARS + name: rows for name, rows in head.exemplars.items()}
    notes = {
        "format": migration.FORMAT,
        "nodes": head.network.size,
        "calibration": asdict(head.calibration),
    }
    priors, notes["priors"] = packed(head.priors)
    write_tensors(path, head.network.state_dict() | exemplars | priors, notes)


def read_heads(run: Run, device: torch.device) -> list[Head]:
    """The run's own head, then those of added classes."""
    if not run.model.exists():
        raise ValueError(
            f"{run.folder} has no {run.model.name}. If its training was cut short, run "
            f"python -m ugm.train --out {run.folder} --resume"
        )
    if not run.backbone.is_dir():
        raise ValueError(f"{run.folder} is damaged: its folder 'backbone' is missing")
    backbone = Backbone(str(run.backbone), run.recipe.earlier_layer, run.recipe.size).to(device)
    paths = run.model, *sorted(run.folder.glob("added/class-*.safetensors"))
    return [_read_head(path, run.recipe, backbone, device) for path in paths]


def _read_head(path: Path, recipe: Recipe, backbone: Backbone, device: torch.device) -> Head:
    with opened(path) as stored:
        tensors, notes = migration.head(*stored)
        names = sorted(name for name in tensors if name.startswith(_EXEMPLARS))
        exemplars = {name.removeprefix(_EXEMPLARS): tensors.pop(name) for name in names}
        if {rows.shape[1:] for rows in exemplars.values()} != {(backbone.channels[-1],)}:
            raise ValueError("its classes do not fit the run's backbone")
        priors = unpacked(tensors, notes["priors"])
        if priors.keys() != exemplars.keys():
            raise ValueError("its classes and their shapes differ")
        with torch.random.fork_rng([]):  # leave the caller's random numbers alone
            network = network_for(recipe, backbone.channels, checked_nodes(notes)).eval()
        network.load_state_dict(tensors)
        calibration = Calibration(**notes["calibration"])
    return Head(backbone, network.to(device), calibration, exemplars, priors)
