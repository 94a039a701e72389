"""A result file: one measured number in each row, with the machine and the commit behind it."""

import csv
import os
import platform
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .tables import duration


class Result(NamedTuple):
    measurement: str
    name: str
    value: float
    unit: str
    machine: str
    commit: str

    def shown(self) -> str:
        return (
            duration(self.value) if self.unit == "s" else f"{self.value:,.7g} {self.unit}".strip()
        )


def machine() -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text() if listing.exists() else "")
    processor = named[1] if named else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def commit() -> str:
    """That of this clone, which ends in -dirty if files have changed since."""
    command = ["git", "-C", str(Path(__file__).parent), "describe", "--always", "--dirty"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def read(path: Path) -> list[Result]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = [row for row in csv.reader(file) if any(row)] or [[]]
    if header != list(Result._fields):
        raise ValueError(f"{path} is no result file: it must start with {','.join(Result._fields)}")
    try:
        return [Result(a, b, float(value), c, d, e) for a, b, value, c, d, e in rows]
    except ValueError as error:
        raise ValueError(f"{path} has a damaged row: {error}") from None


def write(results: Iterable[Result], path: Path) -> None:
    unfinished = path.with_suffix(".unfinished")
    with unfinished.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Result._fields, *results])
    unfinished.replace(path)
