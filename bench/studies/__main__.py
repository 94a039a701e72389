"""Runs the matcher's studies on a data set, and writes their tables."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ugm.cli.common import positive_number, run_command, setting
from ugm.data import LOADERS, load_dataset
from ugm.devices import pick_device
from ugm.recipe import RECIPES

from .ablations import ablations, paper, paper_ablations, scores
from .adding import new_classes
from .lab import Lab

_STUDIES = {s.__name__: s for s in (scores, ablations, new_classes, paper, paper_ablations)}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m bench.studies", description=__doc__)
    add = parser.add_argument
    add("--dataset", type=str.lower, choices=LOADERS, default="willow")
    add("--data", type=Path, metavar="DIR")
    add("--only", nargs="+", choices=_STUDIES, default=list(_STUDIES))
    add("--set", type=setting, nargs="+", default=[], metavar="NAME=VALUE", help="change recipes")
    add("--pairs", type=positive_number, default=200, metavar="N", help="per class (default: 200)")
    add("--seeds", type=positive_number, default=1, metavar="N", help="of scores (default: 1)")
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    best, published = (RECIPES[name].changed(dict(args.set)) for name in ("best", "paper"))
    data, out = load_dataset(args.dataset, args.data), args.out / args.dataset
    device = pick_device(args.device)
    lab = Lab(args.dataset, data, out, best, published, device, args.pairs, args.seeds)
    lab.out.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        text = _STUDIES[name](lab)
        (lab.out / f"{name}.md").write_text(text + "\n", "utf-8")
        print(f"\n## {name}\n\n{text}\n", flush=True)


if __name__ == "__main__":
    run_command(main)
