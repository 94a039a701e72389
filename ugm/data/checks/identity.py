"""Which pictures are one. Two stated paths never become one file, and copies are one picture."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from ...io.folders import disputes
from ..landmarks import Points
from .entries import Entry, Report, grouped
from .pictures import Pictures

_NEIGHBOURS = 6  # pictures with like points that each is compared with


def undisputed(entries: list[Entry], report: Report) -> list[Entry]:
    """Without those whose picture is missing, and was taken for another's namesake."""
    lost = disputes(entry.claim for entry in entries)

    def fingerprint(entry: Entry) -> object:
        return entry.sample.image, entry.written.tobytes()

    # Annotations that repeat their rival's points show that they mean the same pictures.
    holders = grouped(entries, fingerprint)
    versions = {
        (entry.claim.notes, entry.claim.name.parent)
        for entry in entries
        if entry.claim in lost
        and any(other.claim not in lost for other in holders[fingerprint(entry)])
    }
    kept = []
    for entry in entries:
        if entry.claim in lost and (entry.claim.notes, entry.claim.name.parent) not in versions:
            report.fault([entry], lost[entry.claim])
        else:
            kept.append(entry)
    return kept


def with_one_name(entries: list[Entry], pictures: Pictures) -> list[Entry]:
    """Objects on copies of a picture move to one of them, which is a test picture if any is."""
    by_image = grouped(entries, lambda entry: entry.sample.image)
    same = DisjointSet(by_image)
    for first, second in _copies(by_image, pictures):
        same.merge(first, second)
    chosen: dict[Path, Path] = {}
    for entry in sorted(entries, key=lambda entry: not entry.testing):
        chosen.setdefault(same[entry.sample.image], entry.sample.image)
    return [_moved(entry, chosen[same[entry.sample.image]], pictures) for entry in entries]


def _moved(entry: Entry, image: Path, pictures: Pictures) -> Entry:
    if (sample := entry.sample).image == image:
        return entry
    across, down = np.divide(pictures[image].size, pictures[sample.image].size).tolist()
    box = sample.box
    box = box and (box[0] * across, box[1] * down, box[2] * across, box[3] * down)
    sample = replace(sample, image=image, points=sample.points * [across, down], box=box)
    return replace(entry, sample=sample)


def _copies(by_image: dict[Path, list[Entry]], pictures: Pictures) -> Iterator[tuple[Path, Path]]:
    """Those with equal pixels, and those that were saved again with a loss or at another size.

    Neighbouring frames look alike too, so the latter also need the same points or the same origin.
    """
    firsts = [own[0] for own in by_image.values()]
    for group in grouped(firsts, lambda entry: pictures[entry.sample.image].content).values():
        yield from pairwise(entry.sample.image for entry in group)
    for group in grouped((entry for entry in firsts if entry.frame), lambda e: e.frame).values():
        for one, other in pairwise(group):
            first, second = one.sample.image, other.sample.image
            packaged = (
                one.claim.file == one.file.resolve() or other.claim.file == other.file.resolve()
            )
            if packaged and one.file != other.file and pictures[first].looks_like(pictures[second]):
                yield first, second
    shares = {
        image: np.concatenate([entry.sample.points for entry in own]) / pictures[image].size
        for image, own in by_image.items()
    }
    images, middles = list(shares), np.reshape([own.mean(0) for own in shares.values()], (-1, 2))
    nearest = KDTree(middles).query(middles, _NEIGHBOURS + 1, distance_upper_bound=0.02)[1]
    for k, rank in np.argwhere(nearest < len(images)):
        first, second = images[k], images[nearest[k, rank]]
        a, b = pictures[first], pictures[second]
        if first != second and a.may_be_altered(b):
            slack = (0.01 if a.size == b.size else 1) / min(*a.size, *b.size)
            if _coincide(shares[first], shares[second], slack) and a.looks_like(b):
                yield first, second


def _coincide(first: Points, second: Points, slack: float) -> bool:
    """In any order."""
    if first.shape != second.shape:
        return False
    return bool(np.abs(np.sort(first, axis=0) - np.sort(second, axis=0)).max() <= slack)
