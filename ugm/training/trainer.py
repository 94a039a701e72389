"""A run's training. It saves after every epoch, and goes on from there."""

import math
import time
from collections.abc import Sequence
from dataclasses import asdict

import torch

from ..data.samples import Sample
from ..devices import Team
from ..io.tensors import opened, write_tensors
from ..model.backbone import Backbone
from ..model.head import Calibration, Head, network_for
from ..runs import Run
from ..weights import finish
from .batches import hold_out
from .calibration import calibrate
from .guiding import guided
from .learner import Learner

_CALIBRATE_AFTER = 0.6  # of the epochs; the held-out objects then join the others


def train(
    run: Run, backbone: Backbone, samples: Sequence[Sample], device: torch.device, team: Team
) -> None:
    recipe, writes = run.recipe, team.rank == 0
    torch.manual_seed(run.seed)
    network = network_for(recipe, backbone.channels, run.nodes).to(device)
    calibration = Calibration(recipe.threshold, recipe.edge_weight)
    learner = Learner(backbone, network, samples, run.seed, team)
    metrics: list[dict[str, float]] = []  # one row per finished epoch
    if run.checkpoint.exists():
        with opened(run.checkpoint) as (tensors, notes):
            learner.restore(tensors)
            metrics, calibration = notes["metrics"], Calibration(**notes["calibration"])

    def record(news: dict[str, float]) -> None:
        metrics[-1] |= news
        if writes:
            notes = {"metrics": metrics, "calibration": asdict(calibration)}
            write_tensors(run.checkpoint, learner.state(), notes)
            run.write_metrics(metrics)
            print(", ".join(f"{k.replace('_', ' ')} {v:.4g}" for k, v in news.items()), flush=True)

    fitted, held = hold_out(samples, recipe.held_out, run.seed)
    if recipe.held_out and not held and writes:
        print("No class has enough images to hold two out, so calibration is skipped.")
    calibrated_at = math.ceil(_CALIBRATE_AFTER * recipe.epochs)
    plan = [fitted if k < calibrated_at else samples for k in range(recipe.epochs)]
    losses = learner.epochs(plan, done=len(metrics))
    while True:
        if held and len(metrics) == calibrated_at and "held_out_f1" not in metrics[-1]:
            head = Head(backbone, network.eval(), calibration)
            calibration, f1 = calibrate(head, held, run.seed, team)
            record({"held_out_f1": f1, **asdict(calibration)})
        start = time.perf_counter()
        if (loss := next(losses, None)) is None:
            break
        rate = 2 * recipe.pairs * recipe.steps * team.size / (time.perf_counter() - start)
        metrics.append({})
        record({"epoch": len(metrics), "loss": loss, "images_per_second": rate})
    if writes:
        run.write_metrics(metrics)
        finish(run, guided(Head(backbone, network, calibration, learner.exemplars()), samples))
