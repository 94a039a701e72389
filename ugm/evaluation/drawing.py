"""Pictures of matches, of placed keypoints and of doubtful annotations."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Circle, ConnectionPatch
from PIL.Image import Image

from ..data.frames import clipped, frame, plain_view
from ..data.landmarks import Landmarks, Points
from ..data.samples import Sample, as_box
from ..io.plots import save_plot
from ..io.videos import frames_of
from ..matcher import Matcher
from ..pairing import Match
from .protocol import Setting
from .scoring import draw_pairs, match_pairs
from .suspects import Suspect

_GREEN, _RED = "#00e676", "#ff5252"
_SHEET = 30  # pictures
_STYLES = {
    "matched": ("o", _GREEN),
    "unmatched: hidden in the other image": ("s", "#ffd600"),
    "rejected as an outlier": ("X", "#ff1744"),
}


def _name(axes: Axes, x: float, y: float, name: str, points: Points, colour: str = "white") -> None:
    """Beside its point, and away from the nearest of the `points`, so as to cover none."""
    offsets = np.array([x, y]) - points
    away = (offsets / ((offsets**2).sum(1, keepdims=True) + 1e-9)).sum(0)
    angle = np.arctan2(-away[1], away[0])
    across, up = np.cos(angle), np.sin(angle)
    box = {"boxstyle": "square,pad=0.1", "fc": colour, "lw": 0, "alpha": 0.75}
    style: dict[str, Any] = {"size": 7, "bbox": box, "parse_math": False, "in_layout": False}
    style["ha"] = ["right", "center", "left"][1 + round(across)]
    style["va"] = ["top", "center", "bottom"][1 + round(up)]
    axes.annotate(name[:24], (x, y), (7 * across, 7 * up), textcoords="offset points", **style)


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = min(5, count)
    rows = -(-count // columns)
    layout = ConstrainedLayoutEngine(w_pad=0.2)  # inches, for the names beside a panel's edge
    figure = Figure(figsize=(3.4 * columns, 3.7 * rows), layout=layout)
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def _show_around(axes: Axes, path: Path, points: Points, title: str, page: int = 0) -> None:
    """The part of the picture that holds the points. The axes count its pixels."""
    image, box = next(frames_of(path, page)), None
    if len(points):
        low, high = points.min(0).clip(0, image.size), points.max(0).clip(0, image.size)
        middle, reach = (low + high) / 2, 0.62 * max(high - low) or 0.1 * max(image.size)
        box = as_box([*(middle - reach), 2 * reach, 2 * reach])
    x, y, width, height = clipped(box, image.size)
    axes.imshow(frame(image, points, box, 400)[0], extent=(x, x + width, y + height, y))
    axes.autoscale(False)
    axes.set_title(title, size=9, parse_math=False)
    axes.set_axis_off()


def draw(
    image1: Image, points1: Points, image2: Image, points2: Points, match: Match, path: Path
) -> None:
    """The two images side by side. Numbers are universe nodes, with their names beside them."""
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
            if match.names and not match.names[node].isdecimal():
                _name(axes, x, y, match.names[node], points)
    for i in np.flatnonzero(match.labels >= 0):
        ends = tuple(points1[i]), tuple(points2[match.labels[i]])
        line = ConnectionPatch(*ends, left.transData, right.transData, shrinkA=6, shrinkB=6)
        line.set(color=_STYLES["matched"][1], linewidth=1, alpha=0.8)
        figure.add_artist(line)
    figure.legend(
        *left.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    save_plot(figure, path, dpi=110)


def draw_first_pair(
    matcher: Matcher, objects: list[Sample], setting: Setting, seed: int, path: Path
) -> None:
    """As the model sees them: cropped and square."""
    shown, size = list(draw_pairs(objects, setting, 1, seed)), matcher.heads[0].backbone.size
    (image1, first), (image2, second) = (plain_view(each.sample, size) for each in shown)
    points1, points2 = shown[0].positions(first) * size, shown[1].positions(second) * size
    draw(image1, points1, image2, points2, match_pairs(matcher, shown)[0], path)


def draw_suspects(found: Sequence[Suspect], path: Path) -> None:
    """One panel each, with the annotated keypoints' names. The suspects are red."""
    figure, panels = _panels(len(found))
    for rank, (axes, each) in enumerate(zip(panels, found, strict=True), 1):
        sample = each.sample
        title = f"{rank}. {sample.image.name[-32:]}\n{each.name(each.keypoint)}: {each.verdict}"
        _show_around(axes, sample.image, sample.points, title)
        for (x, y), keypoint in zip(sample.points, sample.ids, strict=True):
            blamed = keypoint == each.keypoint or (each.swapped and keypoint == each.seen_as)
            axes.scatter(x, y, s=14, c=_RED if blamed else "white", ec="black", lw=0.5)
            _name(axes, x, y, each.name(keypoint), sample.points, _RED if blamed else "white")
    save_plot(figure, path, dpi=100)


def draw_landmarks(objects: Sequence[Landmarks], path: Path) -> None:
    """A contact sheet of those with the least mean confidence, the least sure first.
    Each circle is a radius."""
    rated = [(each, each.confidence) for each in objects if each.confidence is not None]
    rated = sorted(rated, key=lambda pair: pair[1].mean())[:_SHEET]
    figure, panels = _panels(len(rated))
    for axes, (each, confidence) in zip(panels, rated, strict=True):
        assert each.image
        seen, names = each.seen, np.array(each.labels)
        notes = f"confidence {confidence.mean():.2f}"
        if not seen.any():
            notes = "no object found"
        elif not seen.all():
            notes = shorten(f"{notes}; not seen: {', '.join(names[~seen])}", 48, placeholder=" ...")
        name = each.image.name + ("" if each.frame is None else f", frame {each.frame}")
        _show_around(axes, each.image, each.points[seen], f"{name[-40:]}\n{notes}", each.frame or 0)
        colours = np.where(confidence[seen] < 0.5, _RED, _GREEN)
        xs, ys = each.points[seen].T
        axes.scatter(xs, ys, s=5, c=colours, ec="black", lw=0.3)
        radii = np.empty(0) if each.radius is None else each.radius[seen]
        for x, y, radius, colour in zip(xs, ys, radii, colours, strict=False):
            axes.add_patch(Circle((x, y), radius, fill=False, ec=colour, lw=0.8))
        for (x, y), name in zip(each.points[seen], names[seen], strict=True):
            _name(axes, x, y, str(name), each.points[seen])
    save_plot(figure, path, dpi=100)
