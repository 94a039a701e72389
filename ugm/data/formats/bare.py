"""Tables without a header: two columns of numbers, perhaps below titles."""

import re

from ugm_solver._io.cells import position, refuse_thousands, words

from ..landmarks import Points
from .header import find_header
from .sheet import Sheet, has_number, is_comment

_FIRST_CELL = re.compile(r"(?i)[-+.]?\d|#|n/?a$|nan$|-?inf$")  # of a point, good or bad


def _is_data(row: list[str], separator: str) -> bool:
    """As opposed to a title. Between spaces, a title may have numbers after its first word."""
    if len(row) == 1 and position(words(row[0])):
        return True
    return bool(_FIRST_CELL.match(row[0])) if separator == " " else has_number(row)


def read(sheet: Sheet) -> Points:
    rows = {k: row for k, row in sheet.rows.items() if not is_comment(row)}
    start = next((k for k, row in rows.items() if _is_data(row, sheet.separator)), 0)
    rows = {k: [cell for cell in row if cell] for k, row in rows.items()}
    if rows.get(start) == ["0", "1"]:
        raise ValueError(f"line {start} may be a point or column numbers; give the header x,y")
    if titles := [k for k, row in rows.items() if k < start and row and not position(row)]:
        last, line = titles[-1], sheet.lines[titles[-1]]
        if find_header({last: words(line)}):
            raise ValueError(f"line {last}: the header and the points have different separators")
        if len(rows[last]) == 2 and not has_number(rows[last]):
            doubt = "does not say which column is x and which is y; name them"
            raise ValueError(f"line {last}: {line[:60]!r} {doubt}")
        first = next(k for k, row in rows.items() if k > last and row)
        rows = {k: row for k, row in rows.items() if k >= first}
    hint = "; with more columns, name two of them x and y in a header"
    points = sheet.points(((k, row or ["", ""]) for k, row in rows.items()), hint)
    refuse_thousands(((k, cell) for k, row in rows.items() for cell in row), sheet.separator)
    return points
