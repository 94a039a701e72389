"""Run folders. They hold JSON and safetensors only, so opening one runs no code."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import migration
from .data import load_dataset
from .data.samples import MAX_NODES, Dataset, Sample, reading
from .io.files import replacing
from .recipe import NETWORKS, Recipe
from .record import Record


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

    def pictures(self, category: str | None = None) -> Path:
        """The record of the run's own head, or of the one that has this class."""
        if category is not None and (added := self.added(category)).exists():
            return self.folder / f"pictures-{added.stem}.json"
        return self.folder / "pictures.json"

    def record(self, train: Sequence[Sample], test: Sequence[Sample]) -> None:
        """Notes that the run's own head trains on some pictures, and keeps others for tests."""
        (Record.read(self.pictures()) or Record()).extended(train, test).write(self.pictures())

    def load_dataset(self, data: Path | None = None, name: str | None = None) -> Dataset:
        """The run's own from where it was at first, unless another place or layout is named.
        No picture that has trained is among its tests."""
        if name in (None, self.dataset):
            data = data or (Path(self.data) if self.data else None)
        dataset, record = load_dataset(name or self.dataset, data), Record.read(self.pictures())
        return record.dealt(dataset) if record else dataset

    def write_metrics(self, rows: list[dict[str, float]]) -> None:
        with replacing(self.folder / "metrics.json") as path:
            path.write_text(json.dumps(rows, indent=1) + "\n")


def checked_nodes(notes: dict[str, Any]) -> int:
    if notes["nodes"] not in range(1, MAX_NODES + 1):
        raise ValueError(f"nodes must be from 1 to {MAX_NODES}")
    return int(notes["nodes"])
