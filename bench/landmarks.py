"""Measures what a laboratory needs: placed landmarks, any pose, audits, and no training."""

import argparse
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import normalize

import ugm
from ugm.cli.common import run_command, setting
from ugm.data import load_dataset
from ugm.data.frames import box_around, clipped, plain_view
from ugm.data.samples import Dataset, Sample, by_category
from ugm.devices import Team, pick_device
from ugm.evaluation.placing import Check
from ugm.evaluation.protocol import SETTINGS, Setting, score
from ugm.evaluation.scoring import draw_pairs
from ugm.evaluation.suspects import suspects
from ugm.model.backbone import Backbone, interpolate
from ugm.recipe import RECIPES, Recipe, lab_recipe
from ugm.runs import Run
from ugm.training.folds import judges
from ugm.training.trainer import train

from .placing import POSES, figures, placing_rows
from .tables import markdown

Rows = Iterator[tuple[str, str]]
_PCK = 0.05, 0.1  # of the longer side of the box, or of the annotated points if there is none


def _trained(args: argparse.Namespace, training: list[Sample], recipe: Recipe) -> ugm.Matcher:
    """The run is trained unless it is there."""
    recipe, data = recipe.changed(dict(args.set)), args.data and str(args.data.resolve())
    nodes, cropped = Dataset(training, []).nodes, any(sample.box for sample in training)
    run = Run(args.run, recipe, args.dataset, data, 0, nodes, cropped)
    if not run.model.exists():
        run.save()
        run.record(training, [])
        train(run, Backbone.of(recipe), training, pick_device(None), Team())
    return ugm.load(run.folder)


