"""Edge lists: two nodes on each line, and then the edge's attributes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from ..._io.cells import MISSING, SEPARATORS, Rows, number, refuse_thousands
from ..libraries import need
from .text import Lines, Table, is_numbering, table, tail, title, uncommented

_Edge: TypeAlias = tuple[str, str, dict[str, Any]]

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


def read_edges(lines: Lines, directed: bool, no_header: bool) -> Any:
    """A NetworkX graph, whose nodes are text. An edge that is listed again counts once."""
    nx = need("networkx", "reading an edge list")
    data = uncommented(lines)
    if data and all(line.rstrip().endswith("}") for line in data.values()):
        edges = list(_of_networkx(nx, data))
    else:
        found = table(lines, _separators(tail(data)), lambda titles: bool(_named_ends(titles)))
        edges = list(_of_table(found if found.header else _with_own_header(found, no_header)))
    if not edges:
        raise ValueError("it lists no edges")
    return _graph(nx, edges, directed)


def _of_networkx(nx: Any, data: Lines) -> Iterator[_Edge]:
    """As `write_edgelist` writes them, with a dictionary last."""
    mark = next(iter(data.values())).partition("{")[0][-1:].strip(" ") or None
    try:
        yield from nx.parse_edgelist(data.values(), None, mark, nx.MultiDiGraph).edges(data=True)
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
    *above, last = rows.values()
    numeric = {k for k, cell in enumerate(last) if _mostly_numbers(rows, k) and not _is_word(cell)}
    uses = Counter(cell for cells in rows.values() for cell in cells[:2])
    alone = [all(uses[cell] == 1 for cell in cells[:2]) for cells in rows.values()]
    for k, (line, cells) in enumerate(zip(found.rows, above, strict=False)):
        words = {column for column, cell in enumerate(cells) if _is_word(cell)}
        if is_numbering(cells) and (not cells[0] or not {0, 1} & numeric):
            header = list(cells)
        elif not words or not (alone[k] or "" in cells[:2]):
            break
        elif len(cells) != width or not all(cells[:2]):
            if _is_broken_edge(cells, uses):
                break
            if len(cells) == width and not header:  # or else a row of units
                header = list(map(title, cells))
        elif words & numeric:
            header = list(map(title, cells))
        elif no_header or numeric or any(alone[k + 1 :]) or len(rows) < 3:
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
    words = [_is_word(cells[column]) for cells in rows.values() if any(cells[column : column + 1])]
    return words == sorted(words, reverse=True)


def _refuse_matrix(rows: Rows, width: int) -> None:
    first, *others = rows.values()
    if width < 3 or len(rows) != width:
        return
    titled = [cells[0] for cells in others] == first[1:]
    if titled or list(map(list, zip(*rows.values(), strict=False))) == [first, *others]:
        raise ValueError("it looks like an adjacency matrix; list one edge on each line instead")


def _of_table(found: Table) -> Iterator[_Edge]:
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
    for line, cells in rows.items():
        if len(ends) < 2 or len(cells) <= max(ends) or not all(cells[k] for k in ends):
            raise ValueError(f"line {line}: an edge needs two nodes")
        if cells[ends[1]].startswith("#"):
            raise ValueError(
                f"line {line}: # starts a comment, so no node's name may start with it"
            )
    for line, cells in rows.items():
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
    columns: dict[str, dict[int, Any]] = {}
    for k in others:
        name, values = _attribute(found, k)
        columns[f"column{k + 1}" if name in columns else name] = values
    node = _node_names(
        {cells[k] for cells in rows.values() for k in ends}, bool(_named_ends(header))
    )
    for line, cells in rows.items():
        attributes = {name: own[line] for name, own in columns.items() if line in own}
        yield node[cells[ends[0]]], node[cells[ends[1]]], attributes


def _attribute(found: Table, column: int) -> tuple[str, dict[int, Any]]:
    """Its name, and its value on each line that has one."""
    cells = {line: row[column] for line, row in found.rows.items() if any(row[column:][:1])}
    numbers = {line: number(cell) for line, cell in cells.items() if cell.lower() not in MISSING}
    wrong = [line for line, value in numbers.items() if value is None]
    numeric = 2 * len(wrong) < len(numbers)
    name = found.header[column] if found.header else "weight" if numeric else "label"
    if wrong and numeric and name == "weight":
        raise ValueError(f"line {wrong[0]}: the weight {cells[wrong[0]]!r} is not a number")
    if wrong or not numeric:
        return name, cells
    refuse_thousands(cells.items(), found.separator)
    return name, numbers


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


def _graph(nx: Any, edges: Iterable[_Edge], directed: bool) -> Any:
    """Edges between two nodes that differ in their attributes are parallel."""
    listed: dict[tuple[str, str], dict[str, dict[str, Any]]] = {}
    for a, b, attributes in edges:
        listed.setdefault((a, b), {})[repr(sorted(attributes.items()))] = attributes
    if any(len(own) > 1 for own in listed.values()):
        graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    else:
        graph = nx.DiGraph() if directed else nx.Graph()
    for (a, b), own in listed.items():
        if not graph.has_edge(a, b):
            graph.add_edges_from((a, b, attributes) for attributes in own.values())
        elif own.keys() != listed[b, a].keys():
            raise ValueError(f"the edge from {a} to {b} differs from that back, so give --directed")
    return graph
