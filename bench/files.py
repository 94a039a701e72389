"""Finds and reads benchmark files, with a reader that shares no code with the solver's."""

import csv
import gzip
import lzma
import re
from collections import defaultdict
from pathlib import Path
from typing import IO

import numpy as np

from .instance import Instance, Qap

_NAME = re.compile(r"(.*)\.(dd|txt|dat)(\.gz|\.xz)?", re.IGNORECASE)


def open_text(path: Path) -> IO[str]:
    if path.suffix.lower() == ".xz":
        return lzma.open(path, "rt", encoding="utf-8-sig")
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _parts(path: Path) -> tuple[str, str]:
    """The instance's name and its format, or empty strings."""
    match = _NAME.fullmatch(path.name)
    return (match[1], match[2].lower()) if match else ("", "")


def _is_instance(path: Path) -> bool:
    """The makers' files end in .txt, as their notes do, so the first line decides."""
    kind = _parts(path)[1]
    if kind not in ("dd", "txt") or not path.is_file():
        return kind == "dat"
    try:
        with open_text(path) as file:
            starts = (word for line in file for word in line.split()[:1] if word != "c")
            return next(starts, "") == "p"
    except UnicodeDecodeError:
        return False


def find(data: Path) -> dict[str, list[Path]]:
    """The instances at any depth below `data`. A family is named after its folder."""
    families = defaultdict(list)
    for path in sorted(data.rglob("*"), key=lambda p: re.sub(r"\d+", _padded, str(p))):
        if _is_instance(path):
            families[path.absolute().parent.name].append(path)
    return dict(families)


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(9)


def load(path: Path) -> Instance | Qap:
    (name, kind), family = _parts(path), path.absolute().parent.name
    try:
        with open_text(path) as file:
            return _qap(family, name, file) if kind == "dat" else _dd(family, name, file)
    except (ValueError, LookupError, EOFError, OSError, lzma.LZMAError) as error:
        raise ValueError(f"cannot read {path}: {error}") from None


def _qap(family: str, name: str, file: IO[str]) -> Qap:
    size, *numbers = file.read().split()
    flow, distance = np.array(numbers, float).reshape(2, int(size), int(size))
    return Qap(family, name, flow, distance)


def _dd(family: str, name: str, file: IO[str]) -> Instance:
    lines: dict[str, list[str]] = defaultdict(list)
    for line in file:
        kind, *rest = line.split(None, 1) or [""]
        lines[kind] += rest
    if extensions := sorted({"full", "u", "t"} & set(lines)):
        raise ValueError(f"the peers know no {extensions[0]!r} lines")
    n, m, *counts = map(int, lines["p"][0].split())
    if counts != [len(lines["a"]), len(lines["e"])]:
        raise ValueError("the numbers of 'a' and 'e' lines are not those in the 'p' line")
    a = np.loadtxt(lines["a"], ndmin=2)
    a = a[np.argsort(a[:, 0])]
    e = np.loadtxt(lines["e"], ndmin=2) if lines["e"] else np.zeros((0, 3))
    assignments = a[:, 1:3].astype(np.int64)
    pairs = assignments[e[:, :2].astype(np.int64)].reshape(-1, 4)
    return Instance(family, name, (n, m), assignments, a[:, 3].copy(), pairs, e[:, 2].copy())


def write_dd(instance: Instance, path: Path) -> None:
    """The plain form without repeated terms, which is all that pylibmgm reads."""
    ids = np.zeros(instance.shape, np.int64)
    ids[tuple(instance.assignments.T)] = np.arange(len(instance.costs))
    low, high = np.sort(ids[instance.pairs[:, ::2], instance.pairs[:, 1::2]]).T
    keys, term = np.unique(low * len(instance.costs) + high, return_inverse=True)
    ends, sums = np.c_[divmod(keys, len(instance.costs))], np.bincount(term, instance.pair_costs)
    with path.open("w") as file:
        print("p", *instance.shape, len(instance.costs), len(ends), file=file)
        rows = zip(*instance.assignments.T.tolist(), instance.costs.tolist(), strict=True)
        file.writelines(f"a {k} {i} {s} {cost}\n" for k, (i, s, cost) in enumerate(rows))
        rows = zip(*ends.T.tolist(), sums.tolist(), strict=True)
        file.writelines(f"e {a} {b} {cost}\n" for a, b, cost in rows)


def references(data: Path) -> dict[tuple[str, str], float]:
    """The best known energy of each (family, name) in `data`'s reference.csv, if it has one."""
    path = data / "reference.csv"
    if not path.exists():
        return {}
    with open_text(path) as file:
        try:
            rows = csv.DictReader(file)
            return {(r["family"], r["instance"]): float(r["best_known"]) for r in rows}
        except (KeyError, TypeError, ValueError):
            raise ValueError(
                f"{path} must have the comma-separated columns family, instance and best_known, "
                "the last with a number in every row"
            ) from None
