"""Chooses the command, and turns what ends it into an exit status."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import align, compare, points, problems, search
from .libraries import MissingLibraryError
from .report import INTERRUPTED, Report, cause


class Command(NamedTuple):
    purpose: str
    add_arguments: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace, Report], None]


COMMANDS = {
    "distance": Command(
        "Edit distances of molecules or graphs.", compare.for_distance, compare.distance
    ),
    "common": Command("Their largest common subgraphs.", compare.for_common, compare.common),
    "find": Command("Where a pattern lies in molecules or graphs.", search.for_find, search.find),
    "nearest": Command(
        "The molecules or graphs nearest to a query.", search.for_nearest, search.nearest
    ),
    "align": Command("Matches the nodes of two networks.", align.add_arguments, align.run),
    "points": Command("Matches two sets of points, in any pose.", points.add_arguments, points.run),
}
_PROGRAM = "python -m ugm_solver"


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in COMMANDS:
        parser = _parser()
        first = parser.parse_known_args(words)[0].files[0]
        if first not in COMMANDS:
            args = parser.parse_intermixed_args(words)
            for name in "checkpoint", "proof":
                if getattr(args, name) and len(args.files) > 1:
                    parser.error(f"a {name} belongs to one problem, so give one file")
            return problems.run(args, COMMANDS)
        words.insert(0, words.pop(words.index(first)))  # options stood before the command
    command = COMMANDS[words[0]]
    parser = argparse.ArgumentParser(f"{_PROGRAM} {words[0]}", description=command.purpose)
    command.add_arguments(parser)
    return _run(command, parser.parse_intermixed_args(words[1:]))


def _parser() -> argparse.ArgumentParser:
    listed = "\n".join(f"  {name:10}{command.purpose}" for name, command in COMMANDS.items())
    parser = argparse.ArgumentParser(
        _PROGRAM,
        usage="%(prog)s [COMMAND] FILE... [options]",
        description=f"Each command has its own --help:\n\n{listed}\n\n"
        "Without a command, it solves graph-matching problems.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    problems.add_arguments(parser)
    return parser


def _run(command: Command, args: argparse.Namespace) -> int:
    report = Report(args.json)
    try:
        try:
            command.run(args, report)
        finally:
            report.finish()
    except KeyboardInterrupt:
        report.code = INTERRUPTED
    except (OSError, ValueError, MemoryError, MissingLibraryError) as error:
        report.complain(cause(error))
    if args.plot and report.matches:
        from .drawing import draw

        try:
            draw(report.matches, args.plot)
        except (OSError, RuntimeError, MissingLibraryError) as error:
            report.complain(f"cannot write the plot: {error}")
        except KeyboardInterrupt:
            return INTERRUPTED
    elif args.plot and not report.code:
        report.note("there is no match to draw")
    return report.code
