"""What `locate` is to look at. A lone picture is a film of one frame."""

import mimetypes
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from ..io.folders import files_below
from ..io.images import PICTURE_SUFFIXES
from ..io.videos import frames_of, is_video, length_of, natural_order
from ..progress import progress, say


class Frame(NamedTuple):
    image: Image
    path: Path
    number: int | None  # in its video or stack
    film: Path | None  # that file, or the folder of a sequence; None for a lone picture


@dataclass
class Films:
    """With `sequences`, the pictures of a folder are one film. Of a film, `every` so many frames
    one is taken."""

    paths: Sequence[Path]
    sequences: bool = False
    every: int = 1
    skipped: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.lengths = {path: _length(path) for path in progress(self.paths, "opening files")}
        if self.sequences:
            self.paths = []
            for _, group in groupby(sorted(self.lengths, key=_by_folder), self.film_of):
                self.paths += list(group)[:: self.every]

    def has_frames(self, path: Path) -> bool:
        return is_video(path) or self.lengths[path] != 1

    def film_of(self, path: Path) -> Path | None:
        return path if self.has_frames(path) else path.parent if self.sequences else None

    @property
    def total(self) -> int | None:
        """How many frames will be taken, if all videos state their length."""
        lengths = [self.lengths[path] or 0 for path in self.paths]
        return sum(-(-length // self.every) for length in lengths) if all(lengths) else None

    def __iter__(self) -> Iterator[Frame]:
        """A file that cannot be read is reported, and its rest is skipped."""
        for path in self.paths:
            try:
                for number, image in zip(count(0, self.every), frames_of(path, 0, self.every)):
                    numbered = number if self.has_frames(path) else None
                    yield Frame(image, path, numbered, self.film_of(path))
            except (ValueError, OSError) as error:
                say(f"skipped {path}: {error}")
                self.skipped.append(path)


def _by_folder(path: Path) -> tuple[object, ...]:
    return natural_order(path.parent), path.parent, is_video(path), natural_order(path)


def _length(path: Path) -> int | None:
    try:
        return length_of(path)
    except (ValueError, OSError):  # which is reported when its turn comes
        return 1


def _is_readable(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES or is_video(path)


def _is_of_another_kind(path: Path) -> bool:
    kind = mimetypes.guess_type(path.name)[0] or ""
    return kind.startswith(("image/", "video/")) and not _is_readable(path)


def files_in(places: Sequence[Path], plot: Path | None) -> list[Path]:
    """Each picture and video once, and without the contact sheet of an earlier time."""
    found: dict[str, Path] = {}
    for place in places:
        paths = [place]
        if place.is_dir():
            files = [p for p in files_below(place) if not plot or p.resolve() != plot.resolve()]
            paths = sorted(filter(_is_readable, files), key=natural_order)
            if others := list(filter(_is_of_another_kind, files)):
                kinds = ", ".join(sorted({path.suffix for path in others}))
                say(f"left out {len(others)} files in {place}: {kinds}")
            if not paths:
                raise ValueError(f"there is no picture or video in {place}")
        elif plot and place.resolve() == plot.resolve():
            raise ValueError(f"--plot would replace the picture {place}")
        found |= {os.path.abspath(path): path for path in paths}
    return list(found.values())
