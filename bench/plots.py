"""Plots of runs, with one panel per family."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .instance import Reals
from .runs import Run
from .solvers import SOLVERS
from .tables import grouped

_COLOURS = {solver: f"C{k}" for k, solver in enumerate(SOLVERS)}
_Panel = Callable[[Axes, dict[str, list[Run]]], None]


def state_at(run: Run, times: Reals) -> Reals:
    """Rows of (lower bound, energy) at these times."""
    assert run.answer.history is not None
    history = np.r_[[[0, -np.inf, np.inf]], run.answer.history]
    return np.asarray(history[np.searchsorted(history[:, 0], times, "right") - 1, 1:])


def gaps(runs: Sequence[Run], path: Path) -> None:
    """For the solvers that report their progress."""

    def panel(axes: Axes, group: dict[str, list[Run]]) -> None:
        for solver, own in group.items():
            times = np.geomspace(1e-5, max(run.answer.seconds for run in own), 300)
            gap = np.mean([np.diff(state_at(run, times))[:, 0] for run in own], axis=0)
            gap = np.where(np.isfinite(gap), np.maximum(gap, 1e-6), np.nan)
            axes.loglog(times, gap, color=_COLOURS[solver], label=solver)

    runs = [run for run in runs if run.answer.history is not None]
    _draw(runs, panel, "mean of energy - lower bound", "", path)


def proven(runs: Sequence[Run], path: Path) -> None:
    def panel(axes: Axes, group: dict[str, list[Run]]) -> None:
        seconds = [run.answer.seconds for own in group.values() for run in own]
        start, end = 10 ** np.floor(np.log10(min(seconds))), max(seconds) * 1.5
        for solver, own in group.items():
            proves = any(not math.isnan(run.answer.lower_bound) for run in own)
            done = [r for r in own if (r.answer.proven if proves else r.reaches_reference)]
            times = [start, *sorted(run.answer.seconds for run in done), end]
            shares = np.r_[0 : len(done) + 1, len(done)] * 100 / len(own)
            style = "-" if proves else ":"
            axes.step(times, shares, style, where="post", color=_COLOURS[solver], label=solver)
        axes.set(xscale="log", ylim=(-3, 103))

    note = "Dotted: the solver gives no proof, so the line counts answers at the reference value."
    _draw(runs, panel, "instances proven optimal (%)", note, path)


def _draw(runs: Sequence[Run], panel: _Panel, quantity: str, note: str, path: Path) -> None:
    groups = grouped(runs)
    if not groups:
        return
    columns = min(3, len(groups))
    rows = math.ceil(len(groups) / columns)
    figure = Figure(figsize=(max(8, 3.6 * columns), 2.7 * rows + 0.8), layout="constrained")
    lines: dict[object, Line2D] = {}
    for k, (family, group) in enumerate(groups.items()):
        axes = figure.add_subplot(rows, columns, k + 1)
        panel(axes, group)
        axes.set_title(family, parse_math=False)
        axes.set_xlabel("seconds")
        axes.tick_params(which="minor", labelbottom=False)
        axes.grid(alpha=0.3)
        lines |= {line.get_label(): line for line in axes.lines}
    figure.supylabel(quantity, size="medium")
    if any(not math.isnan(run.reference) for run in runs):
        note += "\nOur files are regenerated, and worms-like is not the published worms."
    figure.supxlabel(note.strip(), size="small")
    figure.legend(handles=list(lines.values()), loc="outside upper center", ncols=len(lines))
    figure.savefig(path, dpi=100)
