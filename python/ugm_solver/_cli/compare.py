"""The commands `distance` and `common`."""

import argparse
import itertools
import math
import sys
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from .. import common_subgraph, edit_distances, graph_edit_distance
from .._graphs.molecules import is_molecule
from .._graphs.results import CommonSubgraph, Edit, EditDistance, EditDistances
from .arguments import add_proof, add_shared, limits, not_negative, watched
from .graphs import FORMATS, add_matches, matches, naming, progress, read
from .readers.graphs import Named
from .report import MOST_DRAWN, Match, Report, answered

_BOND_ORDERS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "AROMATIC": ":"}


class _Pairs(NamedTuple):
    """Each of the first with each of the others, or without those with each later one."""

    first: list[Named]
    others: list[Named] | None

    @property
    def second(self) -> list[Named]:
        return self.first if self.others is None else self.others

    @property
    def size(self) -> int:
        n = len(self.first)
        return math.comb(n, 2) if self.others is None else n * len(self.others)

    def places(self) -> Iterator[tuple[int, int]]:
        if self.others is None:
            return itertools.combinations(range(len(self.first)), 2)
        return itertools.product(range(len(self.first)), range(len(self.others)))


def _add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FORMATS)
    parser.epilog = (
        "Of two files, each graph of the first is compared with each of the second. "
        "Of one file or more than two, all graphs are compared with each other."
    )
    add_matches(parser)
    add_proof(parser, "PATH.dd")


def _pairs(args: argparse.Namespace, report: Report) -> _Pairs:
    if len(args.files) == 2:
        return _Pairs(*(read([file], args, report) for file in args.files))
    pairs = _Pairs(read(args.files, args, report), None)
    if not (pairs.size or report.code):
        raise ValueError(f"{args.files[0]} holds one graph; give another to compare it with")
    return pairs


def for_distance(parser: argparse.ArgumentParser) -> None:
    _add_files(parser)
    parser.add_argument("--within", type=not_negative, metavar="D", help="only pairs so close")
    add_shared(parser, "pair", "the edits of the closest pairs")


def distance(args: argparse.Namespace, report: Report) -> None:
    pairs = _pairs(args, report)
    alike = matches(args, pairs.first + (pairs.others or []), report)
    if pairs.size == 1:
        one, two = pairs.first[0], pairs.second[-1]
        with naming(graph1=one, graph2=two), watched(args) as options:
            options |= alike | {"upper_bound": args.within}
            for found in answered(partial(graph_edit_distance, one.graph, two.graph, **options)):
                _report_edits(one, two, found, report)
    elif pairs.size:
        sides = [[each.graph for each in side] for side in pairs if side is not None]
        options = limits(args) | alike | {"upper_bound": args.within}
        with naming(graphs=pairs.first, others=pairs.second):
            search = partial(edit_distances, *sides, progress=sys.stderr.isatty(), **options)
            for matrix in answered(search):
                closest = _report_matrix(pairs, matrix, args.within, report)
        for i, j in closest if args.plot else ():
            draw_edits(pairs.first[i], pairs.second[j], limits(args) | alike, report)


def _report_edits(one: Named, two: Named, found: EditDistance, report: Report) -> None:
    report.add_pair(
        {"first": one, "second": two},
        {"distance": found.distance, "lower_bound": found.lower_bound, "status": found.status},
        seconds=found.seconds,
        mapping=found.mapping,
        edits=[edit._asdict() for edit in found.edits],
        stats=asdict(found.stats),
    )
    report.add_details(
        {
            "edit": f"{edit.action} {edit.part}",
            "first": _shown(one, edit, edit.source),
            "second": _shown(two, edit, edit.target),
            "cost": edit.cost,
        }
        for edit in found.edits
    )
    report.draw(_edited(one, two, found))


