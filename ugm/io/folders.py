"""Finds the files that annotations name. Tools disagree on what a name is relative to."""

import os
import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path, PureWindowsPath

from .images import PICTURE_SUFFIXES, stored

_TESTING = re.compile(r"(mini)?(val|valid|validation|validating|test|testing)(set|data)?")


def as_path(name: str) -> Path:
    """Takes both kinds of slash."""
    return Path(PureWindowsPath(name).as_posix())


def files_below(folder: Path, suffix: str = "") -> list[Path]:
    """In order, whatever the case of the suffix, and without hidden files and folders."""
    found = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "."]
        found += [Path(place, n) for n in names if n[0] != "." and n.lower().endswith(suffix)]
    return sorted(found)


def is_for_testing(path: Path) -> bool:
    """Whether the last part of a path that speaks of training or testing speaks of testing."""
    for part in reversed(path.parts):
        words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", part).lower())
        if {"train", "training"} & set(words):
            return False
        if any(map(_TESTING.fullmatch, words)):
            return True
    return False


class Folder:
    """A folder of pictures or videos. Only if it is `deep` are its subfolders searched."""

    def __init__(self, path: Path, deep: bool = True) -> None:
        self.path, self._deep = path, deep
        self.stored = cache(stored)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for path in files_below(self.path) if self._deep else sorted(self.path.iterdir()):
            paths[path.name.casefold()].append(path.relative_to(self.path))
        return dict(paths)

    @cached_property
    def _albums(self) -> set[str]:
        """The names of the folders that have pictures in or below them."""
        paths = (path for paths in self._by_name.values() for path in paths)
        folders = {path.parent for path in paths if path.suffix.lower() in PICTURE_SUFFIXES}
        return {part.casefold() for folder in folders for part in folder.parts}

    def find(self, name: Path, notes: Path) -> Path:
        """The file that the annotation file `notes` means by `name`."""
        for base in notes.parent, self.path, self.path / "images":
            if os.path.isfile(base / name):
                return (base / name).resolve()
        found = self._by_name.get(name.name.casefold(), [])
        # Frames of other clips and subsets have the same names. CVAT ends `notes` in the subset.
        words = notes.stem.split("_")
        subsets = ["_".join(words[k:]) for k in range(len(words))]
        place = ""
        for hints in [name.parent.name], subsets:
            if album := next((hint for hint in hints if hint.casefold() in self._albums), None):
                found = [p for p in found if album.casefold() in map(str.casefold, p.parts[:-1])]
                place = f"the folder {album} of "
        if len(found) > 1:
            testing = is_for_testing(Path(os.path.relpath(notes, self.path)))
            found = [path for path in found if is_for_testing(path.parent) == testing] or found
        if len(found) != 1:
            count = len(found) or "no"
            raise ValueError(f"{count} files in {place}{self.path} are called {name.name}")
        return (self.path / found[0]).resolve()

    def namesake(self, notes: Path) -> Path:
        """The one picture that is named like the annotation file."""
        names = ((notes.stem + suffix).casefold() for suffix in PICTURE_SUFFIXES)
        found = [path for name in names for path in self._by_name.get(name, [])]
        if len(found) != 1:
            raise ValueError(f"it names no picture, and {len(found) or 'none'} are named like it")
        return (self.path / found[0]).resolve()
