"""Draws how solves converged."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from .._result import Result

FORMATS = tuple(FigureCanvasBase.get_supported_filetypes())
_NAMED = 10  # with more solves than colours, a legend would mislead
_LONGEST_NAME = 40  # a longer one would crowd the axes out


def plot(solves: Sequence[tuple[str, Result]], path: Path) -> None:
    """Energy and bound on the left, and the gap on a log scale on the right."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    values, gaps = figure.subplots(1, 2, sharex=True)
    lines = []
    for _, result in solves:
        seconds, bound, energy = np.where(np.isfinite(result.history), result.history, np.nan).T
        (line,) = values.step(seconds, energy, where="post", marker=".", markevery=[-1])
        values.step(seconds, bound, "--", where="post", color=line.get_color())
        gap = np.where(energy > bound, energy - bound, np.nan)
        gaps.step(seconds, gap, where="post", color=line.get_color())
        if (gap > 0).any():
            gaps.set_yscale("log")
        lines.append(line)
    values.set(xscale="log", xlabel="seconds", ylabel="energy (solid) and lower bound (dashed)")
    gaps.set(xlabel="seconds", ylabel="gap")
    if len(solves) <= _NAMED:
        legend = gaps.legend(lines, ["" for _ in lines])
        for text, (name, result) in zip(legend.get_texts(), solves, strict=True):
            text.set(text=f"{_shown(name)}: {result.status}", parse_math=False)
    figure.savefig(path, dpi=120)


def _shown(file: str) -> str:
    """A name may hold bytes that are no text, which neither a font nor SVG can take."""
    name = "".join(letter if letter.isprintable() else "?" for letter in Path(file).name)
    return name if len(name) <= _LONGEST_NAME else f"...{name[3 - _LONGEST_NAME :]}"
