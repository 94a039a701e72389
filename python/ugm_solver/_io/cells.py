"""Lines of text as cells and numbers, whatever the spreadsheet or its country."""

import csv
import math
import re
from collections.abc import Iterable, Sequence

Rows = dict[int, list[str]]  # by line number

SEPARATORS = ";\t|, "  # in a tie, the first: "1,5;2,5" has two numbers either way
_MAX_CELLS = 20_000  # in a row
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none"}
TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "median", "sd"}
_MONTHS = "jan|feb|mar|march|apr|april|may|jun|june|jul|july|aug|sep|sept|oct|nov|dec"
# What a spreadsheet takes for a formula, an error, a date or a number that it spells otherwise,
# and what our reader takes for a row of totals.
_NOT_TEXT = re.compile(
    rf"(?is)'*([-=+@#].*|(?![1-9]\d{{0,10}}$|0$)\d[-\d./:e%]*|({_MONTHS})[- ]?\d+|true|false"
    rf"|({'|'.join(TOTALS)}):*)"
)


def number(cell: str) -> float | None:
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def plain_numbers(cells: list[str]) -> list[float] | None:
    """Many at once. None unless all are numbers, without a comma that might leave any in doubt."""
    if re.search(r"[^-+.0-9eE]", "".join(cells)):
        return None
    try:
        values = list(map(float, cells))
    except ValueError:
        return None
    return values if math.isfinite(sum(values)) else None


def positive(cell: str) -> float | None:
    return max(number(cell) or 0, 0) or None


def position(cells: Sequence[str]) -> list[float] | None:
    """NaN twice if both cells say that it is missing. None unless they are two numbers."""
    if len(cells) == 2 and all(cell.lower() in MISSING for cell in cells):
        return [math.nan, math.nan]
    values = [value for value in map(number, cells) if value is not None]
    return values if len(values) == len(cells) == 2 else None


def guarded(text: str) -> str:
    """On one line, and after an apostrophe if a spreadsheet would not keep it as it is."""
    text = re.sub(r"[\0-\x1f]", " ", text).strip()
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _NOT_TEXT.fullmatch(cell) else cell


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":  # a unit or a comment's mark belongs to the word beside it
        line = re.sub(r" (?=[(\[])|(?<=^#) ", "\xa0", line.strip())
    (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.replace("\xa0", " ").strip() for cell in cells]


def words(line: str) -> list[str]:
    """The cells of a comment or title, which may have a separator of its own."""
    line = re.sub(r"^#\s*\w+:", "#", line.strip()[:1000])
    return _cells(line, next((mark for mark in SEPARATORS if mark in line), " ")) or [""]


def split(lines: dict[int, str], among: str = SEPARATORS) -> tuple[Rows, str]:
    """By that of the separators which yields the most numbers in the last lines."""
    last = [line[:1000] for line in list(lines.values())[-50:]]

    def merit(separator: str) -> tuple[int, bool]:
        rows = [_cells(line, separator) for line in last]
        rows = [row for row in rows if len(row) > 1 and not row[0].startswith("# ")]
        return sum(number(cell) is not None for row in rows for cell in row), bool(rows)

    separator, rows = max(among, key=merit), {}
    # Most lines need no more than str.split, which is ten times quicker.
    intricate = re.compile(
        r'["#(\[]|[^\S ]' if separator == " " else rf'["#]|[^\S{separator}]'
    ).search
    mark = separator.strip(" ") or None
    for k, line in lines.items():
        if len(line) < _MAX_CELLS and not intricate(line):
            rows[k] = line.split(mark)
            continue
        if separator != " " and line.count(separator) > _MAX_CELLS:
            raise ValueError(f"line {k}: the limit is {_MAX_CELLS} cells")
        try:
            rows[k] = _cells(line, separator)
            if line[0] == "#" and all(number(cell) is None for cell in rows[k]):
                rows[k] = words(line)
        except csv.Error as error:
            raise ValueError(f"line {k}: {error}") from None
        if len(rows[k]) > _MAX_CELLS:
            raise ValueError(f"line {k}: the limit is {_MAX_CELLS} cells")
    return rows, separator


def refuse_thousands(cells: Iterable[tuple[int, str]], separator: str) -> None:
    """1,200 and 1.200 are read as decimals, unless the rest of the file leaves that in doubt."""
    marked = [(k, cell) for k, cell in cells if ("," in cell or "." in cell) and number(cell)]
    decimal_comma = not all(_THOUSANDS.fullmatch(cell) for _, cell in marked if "," in cell)
    if separator in "; " and not any("." in cell for _, cell in marked):
        decimal_comma = True
    mark, name = (".", "point") if decimal_comma else (",", "comma")
    for k, cell in marked:
        if mark in cell and _THOUSANDS.fullmatch(cell):
            raise ValueError(f"line {k}: the {name} in {cell} may mark decimals or thousands")
