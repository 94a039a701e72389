"""Matches the keypoints of two images, with a trained run or without one."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.points import read_points
from ..io.images import as_image
from .common import picture_path

if TYPE_CHECKING:
    from ..pairing import Match


def describe(match: "Match", trained: bool = True) -> str:
    def notes(i: int) -> str:
        node = match.universe1[i]
        name = f"keypoint {match.names[node]}, " if match.names else ""
        return f"{name}universe node {node}, " * trained + f"confidence {match.confidence[i]:.2f}"

    lines = [f"{i} -> {j}  ({notes(i)})" for i, j in enumerate(match.labels) if j >= 0]
    lines.insert(0, f"{len(lines)} matches, with points counted from 0:")
    shared = set(match.universe1) & set(match.universe2)
    for number, nodes in (1, match.universe1), (2, match.universe2):
        alone = [str(k) for k, node in enumerate(nodes) if node >= 0 and node not in shared]
        outliers = [str(k) for k, node in enumerate(nodes) if node < 0]
        unmatched, rejected = ", ".join(alone) or "none", ", ".join(outliers) or "none"
        lines.append(f"image {number}: unmatched {unmatched}" + f"; rejected {rejected}" * trained)
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m ugm.match", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, nargs="?", metavar="RUN", help="default: match without training")
    for k in "12":
        add(f"image{k}", type=Path, metavar=f"IMAGE{k}")
        add(f"points{k}", type=Path, metavar=f"POINTS{k}", help="CSV, JSON, TPS, .pts or .npy")
        add(
            f"--box{k}", type=float, nargs=4, metavar=("X", "Y", "W", "H"), help="around the object"
        )
    add("--plot", type=picture_path, metavar="OUT.png", help="draw the match")
    add("--json", action="store_true")
    add("--upright", action="store_true", help="a run never looks for a turned or mirrored object")
    add("--backbone", metavar="NAME", help="without RUN: on the Hugging Face hub, or a folder")
    add("--device", metavar="D")
    args = parser.parse_intermixed_args(arguments)
    if args.image1.is_dir():
        parser.error(f"{args.image1} is a folder; a run must be followed by four files")
    if args.plot and args.plot.resolve() in (args.image1.resolve(), args.image2.resolve()):
        parser.error(f"--plot would replace the picture {args.plot}")
    image1, image2 = as_image(args.image1), as_image(args.image2)
    points = read_points(args.points1, args.image1), read_points(args.points2, args.image2)
    inputs = image1, points[0], image2, points[1]
    from ..matcher import load

    matcher = load(args.run, args.device, backbone=args.backbone, any_pose=not args.upright)
    match = matcher.match(*inputs, box1=args.box1, box2=args.box2)
    fields = {name: np.array(values).tolist() for name, values in vars(match).items()}
    print(json.dumps(fields) if args.json else describe(match, args.run is not None))
    if args.plot:
        from ..evaluation.drawing import draw

        draw(*inputs, match, args.plot)
