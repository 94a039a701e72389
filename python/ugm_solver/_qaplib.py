"""QAPLIB's format: the size n, then two n x n matrices, as one stream of numbers."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator

import numpy as np

from . import _core

MAX_SIZE = 5000
MAX_LINE = 1 << 24
_MAX_IDLE = 1 << 22  # characters of titles, comments and blank space, beyond 64 per number
_SEPARATORS = str.maketrans(",;", "  ")
_STARTS_WITH_NUMBER = re.compile(r"[\s,;]*[-+]?\.?\d")


def parse(lines: Iterable[str]) -> _core.Model:
    numbers = array("d")
    size: int | None = None
    characters = number = 0
    for number, line in enumerate(lines, 1):
        characters += len(line) + 8
        if len(line) == MAX_LINE:
            raise ValueError(f"line {number}: the line is longer than 16 MB")
        if size is not None or _STARTS_WITH_NUMBER.match(line):  # else it is a title
            values = _numbers(line, number)
            if size is None:
                size = _size(values.pop(0), number)
            numbers.extend(values)
            if len(numbers) > 2 * size * size:
                raise ValueError(
                    f"line {number}: more numbers than two {size} x {size} matrices hold "
                    "(the size stands alone before them, and decimals need a point, not a comma)"
                )
        if characters > _MAX_IDLE + 64 * len(numbers):
            raise ValueError(f"line {number}: more than 4 MB of the file is text or blank space")
    if size is None:
        raise ValueError("no size found; a QAPLIB file is text that starts with the size n")
    if len(numbers) < 2 * size * size:
        raise ValueError(
            f"line {number}: the file is truncated: it ends after {len(numbers)} of the "
            f"{2 * size * size} numbers in two {size} x {size} matrices"
        )
    flow, distance = np.frombuffer(numbers).reshape(2, size, size)
    return _core.Model.koopmans(flow, distance)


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
    matrices = model.matrices()
    if matrices is None:
        raise ValueError("only a problem made by from_qap fits a .dat file; write a .dd file")
    yield f"{model.shape[0]}\n"
    for matrix in matrices:
        yield "\n"
        for row in matrix.tolist():
            yield " ".join(repr(value).removesuffix(".0") for value in row) + "\n"
