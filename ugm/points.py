"""Keypoints as users have them: arrays, or CSV, JSON and .npy files."""

import csv
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from .data.samples import Points, reading

MAX_POINTS = 1000
_MAX_BYTES = 16 << 20
# A blank row, or a comment. A spreadsheet's errors, such as #DIV/0! and #N/A, are not comments.
_NO_DATA = re.compile(r"""[\s,;"]*($|#(?![A-Z/0]+[!?]|N/A))""")
_Rows = dict[int, list[str]]  # by line number


def as_points(points: Any, name: str = "points") -> Points:
    if isinstance(points, str | os.PathLike):
        return read_points(Path(points))
    expected = f"{name} must have shape (n, 2), with x and y in pixels"
    try:
        array = np.array(points.tolist() if hasattr(points, "detach") else points, float)
    except (TypeError, ValueError) as error:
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
    with reading(path):
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError("the limit for a points file is 16 MB")
        if path.suffix.lower() == ".npy":
            return as_points(np.lib.format.open_memmap(path, "r"))
        if path.suffix.lower() == ".json":
            return as_points(_from_json(json.loads(path.read_bytes())))
        return as_points(_from_table(path.read_text("utf-8-sig", "replace").splitlines()))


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
    for k, row in rows.items():
        if k > header and any(row[len(rows[header]) :]):
            raise ValueError(f"line {k} has more cells than the header on line {header}")
    return {k: [row[c] for c in columns if c < len(row)] for k, row in rows.items() if k > header}


def _below_titles(rows: _Rows, separator: str) -> _Rows:
    """Data starts at the first row with a number in it. Between spaces, that must come first."""
    looked_at = 1 if separator == " " else None
    numeric = (k for k, row in rows.items() if any(_number(c) is not None for c in row[:looked_at]))
    start = next(numeric, 0)
    if rows.get(start) == ["0", "1"]:
        raise ValueError(f"line {start} may be a point or column numbers; give the header x,y")
    return {k: [cell for cell in row if cell] for k, row in rows.items() if k >= start}


def _from_table(lines: list[str]) -> list[list[float | None]]:
    """Columns named x and y, or just two columns. Titles above them are skipped."""
    if any("\0" in line for line in lines):
        raise ValueError("this is not UTF-8 text; save it as CSV UTF-8")
    if not "".join(lines).strip():
        raise ValueError("the file is empty; for no points, give just the header x,y")
    kept = {k: line for k, line in enumerate(lines, 1) if not _NO_DATA.match(line)}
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
    for k, cells in rows.items():
        if len(cells) != 2 or None in map(_number, cells):
            hint = "" if header else "; with more columns, name two of them x and y in a header"
            raise ValueError(f"line {k}: expected x and y, not {kept[k][:60]!r}{hint}")
    return [list(map(_number, cells)) for cells in rows.values()]
