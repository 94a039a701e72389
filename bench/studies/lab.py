"""What the studies share: a data set, runs that are trained once, and their scores."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from ugm import Matcher
from ugm.data.samples import Dataset, Sample, by_category
from ugm.devices import Team
from ugm.evaluation.protocol import SETTINGS, Setting, mean_of
from ugm.evaluation.scoring import evaluate
from ugm.model.backbone import Backbone
from ugm.recipe import Recipe
from ugm.runs import Run
from ugm.training.trainer import train

from ..tables import markdown
from .remembering import remember

Row = tuple[str, Sequence[float]]

_OTHERS = {"as annotated": Setting(), "two outliers": Setting(False, (2, 2))}


@dataclass
class Lab:
    name: str
    data: Dataset
    out: Path
    best: Recipe
    paper: Recipe
    device: torch.device
    pairs: int  # per class and setting
    seeds: int = 1

    @property
    def settings(self) -> dict[str, Setting]:
        return SETTINGS if self.name == "willow" else _OTHERS

    def other_split(self) -> "Lab":
        """As many images train as before, but from the other end of each class."""
        data, tests = Dataset([], []), by_category(self.data.test)
        for name, group in by_category(self.data.train).items():
            every = group + tests.get(name, [])
            data.train.extend(every[-len(group) :])
            data.test.extend(every[: -len(group)])
        return replace(self, data=data, out=self.out / "last")

    def trained(
        self, name: str, recipe: Recipe, samples: Sequence[Sample] | None = None, seed: int = 0
    ) -> Matcher:
        samples = samples or self.data.train
        cropped = any(sample.box for sample in samples)
        run = Run(self.out / "runs" / name, recipe, self.name, None, seed, self.data.nodes, cropped)
        if (run.folder / "run.json").exists() and Run.open(run.folder) != run:
            raise ValueError(f"{run.folder} has other settings; delete it or choose another --out")
        if not run.model.exists():
            start = time.perf_counter()
            print(f"Training {name}", flush=True)
            run.save()
            train(run, Backbone.of(recipe), samples, self.device, Team())
            print(f"Trained {name} in {time.perf_counter() - start:.0f} s", flush=True)
        return self.opened(run)

    def opened(self, run: Run) -> Matcher:
        matcher = Matcher(run, self.device)
        if not run.recipe.backbone_rate:
            remember(matcher.heads[0].backbone)
        return matcher

    def f1(self, matcher: Matcher, objects: Sequence[Sample] | None = None) -> list[float]:
        chosen = list(self.settings.values())
        results = evaluate(matcher, objects or self.data.test, chosen, self.pairs, seed=0)
        return [mean_of(classes).f1 for classes in results]

    def table(self, corner: str, rows: Sequence[Row]) -> str:
        cells = [[name, *(f"{value:.1f}" for value in values)] for name, values in rows]
        return markdown([corner, *self.settings], cells)


def altered(matcher: Matcher, **settings: Any) -> Matcher:
    """The same weights, used as another recipe says."""
    for head in matcher.heads:
        head.network.recipe = head.network.recipe.changed(settings)
        calibrated = {key: settings[key] for key in vars(head.calibration) if key in settings}
        head.calibration = replace(head.calibration, **calibrated)
    return matcher
