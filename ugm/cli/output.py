"""Where placed landmarks go. Neither a file that is there nor the work of placing gets lost."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..data.landmarks import Landmarks
from ..data.writers import format_of, landmark_text, write_landmarks
from ..data.writers.deeplabcut import scorer_of
from ..io.images import frame_count


def _last_frame(picture: Any) -> int:
    try:
        return frame_count(picture) - 1
    except (ValueError, OSError):  # which is reported when its turn comes
        return 0


class Output:
    """A file, or else the standard output. A file that cannot be used is refused at once."""

    def __init__(self, path: Path | None, format: str | None, force: bool) -> None:
        self.path, self.force = path, force
        self.piped = path is None or path.is_fifo() or path.is_char_device()
        if path is None:
            self.format = format or "csv"
            return
        self.format = format_of(path, format)
        if path.is_dir() or not (self.piped or os.access(path.parent, os.W_OK)):
            raise ValueError(f"cannot write {path}: --out must be a file in a writable folder")
        self._refuse_loss(path)

    def _refuse_loss(self, path: Path) -> None:
        if self.force:
            return
        advice = "choose another --out, or replace it with --force"
        if path.is_file():
            raise ValueError(f"{path} exists; {advice}")
        if scorer_of(path) and (labels := path.with_suffix(".h5")).is_file():
            raise ValueError(f"{labels} exists, and DeepLabCut would make it anew; {advice}")

    def rehearse(self, pictures: Sequence[Path], names: Sequence[str], notes: Any) -> None:
        """Refuses, before any work, what the format cannot hold."""
        points = np.full((len(names), 2), np.nan)
        objects = [Landmarks(path, points, names, size=(1, 1), **notes) for path in pictures]
        self._text([replace(each, frame=_last_frame(each.image)) for each in objects])

    def _text(self, objects: Sequence[Landmarks]) -> str:
        """In a pipe, paths start from the working folder."""
        place = self.path if self.path and not self.piped else Path("landmarks")
        return landmark_text(place, objects, self.format)

    def write(self, objects: Sequence[Landmarks]) -> None:
        if self.path is None:
            sys.stdout.write(self._text(objects).lstrip("\ufeff"))
            return
        if self.piped:
            self.path.write_bytes(self._text(objects).encode("utf-8", "replace"))
            return
        try:
            self._refuse_loss(self.path)  # someone may have saved it meanwhile
            write_landmarks(self.path, objects, self.format)
        except ValueError as error:
            names = (self.path.with_name(f"placed-{k}.csv") for k in count(1))
            write_landmarks(spare := next(name for name in names if not name.exists()), objects)
            raise ValueError(f"{error}. The landmarks are in {spare} instead") from None
