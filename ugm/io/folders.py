"""Finds the files that annotations name, also after they have been moved."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from operator import eq
from pathlib import Path, PureWindowsPath

from .images import PICTURE_SUFFIXES, stored

_Parts = tuple[str, ...]  # of a path, in lower case

_TESTING = re.compile(r"(mini)?(val|valid|validation|validating|test|testing)(set|data)?")


def as_path(name: str) -> Path:
    """Takes both kinds of slash."""
    return Path(PureWindowsPath(name).as_posix())


def caseless(name: str) -> str:
    """As Windows and macOS compare names. A Mac may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name.casefold())


def files_below(folder: Path, suffix: str = "") -> list[Path]:
    """In order, whatever the case of the suffix, and without hidden files and folders.

    Linked folders are followed, unless they lead back up. No folder is listed twice.
    """
    found, starts, seen = [], [folder], {*folder.resolve().parents}
    for start in starts:  # which grows, so that a folder's own name comes before a link's
        for place, folders, names in os.walk(start):
            if (real := Path(place).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if name[0] != ".")
            starts += [Path(place, name) for name in folders if Path(place, name).is_symlink()]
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


def is_foreign(name: Path) -> bool:
    """Whether a path starts outside its data set, so that a move makes its beginning void."""
    return bool(PureWindowsPath(name).anchor) or name.parts[:1] == ("..",)


def are_siblings(first: str, second: str) -> bool:
    """Whether two folders' names differ in their numbers alone, as day1 and day2 do."""
    return first != second and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)


@lru_cache(1 << 16)
def _folded(path: Path) -> _Parts:
    return Path(os.path.normpath(caseless(path.as_posix()))).parts


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of their common end."""
    return sum(takewhile(bool, map(eq, reversed(first), reversed(second))))


@dataclass(frozen=True)
class Claim:
    """A path as an annotation file states it, and the file that it was taken for."""

    name: Path
    notes: Path
    path: Path  # with its links as they are
    exact: bool = True  # the file lies where the path says
    own: bool = True  # and beside `notes`, or in the folder that `notes` is named after

    @cached_property
    def file(self) -> Path:
        return self.path.resolve()

    @cached_property
    def agreeing(self) -> int:
        """How many of the stated path's last parts are the file's."""
        return _shared(_folded(self.name), _folded(self.path.absolute()))


class Folder:
    """A folder of pictures or videos. Only if it is `deep` are its subfolders searched.

    A path may be relative to its annotation file, to the folder, to its `images` or to `root`.
    """

    def __init__(self, path: Path, deep: bool = True, root: Path | None = None) -> None:
        self.path, self._deep, self._top = path, deep, len(_folded(path.absolute()))
        self._bases = [root, path] if root else [path, path / "images"]
        self.stored = cache(stored)
        self.find = cache(self._find)

    @cached_property
    def _by_name(self) -> dict[str, dict[Path, _Parts]]:
        paths: dict[str, dict[Path, _Parts]] = defaultdict(dict)
        for path in files_below(self.path) if self._deep else sorted(self.path.iterdir()):
            paths[caseless(path.name)][path] = _folded(path.absolute())
        return dict(paths)

    @cached_property
    def _albums(self) -> set[str]:
        """The names of the folders that have pictures in or below them."""
        files = (file for files in self._by_name.values() for file in files.items())
        pictures = (parts for path, parts in files if path.suffix.lower() in PICTURE_SUFFIXES)
        return {part for parts in pictures for part in parts[self._top : -1]}

    def _find(self, name: Path, notes: Path) -> Claim:
        """The file that the annotation file `notes` means by `name`."""
        bases = [notes.parent, *self._bases]
        for base in bases:
            if os.path.isfile(base / name):
                own = base == notes.parent or len(name.parts) > 1
                return Claim(name, notes, base / name, own, own)
        namesakes, stated = self._by_name.get(caseless(name.name), {}), _folded(name)
        counts = {path: _shared(stated, parts) for path, parts in namesakes.items()}
        most = max(counts.values(), default=0)
        found = [path for path, count in counts.items() if count == most]
        # Frames of other subsets have the same names. CVAT ends `notes` in the subset.
        words = caseless(notes.stem).split("_")
        subsets = ("_".join(words[k:]) for k in range(len(words) if len(stated) == 1 else 0))
        if subset := next((word for word in subsets if word in self._albums), ""):
            found = [path for path in found if subset in namesakes[path][self._top : -1]]
        found = [path for path in found if self._was_moved(name, namesakes[path], bases)]
        if not found and namesakes:
            raise ValueError(
                f"there is no {name}, and {next(iter(namesakes))} is in another folder"
            )
        if len(found) > 1:
            found = self._nearest(notes, found)
        if len(found) != 1:
            raise ValueError(f"{len(found) or 'no'} files in {self.path} are called {name.name}")
        return Claim(name, notes, found[0], False, bool(subset))

    def _was_moved(self, name: Path, real: _Parts, bases: list[Path]) -> bool:
        """Whether a move explains how a file's `real` path differs from the stated `name`."""
        stated = _folded(name)
        if (count := _shared(stated, real)) == len(stated):
            return True
        if not is_foreign(name) and any(os.path.isdir(base / name.parent) for base in bases):
            return False  # its folder is there, without it
        if count == 1 and stated[-2] in self._albums:
            return False
        starts = {real[: len(real) - k] for k in range(1, count + 1)}
        if any(_folded(base.absolute()) in starts for base in bases):
            return True
        return is_foreign(name) and not are_siblings(stated[-count - 1], real[-count - 1])

    def _nearest(self, notes: Path, found: list[Path]) -> list[Path]:
        """The distinct files whose folders are named most like that of `notes`."""
        own = Path(os.path.relpath(notes, self.path))

        def merit(path: Path) -> tuple[int, bool]:
            folder = path.parent.relative_to(self.path)
            shared = set(_folded(own.parent)) & set(_folded(folder))
            return len(shared), is_for_testing(folder) == is_for_testing(own)

        most = max(map(merit, found))
        return list({path.resolve(): path for path in found if merit(path) == most}.values())

    def picture_called(self, stem: str) -> Path | None:
        """The name of the picture with this stem, if there is just one such name."""
        names = [stem + suffix for suffix in PICTURE_SUFFIXES]
        found = [name for name in names if caseless(name) in self._by_name]
        return Path(found[0]) if len(found) == 1 else None


