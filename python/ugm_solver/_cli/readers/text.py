"""A text file's lines, and those lines as a table."""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..._io.cells import Rows, number, split, words
from ..._io.files import contents

Lines: TypeAlias = dict[int, str]  # by their numbers, from 1

TOP = 30  # a header is among so many first lines
_MAX_BYTES = 1 << 30
_MAX_CELL_LINES = 1000
_EMPTY = re.compile(r'[\s,;|"]*|"?sep=."?|```\w*')  # or a note on the separator, or a fence
_OPEN_QUOTE = re.compile(r'(^|[,;\t|])"([^"]|"")*$')
_COMMENT = re.compile(r"\s*(#(?!DIV/0|N/A|VALUE!|REF!|NUM!|NAME\?)|%|//)")  # but no failed formula
_REMARK = re.compile(r'\s# [^"]*$')


@contextmanager
def whole(path: Path) -> Iterator[bytes]:
    """An error within names the file."""
    with contents(path) as pieces:
        data = io.BytesIO()
        for piece in pieces:
            if data.write(piece) and data.tell() > _MAX_BYTES:
                raise ValueError("the limit is 1 GB in a file")
        yield data.getvalue()


def decoded(data: bytes) -> str:
    if b"\0" in data:
        raise ValueError("it is not plain text; save it as UTF-8")
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "backslashreplace").read()
    return unicodedata.normalize("NFC", text)


def filled(text: str) -> Lines:
    """Without the empty ones. A quoted cell that goes over several lines is put on its first."""
    lines: Lines = {}
    every = enumerate(text.removesuffix("\x1a").split("\n"), start=1)
    for k, line in every:
        if (
            '"' in line
            and line.count('"') % 2
            and not is_comment(line)
            and _OPEN_QUOTE.search(line)
        ):
            parts = [line]
            for _, more in islice(every, _MAX_CELL_LINES):
                parts.append(more)
                if more.count('"') % 2:
                    break
            else:
                raise ValueError(f"line {k}: a quote is not closed")
            line = " ".join(parts)
        if line[:1].isdigit() or not _EMPTY.fullmatch(line):
            lines[k] = line
    return lines


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def uncommented(lines: Lines) -> Lines:
    data = lines.copy()
    for k in [k for k, line in lines.items() if "#" in line or "%" in line or "/" in line]:
        data[k] = _REMARK.sub("", lines[k])
        if is_comment(lines[k]):
            del data[k]
    return data


def tail(lines: Lines) -> list[str]:
    """The last few, which are neither title nor header unless the file is short."""
    return [line[:1000] for line in islice(reversed(lines.values()), 50)]


def title(cell: str) -> str:
    """A column's name, as it is compared."""
    return " ".join(cell.lower().lstrip("#%/").split())


class Table(NamedTuple):
    header: list[str]
    """In lower case. Empty if there is none."""
    rows: Rows
    separator: str


def table(lines: Lines, separators: str, is_header: Callable[[list[str]], bool]) -> Table:
    """The rows below the header, which may be a comment. Without a header, all but the comments."""
    data = uncommented(lines)
    rows, separator = split(data, separators)
    if separator == " " and any("\t" in line for line in data.values()):
        rows, _ = split({k: line.replace("\t", " ") for k, line in data.items()}, " ")
    for cells in rows.values():
        while cells and not cells[-1]:
            cells.pop()
    start, header = 0, []
    for k, line in islice(lines.items(), TOP):
        cells = rows[k] if k in rows else _comment_cells(line, separator)
        if is_header(names := list(map(title, cells))):
            start, header = k, names
            if k in rows:
                break
        elif k in rows and (header or sum(number(cell) is not None for cell in cells) > 1):
            break
    again = rows.get(start)  # as where files were joined
    rows = {k: cells for k, cells in rows.items() if k > start and cells and cells != again}
    widths = set(map(len, rows.values()))
    if header and start not in data and len(header) not in widths:
        header = []  # a comment that only sounds like one
    elif header and separator in " \t" and widths == {len(header) + 1}:
        header.insert(0, "")  # R gives the column of row names no title
    return Table(header, rows, separator)


def is_numbering(cells: list[str]) -> bool:
    """Whether they may be the titles that pandas gives to columns without any: 0, 1, 2."""
    numbers = cells[1:] if cells[:1] == [""] else cells
    return len(numbers) > 1 and numbers == list(map(str, range(len(numbers))))


def _comment_cells(line: str, separator: str) -> list[str]:
    if separator != " " and line.startswith(f"#{separator}"):
        return words(line)  # the mark is the title of a column of numbers
    return words(line.lstrip("#%/ \t"))
