"""QAPLIB's format: the size n, then two n x n matrices, as one stream of numbers.

Collections add known costs and bounds: beside the size, or on a last line. Those are skipped.
"""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .. import _core

MAX_SIZE = 5000
MAX_LINE = 1 << 24
_MAX_IDLE = 1 << 22  # characters of titles, comments and blank space, beyond 64 per number
_MOST_BESIDE_SIZE, _MOST_AT_END = 2, 1
_SEPARATORS = str.maketrans(",;", "  ")
_STARTS_WITH_NUMBER = re.compile(r"[\s,;]*[-+]?\.?\d")


def parse(lines: Iterable[str]) -> _core.Model:
    numbers, ends = array("d"), array("q")  # `ends` counts the numbers up to each line that has any
    size: int | None = None
    characters = number = 0
    for number, line in enumerate(lines, 1):
        characters += len(line) + 8
        if len(line) == MAX_LINE:
            raise ValueError(f"line {number}: the line is longer than 16 MB")
        is_title = size is None and not _STARTS_WITH_NUMBER.match(line)
        if not is_title and (values := _numbers(line, number)):
            if size is None:
                size = _size(values.pop(0), number)
            numbers.extend(values)
            ends.append(len(numbers))
            if len(numbers) > 2 * size * size + _MOST_BESIDE_SIZE + _MOST_AT_END:
                raise _too_many(size, number)
        if characters > _MAX_IDLE + 64 * len(numbers):
            raise ValueError(f"line {number}: more than 4 MB of the file is text or blank space")
    if size is None:
        raise ValueError("no size found; a QAPLIB file is text that starts with the size n")
    start = _start(ends, size, number)
    flow, distance = np.frombuffer(numbers)[start : start + 2 * size * size].reshape(2, size, size)
    return _core.Model.koopmans(flow, distance)


def _start(ends: Sequence[int], size: int, last_line: int) -> int:
    """Where the matrices begin. Numbers are skipped only where the line breaks bear that out,
    because one stray or missing entry would shift all the others."""
    wanted, beside = 2 * size * size, ends[0]
    wraps = len(ends) == 1 or ends[1] - beside <= beside + 1 or beside == size
    if ends[-1] == wanted and (wraps or not 0 < beside <= _MOST_BESIDE_SIZE):
        return 0
    start = beside if beside <= _MOST_BESIDE_SIZE else 0
    if ends[-1] - start < wanted:
        raise ValueError(
            f"line {last_line}: the file is truncated: it ends after {ends[-1] - start} of the "
            f"{wanted} numbers in two {size} x {size} matrices"
        )
    at_end = ends[-1] - start - wanted
    one_to_a_line = size > 1 and len(ends) > wanted
    if (
        at_end > (0 if one_to_a_line else _MOST_AT_END)
        or start + wanted not in ends
        or (at_end and start + wanted // 2 not in ends)
    ):
        raise _too_many(size, last_line)
    return start


def _too_many(size: int, number: int) -> ValueError:
    return ValueError(
        f"line {number}: more numbers than two {size} x {size} matrices hold (two more may stand "
        "beside the size and one on a last line, and decimals need a point, not a comma)"
    )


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