def disputes(claims: Iterable[Claim]) -> dict[Claim, str]:
    """The claims to a file that is another stated path's, each with the cause."""
    by_file: dict[Path, list[Claim]] = defaultdict(list)
    by_folder: dict[str, Claim] = {}
    unmoved: dict[tuple[Path, Path], Claim] = {}
    for claim in dict.fromkeys(claims):
        by_file[claim.file].append(claim)
        if claim.exact:
            unmoved[claim.notes, claim.name.parent] = claim
        if (count := claim.agreeing) > 1:
            by_folder |= dict.fromkeys(_folded(claim.name)[-count:-1], claim)
    lost = {}
    for own in by_file.values():
        for claim in (claim for claim in own if not claim.exact):
            missing, count = f"there is no {claim.name}, and {claim.path} is", claim.agreeing
            folder = (_folded(claim.path.absolute())[: -count or None] or ("",))[-1]
            home = unmoved.get((claim.notes, claim.name.parent))
            if rival := next((other for other in own if _yields(claim, other)), None):
                lost[claim] = f"{missing} named as {rival.name} by {rival.notes}"
            elif home and not claim.path.is_relative_to(home.path.parent):
                lost[claim] = f"{missing} not with the other pictures in {home.path.parent}"
            elif _is_of_another_folder(claim, rival := by_folder.get(folder)) and rival:
                lost[claim] = f"{missing} in the folder of {rival.name}"
    return lost


def _is_of_another_folder(claim: Claim, rival: Claim | None) -> bool:
    """A file may name some pictures relative to itself, and others by their old full path."""
    if rival is None or claim.agreeing == len(_folded(claim.name)):
        return False
    return is_foreign(rival.name) or not is_foreign(claim.name)


def _yields(claim: Claim, other: Claim) -> bool:
    """Whether two claims to one file may mean two files, and `claim` is not the better one."""
    stated, rival = _folded(claim.name), _folded(other.name)
    if stated == rival:  # a bare name is relative to its annotation file
        apart = claim.notes.parent != other.notes.parent or not other.exact
        return len(stated) == 1 and other.own and not claim.own and apart
    count = claim.agreeing
    if count == len(stated) or count > other.agreeing:
        return False
    return not (is_foreign(claim.name) and count > 1 and not is_foreign(other.name))
