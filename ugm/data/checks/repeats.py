"""No object is there twice, and no test picture trains."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..landmarks import Points
from ..samples import Sample
from .entries import Entry, Report, grouped

_ROUNDING = 0.51  # pixels, by which an export may move a point
# Shares of an object's extent. Two annotations are of one object if most of their points lie
# within the first, and are both right if all lie within the second.
_TWIN, _REPLICATE = 0.03, 0.05
_NEIGHBOURS = 8  # objects of its picture that each is compared with
_REPEATED = "repeats of an object"


def once_each(entries: list[Entry], report: Report) -> list[Entry]:
    """Of annotations that agree one is kept, and of those that disagree none."""
    kept: dict[Entry, Entry] = {}
    for group in grouped(entries, lambda entry: entry.sample.image).values():
        whole = dict(_joined(group, report))
        unique = _without_leaks(_without_twins(list(whole), report), list(whole), report)
        kept |= {whole[entry]: entry for entry in unique}
    return [kept[entry] for entry in entries if entry in kept]


def _gaps(first: Sample, second: Sample) -> Points:
    """Along either axis, for each keypoint that both have."""
    if first.category != second.category and first.names != second.names:
        return np.zeros(0)
    _, own, other = np.intersect1d(first.ids, second.ids, return_indices=True)
    return np.asarray(np.abs(first.points[own] - second.points[other]).max(1))


def _disagree(entries: list[Entry], report: Report) -> None:
    for entry, other in pairwise([*entries, entries[0]]):
        cause = f"{other} annotates {entry.sample.image.name} differently; keep only the right one"
        report.fault([entry], cause)


def _joined(group: list[Entry], report: Report) -> Iterator[tuple[Entry, Entry]]:
    """Rows for one individual are parts of one object. Yields each object with its first row."""

    def owner(entry: Entry) -> object:
        return (
            entry if entry.individual is None else (entry.file, entry.claim.file, entry.individual)
        )

    for rows in grouped(group, owner).values():
        first = rows[0]
        if len(rows) == 1:
            yield first, first
            continue
        points = np.concatenate([row.sample.points for row in rows])
        listed = np.concatenate([row.sample.ids for row in rows])
        ids, places, back = np.unique(listed, return_index=True, return_inverse=True)
        if np.abs(points - points[places][back]).max() > _ROUNDING:
            _disagree(rows, report)
        else:
            yield (
                replace(first, sample=replace(first.sample, points=points[places], subset=ids)),
                first,
            )


def _are_equal(first: Sample, second: Sample) -> bool:
    alike = first.category == second.category and set(first.ids) == set(second.ids)
    return alike and bool(_gaps(first, second).max() <= _ROUNDING)


def _extent(sample: Sample) -> float:
    return float(np.ptp(sample.points, axis=0).max())


def _are_twins(first: Sample, second: Sample) -> bool:
    """Whether they are of one object, even if some points were moved or swapped."""
    if not len(gaps := _gaps(first, second)):
        return False
    near = max(_TWIN * min(_extent(first), _extent(second)), _ROUNDING)
    apart = cdist(first.points, second.points, "chebyshev")
    return bool(np.median(gaps) <= near or max(apart.min(0).max(), apart.min(1).max()) <= near)


def _near_pairs(group: list[Entry]) -> list[tuple[Entry, Entry]]:
    if len(group) < 2:
        return []
    middles = np.array([entry.sample.points.mean(0) for entry in group])
    nearest = KDTree(middles).query(middles, min(len(group), _NEIGHBOURS + 1))[1]
    pairs = {(min(i, j), max(i, j)) for i, row in enumerate(nearest.tolist()) for j in row}
    return [(group[i], group[j]) for i, j in sorted(pairs) if i != j]


def _without_twins(group: list[Entry], report: Report) -> list[Entry]:
    """The objects of one picture. A file that adds objects to another's agrees with it."""
    heirs: dict[Entry, Entry] = {}  # what stands for a repeat

    def heir(entry: Entry) -> Entry:
        while entry in heirs:
            entry = heirs[entry]
        return entry

    twins = []
    for pair in _near_pairs(group):
        first, second = map(heir, pair)
        if first is second or not _are_twins(a := first.sample, b := second.sample):
            continue
        if _are_equal(a, b):
            heirs |= {first: second} if second.testing > first.testing else {second: first}
        elif first.file != second.file or a.category != b.category:
            # A copy among the training pictures is left out in any case.
            if first.testing == second.testing or first.claim.file == second.claim.file:
                twins.append((first, second))
        elif first.individual != second.individual:
            continue
        elif _gaps(a, b).max() <= _REPLICATE * _extent(a):
            heirs[first] = second  # digitised twice, to measure the error or to do better
        else:
            twins.append((first, second))
    for entry in heirs:
        report.note(_REPEATED, f"{entry}: as {heir(entry)}")
    doubtful = {heir(entry) for pair in twins for entry in pair}
    for own in grouped(group, lambda entry: (entry.sample.category, entry.testing)).values():
        files = [set(map(heir, part)) for part in grouped(own, lambda entry: entry.file).values()]
        if (everything := set.union(*files)) not in files:
            doubtful |= everything - set.intersection(*files)
    if doubtful:
        _disagree([entry for entry in group if entry in doubtful], report)
    return [entry for entry in group if entry not in heirs and entry not in doubtful]


def _without_leaks(kept: list[Entry], group: list[Entry], report: Report) -> list[Entry]:
    if not any(entry.testing for entry in group):
        return kept
    for entry in (entry for entry in kept if not entry.testing):
        report.note("training objects on a test picture", f"{entry}: {entry.sample.image}")
    return [entry for entry in kept if entry.testing]
