"""Trains a keypoint matcher and saves it in a run folder."""

import argparse
import math
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from .. import migration
from ..data import LOADERS, load_dataset
from ..data.overview import amount, show, summary
from ..data.samples import Dataset, Sample, by_category
from ..io.files import remove_partial_files
from ..recipe import RECIPES, Recipe, lab_recipe
from ..record import Record
from ..runs import Run
from .common import natural_number, setting

if TYPE_CHECKING:
    import torch

    from ..devices import Team

_TOY = {"size": 168, "epochs": 5, "steps": 100, "views": 400}  # its pictures are small and plain
_LAB_LAYOUTS = "coco", "dlc", "sleap", "tps", "yolo"
_LAB_CLASSES = 2  # at most: an animal, and the marks of its arena
_LAB_OBJECTS = 500  # at most


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m ugm.train", description=__doc__)
    add = parser.add_argument
    add("--dataset", type=str.lower, choices=LOADERS, help="default: toy")
    add("--data", type=Path, metavar="DIR", help="the data set's folder (default: download it)")
    add("--out", type=Path, metavar="RUN", help="default: runs/DATASET")
    add(
        "--recipe",
        type=str.lower,
        choices=RECIPES,
        help="default: lab for your own annotations of one kind of object, otherwise best",
    )
    add("--backbone", metavar="NAME", help="on the Hugging Face hub, or a folder")
    add(
        "--set",
        type=setting,
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help="change the recipe",
    )
    add("--device", metavar="D", help="default: cuda if there is one, otherwise cpu")
    add("--seed", type=natural_number, help="default: 0")
    add(
        "--resume", action="store_true", help="go on with RUN; if it is finished, learn what is new"
    )
    return parser


def _named_recipe(name: str | None, layout: str, samples: Sequence[Sample]) -> Recipe:
    small = len(samples) <= _LAB_OBJECTS and len(by_category(samples)) <= _LAB_CLASSES
    name = name or ("lab" if small and layout in _LAB_LAYOUTS else "best")
    recipe = lab_recipe(len(samples)) if name == "lab" else RECIPES[name]
    return recipe.changed(_TOY if layout == "toy" else {})


def _with_settings(recipe: Recipe, args: argparse.Namespace) -> Recipe:
    recipe = recipe.changed(dict(args.set))
    backbone = args.backbone or recipe.backbone
    return replace(
        recipe, backbone=str(Path(backbone).resolve()) if Path(backbone).is_dir() else backbone
    )


def _require_unused(folder: Path) -> None:
    """A run that failed before its first checkpoint has nothing to lose."""
    if {path.name for path in folder.glob("[!.]*")} - {
        "run.json",
        "pictures.json",
        "annotations.png",
        "annotations.txt",
    }:
        raise ValueError(
            f"{folder} is not empty. Choose another --out, or add --resume to go on with a run."
        )
    if any(folder.glob("[!.]*")):
        Run.open(folder)  # refuses another program's files


def _new_run(args: argparse.Namespace, folder: Path) -> tuple[Run, Dataset]:
    _require_unused(folder)
    name = args.dataset or "toy"
    if name == "toy" and args.data:
        raise ValueError("--data needs --dataset, to say which layout the folder has")
    _with_settings(RECIPES[args.recipe or "best"], args)  # refuses a wrong one at once
    dataset = load_dataset(name, args.data)
    recipe = _with_settings(_named_recipe(args.recipe, name, dataset.train), args)
    data = str(args.data.resolve()) if args.data else None
    cropped = any(sample.box for sample in dataset.train)
    return Run(folder, recipe, name, data, args.seed or 0, dataset.nodes, cropped), dataset


