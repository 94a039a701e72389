"""Run folders. They hold JSON and safetensors only, so opening one runs no code."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from .data import load_dataset
from .data.samples import MAX_NODES, Dataset, reading
from .files import replacing
from .model.assignment import Calibration
from .model.backbone import Backbone
from .model.head import Head
from .model.universe import Universe
from .recipe import Recipe

FORMAT = 1
_EXEMPLARS = "exemplars/"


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
            notes["nodes"] = _nodes(notes)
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

    def added(self, category: str) -> Path:
        return self.folder / "added" / f"class-{quote(category, safe='')}.safetensors"

    def load_dataset(self, data: Path | None = None, name: str | None = None) -> Dataset:
        """The run's own from where it was at first, unless another place or layout is named."""
        if name not in (None, self.dataset):
            return load_dataset(name, data)
        return load_dataset(self.dataset, data or (Path(self.data) if self.data else None))

    def write_metrics(self, rows: list[dict[str, float]]) -> None:
        with replacing(self.folder / "metrics.json") as path:
            path.write_text(json.dumps(rows, indent=1) + "\n")

    def finish(self, head: Head) -> None:
        """The backbone goes in too, so that the run needs no network."""
        shutil.rmtree(self.folder / "backbone", ignore_errors=True)
        head.backbone.save(self.folder / "backbone")
        for path in (self.folder / "backbone").iterdir():
            shutil.copymode(self.folder / "run.json", path)  # safetensors ignores the umask
        self.write_head(head, self.model)
        self.checkpoint.unlink(missing_ok=True)

    def write_head(self, head: Head, path: Path) -> None:
        exemplars = {_EXEMPLARS + name: rows for name, rows in head.exemplars.items()}
        notes = {"nodes": head.universe.size, "calibration": asdict(head.calibration)}
        write_tensors(path, head.universe.state_dict() | exemplars, notes)
        shutil.copymode(self.folder / "run.json", path)

    def load(self, device: torch.device) -> list[Head]:
        """The run's own head, then those of added classes."""
        if not self.model.exists():
            raise ValueError(
                f"{self.folder} has no {self.model.name}. If its training was cut short, run "
                f"python -m ugm.train --out {self.folder} --resume"
            )
        if not (self.folder / "backbone").is_dir():
            raise ValueError(f"{self.folder} is damaged: its folder 'backbone' is missing")
        recipe = self.recipe
        backbone = Backbone(str(self.folder / "backbone"), recipe.earlier_layer, recipe.size)
        paths = self.model, *sorted(self.folder.glob("added/class-*.safetensors"))
        return [self._read_head(path, backbone.to(device), device) for path in paths]

    def _read_head(self, path: Path, backbone: Backbone, device: torch.device) -> Head:
        with opened(path) as (tensors, notes):
            names = sorted(name for name in tensors if name.startswith(_EXEMPLARS))
            exemplars = {name.removeprefix(_EXEMPLARS): tensors.pop(name) for name in names}
            if {rows.shape[1:] for rows in exemplars.values()} != {(backbone.channels[-1],)}:
                raise ValueError("its classes do not fit the run's backbone")
            with torch.random.fork_rng([]):  # leave the caller's random numbers alone
                universe = Universe(self.recipe, backbone.channels, _nodes(notes)).eval()
            universe.load_state_dict(tensors)
            calibration = Calibration(**notes["calibration"])
        return Head(backbone, universe.to(device), calibration, exemplars)


def _nodes(notes: dict[str, Any]) -> int:
    if notes["nodes"] not in range(1, MAX_NODES + 1):
        raise ValueError(f"nodes must be from 1 to {MAX_NODES}")
    return int(notes["nodes"])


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
