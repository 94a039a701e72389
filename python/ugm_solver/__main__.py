"""The command line: solves problem files."""

import argparse
import json
import math
import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ._input.options import METHODS
from ._input.pace import OutOfTimeError
from ._multi.solve import solve_multi
from ._problem import read_multi
from ._result import MultiResult, Result
from ._running.deadline import Deadline, delayed, unsolved
from ._running.display import ProgressLine, summary
from ._solve import solve

_INTERRUPTED = 130


def _seconds(text: str) -> float:
    try:
        if float(text) >= 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds from 0 up")


def _threads(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _picture(text: str) -> Path:
    """Checked before the solves, so that none is wasted."""
    try:
        from ._running.plot import FORMATS
    except ImportError:
        raise argparse.ArgumentTypeError("plots need matplotlib: pip install matplotlib") from None
    path = Path(text)
    if path.suffix[1:].lower() not in FORMATS:
        raise argparse.ArgumentTypeError(f"{text} must end in .png, .svg, .pdf or the like")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m ugm_solver", description="Solves graph-matching problems."
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=".dd or QAPLIB .dat or .qap; plain, .gz or .xz")
    add("--method", type=str.lower, choices=METHODS, default="auto")
    add("--time-limit", type=_seconds, metavar="S", help="per file; inf runs until proven")
    add("--no-branch", action="store_true", help="stop at the relaxation's bound")
    add("--no-tighten", action="store_true", help="add no triplet factors")
    add("--seed", type=int, default=0)
    add("--threads", type=_threads, metavar="N", help="by default, every core")
    add("--checkpoint", metavar="PATH", help="save the search there, and go on from it next time")
    add("--verbose", action="store_true", help="say what ran, and who found what")
    add("--json", action="store_true", help="print one JSON object per file")
    add("--plot", type=_picture, metavar="OUT.png", help="draw energy, bound and gap over time")
    return parser


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None  # JSON has no infinity


def _printable(text: str) -> str:
    """A file's name may hold what the terminal's encoding lacks, or bytes that are no text."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _report(file: str, result: Result | MultiResult, as_json: bool) -> None:
    several = isinstance(result, MultiResult)
    if not as_json:
        print(f"{_printable(file)}: {summary(result)}")
        for graph, labels in enumerate(result.labels if several else [result.labels]):
            print(f"graph {graph}:" if several else "labels:", *labels, flush=True)
        return
    fields: dict[str, Any] = {"file": file, "status": result.status}
    for name in "energy", "lower_bound", "gap", "seconds":
        fields[name] = _finite(getattr(result, name))
    fields["labels"] = [labels.tolist() for labels in result.labels]
    if isinstance(result, Result):
        fields["iterations"] = result.iterations
        fields["stats"] = asdict(result.stats)
        fields["history"] = [[_finite(value) for value in row] for row in result.history.tolist()]
    print(json.dumps(fields), flush=True)


def _solve_file(file: str, args: argparse.Namespace) -> Result | MultiResult:
    deadline, line = Deadline(args.time_limit), ProgressLine()
    try:
        with (Deadline() if args.checkpoint else deadline).enforced():
            problems = read_multi(file)
    except OutOfTimeError as late:
        return unsolved(late.shape, deadline.elapsed())
    reading, limit = deadline.elapsed(), deadline.left()
    try:
        if len(problems) > 1:
            if (
                args.method != "auto"
                or args.no_branch
                or args.no_tighten
                or args.plot
                or args.checkpoint
            ):
                raise ValueError(
                    "a file of several graphs takes only --time-limit, --seed, --threads and --json"
                )
            several = solve_multi(problems, time_limit=limit, seed=args.seed, threads=args.threads)
            return replace(several, seconds=deadline.elapsed())
        result = solve(
            *problems.values(),
            method=args.method,
            time_limit=limit,
            branch=not args.no_branch,
            tighten=not args.no_tighten,
            seed=args.seed,
            threads=args.threads,
            checkpoint=args.checkpoint,
            verbose=args.verbose,
            callback=line if sys.stderr.isatty() and not args.verbose else None,
        )
        return delayed(result, reading)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    finally:
        line.clear()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(arguments)
    if args.checkpoint and len(args.files) > 1:
        parser.error("a checkpoint belongs to one problem, so give one file")
    solves, code = [], 0
    for file in args.files:
        try:
            result = _solve_file(file, args)
        except (OSError, ValueError, MemoryError) as error:
            cause = f"{file}: out of memory" if isinstance(error, MemoryError) else error
            print(f"error: {_printable(str(cause))}", file=sys.stderr)
            code = 1
            continue
        except KeyboardInterrupt as interrupt:
            code = _INTERRUPTED
            if not hasattr(interrupt, "result"):
                break
            result = interrupt.result
        _report(file, result, args.json)
        if isinstance(result, Result):
            solves.append((file, result))
        if code == _INTERRUPTED:
            break
    if args.plot and solves:
        from ._running.plot import plot

        try:
            plot(solves, args.plot)
        except OSError as error:
            print(f"error: cannot write the plot: {error}", file=sys.stderr)
            return code or 1
    return code


if __name__ == "__main__":
    if hasattr(signal, "SIGPIPE"):  # end quietly when piped into head
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.exit(main())
