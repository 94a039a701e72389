"""The training loop. It saves after every epoch, and goes on from there."""

import math
import os
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torch_geometric.data import Batch
from tqdm import tqdm

from ..data.samples import Sample
from ..devices import Team, mixed_precision
from ..model.assignment import Calibration
from ..model.backbone import Backbone
from ..model.losses import total_loss
from ..model.universe import Universe
from ..runs import Run, opened, write_tensors
from .batches import Batches, Pairs, hold_out
from .calibration import calibrate
from .views import CachedViews, View, Views, draw_view, with_features

_CALIBRATE_AFTER = 0.6  # of the epochs; the held-out objects then join the others
_CALIBRATION_PAIRS = 300


class _Learner(nn.Module):
    def __init__(self, backbone: Backbone, universe: Universe) -> None:
        super().__init__()
        self.backbone, self.universe = backbone, universe

    def forward(self, batch: Batch) -> Tensor:
        if "image" in batch:
            with mixed_precision(batch.pos.device):
                batch.x, batch.whole = self.backbone(
                    batch.image, batch.pos.split(batch.ptr.diff().tolist())
                )
        nodes, edges = self.universe(batch)
        return total_loss(nodes, edges, batch.y, batch.edge_index, self.universe.recipe)


class Trainer:
    def __init__(
        self,
        run: Run,
        backbone: Backbone,
        samples: Sequence[Sample],
        device: torch.device,
        team: Team,
    ) -> None:
        self.run, self.samples, self.device, self.team = run, samples, device, team
        self.recipe = recipe = run.recipe
        self.backbone = backbone.to(device)
        layers = list(backbone.parameters())
        for depth, weights in enumerate(layers):
            weights.requires_grad_(
                recipe.backbone_rate > 0 and depth >= recipe.frozen_share * len(layers)
            )
        torch.manual_seed(run.seed)
        self.universe = Universe(recipe, backbone.channels, run.nodes).to(device)
        self.learner = _Learner(backbone, self.universe)
        self.rates = recipe.learning_rate, recipe.backbone_rate
        groups = [{"params": part.parameters()} for part in (self.universe, backbone)]
        self.optimiser = torch.optim.AdamW(
            groups, weight_decay=recipe.weight_decay, fused=device.type in ("cpu", "cuda")
        )
        self.calibration = Calibration(recipe.threshold, recipe.edge_weight)
        self.metrics: list[dict[str, float]] = []  # one row per finished epoch
        if run.checkpoint.exists():
            self._restore()

        self.views: Views = partial(draw_view, size=backbone.size)
        if device.type == "cpu" and not recipe.backbone_rate:
            count = min(max(recipe.views // len(samples), 2), 20)
            self.views = CachedViews(samples, backbone, count, team)

    def train(self) -> None:
        recipe = self.recipe
        fitted, held = hold_out(self.samples, recipe.held_out, self.run.seed)
        if recipe.held_out and not held and self.team.rank == 0:
            print("No class has enough images to hold two out, so calibration is skipped.")
        calibrated_at = math.ceil(_CALIBRATE_AFTER * recipe.epochs)
        model: nn.Module = self.learner
        if self.team.size > 1:
            model = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)
        for epoch in range(len(self.metrics) + 1, recipe.epochs + 1):
            start = time.perf_counter()
            loss = self._epoch(model, epoch, fitted if epoch <= calibrated_at else self.samples)
            rate = 2 * recipe.pairs * recipe.steps * self.team.size / (time.perf_counter() - start)
            row = {"epoch": epoch, "loss": loss, "images_per_second": rate}
            if self.team.rank == 0 and held and epoch == calibrated_at:
                row |= {"held_out_f1": self._calibrate(held), **asdict(self.calibration)}
            self.metrics.append(row)
            if self.team.rank == 0:
                self._save()
                print(
                    ", ".join(f"{k.replace('_', ' ')} {v:.4g}" for k, v in row.items()), flush=True
                )
        if self.team.rank == 0:
            self.run.write_metrics(self.metrics)
            self.run.finish(self.backbone, self.universe, self.calibration)

    def _epoch(self, model: nn.Module, epoch: int, samples: Sequence[Sample]) -> float:
        recipe = self.recipe
        steps = range((epoch - 1) * recipe.steps, epoch * recipe.steps)
        batches = Batches(
            Pairs(samples, self.views, recipe, self.run.nodes), self.run.seed, self.team.rank
        )
        workers = 0 if self.device.type == "cpu" else min(8, (os.cpu_count() or 1) // 2)
        loader = DataLoader(
            batches, batch_size=None, sampler=steps, num_workers=workers, collate_fn=_as_it_is
        )
        bar = tqdm(
            loader,
            f"epoch {epoch} of {recipe.epochs}",
            leave=False,
            disable=bool(self.team.rank) or None,
        )
        torch.manual_seed(hash((self.run.seed, self.team.rank, epoch)) % 2**32)
        model.train()
        total = torch.zeros((), device=self.device)
        for step, batch in zip(steps, bar, strict=True):
            done = (step + 1) / (recipe.epochs * recipe.steps + 1)
            for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
                group["lr"] = rate * min(1, 30 * done) * (1 + math.cos(math.pi * done)) / 2
            loss = model(batch.to(self.device))
            self.optimiser.zero_grad()
            loss.backward()
            self.optimiser.step()
            total += loss.detach()
        if not math.isfinite(mean := total.item() / recipe.steps):
            raise ValueError(f"the loss became {mean} in epoch {epoch}; lower the learning_rate")
        return mean

    def _calibrate(self, held: Sequence[Sample]) -> float:
        def views(sample: Sample, rng: np.random.Generator) -> View:
            view = self.views(sample, rng)
            return view if "x" in view else with_features(view, self.backbone)

        pairs = Pairs(held, views, self.recipe, self.run.nodes)
        graphs = pairs.draw(_CALIBRATION_PAIRS, np.random.default_rng(self.run.seed))
        self.calibration, f1 = calibrate(self.universe.eval(), graphs)
        return f1

    def _save(self) -> None:
        tensors: dict[str, Tensor] = {
            f"weights/{n}": p for n, p in self.learner.named_parameters() if p.requires_grad
        }
        for index, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in state.items()}
        notes = {"metrics": self.metrics, "calibration": asdict(self.calibration)}
        write_tensors(self.run.checkpoint, tensors, notes)
        self.run.write_metrics(self.metrics)

    def _restore(self) -> None:
        with opened(self.run.checkpoint) as (tensors, notes), torch.no_grad():
            parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
            for key, value in tensors.items():
                part, name = key.split("/")
                parts[part][name] = value
            weights = parts.pop("weights")
            for name, parameter in self.learner.named_parameters():
                if parameter.requires_grad:
                    parameter.copy_(weights[name])
            state = {int(index): values for index, values in parts.items()}
            self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": state})
            self.metrics, self.calibration = notes["metrics"], Calibration(**notes["calibration"])


def _as_it_is(batch: Batch) -> Batch:
    return batch
