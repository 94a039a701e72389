"""What the commands on graphs share: their files, and what must agree."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from .._graphs.molecules import is_molecule
from .arguments import names
from .readers.graphs import SUFFIXES, Named, read_graphs
from .report import Report, cause

FORMATS = "SMILES, SDF, edge list, GraphML or GML, plain, .gz or .xz; or smiles:TEXT"

_Item = TypeVar("_Item")


def add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", type=str.lower, choices=SUFFIXES, help="of files whose names do not tell it")
    add("--directed", action="store_true", help="edge lists go from the first node to the second")
    add("--no-header", action="store_true", help="an edge list's first row is an edge, if in doubt")


def add_matches(parser: argparse.ArgumentParser) -> None:
    add_reading(parser)
    parser.add_argument("--column", metavar="TITLE", help="of the SMILES, if a table has several")
    for part, usual in ("node", "element,charge"), ("edge", "order"):
        parser.add_argument(
            f"--{part}-match",
            type=names,
            metavar="NAMES",
            help=f"attributes that must agree, or none; by default {usual} in molecules, else none",
        )


def progress(items: Iterable[_Item], unit: str, total: int | None = None) -> Iterable[_Item]:
    """With a bar on a terminal, once they have taken a moment."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", delay=0.5, leave=False)  # type: ignore[no-any-return]


def read(
    files: Sequence[str], args: argparse.Namespace, report: Report, lists: bool = False
) -> list[Named]:
    """A file that cannot be read gets a complaint, and the others are read."""
    graphs: list[Named] = []
    for file in files:
        try:
            graphs += progress(read_graphs(file, args, report.complain, lists), "read")
        except (OSError, ValueError) as error:
            report.complain(cause(error))
    return graphs


def matches(args: argparse.Namespace, graphs: Sequence[Named], report: Report) -> dict[str, Any]:
    """Says so where attributes are left aside only because none were named."""
    given = {"node_match": args.node_match, "edge_match": args.edge_match}
    plain = [each for each in graphs if not is_molecule(each.graph)]
    for part in ("node", "edge") if len(plain) == len(graphs) else ():
        if given[f"{part}_match"] is None and (known := attributes(plain, part)):
            report.note(f"not compared without --{part}-match: {', '.join(known)}")
    return given


def attributes(graphs: Iterable[Named], part: str) -> list[str]:
    """Of the nodes or the edges of NetworkX graphs."""
    views = (getattr(each.graph, f"{part}s")(data=True) for each in graphs)
    return sorted({str(name) for view in views for *_, own in view for name in own})


@contextmanager
def naming(**arguments: Named | Sequence[Named]) -> Iterator[None]:
    """Within this, errors speak of files and options, not of a function's arguments."""

    def source(match: re.Match[str]) -> str:
        given = arguments[match[1]]
        if isinstance(given, Named):
            return given.source
        return given[int(match[2])].source if match[2] else match[0]

    try:
        yield
    except ValueError as error:
        message = re.sub(r"^(node|edge)_match", r"--\1-match", str(error))
        message = re.sub(r"use to_(un)?directed\(\)", "an edge list needs --directed", message)
        argument = rf"(?<![\w'])({'|'.join(arguments)})(?:\[(\d+)\])?(?![\w'])"
        raise ValueError(re.sub(argument, source, message)) from None
