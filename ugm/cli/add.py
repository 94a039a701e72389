"""Adds classes to a trained run, from 5 to 20 annotated images of each."""

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..data import LOADERS, load_dataset
from ..data.overview import show
from ..data.samples import Dataset, Sample, by_category
from ..runs import Run
from .common import natural_number, open_matcher


def _training_objects(dataset: Dataset) -> dict[str, list[Sample]]:
    """A lone test object can be scored against nothing, so it trains too."""
    lone = [group[0] for group in by_category(dataset.test).values() if len(group) == 1]
    return by_category(dataset.train + lone)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m ugm.add", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add("--data", type=Path, metavar="DIR", help="the folder with the new classes")
    add("--dataset", type=str.lower, choices=LOADERS, default="coco", help="default: coco")
    add("--classes", nargs="+", metavar="NAME", help="default: all that the run lacks")
    add("--seed", type=natural_number, default=0)
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    run = Run.open(args.run)
    groups = _training_objects(dataset := load_dataset(args.dataset, args.data))
    matcher = open_matcher(run, args.device)
    from ..training.adding import add_class, check_addable

    names = dict.fromkeys(args.classes or [name for name in groups if name not in matcher.classes])
    if not names:
        raise ValueError(f"{args.run} already has every class of the data: {', '.join(groups)}")
    for name in names:
        if name not in groups:
            raise ValueError(f"the data has no class {name} to train on, only {', '.join(groups)}")
        check_addable(matcher, name, groups[name])
    train = [sample for name in names for sample in groups[name]]
    test = [sample for sample in dataset.test if sample.category in names and sample not in train]
    show(replace(dataset, train=train, test=test), run.folder / "added-annotations")
    for name in names:
        add_class(matcher, groups[name], args.seed)
        print(f"Added {name}, from {len(groups[name])} objects.", flush=True)
    options = ["--dataset", args.dataset, *(["--data", str(args.data)] if args.data else [])]
    print(f"To score the run: python -m ugm.evaluate {shlex.join([str(args.run), *options])}")
