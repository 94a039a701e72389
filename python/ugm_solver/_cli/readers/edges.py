"""Edge lists: two nodes on each line, and then the edge's attributes."""

import re
from collections import Counter
from itertools import chain
from operator import itemgetter
from typing import Any

from ..._io.cells import MISSING, SEPARATORS, Rows, number, plain_numbers, refuse_thousands
from ..libraries import need
from .edge_list import EdgeList
from .text import Lines, Table, is_numbering, table, tail, title, uncommented

_ENDS = [
    re.compile(rf"({words})([_ ]?(node|vertex|neuron))?([_ ]?(id|name))?")
    for words in (
        "source|src|from|start|origin|pre|presynaptic",
        "target|tgt|dst|dest|destination|to|end|post|postsynaptic",
    )
]
_NUMBERED = re.compile(r"(.*[^\d_ ])[_ ]?[1a]\n\1[_ ]?[2b]")
_ROW_NUMBERS = {"", "id", "index", "no", "edge", "edge id", "edge_id"}
_VALUES = {"weight", "score", "value", "count"}
_POINTS = "it looks like a table of points: use python -m ugm_solver points"
_UNTITLED = 2  # attributes that need no header


def read_edges(lines: Lines, directed: bool, no_header: bool) -> EdgeList:
    """Its nodes are text. An edge that is listed again counts once."""
    data = uncommented(lines)
    if data and all(line.rstrip().endswith("}") for line in data.values()):
        edges = _of_networkx(data)
    else:
        found = table(lines, _separators(tail(data)), lambda titles: bool(_named_ends(titles)))
        edges = _of_table(found if found.header else _with_own_header(found, no_header))
    if not len(edges.ends):
        raise ValueError("it lists no edges")
    return edges.distinct(directed)


def _of_networkx(data: Lines) -> EdgeList:
    """As `write_edgelist` writes them, with a dictionary last."""
    nx = need("networkx", "reading an edge list")
    mark = next(iter(data.values())).partition("{")[0][-1:].strip(" ") or None
    try:
        return EdgeList.of_graph(nx.parse_edgelist(data.values(), None, mark, nx.MultiDiGraph))
    except TypeError as error:
        raise ValueError(f"NetworkX cannot read it: {error}") from None


def _separators(last: list[str]) -> str:
    """Numbers tell the separator. Between names it is the mark that most lines have."""
    numeric = [line for line in last if re.fullmatch(r"[-+\d.eE\s,;|]+", line)]
    if 2 * len(numeric) > len(last):
        return " " if any(re.search(r"\d +\d", line) for line in numeric) else SEPARATORS
    decimals = [re.sub(r"(\s\S+\s+-?\d+),(\d+\s*)$", r"\1.\2", line) for line in last]
    common = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in decimals) > len(last))
    return next(common, " ")


def _named_ends(titles: list[str]) -> list[int]:
    """The columns of the two nodes, if their titles tell."""
    ends = [[k for k, own in enumerate(titles) if end.fullmatch(own)] for end in _ENDS]
    return [own[0] for own in ends] if all(ends) else []


def _with_own_header(found: Table, no_header: bool) -> Table:
    """Without the rows above the first edge. The last of them is the header, if it is as wide."""
    rows, header = dict(found.rows), []
    if not rows:
        return found
    width = Counter(map(len, reversed(rows.values()))).most_common(1)[0][0]
    if width < 2:
        raise ValueError(
            f"line {max(rows)}: an edge needs two nodes, with a separator between them"
        )
    _refuse_matrix(rows, width)
    every = list(rows.values())
    *above, last = every
    numeric = {k for k, cell in enumerate(last) if not _is_word(cell) and _mostly_numbers(rows, k)}
    uses = Counter(chain(_column(rows, 0), _column(rows, 1)))

    def alone(cells: list[str]) -> bool:
        return all(uses[cell] == 1 for cell in cells[:2])

    for k, (line, cells) in enumerate(zip(found.rows, above, strict=False)):
        words = {column for column, cell in enumerate(cells) if _is_word(cell)}
        if is_numbering(cells) and (not cells[0] or not {0, 1} & numeric):
            header = list(cells)
        elif not words or not (alone(cells) or "" in cells[:2]):
            break
        elif len(cells) != width or not all(cells[:2]):
            if _is_broken_edge(cells, uses):
                break
            if len(cells) == width and not header:  # or else a row of units
                header = list(map(title, cells))
        elif words & numeric:
            header = list(map(title, cells))
        elif no_header or numeric or any(map(alone, every[k + 1 :])) or len(rows) < 3:
            break
        elif _is_numbered_pair(cells, uses):
            header = list(map(title, cells))
        else:
            raise ValueError(
                f"line {line} may be a header or an edge: title the columns source and target, "
                "put # before a title, or give --no-header"
            )
        del rows[line]
    return Table(header, rows, found.separator)


def _is_numbered_pair(cells: list[str], uses: Counter[str]) -> bool:
    """Such as gene1 and gene2, unless there is a gene3."""
    match = _NUMBERED.fullmatch("\n".join(map(title, cells[:2])))
    return match is not None and sum(title(node).startswith(match[1]) for node in uses) == 2


