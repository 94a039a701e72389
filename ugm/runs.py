"""Run folders. They hold JSON and safetensors only, so opening one runs no code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import migration
from .data import load_dataset
from .data.samples import MAX_NODES, Dataset, reading
from .io.files import replacing
from .recipe import NETWORKS, Recipe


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
            notes = migration.run_notes(json.loads(path.read_bytes()))
            notes["nodes"] = checked_nodes(notes)
            rest = (notes[key] for key in ("dataset", "data", "seed", "nodes", "cropped"))
            return cls(folder, NETWORKS[notes["network"]].changed(notes["recipe"]), *rest)

    def save(self) -> None:
        notes = {"format": migration.FORMAT, "network": self.recipe.network, **asdict(self)}
        del notes["folder"]
        with replacing(self.folder / "run.json") as path:
            path.write_text(json.dumps(notes, indent=2) + "\n")

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def model(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def backbone(self) -> Path:
        return self.folder / "backbone"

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


def checked_nodes(notes: dict[str, Any]) -> int:
    if notes["nodes"] not in range(1, MAX_NODES + 1):
        raise ValueError(f"nodes must be from 1 to {MAX_NODES}")
    return int(notes["nodes"])
