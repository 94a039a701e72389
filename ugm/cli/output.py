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
from ..data.writers import format_of, landmark_bytes, write_landmarks
from ..data.writers.deeplabcut import scorer_of
from .films import Films


class Output:
    """A file, or else the standard output. A file that cannot be used is refused at once."""

    def __init__(self, path: Path | None, format: str | None, force: bool) -> None:
        self.path, self.force = path, force
        self.piped = path is None or path.is_fifo() or path.is_char_device()
        if path is None:
            self.format = format or "csv"
            if self.format == "sleap":
                raise ValueError("SLEAP's format cannot be printed; give --out FILE.slp")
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

    def rehearse(self, films: Films, names: Sequence[str], notes: Any) -> None:
        """Refuses, before any work, what the format cannot hold."""
        points = np.full((len(names), 2), np.nan)
        blank: Landmarks = Landmarks(None, points, names, size=(1, 1), **notes)
        frames = ((path, 1 if films.has_frames(path) else None) for path in films.paths)
        self._content([replace(blank, image=path, frame=frame) for path, frame in frames])

    def _content(self, objects: Sequence[Landmarks]) -> bytes:
        """In a pipe, paths start from the working folder."""
        place = self.path if self.path and not self.piped else Path("landmarks")
        return landmark_bytes(place, objects, self.format)

    def write(self, objects: Sequence[Landmarks]) -> None:
        if self.path is None:
            sys.stdout.write(self._content(objects).decode("utf-8-sig"))
            return
        if self.piped:
            self.path.write_bytes(self._content(objects))
            return
        try:
            self._refuse_loss(self.path)  # someone may have saved it meanwhile
            write_landmarks(self.path, objects, self.format)
        except ValueError as error:
            names = (self.path.with_name(f"placed-{k}.csv") for k in count(1))
            write_landmarks(spare := next(name for name in names if not name.exists()), objects)
            raise ValueError(f"{error}. The landmarks are in {spare} instead") from None
