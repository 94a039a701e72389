"""The graphs in a file, whatever its format."""

import argparse
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..._io.files import format_suffix
from ..libraries import need
from .edges import read_edges
from .molecules import Record, holds_smiles, sdf_records, smiles_records
from .text import decoded, filled, whole

SUFFIXES = {
    "smiles": (".smi", ".smiles", ".ism", ".can", ".cxsmiles"),
    "sdf": (".sdf", ".sd", ".mol"),
    "edges": (".edges", ".edgelist", ".el", ".ncol"),
    "graphml": (".graphml", ".xml"),
    "gml": (".gml",),
}
_TABLES = ".csv", ".tsv", ".tab", ".txt", ""  # of molecules or of edges
_TYPED = "smiles:"


class Named(NamedTuple):
    name: str
    source: str
    """Its file, and its line if the file holds molecules."""
    graph: Any


def format_of(file: str) -> str | None:
    """As far as its name tells."""
    suffix = format_suffix(Path(file))
    named = (name for name, suffixes in SUFFIXES.items() if suffix in suffixes)
    return "smiles" if file.startswith(_TYPED) else next(named, None)


def read_graphs(
    file: str, args: argparse.Namespace, complain: Callable[[str], None], lists: bool = False
) -> Iterator[Named]:
    """A molecule that does not parse gets a complaint. Any other fault raises.

    An edge list becomes a NetworkX graph, unless `lists` asks for an `EdgeList`.
    """
    if file.startswith(_TYPED):
        text = file.removeprefix(_TYPED)
        yield Named(text, file, Record(0, "", text).molecule())
        return
    path = Path(file)
    with whole(path) as data:
        kind = format_of(file) or args.format
        if kind is None and format_suffix(path) not in _TABLES:
            raise ValueError(_unknown(format_suffix(path)))
        if kind in ("graphml", "gml"):
            graphs = _graphml(data) if kind == "graphml" else [_gml(decoded(data))]
            for k, graph in enumerate(graphs, start=1):
                name = file if len(graphs) == 1 else f"{file}#{k}"
                yield Named(name, name, graph)
            return
        lines = {} if kind == "sdf" else filled(decoded(data))
        if kind == "edges" or (kind is None and not holds_smiles(lines, args.column)):
            edges = read_edges(lines, args.directed, args.no_header)
            yield Named(file, file, edges if lists else edges.graph())
            return
        record = None
        for record in (
            sdf_records(decoded(data)) if kind == "sdf" else smiles_records(lines, args.column)
        ):
            source = f"{file}:{record.line}"
            try:
                yield Named(record.name or source, source, record.molecule())
            except ValueError as error:
                complain(f"{file}: line {record.line}: {error}")
        if record is None:
            raise ValueError("it holds no molecules")


def _unknown(suffix: str) -> str:
    if suffix in (".dd", ".qap"):
        return "it is a matching problem, not a graph: use python -m ugm_solver FILE"
    return f"{suffix} names no format of graphs; give --format {'|'.join(SUFFIXES)} if it is one"


def _graphml(data: bytes) -> list[Any]:
    nx = need("networkx", "reading GraphML")
    try:
        every = nx.readwrite.graphml.GraphMLReader()(string=data.lstrip())
        graphs = list(every) or [nx.read_graphml(io.BytesIO(data))]  # which needs no namespace
    except (nx.NetworkXError, SyntaxError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"NetworkX cannot read it as GraphML: {error}") from None
    for graph in graphs:  # NetworkX leaves the keys' defaults aside
        for part, view in ("node", graph.nodes), ("edge", graph.edges):
            for *_, attributes in view(data=True):
                attributes.update(graph.graph.get(f"{part}_default", {}) | attributes)
    return graphs


def _gml(text: str) -> Any:
    """The nodes go by their labels where those tell them apart, or else by their ids."""
    nx = need("networkx", "reading GML")
    try:
        graph = nx.parse_gml(text, label=None)
    except (nx.NetworkXError, AttributeError, LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"NetworkX cannot read it as GML: {error}") from None
    names = {node: str(label) for node, label in graph.nodes(data="label") if label is not None}
    if len(set(names.values())) < len(graph):
        names = {node: str(node) for node in graph}
    return nx.relabel_nodes(graph, names)