def _split(args: argparse.Namespace) -> tuple[ugm.Matcher, list[Sample], list[Sample]]:
    """Every third picture trains, or those of the data's own split."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # half of the mouse's frames are absent
        dataset = load_dataset(args.dataset, args.data)
    samples = sorted(dataset.train + dataset.test, key=lambda sample: sample.image)
    chosen = {sample.image for sample in dataset.train}
    if args.split is not None:
        chosen = set(sorted({sample.image for sample in samples})[args.split :: 3])
    if args.boxes:
        samples = [replace(s, box=box_around(s.points, ugm.read_image(s.image))) for s in samples]
    training, tested = ([s for s in samples if (s.image in chosen) == own] for own in (True, False))
    if args.more:
        more = load_dataset(args.dataset, args.more)
        tested += [replace(s, category=training[0].category) for s in more.train + more.test]
    return _trained(args, training, lab_recipe(len(training))), training, tested


def place(args: argparse.Namespace) -> Rows:
    """Whole test pictures, with no box."""
    matcher, _, tested = _split(args)
    return placing_rows(matcher, tested, args.poses, args.count)


def audit(args: argparse.Namespace) -> Rows:
    """All the pictures, as they are annotated."""
    matcher, training, tested = _split(args)
    start = time.process_time()
    ranked = suspects(matcher, training + tested, judges(matcher, training, 4))
    accused = sum(each.accused for each in ranked)
    yield "accused as annotated", f"{accused} of {len(ranked)}; top doubt {ranked[0].doubt:.1f}"
    yield "time", f"{time.process_time() - start:.0f} s of CPU"


def pck(args: argparse.Namespace) -> Rows:
    """Beside the cell whose features are nearest to any training object's at that keypoint.
    A keypoint that is left out counts as a miss."""
    dataset = load_dataset(args.dataset, args.data)
    groups = list(by_category(dataset.train).items())
    classes = dict(groups[:: -(-len(groups) // (args.classes or len(groups)))])
    training = [sample for known in classes.values() for sample in known]
    matcher = _trained(args, training, RECIPES["best"])
    backbone = matcher.heads[0].backbone

    def features(sample: Sample) -> tuple[torch.Tensor, torch.Tensor]:
        image, positions = plain_view(sample, backbone.size)
        cells = torch.cat([normalize(m.float(), dim=3) for m in backbone.see([image])], 3).cpu()
        return cells[0], normalize(interpolate(cells, torch.tensor(positions[None]).float())[0])

    errors: dict[str, list[float]] = defaultdict(list)
    check = Check()
    for name, known in classes.items():
        group = by_category(dataset.test)[name]
        rows = torch.cat([features(s)[1] for s in known])
        ids = np.concatenate([s.ids for s in known])
        for sample in group[: args.count]:
            image, (cells, _) = ugm.read_image(sample.image), features(sample)
            likeness = (rows @ cells.flatten(0, 1).T).numpy()
            best = [likeness[ids == k].max(0, initial=-2).argmax() for k in sample.ids]
            box, side = np.array(clipped(sample.box, image.size)), len(cells)
            nearest = box[:2] + (np.c_[np.divmod(best, side)[::-1]] + 0.5) / side * box[2:]
            placed = {"nearest neighbours": nearest}
            for method, matcher.any_pose in ("locate --upright", False), ("locate", True):
                found = matcher.locate(image, sample.box, category=name)
                placed[method] = np.r_[found.points, np.full((dataset.nodes, 2), np.nan)][
                    sample.ids
                ]
            check.add(matcher, [sample], [found])
            size = max(sample.box[2:] if sample.box else np.ptp(sample.points, axis=0))
            for method, points in placed.items():
                errors[method] += [*(np.linalg.norm(points - sample.points, axis=1) / size)]
    for method, own in errors.items():
        shares = (f"PCK@{a} {100 * np.mean(np.array(own) <= a):.1f}" for a in _PCK)
        yield method, f"{', '.join(shares)}; {100 * np.isnan(own).mean():.1f}% left out"
    yield "locate, in pixels", figures(check)


def untrained(args: argparse.Namespace) -> Rows:
    """F1 under the protocol of `ugm.evaluate`."""
    matcher, settings = ugm.load(), {"clean": Setting(), **SETTINGS}
    scores: dict[str, list[float]] = {name: [] for name in settings}
    for group in by_category(load_dataset(args.dataset, args.data).test).values():
        images = {sample: ugm.read_image(sample.image) for sample in group}
        for name, chosen in settings.items():
            shown, labelings = list(draw_pairs(group, chosen, args.count or 100, seed=0)), []
            for pair in zip(shown[::2], shown[1::2], strict=True):
                inputs, boxes = [], []
                for each in pair:
                    image = images[each.sample]
                    boxes.append(each.sample.box)
                    corner, sides = np.reshape(clipped(each.sample.box, image.size), (2, 2))
                    inputs += [
                        image,
                        corner + sides * each.positions((each.sample.points - corner) / sides),
                    ]
                match = matcher.match(*inputs, box1=boxes[0], box2=boxes[1])
                labelings += [match.universe1, match.universe2]
            scores[name].append(score([each.truth for each in shown], labelings).f1)
    for name, own in scores.items():
        yield name, f"F1 {np.mean(own):.1f}"


def main() -> None:
    studies = {study.__name__: study for study in (place, audit, pck, untrained)}
    parser = argparse.ArgumentParser("python -m bench.landmarks", description=__doc__)
    add = parser.add_argument
    add("study", choices=studies)
    add("run", type=Path, nargs="?", metavar="RUN", help="it is trained unless it is there")
    add("--dataset", default="willow")
    add("--data", type=Path, metavar="DIR")
    add("--split", type=int, choices=range(3), help="every third picture trains, from this")
    add("--more", type=Path, metavar="DIR", help="further annotated pictures to test on")
    add("--boxes", action="store_true", help="train on boxes around the keypoints, as YOLO has")
    add("--set", type=setting, nargs="+", default=[], metavar="NAME=VALUE")
    add("--poses", nargs="+", choices=POSES, default=list(POSES))
    add("--count", type=int, metavar="N", help="the most test pictures, or pairs, per class")
    add("--classes", type=int, metavar="N", help="pck: this many, evenly spread, instead of all")
    args = parser.parse_args()
    if args.study != "untrained" and not args.run:
        parser.error(f"{args.study} needs RUN")
    if args.study in ("place", "audit") and not args.data:
        parser.error(f"{args.study} needs --dataset and --data")
    print(markdown([args.study, "measured"], [list(row) for row in studies[args.study](args)]))


if __name__ == "__main__":
    run_command(main)