def _report_matrix(
    pairs: _Pairs, matrix: EditDistances, within: float | None, report: Report
) -> list[tuple[int, int]]:
    """Returns the closest pairs. Any that were not reached, or are too far, are left out."""
    closest: list[tuple[float, int, int]] = []
    for i, j in pairs.places():
        found, bound = matrix.distance.item(i, j), matrix.lower_bound.item(i, j)
        if (within is not None and bound > within) or (
            found == math.inf and matrix.status == "stopped"
        ):
            continue
        status = "optimal" if matrix.proven[i, j] else matrix.status
        report.add_pair(
            {"first": pairs.first[i], "second": pairs.second[j]},
            {"distance": found, "lower_bound": bound, "status": status},
            seconds=matrix.seconds.item(i, j),
        )
        closest = sorted([*closest, (found, i, j)])[:MOST_DRAWN]
    if not closest and within is not None and matrix.status != "stopped":
        report.note(f"no pair is within {within:g}")
    return [(i, j) for _, i, j in closest]


def draw_edits(one: Named, two: Named, options: dict[str, Any], report: Report) -> None:
    """For a pair of which only the distance is known."""
    report.draw(_edited(one, two, graph_edit_distance(one.graph, two.graph, **options)))


def _edited(one: Named, two: Named, found: EditDistance) -> Match:
    changed = [edit.source for edit in found.edits if edit.action == "substitute"]
    caption = f"distance {found.distance:g}, {found.status}"
    return Match(one, two, found.mapping, caption, changed=changed)


def _shown(side: Named, edit: Edit, name: Any) -> str | None:
    """An atom with its element, and a bond with its order."""
    if name is None or edit.part == "node":
        return name if name is None else node_text(side, name)
    link = "->" if not is_molecule(side.graph) and side.graph.is_directed() else "-"
    if is_molecule(side.graph):
        link = _BOND_ORDERS.get(side.graph.GetBondBetweenAtoms(*name).GetBondType().name, "~")
    return f"{node_text(side, name[0])} {link} {node_text(side, name[1])}"


def node_text(side: Named, node: Any) -> str:
    if not is_molecule(side.graph):
        return str(node)
    atom = side.graph.GetAtomWithIdx(node)
    charge = atom.GetFormalCharge()
    return f"{atom.GetSymbol()}{node}" + (f"({charge:+d})" if charge else "")


def for_common(parser: argparse.ArgumentParser) -> None:
    _add_files(parser)
    add = partial(parser.add_argument, action="store_true")
    add("--connected", help="in one piece")
    add("--induced", help="the most nodes between which both have the same edges")
    add("--complete-rings", help="keep an edge of a ring only in a ring")
    add_shared(parser, "pair", "what the first pairs share")


def common(args: argparse.Namespace, report: Report) -> None:
    pairs = _pairs(args, report)
    rules = matches(args, pairs.first + (pairs.others or []), report)
    rules |= {name: True for name in ("connected", "induced", "complete_rings") if vars(args)[name]}
    for i, j in progress(pairs.places(), "pairs", pairs.size) if pairs.size > 1 else pairs.places():
        one, two = pairs.first[i], pairs.second[j]
        with naming(graph1=one, graph2=two), watched(args) as options:
            options = rules | (options if pairs.size == 1 else limits(args))
            for found in answered(partial(common_subgraph, one.graph, two.graph, **options)):
                _report_common(one, two, found, report)
                if pairs.size == 1:
                    report.add_details(
                        {"first": node_text(one, a), "second": node_text(two, b)}
                        for a, b in found.mapping.items()
                    )


def _report_common(one: Named, two: Named, found: CommonSubgraph, report: Report) -> None:
    row = {"nodes": len(found.mapping), "edges": len(found.edges)}
    report.add_pair(
        {"first": one, "second": two},
        row | {"upper_bound": found.upper_bound, "status": found.status, "smarts": found.smarts},
        seconds=found.seconds,
        mapping=found.mapping,
        kept_edges=found.edges,
        stats=asdict(found.stats),
    )
    caption = f"{row['nodes']} nodes and {row['edges']} edges in common, {found.status}"
    report.draw(Match(one, two, found.mapping, caption, found.edges))
