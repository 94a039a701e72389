"""Points are pixels of their picture: in no other unit, inside it, and not upside down."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import morphological_gradient

from ..formats.axes import inside, other_unit, shown
from .entries import Entry, Report, grouped
from .pictures import Pictures

_FEW = 3  # objects, below which a file is judged together with other such files
_MOST_JUDGED = 200  # objects of a file whose pictures are asked which way is up
# The share of a file's points that users may have placed beside their pictures.
_STRAY, _STRAY_IF_SIZED = 0.15, 0.25
_SHRUNK = 0.2  # of the usual extent: a specimen in millimetres among others in pixels
# Contrast at the points, as a multiple of the picture's. Landmarks lie on edges and spots.
_ORDINARY, _MARKED = 2.5, 3.0
_BETTER, _USUALLY = 1.5, 0.8  # how much more the flipped points need, and in what share of objects
_MOVING = 0.03  # of the picture's size


def in_pixels(entries: list[Entry], pictures: Pictures, report: Report) -> list[Entry]:
    """A file whose numbers mean something else is left out whole, and a stray point alone."""
    files = grouped(entries, lambda entry: entry.file)
    groups = grouped(entries, lambda entry: entry.file if len(files[entry.file]) >= _FEW else None)
    causes: dict[Entry, str] = {}
    for group in groups.values():
        cause = _unit(group, pictures) or _size(group, pictures) or _upside_down(group, pictures)
        causes |= dict.fromkeys(group, cause) if cause else dict(_shrunk(group, pictures))
    kept = []
    for entry in entries:
        sample, within = entry.sample, _within(entry, pictures)
        where = f"outside the {shown(pictures[sample.image].size)} of {sample.image.name}"
        if entry in causes or _is_astray(entry, within):
            report.fault([entry], causes.get(entry, f"its keypoints lie {where}"))
            continue
        for x, y in entry.written[~within]:
            report.note("points outside their picture", f"{entry}: {x:g}, {y:g} lies {where}")
        sample = replace(sample, points=sample.points[within], subset=sample.ids[within])
        kept.append(replace(entry, sample=sample, written=entry.written[within]))
    return kept


def _within(entry: Entry, pictures: Pictures) -> NDArray[np.bool_]:
    return inside(entry.sample.points, (0, 0, *pictures[entry.sample.image].size))


def _stray(entry: Entry, within: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Outside the picture, and no padding such as 999 999."""
    return np.asarray(~within & (entry.written[:, 0] != entry.written[:, 1]))


def _is_astray(entry: Entry, within: NDArray[np.bool_]) -> bool:
    """An animal may reach out of a picture whose size is known. tpsDig allows no such point."""
    allowed = len(within) if entry.sized else max(1, len(within) / (4 if entry.axes.upward else 2))
    return bool(not within.any() or _stray(entry, within).sum() > allowed)


def _unit(group: list[Entry], pictures: Pictures) -> str:
    sizes = [pictures[entry.sample.image].size for entry in group]
    each = np.repeat(sizes, [len(entry.written) for entry in group], axis=0)
    return other_unit(np.concatenate([entry.written for entry in group]), each, group[0].axes)


def _shrunk(group: list[Entry], pictures: Pictures) -> Iterator[tuple[Entry, str]]:
    """Files get joined, and some of their objects may have been scaled.

    A box vouches for a small object in the corner, and so does a tool that knows only pixels.
    """
    extents = np.array([np.ptp(entry.written, axis=0).max() for entry in group])
    for entry in (group[k] for k in np.flatnonzero(extents < _SHRUNK * extents.max())):
        vouched = not entry.axes.upward and (entry.sample.box or entry.axes.unturned)
        if not vouched and (cause := _unit([entry], pictures)):
            yield entry, cause


def _size(group: list[Entry], pictures: Pictures) -> str:
    """If the pictures were resized or cropped, the points that lie inside are wrong as well."""
    outside = [entry.sample.ids[_stray(entry, _within(entry, pictures))] for entry in group]
    struck = [entry for entry, ids in zip(group, outside, strict=True) if len(ids)]
    if len(struck) < max(_FEW, len(group) / 3):
        return ""
    ids, image = np.concatenate(outside), struck[0].sample.image
    share = len(ids) / sum(len(entry.written) for entry in group)
    allowed = _STRAY_IF_SIZED if all(entry.sized for entry in struck) else _STRAY
    if not group[0].axes.upward and (len(set(ids)) < 2 or share < allowed):
        return ""  # such as a tail that is often out of view
    return (
        f"{len(struck)} of {len(group)} objects reach outside their pictures, such as the "
        f"{shown(pictures[image].size)} of {image.name}; the numbers seem to be of another unit, "
        "or of pictures that were resized, cropped or turned since"
    )


def _contrasts(entry: Entry, pictures: Pictures) -> tuple[float, float]:
    """At its points, and where they would lie if y counted from the other edge."""
    picture = pictures[entry.sample.image]
    detail = np.log(morphological_gradient(picture.thumbnail, 3) + 2.0)  # 2 levels are noise
    cells = entry.sample.points / picture.size * len(detail)
    x, y = cells.clip(0, len(detail) - 1).astype(int).T
    here, flipped = (np.exp(own[y, x].mean() - detail.mean()) for own in (detail, detail[::-1]))
    return here, flipped


def _upside_down(group: list[Entry], pictures: Pictures) -> str:
    """Only if the points lie on nothing in particular, and would lie on something if flipped."""
    group = group[:: 1 + len(group) // _MOST_JUDGED]
    if len(group) < _FEW:
        return ""
    upward = group[0].axes.upward
    middles = [entry.sample.points.mean(0) / pictures[entry.sample.image].size for entry in group]
    if not upward and np.std(middles, axis=0).max() < _MOVING:
        return ""  # a fixed camera may always have its apparatus there
    here, flipped = np.transpose([_contrasts(entry, pictures) for entry in group])
    telling = np.abs(np.log(flipped / here)) > 0.1  # not so for a shape that is its own flip
    better = (flipped > _BETTER * here).sum() >= max(_FEW, _USUALLY * telling.sum())
    if better and np.median(here) < _ORDINARY and np.median(flipped) > _MARKED:
        return (
            "the points miss what the pictures show, and would fit it upside down; "
            f"in this format y counts from the {'bottom' if upward else 'top'}"
        )
    return ""
