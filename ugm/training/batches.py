"""Batches of training pairs. Each depends only on the seed and its step, so a run can resume."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset
from torch_geometric.data import Batch, Data

from ..data.samples import Sample, by_category
from ..evaluation.protocol import Setting
from ..model.graphs import edges_of
from ..recipe import Recipe
from .views import View, Views

_MOST_WORKERS = 12


def hold_out(
    samples: Sequence[Sample], share: float, seed: int
) -> tuple[list[Sample], list[Sample]]:
    """The objects to fit and those held out. A class gives two or more of its own, or none."""
    rng, held = np.random.default_rng(seed), list[Sample]()
    for group in by_category(samples).values():
        count = min(int(share * len(group)), 50)
        held += [group[k] for k in rng.permutation(len(group))[: count if count > 1 else 0]]
    chosen = set(held)
    return [sample for sample in samples if sample not in chosen], held


@dataclass
class Pairs:
    """Draws a class, two of its objects, and for each a view with occlusion and outliers."""

    samples: Sequence[Sample]
    views: Views
    recipe: Recipe
    nodes: int

    def __post_init__(self) -> None:
        self.classes = list(by_category(self.samples).values())

    def draw(self, count: int, rng: np.random.Generator) -> list[Data]:
        graphs = []
        for pair in range(count):
            group = self.classes[rng.integers(len(self.classes))]
            for k in rng.choice(len(group), 2, replace=len(group) < 2):
                graphs.append(self._graph(self.views(group[k], rng), pair, rng))
        return graphs

    def _graph(self, view: View, pair: int, rng: np.random.Generator) -> Data:
        noisy = self.recipe.outlier_handling and rng.random() < 0.75
        setting = Setting(rng.random() < 0.5, (1, 10) if noisy else (0, 0))
        kept, added = setting.draw(len(view["y"]), rng)
        graph = Data(**view, places=torch.full((1, self.nodes, 2), torch.nan))
        graph.places[0, view["y"]] = view["pos"]
        graph.pos = torch.cat([graph.pos[kept], torch.from_numpy(rng.random((added, 2))).float()])
        graph.y = torch.cat([graph.y[kept], torch.full((added,), -1)])
        graph.edge_index = edges_of(graph.pos.numpy(), self.recipe.delaunay, self.nodes)
        graph.group = torch.tensor([pair])
        return graph


@dataclass
class Batches(Dataset[Batch | Exception]):
    """Indexed by step, through all the epochs."""

    epochs: Sequence[Pairs]
    seed: int
    rank: int

    def __getitem__(self, step: int) -> Batch | Exception:
        recipe, rng = self.epochs[0].recipe, np.random.default_rng([self.seed, self.rank, step])
        try:
            return Batch.from_data_list(self.epochs[step // recipe.steps].draw(recipe.pairs, rng))
        except (ValueError, OSError) as error:  # the loader would add a traceback to its message
            return error

    def stream(self, first: int, workers: int) -> Iterator[Batch]:
        """From this step to the end, so that the workers start only once."""
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=range(first, len(self.epochs) * self.epochs[0].recipe.steps),
            num_workers=workers,
            collate_fn=_as_it_is,
            generator=torch.Generator(),  # or it would draw from the model's random numbers
        )
        for step, batch in enumerate(loader, first):
            if workers and isinstance(batch, Exception):  # only here can a lost view be made again
                batch = self[step]
            if isinstance(batch, Exception):
                raise batch
            yield batch


def _as_it_is(batch: Any) -> Any:
    return batch


def loader_workers(device: torch.device) -> int:
    """None on a CPU, whose cores the model needs. Otherwise each process keeps one for itself."""
    if device.type == "cpu":
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    share = (cores or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    return max(0, min(_MOST_WORKERS, share - 1))
