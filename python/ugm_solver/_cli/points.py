"""The command `points`."""

import argparse
from dataclasses import asdict
from functools import partial

from .. import match_points
from .arguments import add_shared, names, watched
from .readers.graphs import Named
from .readers.points import read_points
from .report import Match, Report, answered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs=2, metavar="FILE", help="a table with a point in each row, or .npy")
    add("--motion", default="rigid", help="as for match_points; by default rigid")
    add("--mirror", action=argparse.BooleanOptionalAction, help="by default, whichever fits")
    add("--columns", type=names, metavar="X,Y[,Z]", help="their titles, or their numbers from 1")
    add_shared(parser, "pair", "the first set laid on the second")


def run(args: argparse.Namespace, report: Report) -> None:
    if args.columns is not None and len(args.columns) not in (2, 3):
        raise ValueError("--columns takes two or three columns, such as x,y or 2,3,4")
    one, two = (read_points(file, args.columns) for file in args.files)
    if (d1 := one.points.shape[1]) != (d2 := two.points.shape[1]):
        raise ValueError(
            f"{args.files[0]} has {d1} coordinates and {args.files[1]} has {d2}; "
            "choose the same with --columns"
        )
    with watched(args) as options:
        options |= {"motion": args.motion, "mirror": args.mirror}
        for found in answered(partial(match_points, one.points, two.points, **options)):
            pairs = {i: s for i, s in enumerate(found.labels.tolist()) if s >= 0}
            first = Named(args.files[0], args.files[0], found.transform(one.points))
            second = Named(args.files[1], args.files[1], two.points)
            row = {"first": first.name, "second": second.name, "matched": len(pairs)}
            row |= {"mirrored": bool(found.mirrored), "status": found.status}
            report.add(
                row | {"evidence": round(found.evidence, 1), "margin": round(found.margin, 1)},
                mapping={one.names[i]: two.names[s] for i, s in pairs.items()},
                labels=found.labels,
                confidence=found.confidence,
                linear=found.transform.linear,
                shift=found.transform.shift,
                bent=found.transform.bent,
                seconds=found.seconds,
                stats=asdict(found.stats),
            )
            report.add_details(
                {
                    "first": name,
                    "second": two.names[pairs[i]] if i in pairs else None,
                    "confidence": round(found.confidence.item(i), 3) if i in pairs else None,
                }
                for i, name in enumerate(one.names)
            )
            report.draw(Match(first, second, pairs, f"{len(pairs)} matched"))
