"""Lists the keypoints of a data set that are most likely misplaced or swapped."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from ..runs import Run
from .common import add_data_options, natural_number, open_matcher, picture_path

_FOLDS, _LISTED = 4, 20


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m ugm.audit", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add_data_options(parser)
    add("--top", type=natural_number, metavar="N", help="list this many, accused or not")
    add(
        "--folds",
        type=natural_number,
        metavar="N",
        help="train N small models to judge the training images (default: 4; 0 with other --data)",
    )
    add("--plot", type=picture_path, metavar="OUT.png", help="draw them, up to 40")
    add("--json", action="store_true", help="print one JSON object per keypoint")
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    if args.folds == 1 or (args.folds or 0) > 20:
        parser.error("--folds must be 0, or from 2 to 20")
    run = Run.open(args.run)
    dataset = run.load_dataset(args.data, args.dataset)
    matcher = open_matcher(run, args.device)
    from ..evaluation.drawing import draw_suspects
    from ..evaluation.suspects import suspects
    from ..training.folds import judges

    own_data = args.data is None or str(args.data.resolve()) == run.data
    folds = _FOLDS * (own_data and args.dataset in (None, run.dataset))
    folds = folds if args.folds is None else args.folds
    names = {category: matcher.names(category) for category in matcher.classes}
    train, test = (
        [sample.numbered_as(names.get(sample.category, ())) for sample in part]
        for part in (dataset.train, dataset.test)
    )
    ranked = suspects(matcher, train + test, judges(matcher, train, folds))
    accused = [each for each in ranked if each.accused]
    found = accused[:_LISTED] if args.top is None else ranked[: args.top]
    for rank, each in enumerate(found, 1):
        (x, y), name = each.sample.points[each.index].tolist(), each.name(each.keypoint)
        fields = {"image": str(each.sample.image), "keypoint": each.keypoint, "x": x, "y": y}
        fields |= {"doubt": each.doubt, "seen_as": each.seen_as, "swapped": each.swapped}
        fields |= {"name": name, "accused": each.accused, "verdict": each.verdict}
        place = f"{each.sample.image}  keypoint {name} at ({x:.0f}, {y:.0f})"
        line = f"{rank:3}  doubt {each.doubt:5.1f}  {place}: {each.verdict}"
        print(json.dumps(fields) if args.json else line)
    rest = f" To list all of them, add --top {len(accused)}." if len(found) < len(accused) else ""
    count = sum(len(sample.ids) for sample in dataset.train + dataset.test)
    print(f"{len(accused)} of {count} keypoints are accused.{rest}", file=sys.stderr)
    if args.plot:
        draw_suspects(found[:40] or ranked[:5], args.plot)
