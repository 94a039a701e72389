"""A universe on its backbone, with what it takes to train them for an epoch."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torch_geometric.data import Batch
from tqdm import tqdm

from ..data.samples import Sample, by_category
from ..devices import Team
from ..model.backbone import Backbone, Maps, interpolate
from ..model.losses import edge_loss, heat_loss, node_loss
from ..model.universe import Universe
from .batches import Batches, Pairs
from .views import CachedViews, View, Views

_EXEMPLARS = 20  # per class


class _Loss(nn.Module):
    def __init__(self, backbone: Backbone, universe: Universe) -> None:
        super().__init__()
        self.backbone, self.universe = backbone, universe

    def maps(self, views: View | Batch) -> Maps:
        if "image" in views:
            return self.backbone(views["image"].to(self.universe.device))  # type: ignore[no-any-return]
        return Maps(views["early"], views["late"])

    def forward(self, batch: Batch) -> Tensor:
        maps, recipe = self.maps(batch), self.universe.recipe
        batch.whole = maps.whole
        if recipe.heat_maps:
            heat, visible = self.universe.locate(maps)
            batch.x = interpolate(heat, batch.pos, batch.batch)
            loss, edges = heat_loss(heat, visible, batch.places), self.universe(batch)[1]
        else:
            batch.x = maps.at(batch.pos, batch.batch)
            nodes, edges = self.universe(batch)
            loss = node_loss(nodes, batch.y, recipe)
        if recipe.edge_learning and edges.shape[1]:
            loss = loss + edge_loss(edges, batch.y[batch.edge_index], self.universe.size, recipe)
        return loss


class Learner:
    def __init__(
        self,
        backbone: Backbone,
        universe: Universe,
        samples: Sequence[Sample],
        seed: int,
        team: Team,
    ) -> None:
        self.universe, self.samples, self.seed, self.team = universe, samples, seed, team
        recipe, device = universe.recipe, universe.device
        layers = list(backbone.to(device).parameters())
        for depth, weights in enumerate(layers):
            weights.requires_grad_(
                recipe.backbone_rate > 0 and depth >= recipe.frozen_share * len(layers)
            )
        self.loss = _Loss(backbone, universe)
        self.shared: nn.Module | None = None
        groups = [{"params": part.parameters()} for part in (universe, backbone)]
        self.optimiser = torch.optim.AdamW(
            groups, weight_decay=recipe.weight_decay, fused=device.type in ("cpu", "cuda")
        )
        self.views = Views(backbone.size, recipe.zoom)
        if device.type == "cpu" and not recipe.backbone_rate:
            count = min(max(recipe.views // len(samples), 2), 20)
            self.views = CachedViews(samples, backbone, count, recipe.zoom, team)

    def epoch(self, number: int, samples: Sequence[Sample]) -> float:
        """Trains on these of its samples, and returns the mean loss. Epochs count from 1."""
        recipe, device = self.universe.recipe, self.universe.device
        if self.team.size > 1 and self.shared is None:
            self.shared = nn.parallel.DistributedDataParallel(
                self.loss, find_unused_parameters=True
            )
        model = (self.shared or self.loss).train()
        steps = range((number - 1) * recipe.steps, number * recipe.steps)
        pairs = Pairs(samples, self.views, recipe, self.universe.size)
        loader = DataLoader(
            Batches(pairs, self.seed, self.team.rank),
            batch_size=None,
            sampler=steps,
            num_workers=0 if device.type == "cpu" else min(8, (os.cpu_count() or 1) // 2),
            collate_fn=_as_it_is,
        )
        title = f"epoch {number} of {recipe.epochs}"
        bar = tqdm(loader, title, leave=False, disable=bool(self.team.rank) or None)
        torch.manual_seed(hash((self.seed, self.team.rank, number)) % 2**32)
        total, rates = torch.zeros((), device=device), (recipe.learning_rate, recipe.backbone_rate)
        for step, batch in zip(steps, bar, strict=True):
            done = (step + 1) / (recipe.epochs * recipe.steps + 1)
            for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * min(1, 30 * done) * (1 + math.cos(math.pi * done)) / 2
            loss = model(batch.to(device))
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            total += loss.detach()
        model.eval()
        if not math.isfinite(mean := total.item() / recipe.steps):
            raise ValueError(f"the loss became {mean} in epoch {number}; lower the learning_rate")
        return mean

    @torch.no_grad()
    def exemplars(self) -> dict[str, Tensor]:
        return {
            name: torch.cat(
                [self.loss.maps(self.views.plain(s)).whole for s in group[:_EXEMPLARS]]
            ).cpu()
            for name, group in by_category(self.samples).items()
        }

    def state(self) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {
            f"weights/{n}": p for n, p in self.loss.named_parameters() if p.requires_grad
        }
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        return tensors

    @torch.no_grad()
    def restore(self, tensors: dict[str, Tensor]) -> None:
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            part, name = key.split("/")
            parts[part][name] = value
        weights = parts.pop("weights")
        for name, parameter in self.loss.named_parameters():
            if parameter.requires_grad:
                parameter.copy_(weights[name])
        state = {int(index): values for index, values in parts.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})


def _as_it_is(batch: Batch) -> Batch:
    return batch
