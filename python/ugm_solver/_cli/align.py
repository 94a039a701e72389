"""The command `align`."""

import argparse
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from .. import Problem, solve
from .._graphs.kinds import number
from .._graphs.molecules import is_molecule
from .._input.convert import Indices
from .._input.networks import SCORES, Edges
from .arguments import add_shared, watched
from .graphs import add_reading, read
from .readers.edge_list import EdgeList
from .readers.edges import read_edges
from .readers.graphs import Named
from .readers.text import decoded, filled, whole
from .report import Match, Report, answered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs=2, metavar="FILE", help="edge list, GraphML or GML, plain, .gz or .xz")
    add_reading(parser)
    parser.set_defaults(column=None)
    add(
        "--score",
        type=str.lower,
        choices=SCORES,
        default="difference",
        help="of the weights that meet; by default the least squared difference",
    )
    add("--weight", metavar="NAME", help="an attribute of the edges, or none; by default weight")
    add("--fixed", metavar="FILE", help="known pairs: a node of each network on each line")
    add_shared(parser, "pair", "the two networks, with the edges that they share")


def run(args: argparse.Namespace, report: Report) -> None:
    sides = [read([file], args, report, lists=True) for file in args.files]
    if report.code:
        return
    for file, graphs in zip(args.files, sides, strict=True):
        if is_molecule(graphs[0].graph):
            raise ValueError(f"{file} holds molecules: use python -m ugm_solver common or distance")
        if len(graphs) > 1:
            raise ValueError(f"{file} holds {len(graphs)} graphs, but align takes one in a file")
    one, two = (_as_list(side) for (side,) in sides)
    if one.graph.directed != two.graph.directed:
        raise ValueError("only one of the networks is directed; an edge list needs --directed")
    weight = _weight(args.weight, one.graph, two.graph, report)
    problem = Problem.from_networks(_matrix(one, weight), _matrix(two, weight), score=args.score)
    fixed = _fixed(args.fixed, one, two) if args.fixed else None
    nodes1, nodes2 = one.graph.nodes, two.graph.nodes
    with watched(args) as options:
        for found in answered(partial(solve, problem, fixed=fixed, **options)):
            to = {nodes1[i]: nodes2[s] for i, s in enumerate(found.labels.tolist()) if s >= 0}
            kept, edges = _kept(one.graph, two.graph, found.labels)
            row = {"first": one.name, "second": two.name, "matched": len(to), "edges": kept}
            row |= {"energy": found.energy, "lower_bound": found.lower_bound}
            more = {"seconds": found.seconds, "mapping": to, "stats": asdict(found.stats)}
            report.add(row | {"status": found.status}, **more)
            report.add_details({"first": node, "second": to.get(node)} for node in nodes1)
            if args.plot:
                first, second = (side._replace(graph=side.graph.graph()) for side in (one, two))
                report.draw(
                    Match(first, second, to, f"{kept} of {edges} edges kept, {found.status}")
                )


def _as_list(side: Named) -> Named:
    listed = isinstance(side.graph, EdgeList)
    return side if listed else side._replace(graph=EdgeList.of_graph(side.graph))


def _kept(one: EdgeList, two: EdgeList, labels: Indices) -> tuple[int, int]:
    """How many of the first's edges lie on an edge, and of how many. Parallel ones count once."""
    _, distinct = np.unique(one.keys(one.ends), return_index=True)
    ends = labels[one.ends[distinct]]
    kept = np.isin(two.keys(ends[(ends >= 0).all(1)]), two.keys(two.ends))
    return int(kept.sum()), len(distinct)


def _weight(given: str | None, one: EdgeList, two: EdgeList, report: Report) -> str | None:
    """The attribute. Says so where others are left aside only because none was named."""
    known = sorted(map(str, one.attributes | two.attributes))
    if given is not None:
        return None if given.lower() == "none" else given if given in known else given.lower()
    if "weight" in one.attributes and "weight" in two.attributes:
        return "weight"
    if known:
        report.note(f"each edge counts as 1; not used without --weight: {', '.join(known)}")
    return None


def _matrix(side: Named, weight: str | None) -> Edges:
    """Parallel edges add up."""
    edges: EdgeList = side.graph
    weights = np.ones(len(edges.ends))
    if weight:
        values = edges.attributes.get(weight) or [None] * len(weights)
        weights[:] = [value if type(value) is float else number(value) for value in values]
        for k in np.flatnonzero(~np.isfinite(weights))[:1]:
            a, b = (edges.nodes[end] for end in edges.ends[k])
            has = "has no value" if values[k] is None else f"has {values[k]!r}"
            raise ValueError(f"{side.source}: the edge from {a} to {b} {has} for {weight}")
    if not edges.nodes:
        raise ValueError(f"{side.source} has no nodes")
    return Edges.of(len(edges.nodes), edges.ends, weights, edges.directed)


def _fixed(file: str, one: Named, two: Named) -> dict[int, int]:
    places = [{node: k for k, node in enumerate(side.graph.nodes)} for side in (one, two)]
    with whole(Path(file)) as data:
        pairs = list(read_edges(filled(decoded(data)), directed=True, no_header=True).pairs())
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
