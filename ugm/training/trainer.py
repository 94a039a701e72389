"""A run's training. It saves after every epoch, and goes on from there."""

import math
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict

import torch

from ..data.samples import Sample
from ..devices import Team
from ..io.tensors import opened, write_tensors
from ..model.backbone import Backbone
from ..model.head import Calibration, Head, network_for
from ..progress import say
from ..runs import Run
from ..weights import finish
from .batches import hold_out
from .calibration import calibrate
from .learner import Learner
from .priors import with_priors

_CALIBRATE_AFTER = 0.6  # of the epochs; the held-out objects then join the others
_SMALL = 50  # up to this many objects get a trial after half as many epochs


def _f1_after(epoch: int, metrics: Sequence[dict[str, float]]) -> float:
    return metrics[epoch - 1].get("held_out_f1", 0) if epoch <= len(metrics) else 0


def train(
    run: Run, backbone: Backbone, samples: Sequence[Sample], device: torch.device, team: Team
) -> None:
    recipe, writes = run.recipe, team.rank == 0
    torch.manual_seed(run.seed)
    network = network_for(recipe, backbone.channels, run.nodes).to(device)
    calibration = Calibration.of(recipe)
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
            say(", ".join(f"{k.replace('_', ' ')} {v:.4g}" for k, v in news.items()), sys.stdout)

    fitted, held = hold_out(samples, recipe.held_out, run.seed)
    if recipe.held_out and not held and writes:
        print("No class has enough images to hold two out, so calibration is skipped.")
    calibrated_at = math.ceil(_CALIBRATE_AFTER * recipe.epochs)
    tried_at = math.ceil(calibrated_at / 2)
    plan = [fitted if k < calibrated_at else samples for k in range(recipe.epochs)]
    short = [*plan[:tried_at], *[samples] * (math.ceil(recipe.epochs / 2) - tried_at)]
    tried = len(samples) <= _SMALL and recipe.easy_f1 < 100 and tried_at < len(short)
    checks = {calibrated_at, tried_at} if tried else {calibrated_at}
    losses = learner.epochs(plan, done=len(metrics))
    while True:
        if held and len(metrics) in checks and "held_out_f1" not in metrics[-1]:
            head = Head(backbone, network.eval(), calibration)
            calibration, f1 = calibrate(head, fitted, held, run.seed, team)
            record({"held_out_f1": f1, **asdict(calibration)})
        if tried and plan is not short and _f1_after(tried_at, metrics) > recipe.easy_f1:
            plan, losses = short, learner.epochs(short, done=len(metrics))
            if writes:
                say(f"The set is easy, so training ends after epoch {len(plan)}.", sys.stdout)
        start = time.perf_counter()
        if (loss := next(losses, None)) is None:
            break
        rate = 2 * recipe.pairs * recipe.steps * team.size / (time.perf_counter() - start)
        metrics.append({})
        record({"epoch": len(metrics), "loss": loss, "images_per_second": rate})
    if writes:
        run.write_metrics(metrics)
        finish(
            run,
            with_priors(
                Head(backbone, network, calibration, learner.exemplars()), samples, run.seed
            ),
        )