def _resumed_run(args: argparse.Namespace, folder: Path) -> tuple[Run, Dataset]:
    """Only the data's place and the device may differ from the first time."""
    run = Run.open(folder)
    named = _named_recipe(args.recipe, run.dataset, []) if args.recipe else run.recipe
    if args.recipe == "lab":  # whose length followed from the data as it was then
        named = replace(named, views=run.recipe.views, epochs=run.recipe.epochs)
    recipe = _with_settings(named, args)
    asked = {"network": recipe.network, **vars(recipe), "dataset": args.dataset, "seed": args.seed}
    stored = {"network": run.recipe.network, **vars(run.recipe), **vars(run)}
    for name, value in asked.items():
        if value not in (None, stored[name]):
            raise ValueError(f"{folder} was started with {name} {stored[name]}, not {value}")
    dataset = migration.dataset(run.load_dataset(args.data), run.nodes)
    if dataset.nodes != run.nodes:
        counts = f"{folder} has {run.nodes} universe nodes, the data {dataset.nodes}"
        raise ValueError(f"{counts}; if the data's keypoints have changed, train a new run")
    return replace(run, data=str(args.data.resolve())) if args.data else run, dataset


@contextmanager
def _locked(run: Run, team: "Team") -> Iterator[None]:
    try:
        with FileLock(run.folder / ".lock", timeout=0) if team.rank == 0 else nullcontext():
            yield
    except Timeout:
        raise ValueError(f"another process is training in {run.folder}") from None
    except KeyboardInterrupt:
        advice = f"To go on: python -m ugm.train --out {shlex.quote(str(run.folder))} --resume"
        raise KeyboardInterrupt(advice) from None


def _train(run: Run, dataset: Dataset, resumed: bool, device: "torch.device", team: "Team") -> None:
    from ..model.backbone import Backbone
    from ..training.trainer import train

    backbone = Backbone.of(run.recipe)
    run.folder.mkdir(parents=True, exist_ok=True)
    with _locked(run, team):
        if team.rank == 0:
            if not resumed:
                _require_unused(run.folder)  # again, now that nobody else can write
                run.pictures().unlink(missing_ok=True)
            remove_partial_files(run.folder, older_than=-math.inf)
            run.save()
            run.record(dataset.train, dataset.test)
            show(dataset, run.folder / "annotations")
        train(run, backbone, dataset.train, device, team)


def _update(run: Run, dataset: Dataset, device: "torch.device") -> None:
    """A finished run learns the pictures that are new or corrected."""
    from ..training.priors import add_missing_priors
    from ..training.updating import for_update, store, updated
    from ..weights import read_heads

    heads = read_heads(run, device)
    if not (record := Record.read(run.pictures())):
        add_missing_priors(run, heads[0], dataset.train)
        cause = f"{run.folder} has no record of its pictures, so it learns none that are new"
        return print(f"{cause}. For those, train a new run.")
    dataset = for_update(run, heads, dataset, record)
    if not (new := record.changed(dataset.train)):
        print(summary(dataset))
        return print("No picture to train on is new or corrected, so the run stays as it is.")
    show(dataset, run.folder / "new-annotations", new)
    print(f"Learning what is new or corrected: {amount(new)}.", flush=True)
    kept = store(run, updated(heads[0], dataset.train, new, run.seed), dataset, record)
    run.save()  # the data may have moved
    print(f"The run as it was before is kept in {kept}.")


def main(arguments: Sequence[str] | None = None) -> None:
    args = _parser().parse_args(arguments)
    folder = args.out or Path("runs", args.dataset or "toy")
    resumed = args.resume and (folder / "run.json").exists()
    run, dataset = (_resumed_run if resumed else _new_run)(args, folder)
    if not dataset.train:
        raise ValueError("the data set has no training images")
    from ..devices import joined, pick_device

    device = pick_device(args.device)
    with joined(device) as team:
        finished = run.model.exists()
        team.wait()  # all have seen the folder as it was
        if not finished:
            _train(run, dataset, resumed, device, team)
        elif team.rank == 0:
            with _locked(run, team):
                _update(run, dataset, device)
        if team.rank == 0:
            named = shlex.quote(str(folder))
            print(f"The run is complete. To score it: python -m ugm.evaluate {named}")
            if run.recipe.heat_maps:
                print(
                    f"To place its keypoints on new pictures: python -m ugm.locate {named} FOLDER"
                )
