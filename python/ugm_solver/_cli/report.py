"""What a command prints: a table or JSON on standard output, and all else on standard error."""

import json
import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from .readers.graphs import Named

INTERRUPTED = 130
MOST_DRAWN = 6
_BLOCK = 1000  # rows that are lined up together
_WIDEST = 40  # a few longer cells do not push all the other rows apart

_Answer = TypeVar("_Answer")


class Match(NamedTuple):
    """What a plot shows of one answer."""

    one: Named
    two: Named
    mapping: Mapping[Any, Any]
    caption: str
    edges: Collection[Any] | None = None
    """Those of the first graph that are kept. None is all that lie on an edge."""
    changed: Collection[Any] = ()
    """Its nodes and edges that are kept, but become something else."""


class Report:
    def __init__(self, as_json: bool) -> None:
        self.code = 0
        self.matches: list[Match] = []
        self._as_json = as_json
        self._table, self._details = _Table(), _Table()

    def add(self, row: dict[str, Any], **more: Any) -> None:
        """A row of the table. JSON has `more` too."""
        if self._as_json:
            print(json.dumps(plain(row | more)), flush=True)
        else:
            self._table.add(row)

    def add_pair(self, sides: dict[str, Named], row: dict[str, Any], **more: Any) -> None:
        """Names may repeat, so JSON also says where each graph is."""
        sources = {f"{side}_source": named.source for side, named in sides.items()}
        self.add({side: named.name for side, named in sides.items()} | row, **sources, **more)

    def add_details(self, rows: Iterable[dict[str, Any]]) -> None:
        """A second table, for a command's only answer."""
        for k, row in enumerate(() if self._as_json else rows):
            if k == 0:
                self._table.flush()
                print()
            self._details.add(row)

    def draw(self, match: Match) -> None:
        if len(self.matches) < MOST_DRAWN:
            self.matches.append(match)

    def finish(self) -> None:
        self._table.flush()
        self._details.flush()

    def complain(self, message: str) -> None:
        complain(message)
        self.code = self.code or 1

    def note(self, message: str) -> None:
        self.finish()
        _say(message)


class _Table:
    def __init__(self) -> None:
        self._rows: list[Sequence[str]] = []
        self._widths: list[int] = []

    def add(self, row: dict[str, Any]) -> None:
        if not self._widths:
            self._rows, self._widths = [list(row)], [0] * len(row)
        self._rows.append([printable(_cell(value)) for value in row.values()])
        if len(self._rows) >= _BLOCK:
            self.flush()

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        for k, column in enumerate(zip(*rows, strict=True)):
            lengths = sorted(map(len, column))
            allowed = max(_WIDEST, lengths[len(lengths) // 2])
            self._widths[k] = max(self._widths[k], min(lengths[-1], allowed))
        for row in rows:
            print("  ".join(map(str.ljust, row, self._widths)).rstrip())
        sys.stdout.flush()


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value + 0:.10g}"
    return "-" if value is None or value == "" else str(value)


def answered(search: Callable[[], _Answer]) -> Iterator[_Answer]:
    """Its one answer. After Ctrl-C that is the best so far, and then the command ends."""
    try:
        answer = search()
    except (KeyboardInterrupt, MemoryError) as error:
        if hasattr(error, "result"):
            yield error.result
        raise
    yield answer


def plain(value: Any) -> Any:
    """For JSON, which has no infinity."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def printable(text: str) -> str:
    """A name may hold control characters, or what the terminal's encoding lacks."""
    if not text.isprintable():
        text = "".join(own if own.isprintable() else ascii(own)[1:-1] for own in text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return "out of memory" if isinstance(error, MemoryError) else " ".join(str(error).split("\n"))


def complain(message: str) -> None:
    _say(f"error: {message}")


def _say(message: str) -> None:
    from tqdm import tqdm  # which moves a progress bar out of the way

    tqdm.write(printable(message), file=sys.stderr)
