"""Lists the keypoints of a data set that are most likely misplaced or swapped."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from ..runs import Run
from .common import add_data_options, natural_number, open_matcher, picture_path


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m ugm.audit", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add_data_options(parser)
    add(
        "--top", type=natural_number, default=20, metavar="N", help="how many to list (default: 20)"
    )
    add("--plot", type=picture_path, metavar="OUT.png", help="draw them, up to 40")
    add("--json", action="store_true", help="print one JSON object per keypoint")
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    run = Run.open(args.run)
    dataset = run.load_dataset(args.data, args.dataset)
    matcher = open_matcher(run, args.device)
    from ..evaluation.drawing import draw_suspects
    from ..evaluation.suspects import suspects

    found = suspects(matcher, dataset.train + dataset.test)[: args.top]
    for rank, each in enumerate(found, 1):
        x, y = each.sample.points[each.index].tolist()
        fields = {"image": str(each.sample.image), "keypoint": each.keypoint, "x": x, "y": y}
        fields |= {"doubt": each.doubt, "seen_as": each.seen_as, "swapped": each.swapped}
        place = f"{each.sample.image}  keypoint {each.keypoint} at ({x:.0f}, {y:.0f})"
        line = f"{rank:3}  doubt {each.doubt:5.1f}  {place}: {each.verdict}"
        print(json.dumps(fields) if args.json else line)
    if args.plot and found:
        draw_suspects(found[:40], args.plot)
