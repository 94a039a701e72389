"""Scores a run on its data set's test images."""

import argparse
import json
import re
from collections.abc import Sequence
from pathlib import Path

from ..data.samples import by_category
from ..evaluation.protocol import Scores, Setting, mean_of
from ..runs import Run
from .common import add_data_options, natural_number, open_matcher, picture_path


def _outliers(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    if not found or not (low := int(found[1])) <= (high := int(found[2] or low)) <= 500:
        raise argparse.ArgumentTypeError(f"{text!r} is not N or LOW-HIGH, from 0 to 500")
    return low, high


def _table(classes: dict[str, Scores]) -> str:
    width = max(5, *map(len, classes))
    lines = [f"{'class':{width}}  precision     recall         F1  pooled F1"]
    for name, scores in [*classes.items(), ("mean", mean_of(classes))]:
        lines.append(f"{name:{width}}" + "".join(f"{value:11.1f}" for value in scores))
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m ugm.evaluate", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add_data_options(parser)
    add("--occlusion", action="store_true", help="drop 0 to 6 points from each image")
    add(
        "--outliers",
        type=_outliers,
        default=(0, 0),
        metavar="N|LOW-HIGH",
        help="add random points to each image",
    )
    add("--pairs", type=natural_number, default=200, metavar="N", help="per class (default: 200)")
    add("--seed", type=natural_number, default=0, help="for drawing the pairs")
    add("--plot", type=picture_path, metavar="OUT.png", help="draw the first pair")
    add("--json", action="store_true")
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    if not 1 <= args.pairs <= 10_000:
        parser.error("--pairs must be from 1 to 10000")
    run = Run.open(args.run)
    setting = Setting(args.occlusion, args.outliers)
    objects = run.load_dataset(args.data, args.dataset).test
    matcher = open_matcher(run, args.device)
    from ..evaluation.drawing import draw_first_pair
    from ..evaluation.scoring import evaluate

    (classes,) = evaluate(matcher, objects, [setting], args.pairs, args.seed)
    if args.json:
        rows = {name: scores._asdict() for name, scores in classes.items()}
        print(json.dumps({**mean_of(classes)._asdict(), "classes": rows}))
    else:
        print(_table(classes))
    if args.plot:
        draw_first_pair(
            matcher, by_category(objects)[next(iter(classes))], setting, args.seed, args.plot
        )
