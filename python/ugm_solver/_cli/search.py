"""The commands `find` and `nearest`."""

import argparse
from functools import partial
from typing import Any

from .. import GraphIndex, find_subgraph
from .arguments import add_shared, count, limits, not_negative, watched
from .compare import draw_edits, node_text
from .graphs import FORMATS, add_matches, matches, naming, progress, read
from .readers.graphs import Named
from .report import MOST_DRAWN, Match, Report, answered


def _add_files(parser: argparse.ArgumentParser, wanted: str) -> None:
    parser.add_argument("wanted", metavar=wanted, help=f"one or several: {FORMATS}")
    parser.add_argument("files", nargs="+", metavar="FILE", help="to search, in the same formats")
    add_matches(parser)


def for_find(parser: argparse.ArgumentParser) -> None:
    _add_files(parser, "PATTERN")
    add = parser.add_argument
    add("--induced", action="store_true", help="allow no other edges between the pattern's nodes")
    add("--limit", type=_limit, default=1, metavar="N", help="embeddings in each graph, or all")
    add_shared(parser, "search", "the first embeddings")


def _limit(text: str) -> int | None:
    return None if text.lower() == "all" else count(text)


def find(args: argparse.Namespace, report: Report) -> None:
    patterns = read([args.wanted], args, report)
    targets = read(args.files, args, report) if patterns else []
    alike = matches(args, patterns + targets, report)
    if len(patterns) == len(targets) == 1:
        with watched(args) as options:
            hits = int(_embed(patterns[0], targets[0], args, alike | options, report))
        _conclude(patterns[0], hits, 1, report)
    elif targets:
        options, index = limits(args), _index(targets, alike)
        for pattern in progress(patterns, "patterns"):
            search = partial(index.containing, pattern.graph, induced=args.induced, **options)
            with naming(pattern=pattern, graphs=targets):
                for found in answered(search):
                    hits = 0
                    for k in progress(found.indices, "hits"):
                        hits += _embed(pattern, targets[k], args, alike | options, report)
                    _leave_open(pattern, targets, found, report)
            _conclude(pattern, hits, len(targets), report)


def _index(graphs: list[Named], alike: dict[str, Any]) -> GraphIndex:
    with naming(graphs=graphs):
        return GraphIndex(progress([each.graph for each in graphs], "indexed"), **alike)


def _embed(
    pattern: Named, target: Named, args: argparse.Namespace, options: dict[str, Any], report: Report
) -> bool:
    """Whether it was found."""
    options = options | {"induced": args.induced, "limit": args.limit}
    with naming(pattern=pattern, target=target):
        for found in answered(partial(find_subgraph, pattern.graph, target.graph, **options)):
            for mapping in found.mappings:
                nodes = " ".join(node_text(target, node) for node in mapping.values())
                sides = {"pattern": pattern, "target": target}
                report.add_pair(sides, {"nodes": nodes}, mapping=mapping, status=found.status)
                report.draw(Match(pattern, target, mapping, ""))
            if found.status != "optimal":
                report.note(f"undecided ({found.status}): {target.source} may hold more")
    return bool(found.mappings)


def _conclude(pattern: Named, hits: int, targets: int, report: Report) -> None:
    report.note(f"{pattern.name} was found in {hits} of {targets}")


def _leave_open(wanted: Named, graphs: list[Named], found: Any, report: Report) -> None:
    if len(found.undecided):
        first = ", ".join(graphs[k].source for k in found.undecided[:10])
        report.note(
            f"undecided ({found.status}) for {wanted.name}: {len(found.undecided)}, such as {first}"
        )


def for_nearest(parser: argparse.ArgumentParser) -> None:
    _add_files(parser, "QUERY")
    add = parser.add_mutually_exclusive_group().add_argument
    add("-k", type=count, default=10, help="how many for each query; 10 by default")
    add("--within", type=not_negative, metavar="D", help="instead, all up to this edit distance")
    add_shared(parser, "query", "the edits of the first hits", one=False)


def nearest(args: argparse.Namespace, report: Report) -> None:
    queries = read([args.wanted], args, report)
    graphs = read(args.files, args, report) if queries else []
    if not graphs:
        return
    options, alike = limits(args), matches(args, queries + graphs, report)
    index = _index(graphs, alike)
    first: list[tuple[Named, Named]] = []
    for query in progress(queries, "queries"):
        if args.within is None:
            search = partial(index.nearest, query.graph, args.k, **options)
        else:
            search = partial(index.within, query.graph, args.within, **options)
        with naming(query=query, graphs=graphs):
            for found in answered(search):
                for k, distance in zip(found.indices, found.distances.tolist(), strict=True):
                    sides = {"query": query, "hit": graphs[k]}
                    report.add_pair(sides, {"distance": distance}, status=found.status)
                    first = [*first, (query, graphs[k])][:MOST_DRAWN]
                _leave_open(query, graphs, found, report)
                if not len(found.indices) and found.status == "optimal":
                    report.note(f"nothing is within {args.within:g} of {query.name}")
    for query, hit in first if args.plot else ():
        draw_edits(query, hit, options | alike, report)
