"""A run's training. It saves after every epoch, and goes on from there."""

import math
import time
from collections.abc import Sequence
from dataclasses import asdict

import torch

from ..data.samples import Sample
from ..devices import Team
from ..model.assignment import Calibration
from ..model.backbone import Backbone
from ..model.head import Head
from ..model.universe import Universe
from ..runs import Run, opened, write_tensors
from .batches import hold_out
from .calibration import calibrate
from .learner import Learner

_CALIBRATE_AFTER = 0.6  # of the epochs; the held-out objects then join the others


def train(
    run: Run, backbone: Backbone, samples: Sequence[Sample], device: torch.device, team: Team
) -> None:
    recipe, writes = run.recipe, team.rank == 0
    torch.manual_seed(run.seed)
    universe = Universe(recipe, backbone.channels, run.nodes).to(device)
    head = Head(backbone, universe, Calibration(recipe.threshold, recipe.edge_weight))
    learner = Learner(backbone, universe, samples, run.seed, team)
    metrics: list[dict[str, float]] = []  # one row per finished epoch
    if run.checkpoint.exists():
        with opened(run.checkpoint) as (tensors, notes):
            learner.restore(tensors)
            metrics, head.calibration = notes["metrics"], Calibration(**notes["calibration"])

    fitted, held = hold_out(samples, recipe.held_out, run.seed)
    if recipe.held_out and not held and writes:
        print("No class has enough images to hold two out, so calibration is skipped.")
    calibrated_at = math.ceil(_CALIBRATE_AFTER * recipe.epochs)
    for epoch in range(len(metrics) + 1, recipe.epochs + 1):
        start = time.perf_counter()
        loss = learner.epoch(epoch, fitted if epoch <= calibrated_at else samples)
        rate = 2 * recipe.pairs * recipe.steps * team.size / (time.perf_counter() - start)
        row = {"epoch": epoch, "loss": loss, "images_per_second": rate}
        if writes and held and epoch == calibrated_at:
            head.calibration, f1 = calibrate(head, held, run.seed)
            row |= {"held_out_f1": f1, **asdict(head.calibration)}
        metrics.append(row)
        if writes:
            notes = {"metrics": metrics, "calibration": asdict(head.calibration)}
            write_tensors(run.checkpoint, learner.state(), notes)
            run.write_metrics(metrics)
            print(", ".join(f"{k.replace('_', ' ')} {v:.4g}" for k, v in row.items()), flush=True)
    if writes:
        head.exemplars = learner.exemplars()
        run.write_metrics(metrics)
        run.finish(head)
