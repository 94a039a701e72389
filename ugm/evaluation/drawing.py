"""Pictures of matches and of doubtful annotations."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch
from PIL.Image import Image

from ..data.frames import frame, plain_view
from ..data.samples import Points, Sample, as_box
from ..io.images import as_image
from ..matcher import Match, Matcher
from .protocol import Setting
from .scoring import draw_pairs, match_pairs
from .suspects import Suspect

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


def draw_first_pair(
    matcher: Matcher, objects: list[Sample], setting: Setting, seed: int, path: Path
) -> None:
    """As the model sees them: cropped and square."""
    shown, size = list(draw_pairs(objects, setting, 1, seed)), matcher.heads[0].backbone.size
    (image1, first), (image2, second) = (plain_view(each.sample, size) for each in shown)
    points1, points2 = shown[0].positions(first) * size, shown[1].positions(second) * size
    draw(image1, points1, image2, points2, match_pairs(matcher, shown)[0], path)


def draw_suspects(found: Sequence[Suspect], path: Path) -> None:
    """One panel each, with the annotated keypoints' numbers. The suspects are red."""
    columns = min(5, len(found))
    rows = -(-len(found) // columns)
    figure = Figure(figsize=(3 * columns, 2.8 * rows), layout="constrained")
    for rank, each in enumerate(found, 1):
        sample, axes = each.sample, figure.add_subplot(rows, columns, rank)
        image = as_image(sample.image)
        low, high = sample.points.min(0), sample.points.max(0)
        middle, reach = (low + high) / 2, 0.65 * max(high - low) + 0.05 * max(image.size)
        view, points = frame(
            image, sample.points, as_box([*(middle - reach), 2 * reach, 2 * reach]), 300
        )
        axes.imshow(view, extent=(0, 1, 1, 0))
        for (x, y), keypoint in zip(points, sample.ids, strict=True):
            blamed = keypoint == each.keypoint or (each.swapped and keypoint == each.seen_as)
            box = {"boxstyle": "circle,pad=0.15", "fc": "#ff5252" if blamed else "white", "lw": 0.5}
            axes.text(x, y, str(keypoint), size=7, ha="center", va="center", bbox=box)
        title = f"{rank}. {sample.image.name[-32:]}\n{each.keypoint}: {each.verdict}"
        axes.set_title(title, size=9, parse_math=False)
        axes.set_axis_off()
    figure.savefig(path, dpi=100)