def _is_broken_edge(cells: list[str], uses: Counter[str]) -> bool:
    """Rather than a title: it has only numbers, or names a node of another row."""
    words = list(filter(_is_word, re.split(r"[\s,;|]+", " ".join(cells))))
    return not words or any(uses[word] > cells[:2].count(word) for word in words)


def _is_word(cell: str) -> bool:
    return bool(cell) and not cell.isdecimal() and number(cell) is None


def _mostly_numbers(rows: Rows, column: int) -> bool:
    """Whether no word stands in this column below a number."""
    cells = list(filter(None, _column(rows, column)))
    first = next((k for k, cell in enumerate(cells) if not _is_word(cell)), len(cells))
    below = cells[first:]
    return plain_numbers(below) is not None or not any(map(_is_word, set(below)))


def _column(rows: Rows, column: int) -> list[str]:
    """Empty where a row is too short."""
    try:
        return list(map(itemgetter(column), rows.values()))
    except IndexError:
        return ["".join(cells[column : column + 1]) for cells in rows.values()]


def _refuse_matrix(rows: Rows, width: int) -> None:
    if width < 3 or len(rows) != width:
        return
    first, *others = rows.values()
    titled = [cells[0] for cells in others] == first[1:]
    if titled or list(map(list, zip(*rows.values(), strict=False))) == [first, *others]:
        raise ValueError("it looks like an adjacency matrix; list one edge on each line instead")


def _of_table(found: Table) -> EdgeList:
    header, rows, separator = found
    if {"x", "y"} <= set(header) and len(header) > 2 and not _named_ends(header):
        raise ValueError(_POINTS)
    width = max(map(len, rows.values()), default=0)
    used = [k for k in range(width) if any(any(cells[k : k + 1]) for cells in rows.values())]
    if header:
        possible = [k for k, own in enumerate(header) if own not in _VALUES]
        titled = [k for k in possible if header[k] not in _ROW_NUMBERS]
        ends = _named_ends(header) or (titled if len(titled) > 1 else possible)[:2]
    else:
        ends = used[:2]
    usual = len(header) or min(map(len, rows.values()), default=0)
    first, second = (_column(rows, k) for k in ends) if len(ends) == 2 else [[""] * len(rows)] * 2
    for line, a, b in zip(rows, first, second, strict=True):
        if not (a and b):
            raise ValueError(f"line {line}: an edge needs two nodes")
        if b[0] == "#":
            raise ValueError(
                f"line {line}: # starts a comment, so no node's name may start with it"
            )
    for line, cells in rows.items() if width > usual else ():
        if len(cells) > usual and (header or separator in " ,"):
            raise ValueError(
                f"line {line} has {len(cells)} cells, but another has {usual}; "
                "quote a name that holds the separator, and give every edge the same attributes"
            )
    others = [k for k in used if k not in ends and (not header or header[k] not in _ROW_NUMBERS)]
    if not header and len(others) > _UNTITLED:
        raise ValueError(
            f"it has {len(used)} columns, so title those of the nodes source and target"
        )
    columns: dict[str, list[Any]] = {}
    for k in others:
        name, values = _attribute(found, k)
        columns[f"column{k + 1}" if name in columns else name] = values
    edges = EdgeList.of_names(first, second, columns)
    node = _node_names(set(edges.nodes), bool(_named_ends(header)))
    if all(cell == name for cell, name in node.items()):
        return edges
    return EdgeList.of_names([node[a] for a in first], [node[b] for b in second], columns)


def _attribute(found: Table, column: int) -> tuple[str, list[Any]]:
    """Its name, and its value or None in each row."""
    every = _column(found.rows, column)
    if (plain := plain_numbers(every)) is not None:
        return found.header[column] if found.header else "weight", plain
    cells = {line: cell for line, cell in zip(found.rows, every, strict=True) if cell}
    numbers = {line: number(cell) for line, cell in cells.items() if cell.lower() not in MISSING}
    wrong = [line for line, value in numbers.items() if value is None]
    numeric = 2 * len(wrong) < len(numbers)
    name = found.header[column] if found.header else "weight" if numeric else "label"
    if wrong and numeric and name == "weight":
        raise ValueError(f"line {wrong[0]}: the weight {cells[wrong[0]]!r} is not a number")
    if wrong or not numeric:
        return name, list(map(cells.get, found.rows))
    refuse_thousands(cells.items(), found.separator)
    return name, list(map(numbers.get, found.rows))


def _node_names(cells: set[str], titled: bool) -> dict[str, str]:
    """Where all are whole numbers, 1.0 is 1, as programs that write floats mean it."""
    values = {cell: number(cell) for cell in cells if not cell.isdecimal()}
    whole = {cell: f"{v:.0f}" for cell, v in values.items() if v is not None and v % 1 == 0}
    if None in values.values():
        whole = {}
    elif 2 * (len(values) - len(whole)) > len(cells) and not titled:
        raise ValueError(f"{_POINTS}; if it lists edges, title its columns source and target")
    elif len(whole) < len(values):
        whole = {}
    return {cell: whole.get(cell, cell) for cell in cells}
