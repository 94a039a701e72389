"""Matches the keypoints of two images with a trained run."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.points import read_points
from ..io.images import as_image
from ..runs import Run
from .common import open_matcher, picture_path

if TYPE_CHECKING:
    from ..matcher import Match


def describe(match: "Match") -> str:
    lines = [
        f"{i} -> {j}  (universe node {match.universe1[i]}, confidence {match.confidence[i]:.2f})"
        for i, j in enumerate(match.labels)
        if j >= 0
    ]
    lines.insert(0, f"{len(lines)} matches, with points counted from 0:")
    shared = set(match.universe1) & set(match.universe2)
    for number, nodes in (1, match.universe1), (2, match.universe2):
        alone = [str(k) for k, node in enumerate(nodes) if node >= 0 and node not in shared]
        outliers = [str(k) for k, node in enumerate(nodes) if node < 0]
        unmatched, rejected = ", ".join(alone) or "none", ", ".join(outliers) or "none"
        lines.append(f"image {number}: unmatched {unmatched}; rejected {rejected}")
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m ugm.match", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    for k in "12":
        add(f"image{k}", type=Path, metavar=f"IMAGE{k}")
        add(
            f"points{k}",
            type=Path,
            metavar=f"POINTS{k}",
            help="x and y in pixels: CSV, JSON or .npy",
        )
        add(
            f"--box{k}", type=float, nargs=4, metavar=("X", "Y", "W", "H"), help="around the object"
        )
    add("--plot", type=picture_path, metavar="OUT.png", help="draw the match")
    add("--json", action="store_true")
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    inputs = (
        as_image(args.image1),
        read_points(args.points1),
        as_image(args.image2),
        read_points(args.points2),
    )
    match = open_matcher(Run.open(args.run), args.device).match(
        *inputs, box1=args.box1, box2=args.box2
    )
    fields = {name: values.tolist() for name, values in vars(match).items()}
    print(json.dumps(fields) if args.json else describe(match))
    if args.plot:
        from ..evaluation.drawing import draw

        draw(*inputs, match, args.plot)
