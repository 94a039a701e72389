"""The .dd format. The extension does the parsing."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core

Models: TypeAlias = dict[tuple[int, int], _core.Model]  # by their pairs of graphs

_BATCH = 1 << 15


def parse(pieces: Iterable[str]) -> Models:
    reader = _core.DdReader()
    for piece in pieces:
        reader.feed(piece)
    return reader.finish()


def text(model: _core.Model) -> Iterator[str]:
    """Uses the 'full', 'u' and 't' lines only where the common format cannot say the same."""
    if model.is_koopmans:
        model = model.expanded()
    n, m = model.shape
    first, label, cost = model.candidates()
    node = np.repeat(np.arange(n, dtype=np.int64), np.diff(first))  # node * m can pass 2**31
    yield f"p {n} {m} {len(label)} {model.sizes[1]}\n"
    unmatched = model.unmatched()
    if unmatched is None:
        yield "full\n"
    else:
        priced = np.flatnonzero(unmatched)
        yield from _lines("u", priced, unmatched[priced])
    yield from _lines("a", np.arange(len(label)), node, label, cost)
    keys = node * m + label
    # The header counts only the 'e' lines, so they come last: a file cut short is then noticed.
    for kind, (rows, costs) in (("t", model.triples()), ("e", model.pairs())):
        ids = np.searchsorted(keys, rows[:, ::2] * m + rows[:, 1::2])
        yield from _lines(kind, *ids.T, costs)


def _lines(kind: str, *columns: NDArray[Any]) -> Iterator[str]:
    form = kind + " %r" * len(columns) + "\n"
    for start in range(0, len(columns[0]), _BATCH):
        rows = zip(*(column[start : start + _BATCH].tolist() for column in columns), strict=True)
        yield "".join(form % row for row in rows)
