"""Runs the matcher's studies on a data set, and writes their tables and plots."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from ugm.cli.common import natural_number, run_command, setting
from ugm.data import LOADERS, load_dataset
from ugm.devices import pick_device
from ugm.recipe import RECIPES

from .. import matcher
from .ablations import ablations, outliers
from .extensions import new_classes, pairwise
from .lab import Lab
from .paper import claims, departures, reproduction
from .sensitivity import energies, sensitivity
from .splits import few_shot, seeds, split


def _of_best(measure: Callable[..., str]) -> Callable[[Lab], str]:
    return lambda lab: measure(lab.trained("best", lab.best), lab.data.test, lab.out)


_STUDIES = {
    m.__name__: _of_best(m) for m in (matcher.scores, matcher.confidence, matcher.audit)
} | {
    study.__name__: study
    for study in (
        seeds,
        split,
        reproduction,
        claims,
        departures,
        ablations,
        outliers,
        sensitivity,
        energies,
        few_shot,
        new_classes,
        pairwise,
    )
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m bench.studies", description=__doc__)
    add = parser.add_argument
    add("--dataset", type=str.lower, choices=LOADERS, default="willow")
    add("--data", type=Path, metavar="DIR")
    add("--only", nargs="+", choices=_STUDIES, default=list(_STUDIES))
    add("--set", type=setting, nargs="+", default=[], metavar="NAME=VALUE", help="change recipes")
    add("--pairs", type=natural_number, default=200, metavar="N", help="per class (default: 200)")
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    add("--device", metavar="D")
    args = parser.parse_args(arguments)
    best, paper = (RECIPES[name].changed(dict(args.set)) for name in ("best", "paper"))
    data, out = load_dataset(args.dataset, args.data), args.out / args.dataset
    lab = Lab(args.dataset, data, out, best, paper, pick_device(args.device), args.pairs)
    lab.out.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        text = _STUDIES[name](lab)
        (lab.out / f"{name}.md").write_text(text + "\n", "utf-8")
        print(f"\n## {name}\n\n{text}\n", flush=True)


if __name__ == "__main__":
    run_command(main)
