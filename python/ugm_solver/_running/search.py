"""Runs one of the extension's searches with all that its options ask of Python."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from .. import _core
from .._input.options import Options, check_executor
from .._result import InfeasibleError, Stats
from .callbacks import hook_for, hooks
from .checkpoint import Checkpoint
from .deadline import Deadline
from .display import ProgressLine
from .memory import explained
from .shares import Shares

_Answer = TypeVar("_Answer")


def run(
    search: Callable[..., tuple[dict[str, Any], BaseException | None]],
    arguments: tuple[Any, ...],
    shape: tuple[int, int],
    options: Options,
    deadline: Deadline,
    checked: dict[str, Any] | None = None,
) -> tuple[dict[str, Any], BaseException | None]:
    """The answer's fields, and the exception that stopped the search. `deadline` is the limit."""
    given = checked or options.for_core(shape)
    checkpoint = shares = line = callback = None
    if options.executor is not None:
        check_executor(options.executor)
        shares = Shares(options.executor)
    if options.checkpoint is not None:
        checkpoint = Checkpoint(options.checkpoint)
        given["resume"] = checkpoint.load()
    if options.verbose or options.callback is not None:
        line = ProgressLine() if options.verbose else None
        callback = hook_for(options.callback, line, deadline.elapsed())
    given["time_limit"] = deadline.left()
    try:
        fields, error = search(
            *arguments, given, hooks(callback, checkpoint and checkpoint.save, shares)
        )
    except _core.Infeasible as infeasible:
        raise InfeasibleError(*infeasible.args) from None
    except _core.BadSavedSearch as refused:
        assert checkpoint is not None
        raise checkpoint.refusal(str(refused)) from None
    finally:
        if line:
            line.clear()
        if shares:
            shares.abandon()
    fields["stats"] = Stats._of(fields["stats"])
    return fields, error


def delivered(
    answer: _Answer,
    error: BaseException | None,
    verbose: bool,
    describe: Callable[[_Answer], str] = str,
) -> _Answer:
    """Raises the exception that stopped the search, with the answer so far as its `result`."""
    if error is not None:
        if isinstance(error, KeyboardInterrupt | MemoryError | OSError):
            error.result = answer  # type: ignore[union-attr]
        raise explained(error)
    if verbose:
        print(describe(answer), file=sys.stderr)
        if stats := str(getattr(answer, "stats", "")):
            print(stats, file=sys.stderr)
    return answer
