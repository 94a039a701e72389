"""A picture of a match."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch
from PIL.Image import Image

from .data.samples import Points
from .matcher import Match

_STYLES = {
    "matched": ("o", "#00e676"),
    "unmatched: hidden in the other image": ("s", "#ffd600"),
    "rejected as an outlier": ("X", "#ff1744"),
}


def draw(
    image1: Image, points1: Points, image2: Image, points2: Points, match: Match, path: Path
) -> None:
    """The two images side by side. Numbers are universe nodes."""
    ratios = [min(max(image.width / image.height, 0.3), 3) for image in (image1, image2)]
    figure = Figure(figsize=(max(7, 4.5 * sum(ratios)), 5), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=ratios)
    sides = [
        (left, image1, points1, match.universe1, match.labels >= 0),
        (right, image2, points2, match.universe2, np.isin(np.arange(len(points2)), match.labels)),
    ]
    for axes, image, points, nodes, matched in sides:
        axes.imshow(image, extent=(0, image.width, image.height, 0))
        axes.set_axis_off()
        kinds = matched, ~matched & (nodes >= 0), nodes < 0
        for (name, (marker, colour)), chosen in zip(_STYLES.items(), kinds, strict=True):
            axes.scatter(
                *points[chosen].T, s=110, c=colour, marker=marker, ec="black", lw=0.7, label=name
            )
        for (x, y), node in zip(points[nodes >= 0], nodes[nodes >= 0], strict=True):
            axes.text(x, y, str(node), size=7, ha="center", va="center_baseline")
    for i in np.flatnonzero(match.labels >= 0):
        ends = tuple(points1[i]), tuple(points2[match.labels[i]])
        line = ConnectionPatch(*ends, left.transData, right.transData, shrinkA=6, shrinkB=6)
        line.set(color=_STYLES["matched"][1], linewidth=1, alpha=0.8)
        figure.add_artist(line)
    figure.legend(
        *left.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    figure.savefig(path, dpi=110)
