"""Measures what a laboratory needs: placed landmarks, any pose, audits, and no training."""

import argparse
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import normalize

import ugm
from ugm.cli.common import run_command, setting
from ugm.data import load_dataset
from ugm.data.frames import box_around, clipped, plain_view
from ugm.data.landmarks import Ids, Points
from ugm.data.samples import Dataset, Sample, by_category
from ugm.devices import Team, pick_device
from ugm.evaluation.protocol import SETTINGS, Setting, score
from ugm.evaluation.scoring import draw_pairs
from ugm.evaluation.suspects import suspects
from ugm.model.backbone import Backbone, interpolate
from ugm.model.landmarks.shapes import Pose, places_of, points_of
from ugm.recipe import RECIPES
from ugm.runs import Run
from ugm.training.folds import judges
from ugm.training.trainer import train

from .tables import markdown

Rows = Iterator[tuple[str, str]]
_PCK = 0.05, 0.1  # of the longer side of the box, or of the annotated points if there is none


def _trained(args: argparse.Namespace, training: list[Sample]) -> ugm.Matcher:
    """The run is trained unless it is there."""
    recipe, data = RECIPES["best"].changed(dict(args.set)), args.data and str(args.data.resolve())
    nodes, cropped = Dataset(training, []).nodes, any(sample.box for sample in training)
    run = Run(args.run, recipe, args.dataset, data, 0, nodes, cropped)
    if not run.model.exists():
        run.save()
        train(run, Backbone.of(recipe), training, pick_device(None), Team())
    return ugm.load(run.folder)


def _split(args: argparse.Namespace) -> tuple[ugm.Matcher, list[Sample], list[Sample]]:
    """Every third picture trains."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # half of the mouse's frames are absent
        dataset = load_dataset(args.dataset, args.data)
    samples = sorted(dataset.train + dataset.test, key=lambda sample: sample.image)
    if args.boxes:
        samples = [replace(s, box=box_around(s.points, ugm.read_image(s.image))) for s in samples]
    training = samples[args.split :: 3]
    return _trained(args, training), training, [s for s in samples if s not in training]


def _posed(sample: Sample, degrees: float, mirrored: bool) -> tuple[Image.Image, Points, Ids]:
    """On a canvas that is enlarged to hold it, with black corners."""
    image = ugm.read_image(sample.image)
    turned = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if mirrored else image
    turned = turned.rotate(-degrees, Image.Resampling.BICUBIC, expand=True)
    pose = Pose(np.exp(1j * np.radians(degrees)), complex(*turned.size) / 2, mirrored)
    points = points_of(pose(places_of(sample.points) - complex(*image.size) / 2))
    ids = np.array(sample.mirror)[sample.ids] if mirrored and sample.mirror else sample.ids
    return turned, points, ids


def _placed(matcher: ugm.Matcher, objects: Sequence[tuple[Image.Image, Points, Ids]]) -> str:
    errors, right, seconds = [], [], 0.0
    for image, points, ids in objects:
        start = time.process_time()
        errors += [*np.linalg.norm(matcher.locate(image).points[ids] - points, axis=1)]
        seconds += time.process_time() - start
        right += [*(matcher.match_many([image], [points])[0] == ids)]
    return (
        f"mean {np.nanmean(errors):.3f} px, median {np.nanmedian(errors):.2f}, "
        f"worst {np.nanmax(errors):.1f}; {np.isnan(errors).sum()} of {len(errors)} left out; "
        f"{100 * np.mean(right):.1f}% of given points named; "
        f"{seconds / len(objects):.1f} s of CPU per picture"
    )


def place(args: argparse.Namespace) -> Rows:
    """The test pictures as they are, then turned all round the circle, every second mirrored."""
    matcher, _, tested = _split(args)
    tested = tested[: args.count]
    if "upright" in args.poses:
        objects = [_posed(sample, 0, False) for sample in tested]
        yield "upright", _placed(matcher, objects)
        yield "upright, with --upright", _placed(ugm.load(args.run, any_pose=False), objects)
    if "turned" in args.poses:
        angles = (np.arange(len(tested)) + 0.5) * 360 / len(tested)
        objects = [_posed(sample, angles[k], k % 2 == 1) for k, sample in enumerate(tested)]
        yield "turned and mirrored", _placed(matcher, objects)


def audit(args: argparse.Namespace) -> Rows:
    """All the pictures, as they are annotated."""
    matcher, training, tested = _split(args)
    start = time.process_time()
    ranked = suspects(matcher, training + tested, judges(matcher, training, 4))
    accused = sum(each.accused for each in ranked)
    yield "accused as annotated", f"{accused} of {len(ranked)}; top doubt {ranked[0].doubt:.1f}"
    yield "time", f"{time.process_time() - start:.0f} s of CPU"


def swaps(args: argparse.Namespace) -> Rows:
    """An audit with two random keypoints swapped in every second training picture, and then in
    the others. The folds' heads train on those errors."""
    matcher, training, _ = _split(args)
    rng, named, planted, false = np.random.default_rng(0), 0, 0, 0
    for first in 0, 1:
        samples, made = list(training), {}
        for k in range(first, len(samples), 2):
            ids, chosen = samples[k].ids.copy(), rng.permutation(len(samples[k].ids))[:2]
            ids[chosen] = ids[chosen[::-1]]
            samples[k] = replace(samples[k], subset=ids)
            made[samples[k]] = set(ids[chosen].tolist())
        found = [s for s in suspects(matcher, samples, judges(matcher, samples, 4)) if s.accused]
        hits = sum(s.swapped and {s.keypoint, s.seen_as} == made.get(s.sample) for s in found)
        named, planted, false = named + hits, planted + len(made), false + len(found) - hits
    yield "planted swaps named", f"{named} of {planted}, with {false} other accusations"


