"""QAPLIB's format: the size n, then two n x n matrices, as one stream of numbers.

Collections add known costs and bounds: beside the size, or on a last line. Those are skipped.
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from .. import _core
from .._input.pace import OutOfTimeError, pieces
from .layout import MOST_AT_END, MOST_BESIDE_SIZE, Layout, too_many

MAX_SIZE = 5000
MAX_LINE = 1 << 24
_MAX_IDLE = 1 << 22  # characters of titles, comments and blank space, beyond 64 per number
_SEPARATORS = str.maketrans(",;", "  ")
_STARTS_WITH_NUMBER = re.compile(r"[\s,;]*[-+]?\.?\d")
_ENDS_WITH_NUMBER = re.compile(r"[^#]*[\d.]")
_ENDS_WITH_ZERO = re.compile(r"(.*[\s,;])?0")


def parse(lines: Iterable[str]) -> _core.Model:
    reader = _Reader()
    try:
        for number, line in enumerate(lines, 1):
            reader.read(line, number)
        return reader.finish()
    except OutOfTimeError as late:
        late.shape = (reader.size or 0,) * 2
        raise


class _Reader:
    def __init__(self) -> None:
        self.size: int | None = None
        self._numbers, self._layout = array("d"), Layout()
        self._characters, self._last, self._decimals = 0, "", False

    def read(self, line: str, number: int) -> None:
        self._characters += len(line) + 8
        if len(line) == MAX_LINE:
            raise ValueError(f"line {number}: the line is longer than 16 MB")
        is_title = self.size is None and not _STARTS_WITH_NUMBER.match(line)
        if not is_title and (values := _numbers(line, number)):
            if self.size is None:
                self.size = _size(values.pop(0), number)
            self._numbers.extend(values)
            self._layout.add(len(self._numbers), number, line)
            self._last = line
            self._decimals = self._decimals or any(mark in line for mark in ".eE")
            if len(self._numbers) > 2 * self.size**2 + MOST_BESIDE_SIZE + MOST_AT_END:
                raise too_many(self.size, number)
        if self._characters > _MAX_IDLE + 64 * len(self._numbers):
            raise ValueError(f"line {number}: more than 4 MB of the file is text or blank space")

    def finish(self) -> _core.Model:
        if (size := self.size) is None:
            raise ValueError("no size found; a QAPLIB file is text that starts with the size n")
        start = self._layout.start(size)
        end = start + 2 * size * size
        if size and end == len(self._numbers) and self._may_lack_digits():
            raise ValueError(
                f"line {self._layout.last_line}: the file may be truncated: its last line has no "
                "line break, so it may lack digits; if the line is whole, end it with one"
            )
        flow, distance = np.frombuffer(self._numbers)[start:end].reshape(2, size, size)
        return _core.Model.qap(flow, distance)

    def _may_lack_digits(self) -> bool:
        """Most files end with the 0 of a diagonal, which starts no other whole number."""
        if not _ENDS_WITH_NUMBER.fullmatch(self._last):
            return False
        return self._decimals or not _ENDS_WITH_ZERO.fullmatch(self._last)


def _numbers(line: str, number: int) -> list[float]:
    values = []
    for field in line.partition("#")[0].translate(_SEPARATORS).split():
        try:
            value = float(field)
        except ValueError:
            value = math.nan
        if not abs(value) <= 1e140:
            raise ValueError(f"line {number}: {field[:30]!r} is not a number within 1e140 of 0")
        values.append(value)
    return values


def _size(value: float, number: int) -> int:
    if not (value.is_integer() and 0 <= value <= MAX_SIZE):
        raise ValueError(f"line {number}: the size {value:g} is not a whole number to {MAX_SIZE}")
    return int(value)


def text(model: _core.Model) -> Iterator[str]:
    if model.has_networks and max(model.shape) > MAX_SIZE:
        raise ValueError(
            f"a QAPLIB file holds a size of at most {MAX_SIZE}, not {max(model.shape)}; "
            "pickle the problem instead"
        )
    matrices = model.matrices()
    if matrices is None:
        raise ValueError(
            "a QAPLIB file holds only a problem made by from_qap from two matrices of one size; "
            "write a .dd file"
        )
    size = model.shape[0]
    whole = not any((own[rows] % 1).any() for own in matrices for rows in pieces(size, 4 * size))
    yield f"{size}\n"
    for matrix in matrices:
        yield "\n"
        for row in matrix:
            yield " ".join(repr(value).removesuffix(".0" * whole) for value in row.tolist()) + "\n"
