"""Markdown tables of runs."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median

from .runs import Run

CAVEAT = (
    "This project's hotel, house, car, motor and caltech files are regenerated from the original "
    "images' points, not the makers' own files. worms-like and pairs-like are other animals under "
    "another cost model: they are not the published worms and pairs."
)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"([|<\[`*\\])", r"\\\1", cell) for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def grouped(runs: Iterable[Run]) -> dict[str, dict[str, list[Run]]]:
    """By family, then by solver."""
    groups: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        groups[run.family][run.solver].append(run)
    return groups


def duration(seconds: float) -> str:
    if seconds < 0.9995e-4:
        return f"{seconds * 1e6:.3g} us"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _table(runs: Sequence[Run], cell: Callable[[list[Run]], str]) -> str:
    solvers = list(dict.fromkeys(run.solver for run in runs))
    rows = [
        [family, *(cell(group[solver]) if solver in group else "" for solver in solvers)]
        for family, group in grouped(runs).items()
    ]
    return markdown(["family", *solvers], rows)


def means(runs: Sequence[Run]) -> str:
    """The layout of Swoboda et al. 2017."""

    def cell(group: list[Run]) -> str:
        bound = fmean(run.answer.lower_bound for run in group)
        energy, seconds = fmean(r.energy for r in group), fmean(r.answer.seconds for r in group)
        return f"{'none' if math.isnan(bound) else f'{bound:.2f}'} / {energy:.2f} / {seconds:.3g}"

    return f"Mean lower bound / energy / seconds:\n\n{_table(runs, cell)}"


def counts(runs: Sequence[Run]) -> str:
    def cell(group: list[Run]) -> str:
        known = [run for run in group if not math.isnan(run.reference)]
        reached = sum(run.reaches_reference for run in known) if known else "?"
        proven = sum(run.answer.proven for run in group)
        time = duration(median(run.answer.seconds for run in group))
        return f"{reached} / {proven} / {len(group)}, {time}"

    title = "Instances at the reference value / proven optimal / run, and the median time"
    return f"{title}:\n\n{_table(runs, cell)}"
