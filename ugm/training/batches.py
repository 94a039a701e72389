"""Batches of training pairs. Each depends only on the seed and its step, so a run can resume."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch_geometric.data import Batch, Data

from ..data.samples import Sample, by_category
from ..model.graphs import edges_of
from ..protocol import Setting
from ..recipe import Recipe
from .views import View, Views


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
class Batches(torch.utils.data.Dataset[Batch]):
    """Indexed by step."""

    pairs: Pairs
    seed: int
    rank: int

    def __getitem__(self, step: int) -> Batch:
        rng = np.random.default_rng([self.seed, self.rank, step])
        return Batch.from_data_list(self.pairs.draw(self.pairs.recipe.pairs, rng))
