"""The one step after the loaders: what must hold of any set, whichever tool annotated it."""

from dataclasses import replace

from ...progress import progress
from ..samples import Dataset
from .boxes import boxed
from .entries import Annotations, Entry
from .identity import undisputed, with_one_name
from .leaks import without_leaks
from .pixels import in_pixels
from .repeats import once_each

__all__ = ["Annotations", "Entry", "checked"]


def checked(read: Annotations) -> Dataset:
    """Without objects for both training and testing, every fifth picture tests."""
    report, pictures = read.report, read.pictures
    entries = _readable(undisputed(read.entries, report), read)
    entries = in_pixels(entries, pictures, report)
    entries = once_each(with_one_name(entries, pictures), report)
    samples = [entry.sample for entry in entries]
    tested = {entry.sample.image for entry in entries if entry.testing}
    stated = read.own_split or (tested and not all(entry.testing for entry in entries))
    dataset = Dataset.split(
        samples if read.own_boxes else boxed(samples), tested if stated else None
    )
    dataset = without_leaks(dataset, bool(stated), pictures, report)
    left_out = report.close(len(entries), read.kind, read.data)
    return replace(dataset, left_out=left_out, dealt=not stated)


def _readable(entries: list[Entry], read: Annotations) -> list[Entry]:
    kept = []
    for entry in progress(entries, "checking pictures"):
        try:
            read.pictures[entry.sample.image]
        except (ValueError, FileNotFoundError) as error:
            read.report.fault([entry], str(error))
        else:
            kept.append(entry)
    return kept
