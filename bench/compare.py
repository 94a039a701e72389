"""Sets two result files of bench.figures side by side."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from .results import Result, read
from .tables import markdown


def rows(old: Sequence[Result], new: Sequence[Result]) -> Iterator[list[str]]:
    """One for each figure that either side has."""
    sides = [{(each.measurement, each.name): each for each in side} for side in (old, new)]
    for key in sides[1] | sides[0]:
        before, after = (side.get(key) for side in sides)
        ratio = ""
        if before and after and before.value and before.unit == after.unit:
            ratio = f"{after.value / before.value:.2f}"
        yield [*key, *(each.shown() if each else "" for each in (before, after)), ratio]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m bench.compare", description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    args = parser.parse_args(arguments)
    try:
        sides = {"old": read(args.old), "new": read(args.new)}
    except (ValueError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    print(markdown(["measurement", "figure", *sides, "new / old"], rows(*sides.values())), "\n")
    for side, results in sides.items():
        for commit, machine in dict.fromkeys((each.commit, each.machine) for each in results):
            print(f"{side}: commit {commit} on {machine}")


if __name__ == "__main__":
    main()
