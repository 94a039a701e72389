"""Run folders. They hold JSON and safetensors only, so opening one runs no code."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from .data import load_dataset
from .data.samples import MAX_NODES, Dataset, reading
from .files import replacing
from .model.assignment import Calibration
from .model.backbone import Backbone
from .model.universe import Universe
from .recipe import Recipe

FORMAT = 1


@dataclass(frozen=True)
class Run:
    """What was asked for. The folder gets `model.safetensors` last, when training is complete."""

    folder: Path
    recipe: Recipe
    dataset: str
    data: str | None  # None for the cached download
    seed: int
    nodes: int
    cropped: bool  # trained on objects' boxes, not on whole images

    @classmethod
    def open(cls, folder: Path) -> "Run":
        path = folder / "run.json"
        if not path.is_file():
            raise ValueError(f"{folder} is not a run folder: it has no run.json")
        with reading(path):
            notes = json.loads(path.read_bytes())
            if (version := notes["format"]) != FORMAT:
                raise ValueError(f"format {version} needs a newer ugm; this one reads {FORMAT}")
            if not 1 <= notes["nodes"] <= MAX_NODES:
                raise ValueError(f"nodes must be from 1 to {MAX_NODES}")
            rest = (notes[key] for key in ("dataset", "data", "seed", "nodes", "cropped"))
            return cls(folder, Recipe().changed(notes["recipe"]), *rest)

    def save(self) -> None:
        notes = {"format": FORMAT, **asdict(self)}
        del notes["folder"]
        with replacing(self.folder / "run.json") as path:
            path.write_text(json.dumps(notes, indent=2) + "\n")

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def model(self) -> Path:
        return self.folder / "model.safetensors"

    def load_dataset(self, data: Path | None = None) -> Dataset:
        """From where it was at first, unless it has moved to `data`."""
        return load_dataset(self.dataset, data or (Path(self.data) if self.data else None))

    def write_metrics(self, rows: list[dict[str, float]]) -> None:
        with replacing(self.folder / "metrics.json") as path:
            path.write_text(json.dumps(rows, indent=1) + "\n")

    def finish(self, backbone: Backbone, universe: Universe, calibration: Calibration) -> None:
        """The backbone goes in too, so that the run needs no network."""
        shutil.rmtree(self.folder / "backbone", ignore_errors=True)
        backbone.save(self.folder / "backbone")
        write_tensors(self.model, universe.state_dict(), asdict(calibration))
        for path in self.model, *(self.folder / "backbone").iterdir():
            shutil.copymode(self.folder / "run.json", path)  # safetensors ignores the umask
        self.checkpoint.unlink(missing_ok=True)

    def load(self) -> tuple[Backbone, Universe, Calibration]:
        if not self.model.exists():
            raise ValueError(
                f"{self.folder} has no {self.model.name}. If its training was cut short, run "
                f"python -m ugm.train --out {self.folder} --resume"
            )
        if not (self.folder / "backbone").is_dir():
            raise ValueError(f"{self.folder} is damaged: its folder 'backbone' is missing")
        recipe = self.recipe
        backbone = Backbone(str(self.folder / "backbone"), recipe.earlier_layer, recipe.size)
        with torch.random.fork_rng([]):  # leave the caller's random numbers alone
            universe = Universe(recipe, backbone.channels, self.nodes).eval()
        with opened(self.model) as (tensors, notes):
            universe.load_state_dict(tensors)
            return backbone, universe, Calibration(**notes)


def write_tensors(path: Path, tensors: dict[str, Tensor], notes: Any) -> None:
    with replacing(path) as partial:
        tensors = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
        save_file(tensors, partial, {"notes": json.dumps(notes)})


@contextmanager
def opened(path: Path) -> Iterator[tuple[dict[str, Tensor], Any]]:
    """The tensors and notes in a file. If they do not fit their use, the error names the file."""
    try:
        with safe_open(path, "pt") as file:
            names, notes = file.keys(), json.loads(file.metadata()["notes"])
            tensors = {name: file.get_tensor(name).clone() for name in names}
        yield tensors, notes
    except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
