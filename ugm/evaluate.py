"""Scores a run on its data set's test images."""

import argparse
import json
import re
from collections.abc import Sequence
from pathlib import Path

from .commands import add_data_options, natural_number, picture_path, run_command
from .data.samples import Sample, by_category
from .drawing import draw
from .frames import plain_view
from .matcher import Matcher, load
from .protocol import Scores, Setting
from .scoring import draw_pairs, evaluate, match_pairs, mean_of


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


def _draw_first(
    matcher: Matcher, objects: list[Sample], setting: Setting, seed: int, path: Path
) -> None:
    """As the model sees them: cropped and square."""
    shown, size = list(draw_pairs(objects, setting, 1, seed)), matcher.heads[0].backbone.size
    (image1, first), (image2, second) = (plain_view(each.sample, size) for each in shown)
    points1, points2 = shown[0].positions(first) * size, shown[1].positions(second) * size
    draw(image1, points1, image2, points2, match_pairs(matcher, shown)[0], path)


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
    matcher = load(args.run, args.device)
    setting = Setting(args.occlusion, args.outliers)
    objects = matcher.run.load_dataset(args.data, args.dataset).test
    (classes,) = evaluate(matcher, objects, [setting], args.pairs, args.seed)
    if args.json:
        rows = {name: scores._asdict() for name, scores in classes.items()}
        print(json.dumps({**mean_of(classes)._asdict(), "classes": rows}))
    else:
        print(_table(classes))
    if args.plot:
        _draw_first(
            matcher, by_category(objects)[next(iter(classes))], setting, args.seed, args.plot
        )


if __name__ == "__main__":
    run_command(main)
