"""The options that several commands share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._running.display import ProgressLine


def not_negative(text: str, what: str = "a number") -> float:
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not {what} from 0 up")


def _seconds(text: str) -> float:
    return not_negative(text, "a number of seconds")


def count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _picture(text: str) -> Path:
    """Checked before the solves, so that none is wasted."""
    try:
        from .._running.plot import FORMATS
    except ImportError:
        raise argparse.ArgumentTypeError("plots need matplotlib: pip install matplotlib") from None
    path = Path(text)
    if path.suffix[1:].lower() not in FORMATS:
        raise argparse.ArgumentTypeError(f"{text} must end in .png, .svg, .pdf or the like")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path


def names(text: str) -> list[str]:
    return [] if text.lower() == "none" else [name.strip() for name in text.split(",")]


def add_shared(parser: argparse.ArgumentParser, unit: str, drawn: str, one: bool = True) -> None:
    """`unit` is what one search is for. `one` says whether the command can be a single search."""
    add = parser.add_argument
    add("--time-limit", type=_seconds, metavar="S", help=f"per {unit}; inf runs until proven")
    add("--seed", type=int, default=0)
    add("--threads", type=count, metavar="N", help="by default, every core")
    if one:
        add("--checkpoint", metavar="PATH", help="save the search there, and go on from it later")
        add("--verbose", action="store_true", help="say what ran, and who found what")
    else:
        parser.set_defaults(checkpoint=None, verbose=False)
    parser.set_defaults(proof=None)
    add("--json", action="store_true", help="print one JSON object for each answer")
    add("--plot", type=_picture, metavar="OUT.png", help=f"draw {drawn}")


def add_proof(parser: argparse.ArgumentParser, problem: str) -> None:
    """`problem` is the file that it is checked against."""
    how = f"write a proof, for python -m ugm_solver.check {problem} PATH"
    parser.add_argument("--proof", metavar="PATH", help=how)


def limits(args: argparse.Namespace) -> dict[str, Any]:
    """`solve`'s options for one of many searches."""
    for name in "checkpoint", "proof":
        if getattr(args, name) is not None:
            raise ValueError(f"a {name} belongs to one search, so give one pair of graphs")
    return {"time_limit": args.time_limit, "seed": args.seed, "threads": args.threads}


@contextmanager
def watched(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """`solve`'s options for a single search, whose progress a terminal shows."""
    line = ProgressLine()
    options = {name: getattr(args, name) for name in ("time_limit", "seed", "threads", "verbose")}
    options |= {"checkpoint": args.checkpoint, "proof": args.proof}
    try:
        yield options | {"callback": line if sys.stderr.isatty() and not args.verbose else None}
    finally:
        line.clear()