def pck(args: argparse.Namespace) -> Rows:
    """Beside the cell whose features are nearest to any training object's at that keypoint.
    A keypoint that is left out counts as a miss."""
    dataset = load_dataset(args.dataset, args.data)
    groups = list(by_category(dataset.train).items())
    classes = dict(groups[:: -(-len(groups) // (args.classes or len(groups)))])
    matcher = _trained(args, [sample for known in classes.values() for sample in known])
    backbone = matcher.heads[0].backbone

    def features(sample: Sample) -> tuple[torch.Tensor, torch.Tensor]:
        image, positions = plain_view(sample, backbone.size)
        cells = torch.cat([normalize(m.float(), dim=3) for m in backbone.see([image])], 3).cpu()
        return cells[0], normalize(interpolate(cells, torch.tensor(positions[None]).float())[0])

    errors: dict[str, list[float]] = defaultdict(list)
    hidden: list[bool] = []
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
                found = matcher.locate(image, sample.box, category=name).points
                placed[method] = np.r_[found, np.full((dataset.nodes, 2), np.nan)][sample.ids]
            hidden += [*np.isnan(found[np.setdiff1d(np.arange(len(found)), sample.ids), 0])]
            size = max(sample.box[2:] if sample.box else np.ptp(sample.points, axis=0))
            for method, points in placed.items():
                errors[method] += [*(np.linalg.norm(points - sample.points, axis=1) / size)]
    for method, own in errors.items():
        shares = (f"PCK@{a} {100 * np.mean(np.array(own) <= a):.1f}" for a in _PCK)
        yield method, f"{', '.join(shares)}; {100 * np.isnan(own).mean():.1f}% left out"
    if hidden:
        yield "hidden keypoints", f"{100 * np.mean(hidden):.1f}% left out"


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
    studies = {study.__name__: study for study in (place, audit, swaps, pck, untrained)}
    parser = argparse.ArgumentParser("python -m bench.landmarks", description=__doc__)
    add = parser.add_argument
    add("study", choices=studies)
    add("run", type=Path, nargs="?", metavar="RUN", help="it is trained unless it is there")
    add("--dataset", default="willow")
    add("--data", type=Path, metavar="DIR")
    add("--split", type=int, choices=range(3), default=0, help="the first picture that trains")
    add("--boxes", action="store_true", help="train on boxes around the keypoints, as YOLO has")
    add("--set", type=setting, nargs="+", default=[], metavar="NAME=VALUE")
    add("--poses", nargs="+", choices=["upright", "turned"], default=["upright", "turned"])
    add("--count", type=int, metavar="N", help="the most test pictures, or pairs, per class")
    add("--classes", type=int, metavar="N", help="pck: this many, evenly spread, instead of all")
    args = parser.parse_args()
    if args.study != "untrained" and not args.run:
        parser.error(f"{args.study} needs RUN")
    if args.study in ("place", "audit", "swaps") and not args.data:
        parser.error(f"{args.study} needs --dataset and --data")
    print(markdown([args.study, "measured"], [list(row) for row in studies[args.study](args)]))


if __name__ == "__main__":
    run_command(main)
