"""Times the loader without a model, and the matching of a pair whose images are new or known."""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

import ugm
from ugm.cli.common import run_command
from ugm.data.samples import Sample, by_category
from ugm.io.images import as_image
from ugm.training.batches import Batches, Pairs, loader_workers
from ugm.training.views import FreshViews

from ..tables import markdown

_PHOTOGRAPH = 4000, 3000
_WARM_UP, _TIMED = 50, 200  # batches


def _as_photograph(sample: Sample, path: Path) -> Sample:
    image = as_image(sample.image)
    image.resize(_PHOTOGRAPH).save(path, quality=90)
    return replace(sample, image=path, points=sample.points * _PHOTOGRAPH / image.size, box=None)


def loader(matcher: ugm.Matcher, samples: Sequence[Sample]) -> float:
    """Images per second, once every picture has been decoded."""
    recipe = replace(matcher.run.recipe, steps=_WARM_UP + _TIMED)
    views = FreshViews(samples, matcher.heads[0].backbone.size, recipe)
    batches = Batches([Pairs(samples, views, recipe, matcher.run.nodes)], seed=0, rank=0)
    stream = batches.stream(0, loader_workers(matcher.device))
    ends = [time.perf_counter() for _ in islice(stream, _WARM_UP - 1, None)]
    return 2 * recipe.pairs * _TIMED / (ends[-1] - ends[0])


def matching(matcher: ugm.Matcher, samples: Sequence[Sample]) -> list[float]:
    """The median milliseconds for a pair, the first time and the second."""
    times = []
    for group in by_category(samples).values():
        for a, b in zip(group[:6:2], group[1:6:2], strict=False):
            for _ in range(2):
                start = time.perf_counter()
                matcher.match(a.image, a.points, b.image, b.points, box1=a.box, box2=b.box)
                times.append(1000 * (time.perf_counter() - start))
    return [float(np.median(times[k::2])) for k in range(2)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.studies.speed", description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN")
    parser.add_argument("--device", metavar="D")
    args = parser.parse_args()
    matcher = ugm.load(args.run, args.device)
    samples = matcher.run.load_dataset().train
    with tempfile.TemporaryDirectory() as folder:
        os.environ["UGM_CACHE"] = folder
        photographs = [
            _as_photograph(s, Path(folder, f"{k}.jpg")) for k, s in enumerate(samples[:16])
        ]
        figures = [loader(matcher, photographs), *matching(matcher, samples)]
    header = ["loader, 12 megapixels: images/s", "a new pair: ms", "the same pair again: ms"]
    print(markdown(header, [[f"{figure:.0f}" for figure in figures]]))


if __name__ == "__main__":
    run_command(main)
