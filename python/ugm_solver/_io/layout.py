"""Where the matrices lie among the numbers of a QAPLIB file.

One stray or missing entry would shift all the others. So numbers are skipped only where the line
breaks bear that out, and a file whose line breaks show such a shift is refused.
"""

from array import array
from bisect import bisect_left

import numpy as np

MOST_BESIDE_SIZE, MOST_AT_END = 2, 1
_MOST_RAGGED = 2  # with more, the lines were never meant to be even


def too_many(size: int, line: int) -> ValueError:
    return ValueError(
        f"line {line}: more numbers than two {size} x {size} matrices hold (two more may stand "
        "beside the size and one on a last line, and decimals need a point, not a comma)"
    )


class Layout:
    """The lines that hold numbers. The first is the one with the size, which is not counted."""

    def __init__(self) -> None:
        self._ends, self._lines = array("i"), array("i")
        self._reach = array("i")  # how wide the line before would be with a line's first field
        self._width = self._widest = 0

    def add(self, numbers_so_far: int, line: int, text: str) -> None:
        self._ends.append(numbers_so_far)
        self._lines.append(line)
        self._reach.append(self._width + 1 + len(text.split(maxsplit=1)[0]))
        self._width = len(text.rstrip())
        self._widest = max(self._widest, self._width)

    @property
    def last_line(self) -> int:
        return self._lines[-1]

    def start(self, size: int) -> int:
        """How many numbers stand before the matrices."""
        start, beside = self._start(size), self._ends[0]
        if size > 1 and beside <= MOST_BESIDE_SIZE:
            # A stream that starts beside the size looks like rows whose last one is short.
            self._check_rows(size, beside, 2 * size - (start < beside))
        if size > 1 and self._ends[-1] == start + 2 * size * size:
            self._check_last_number(size, start)
        return start

    def _start(self, size: int) -> int:
        ends, wanted, beside = self._ends, 2 * size * size, self._ends[0]
        wraps = len(ends) == 1 or ends[1] - beside <= beside + 1 or beside == size
        if ends[-1] == wanted and (wraps or not 0 < beside <= MOST_BESIDE_SIZE):
            return 0
        start = beside if beside <= MOST_BESIDE_SIZE else 0
        if ends[-1] - start < wanted:
            raise ValueError(
                f"line {self.last_line}: the file is truncated: it ends after {ends[-1] - start} "
                f"of the {wanted} numbers in two {size} x {size} matrices"
            )
        at_end = ends[-1] - start - wanted
        one_to_a_line = size > 1 and len(ends) > wanted
        if (
            at_end > (0 if one_to_a_line else MOST_AT_END)
            or not self._breaks_at(start + wanted)
            or (at_end and not self._breaks_at(start + wanted // 2))
        ):
            raise too_many(size, self.last_line)
        return start

    def _breaks_at(self, count: int) -> bool:
        k = bisect_left(self._ends, count)
        return k < len(self._ends) and self._ends[k] == count

    def _check_rows(self, size: int, start: int, rows: int) -> None:
        """Where each row ends its line, all must be equally long."""
        end, ragged = start, []
        for _ in range(rows):
            lengths = (k for k in (size, size - 1, size + 1) if self._breaks_at(end + k))
            if (length := next(lengths, None)) is None:
                return
            end += length
            if length != size:
                ragged.append((self._lines[bisect_left(self._ends, end)], length))
        if 0 < len(ragged) <= min(_MOST_RAGGED, size - 1):
            line, length = ragged[0]
            raise ValueError(
                f"line {line}: the row that ends here has {length} entries, but the size is {size}"
            )

    def _check_last_number(self, size: int, start: int) -> None:
        """A last number that stands alone may be an optimum, in the place of a missing entry."""
        ends, lines = np.frombuffer(self._ends, np.intc) - start, self._lines
        counts = np.diff(ends)
        if len(counts) < 3 or counts[-1] != 1:
            return
        row_ends = [start + size * row for row in range(1, 2 * size)]
        if lines[-1] - lines[-2] > lines[-2] - lines[-3] and lines[-1] - lines[-2] > 1:
            apart = True
        elif all(map(self._breaks_at, row_ends)):  # does any other row wrap like this?
            rows = np.split(counts, np.searchsorted(ends[1:], row_ends, "right"))
            rows = [row for row in rows if len(row)]  # the first may stand beside the size
            *others, last = (row.tobytes() for row in rows)
            alike = len(set(others)) == 1
            apart = last not in others if alike else all(row[-1] != 1 for row in rows[:-1])
        else:  # a stream has so many numbers to a line, or as many as fit
            wrapped = ends[1:-1] != size * size
            by_count = counts[:-1][wrapped] == counts.max()
            by_width = np.frombuffer(self._reach, np.intc)[2:][wrapped] > self._widest
            apart = not (by_count.all() or by_width.all())
        if apart:
            raise ValueError(
                f"line {self.last_line}: an entry may be missing: this number stands apart like an "
                f"optimum, but two {size} x {size} matrices need it; if it is their last entry, "
                "move it to the line above"
            )
