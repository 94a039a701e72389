"""The command `align`."""

import argparse
import math
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from .. import Problem, solve
from .._graphs.kinds import number
from .._graphs.molecules import is_molecule
from .arguments import add_shared, watched
from .graphs import add_reading, attributes, read
from .libraries import need
from .readers.edges import read_edges
from .readers.graphs import Named
from .readers.text import decoded, filled, whole
from .report import Match, Report, answered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs=2, metavar="FILE", help="edge list, GraphML or GML, plain, .gz or .xz")
    add_reading(parser)
    parser.set_defaults(column=None)
    add("--weight", metavar="NAME", help="an attribute of the edges, or none; by default weight")
    add("--fixed", metavar="FILE", help="known pairs: a node of each network on each line")
    add_shared(parser, "pair", "the two networks, with the edges that they share")


def run(args: argparse.Namespace, report: Report) -> None:
    sides = [read([file], args, report) for file in args.files]
    if report.code:
        return
    for file, graphs in zip(args.files, sides, strict=True):
        if is_molecule(graphs[0].graph):
            raise ValueError(f"{file} holds molecules: use python -m ugm_solver common or distance")
        if len(graphs) > 1:
            raise ValueError(f"{file} holds {len(graphs)} graphs, but align takes one in a file")
    (one,), (two,) = sides
    if one.graph.is_directed() != two.graph.is_directed():
        raise ValueError("only one of the networks is directed; an edge list needs --directed")
    weight = _weight(args.weight, one, two, report)
    problem = Problem.from_qap(-_matrix(one, weight), _matrix(two, weight))
    fixed = _fixed(args.fixed, one, two) if args.fixed else None
    nodes1, nodes2 = list(one.graph), list(two.graph)
    with watched(args) as options:
        for found in answered(partial(solve, problem, fixed=fixed, **options)):
            to = {nodes1[i]: nodes2[s] for i, s in enumerate(found.labels.tolist()) if s >= 0}
            edges = set(one.graph.edges())
            kept = sum(a in to and b in to and two.graph.has_edge(to[a], to[b]) for a, b in edges)
            row = {"first": one.name, "second": two.name, "matched": len(to), "edges": kept}
            row |= {"energy": found.energy, "lower_bound": found.lower_bound}
            more = {"seconds": found.seconds, "mapping": to, "stats": asdict(found.stats)}
            report.add(row | {"status": found.status}, **more)
            report.add_details({"first": node, "second": to.get(node)} for node in nodes1)
            report.draw(Match(one, two, to, f"{kept} of {len(edges)} edges kept, {found.status}"))


def _weight(given: str | None, one: Named, two: Named, report: Report) -> str | None:
    """The attribute. Says so where others are left aside only because none was named."""
    if given is not None:
        known = attributes([one, two], "edge")
        return None if given.lower() == "none" else given if given in known else given.lower()
    if all("weight" in attributes([side], "edge") for side in (one, two)):
        return "weight"
    if known := attributes([one, two], "edge"):
        report.note(f"each edge counts as 1; not used without --weight: {', '.join(known)}")
    return None


def _matrix(side: Named, weight: str | None) -> Any:
    """Parallel edges add up."""
    for a, b, own in side.graph.edges(data=True) if weight else ():
        if not math.isfinite(number(own.get(weight))):
            has = f"has {own[weight]!r}" if weight in own else "has no value"
            raise ValueError(f"{side.source}: the edge from {a} to {b} {has} for {weight}")
    if not len(side.graph):
        raise ValueError(f"{side.source} has no nodes")
    nx = need("networkx", "reading networks")
    return nx.to_scipy_sparse_array(side.graph, weight=weight, dtype=float)


def _fixed(file: str, one: Named, two: Named) -> dict[int, int]:
    places = [{node: k for k, node in enumerate(side.graph)} for side in (one, two)]
    with whole(Path(file)) as data:
        pairs = list(read_edges(filled(decoded(data)), directed=True, no_header=True).edges())
        if len(pairs) > 1 and pairs[0][0] not in places[0] and pairs[0][1] not in places[1]:
            del pairs[0]  # a header
        for k, side in enumerate((one, two)):
            seen = set()
            for node in (pair[k] for pair in pairs):
                if node not in places[k]:
                    raise ValueError(f"{side.source} has no node {node!r}")
                if node in seen:
                    raise ValueError(f"node {node!r} of {side.source} is in two pairs")
                seen.add(node)
    return {places[0][a]: places[1][b] for a, b in pairs}
