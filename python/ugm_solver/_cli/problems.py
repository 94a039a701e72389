"""The command without a name: solves problem files."""

import argparse
import difflib
import json
import re
from collections.abc import Collection
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

from .._input.options import METHODS
from .._input.pace import OutOfTimeError
from .._io.files import contents, format_suffix
from .._multi.solve import solve_multi
from .._problem import read_multi
from .._result import MultiResult, Result
from .._running.deadline import Deadline, delayed, unsolved
from .._running.display import summary
from .._solve import solve
from .arguments import add_proof, add_shared, watched
from .readers.graphs import format_of
from .report import INTERRUPTED, cause, complain, plain, printable

_FOR_GRAPHS = "python -m ugm_solver distance, common, find, nearest or align"
_FOR_POINTS = "python -m ugm_solver points"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=".dd or QAPLIB .dat or .qap; plain, .gz or .xz")
    add("--method", type=str.lower, choices=METHODS, default="auto")
    add("--no-branch", action="store_true", help="stop at the relaxation's bound")
    add("--no-tighten", action="store_true", help="add no triplet factors")
    add_shared(parser, "file", "energy, bound and gap over time")
    add_proof(parser, "FILE")


def run(args: argparse.Namespace, commands: Collection[str]) -> int:
    solves, code = [], 0
    for file in args.files:
        try:
            result = _solve_file(file, args)
        except (OSError, ValueError, MemoryError) as error:
            complain(_explained(file, error, commands))
            code = 1
            continue
        except KeyboardInterrupt as interrupt:
            code = INTERRUPTED
            if not hasattr(interrupt, "result"):
                break
            result = interrupt.result
        _report(file, result, args.json)
        if isinstance(result, Result):
            solves.append((file, result))
        if code == INTERRUPTED:
            break
    if args.plot and solves:
        from .._running.plot import plot

        try:
            plot(solves, args.plot)
        except OSError as error:
            complain(f"cannot write the plot: {error}")
            return code or 1
    return code


def _explained(file: str, error: BaseException, commands: Collection[str]) -> str:
    if isinstance(error, MemoryError):
        return f"{file}: out of memory"
    if isinstance(error, ValueError) and (other := _other_kind(file)):
        return f"{file} is not a .dd or QAPLIB problem; {other}"
    if isinstance(error, FileNotFoundError) and (near := difflib.get_close_matches(file, commands)):
        return f"{file} is neither a file nor a command. Did you mean {near[0]}?"
    return cause(error)


def _other_kind(file: str) -> str | None:
    """Where to take a file that was refused, unless it is a problem with a fault."""
    path = Path(file)
    if format_suffix(path) in (".dd", ".dat", ".qap", ".lp") or not path.is_file():
        return None
    try:
        with contents(path) as pieces:
            start = b"".join(islice(pieces, 1)).replace(b"\0", b"")
    except (OSError, ValueError):
        return None
    if re.search(rb"(?im)^\W*(p(\s+\d+){4}|a(\s+\d+){3}\s+\S+|gm(\s+\d+){2})\s*$", start):
        return None
    if kind := format_of(file):
        return f"for {'molecules' if kind in ('smiles', 'sdf') else 'graphs'}, use {_FOR_GRAPHS}"
    return f"for molecules or edge lists, use {_FOR_GRAPHS}; for points, use {_FOR_POINTS}"


def _report(file: str, result: Result | MultiResult, as_json: bool) -> None:
    several = isinstance(result, MultiResult)
    if not as_json:
        print(f"{printable(file)}: {summary(result)}")
        for graph, labels in enumerate(result.labels if several else [result.labels]):
            print(f"graph {graph}:" if several else "labels:", *labels, flush=True)
        return
    fields: dict[str, Any] = {"file": file, "status": result.status}
    for name in "energy", "lower_bound", "gap", "seconds":
        fields[name] = getattr(result, name)
    fields["labels"] = [labels.tolist() for labels in result.labels]
    if isinstance(result, Result):
        fields["iterations"] = result.iterations
        fields["stats"] = asdict(result.stats)
        fields["history"] = result.history
    print(json.dumps(plain(fields)), flush=True)


def _solve_file(file: str, args: argparse.Namespace) -> Result | MultiResult:
    deadline = Deadline(args.time_limit)
    if args.proof is not None:
        from .._proof.writer import checked_path

        checked_path(args.proof, file)
    try:
        with (Deadline() if args.checkpoint else deadline).enforced():
            problems = read_multi(file)
    except OutOfTimeError as late:
        if args.proof is not None:
            raise ValueError(f"{file}: the time ran out while it was read, so no proof") from None
        return unsolved(late.shape, deadline.elapsed())
    reading, limit = deadline.elapsed(), deadline.left()
    try:
        if len(problems) > 1:
            tuned = args.method != "auto" or args.no_branch or args.no_tighten
            if tuned or args.plot or args.checkpoint or args.proof:
                raise ValueError(
                    "a file of several graphs takes only --time-limit, --seed, --threads and --json"
                )
            several = solve_multi(problems, time_limit=limit, seed=args.seed, threads=args.threads)
            return replace(several, seconds=deadline.elapsed())
        with watched(args) as options:
            options |= {"branch": not args.no_branch, "tighten": not args.no_tighten}
            options |= {"method": args.method, "time_limit": limit}
            return delayed(solve(*problems.values(), **options), reading)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
