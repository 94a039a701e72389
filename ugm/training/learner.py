"""A network on its backbone, with what it takes to train them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch
from transformers import get_cosine_schedule_with_warmup

from ..data.samples import Sample, by_category
from ..devices import Team
from ..io.tensors import Tensors
from ..model.backbone import Backbone, Maps
from ..model.network import Network
from ..progress import progress
from .batches import Batches, Pairs, loader_workers
from .views import CachedViews, FreshViews, View, Views

_EXEMPLARS = 20  # per class
_WARM_UP = 1 / 30  # of the steps


class _Loss(nn.Module):
    def __init__(self, backbone: Backbone, network: Network) -> None:
        super().__init__()
        self.backbone, self.universe = backbone, network  # checkpoints hold these names

    def maps(self, views: View | Batch) -> Maps:
        if "image" in views:
            return self.backbone(views["image"])  # type: ignore[no-any-return]
        return Maps(views["early"], views["late"])

    def forward(self, batch: Batch) -> Tensor:
        return self.universe.loss(self.maps(batch), batch)


class Learner:
    def __init__(
        self, backbone: Backbone, network: Network, samples: Sequence[Sample], seed: int, team: Team
    ) -> None:
        self.network, self.samples, self.seed, self.team = network, samples, seed, team
        recipe, device = network.recipe, network.device
        layers = list(backbone.to(device).parameters())
        for depth, weights in enumerate(layers):
            weights.requires_grad_(
                recipe.backbone_rate > 0 and depth >= recipe.frozen_share * len(layers)
            )
        self.loss = _Loss(backbone, network)
        groups = [
            {"params": part.parameters(), "lr": rate, "initial_lr": rate}
            for part, rate in [(network, recipe.learning_rate), (backbone, recipe.backbone_rate)]
        ]
        self.optimiser = torch.optim.AdamW(
            groups, weight_decay=recipe.weight_decay, fused=device.type in ("cpu", "cuda")
        )
        self.views: Views = (
            FreshViews(samples, backbone.size, recipe)
            if recipe.backbone_rate or (recipe.fresh_views and device.type != "cpu")
            else CachedViews(samples, backbone, recipe, team)
        )

    @cached_property
    def _model(self) -> nn.Module:
        if self.team.size == 1:
            return self.loss
        return nn.parallel.DistributedDataParallel(self.loss, find_unused_parameters=True)

    def epochs(
        self, plan: Sequence[Sequence[Sample]], done: int = 0, title: str = "training steps"
    ) -> Iterator[float]:
        """Trains one epoch on each entry of the plan after those done, and yields its mean loss."""
        recipe, device, model = self.network.recipe, self.network.device, self._model
        first, steps = done * recipe.steps, len(plan) * recipe.steps
        schedule = get_cosine_schedule_with_warmup(
            self.optimiser, int(_WARM_UP * steps), steps, last_epoch=first - 1
        )
        pairs = [Pairs(samples, self.views, recipe, self.network.size) for samples in plan]
        batches = Batches(pairs, self.seed, self.team.rank).stream(first, loader_workers(device))
        batches = progress(batches, title, steps - first, quiet=bool(self.team.rank))
        for number in range(done + 1, len(plan) + 1):
            torch.manual_seed(hash((self.seed, self.team.rank, number)) % 2**32)
            model.train()
            total = torch.zeros((), device=device)
            for batch in islice(batches, recipe.steps):
                loss = model(batch.to(device, non_blocking=device.type == "cuda"))
                self.optimiser.zero_grad()
                loss.backward()
                self.optimiser.step()
                schedule.step()
                total += loss.detach()
            model.eval()
            if not math.isfinite(mean := total.item() / recipe.steps):
                raise ValueError(
                    f"the loss became {mean} in epoch {number}; lower the learning_rate"
                )
            yield mean

    @torch.no_grad()
    def exemplars(self) -> dict[str, Tensor]:
        return {
            name: torch.cat(
                [self.loss.maps(self.views.plain(s)).whole for s in group[:_EXEMPLARS]]
            ).cpu()
            for name, group in by_category(self.samples).items()
        }

    def state(self) -> Tensors:
        tensors: Tensors = {
            f"weights/{n}": p for n, p in self.loss.named_parameters() if p.requires_grad
        }
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        return tensors

    @torch.no_grad()
    def restore(self, tensors: Tensors) -> None:
        parts: dict[str, Tensors] = defaultdict(dict)
        for key, value in tensors.items():
            part, name = key.split("/")
            parts[part][name] = value
        weights = parts.pop("weights")
        for name, parameter in self.loss.named_parameters():
            if parameter.requires_grad:
                parameter.copy_(weights[name])
        state = {int(index): values for index, values in parts.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
