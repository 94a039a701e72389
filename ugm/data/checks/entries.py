"""What the loaders hand to the checks: objects with their origins, and what is left out."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TypeVar

from ...io.folders import Claim
from ..formats.axes import Axes
from ..landmarks import Points
from ..samples import Sample
from .pictures import Pictures

_SHOWN = 5  # lines in a warning
_FAULTY = "objects that cannot be used"

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Entry:
    """An object, and where it was read."""

    claim: Claim  # to its picture, or to its video
    file: Path
    place: str
    testing: bool
    axes: Axes = Axes()  # noqa: RUF009 (immutable)
    sized: bool = False  # the picture is known to have the size at which it was annotated
    individual: str | None = None  # given if the tool has one row for each picture and individual
    frame: tuple[str, int] | None = None  # the name of the video that it stems from, and where
    _: KW_ONLY
    sample: Sample
    written: Points  # the sample's points as the file has them

    def __str__(self) -> str:
        return f"{self.file}, {self.place}"


def grouped(entries: Iterable[Entry], key: Callable[[Entry], Key]) -> dict[Key, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)


class Report:
    """What is left out, by kind. Only faults get a warning: the rest is as it should be."""

    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = defaultdict(list)
        self.faults = self._lines[_FAULTY]

    def fault(self, entries: Iterable[Entry], cause: str) -> None:
        self.faults.extend(f"{entry}: {cause}" for entry in entries)

    def note(self, kind: str, line: object) -> None:
        self._lines[kind].append(str(line))

    def close(self, kept: int, nothing: str, data: Path) -> dict[str, tuple[str, ...]]:
        """The lines of each kind. Without any object `kept`, an error."""
        faults = self.faults
        causes = faults or [f"{kind}: {own[0]}" for kind, own in self._lines.items() if own]
        distinct = {line.partition(": ")[2]: line for line in reversed(causes)}  # by their causes
        lines = [line for line in causes if distinct[line.partition(": ")[2]] is line][:_SHOWN]
        lines += [f"and {len(causes) - len(lines)} more"] * (len(causes) > len(lines))
        listed = "".join(f"\n  {line}" for line in lines)
        if not kept and faults:
            raise ValueError(f"no object of {data} can be used:{listed}")
        if not kept:
            raise ValueError(f"found no {nothing} in {data}" + f"; left out:{listed}" * bool(lines))
        if faults:
            warnings.warn(
                f"left out {len(faults)} of {len(faults) + kept} objects:{listed}", stacklevel=2
            )
        return {kind: tuple(own) for kind, own in self._lines.items() if own}


@dataclass(frozen=True)
class Annotations:
    """All that a loader has read from `data`."""

    data: Path
    kind: str  # of file that was looked for
    entries: list[Entry]
    report: Report = field(default_factory=Report)
    pictures: Pictures = field(default_factory=Pictures)
    own_boxes: bool = False  # are used as they are
    own_split: bool = False  # is used even if nothing tests
