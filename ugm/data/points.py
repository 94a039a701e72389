"""Keypoints as users have them: arrays, or CSV, JSON and .npy files."""

import csv
import io
import math
import os
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .coco import parsed_json
from .samples import Points, reading

MAX_POINTS = 1000
_MAX_BYTES = 16 << 20
# A blank row, or a comment. A spreadsheet's errors, such as #DIV/0! and #N/A, are not comments.
_NO_DATA = re.compile(r"""[\s,;"]*($|#(?![A-Z/0]+[!?]|N/A))""")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_Rows = dict[int, list[str]]  # by line number


def as_points(points: Any, name: str = "points") -> Points:
    if isinstance(points, str | os.PathLike):
        return read_points(Path(points))
    expected = f"{name} must have shape (n, 2), with x and y in pixels"
    try:
        array = np.asarray(points.tolist() if hasattr(points, "detach") else points)
        if array.dtype.kind in "cmMV":
            raise ValueError(f"{array.dtype} is not a type of real numbers")
        if array.size <= 2 * MAX_POINTS:  # anything larger is refused below, without a copy
            with np.errstate(all="ignore"):
                array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{expected}: {error}") from None
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.shape[1:] != (2,):
        raise ValueError(f"{expected}, not {array.shape}")
    if len(array) > MAX_POINTS:
        raise ValueError(f"{name} has {len(array)} rows; the limit is {MAX_POINTS}")
    if not (finite := np.isfinite(array).all(1)).all():
        raise ValueError(
            f"{name} must be finite, but row {finite.argmin()} is {array[finite.argmin()]}"
        )
    return array


def read_points(path: Path) -> Points:
    with reading(path), path.open("rb") as file:
        if len(content := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
            raise ValueError("the limit for a points file is 16 MB")
        if path.suffix.lower() == ".npy":
            return as_points(_from_npy(path))
        if path.suffix.lower() == ".json":
            return as_points(_from_json(parsed_json(content)))
        return as_points(_from_table(io.StringIO(content.decode("utf-8-sig", "replace"), None)))


def _from_npy(path: Path) -> Any:
    """Mapped, so that a header which promises more than the file has allocates nothing."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except Exception as error:  # the header is Python source, and fails in all of its ways
        raise ValueError(f"damaged, or not an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{array.dtype} is not a type of real numbers")
    return array


def _from_json(data: Any) -> list[Any]:
    """[[x, y], ...] or [{"x": x, "y": y}, ...], alone or under "points" or "keypoints"."""

    def lowered(entry: dict[str, Any]) -> dict[str, Any]:
        return {key.strip().lower(): value for key, value in entry.items()}

    if isinstance(data, dict):
        data = lowered(data).get("points", lowered(data).get("keypoints"))
    if not isinstance(data, list):
        raise ValueError('expected a list of points, alone or under "points" or "keypoints"')
    return [[lowered(row)[key] for key in "xy"] if isinstance(row, dict) else row for row in data]


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _named_columns(rows: _Rows, header: int) -> _Rows:
    columns = [rows[header].index(name) for name in "xy"]
    last = max(rows)
    for k, row in rows.items():
        if k > header and any(row[len(rows[header]) :]):
            raise ValueError(f"line {k} has more cells than the header on line {header}")
        if k > header and k == last and row[0].rstrip(":") in ("total", "grand total", "sum"):
            raise ValueError(f"line {k} looks like a row of totals; remove or rename it")
    return {k: [row[c] for c in columns if c < len(row)] for k, row in rows.items() if k > header}


def _below_titles(rows: _Rows, separator: str) -> _Rows:
    """Data starts at the first row with a number in it. Between spaces, that must come first."""
    looked_at = 1 if separator == " " else None
    numeric = (k for k, row in rows.items() if any(_number(c) is not None for c in row[:looked_at]))
    start = next(numeric, 0)
    if rows.get(start) == ["0", "1"]:
        raise ValueError(f"line {start} may be a point or column numbers; give the header x,y")
    return {k: [cell for cell in row if cell] for k, row in rows.items() if k >= start}


def _lines_with_data(text: io.StringIO) -> dict[int, str]:
    if "\0" in text.getvalue():
        raise ValueError("this is not UTF-8 text; save it as CSV UTF-8")
    if not text.getvalue().strip():
        raise ValueError("the file is empty; for no points, give just the header x,y")
    lines = ((k, line.rstrip("\n")) for k, line in enumerate(text, 1) if not _NO_DATA.match(line))
    kept = dict(islice(lines, 2 * MAX_POINTS))
    if next(lines, None):
        raise ValueError(f"it has over {2 * MAX_POINTS} lines; the limit is {MAX_POINTS} points")
    return kept


def _from_table(text: io.StringIO) -> list[list[float]]:
    """Columns named x and y, or just two columns. Titles above them are skipped."""
    kept = _lines_with_data(text)
    last = next((line for line in reversed(kept.values()) if re.search(r"\d", line)), ",")
    separator = next((mark for mark in ";\t|," if mark in last), " ")
    if separator == "\t" and ",\t" in last:
        separator = ","
    rows = {}
    for k, line in kept.items():
        try:
            (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise ValueError(f"line {k}: {error}") from None
        rows[k] = [cell.strip().lower() for cell in cells]

    header = next((k for k, cells in rows.items() if {"x", "y"} <= set(cells)), None)
    rows = _named_columns(rows, header) if header else _below_titles(rows, separator)
    points = [_point(k, cells, kept[k], named=bool(header)) for k, cells in rows.items()]
    _refuse_thousands(rows, separator)
    return points


def _refuse_thousands(rows: _Rows, separator: str) -> None:
    """1,200 and 1.200 are read as decimals, unless the rest of the file leaves that in doubt."""
    cells = [(k, cell) for k, row in rows.items() for cell in row]
    commas = [cell for _, cell in cells if "," in cell]
    decimal_comma = not all(map(_THOUSANDS.fullmatch, commas))
    if separator == ";" and not any("." in cell for _, cell in cells):
        decimal_comma = True
    mark, name = (".", "point") if decimal_comma else (",", "comma")
    for k, cell in cells:
        if mark in cell and _THOUSANDS.fullmatch(cell):
            raise ValueError(f"line {k}: the {name} in {cell} may mark decimals or thousands")


def _point(number: int, cells: list[str], line: str, named: bool) -> list[float]:
    point = [value for value in map(_number, cells) if value is not None and math.isfinite(value)]
    if len(point) == len(cells) == 2:
        return point
    hint = ""
    if line.count('"') % 2:
        hint = "; a cell must not span lines"
    elif len(cells) == 2:
        hint = "; both must be finite numbers, without units or separators of thousands"
    elif len(cells) > 2 and not named:
        hint = "; with more columns, name two of them x and y in a header"
    raise ValueError(f"line {number}: expected x and y, not {line[:60]!r}{hint}")
