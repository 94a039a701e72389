"""Compares solvers on families of instances, and writes a CSV, tables and plots."""

import argparse
import sys
from pathlib import Path

from . import plots, tables
from .runs import Collection, Run, write_csv
from .solvers import SOLVERS, installed


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="one folder per family (default: generate some)")
    add("--families", nargs="+", metavar="NAME", help="default: all")
    add("--solvers", nargs="+", choices=SOLVERS, help="default: all that are installed")
    add("--time-limit", type=float, default=10, metavar="S", help="per instance (default: 10)")
    add("--sample", type=int, metavar="N", help="run only N instances of each family")
    add("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    args = parser.parse_args()
    if not 0 < args.time_limit < 1e6 or (args.sample is not None and args.sample < 1):
        parser.error("--time-limit and --sample must be positive and finite")
    solvers = args.solvers or list(filter(installed, SOLVERS))
    if missing := [solver for solver in solvers if not installed(solver)]:
        parser.error(f"not installed: {', '.join(missing)}; run pip install '.[peers]'")

    runs: list[Run] = []
    status = 0
    try:
        collection = Collection(args.data)
        families = args.families or list(collection.sources)
        for family in families:
            collection.sample(family)  # a wrong name shows before the long wait
        args.out.mkdir(parents=True, exist_ok=True)
        for family in families:
            for run in collection.run(family, solvers, args.time_limit, args.sample):
                runs.append(run)  # one by one, so that an interruption keeps them
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 130
    if runs:
        report(runs, args.out, generated=args.data is None)
    for run in runs:
        if run.false_bound:
            print(f"{run.solver}'s bound on {run.instance} is too high", file=sys.stderr)
            status = status or int(run.answer.history is not None)  # only our own fail the run
    return status


def report(runs: list[Run], out: Path, generated: bool) -> None:
    note = "The instances are generated." if generated else tables.CAVEAT
    text = "\n\n".join([tables.means(runs), tables.counts(runs), note])
    write_csv(runs, out / "runs.csv")
    (out / "tables.md").write_text(text + "\n", encoding="utf-8")
    plots.gaps(runs, out / "gaps.png")
    plots.proven(runs, out / "proven.png")
    print(f"{text}\n\nWrote the runs, tables and plots to {out}")


if __name__ == "__main__":
    sys.exit(main())
