"""What `proof=` adds to a solve: its checks before, and the second search and the file after."""

import math
import os
from collections.abc import Sized
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from .. import _core, check
from .._input.options import Options
from .._input.pace import OutOfTimeError
from .._io import files
from .._io.writing import check_writable, replacing
from .._result import Found, InfeasibleError, Status
from .._running.deadline import Deadline
from .costs import listed, turned
from .limits import EndedError, Limits
from .record import LEAF, head, least_bound, members
from .tree import Tree

_FIRST_SHARE = 1 / 3  # of a time limit, for the search that only supplies the matching
_LEAST_SECONDS = 0.05  # to list the costs, however little time is left
_ENGINE = "proof"


class Writer:
    """Make it before the search, so that what cannot be proven or written is refused at once."""

    def __init__(self, options: Options, deadline: Deadline, source: object = None) -> None:
        self._path = checked_path(options.proof, source)
        self._options, self._deadline = options, deadline
        for name in "fixed", "forbidden", "matches":
            rule = getattr(options, name)
            if rule is not None and not (isinstance(rule, Sized) and len(rule) == 0):
                raise ValueError(
                    f"a proof is checked against the problem's file, which cannot hold `{name}`; "
                    "state the rule by costs instead, where inf forbids"
                )
        if options.checkpoint is not None:
            raise ValueError("a proof cannot go on from a checkpoint; give only one of the two")
        self._listed: tuple[_core.Model, check.Problem] | None = None
        self._tree: Tree | None = None

    def take(self, model: _core.Model) -> None:
        """The problem. After an `OutOfTimeError`, the file will claim nothing."""
        with self._in_time():
            self._listed = listed(model)

    def take_edits(
        self, one: _core.Graph, two: _core.Graph, nodes: _core.EditCosts, edges: _core.EditCosts
    ) -> None:
        """The same for an edit distance, whose problem gets a file beside the proof."""
        if (beside := Path(f"{self._path}.dd")).exists() and not self._path.exists():
            raise ValueError(f"the proof's problem would replace {beside}; remove it or rename one")
        with self._in_time():
            model = _core.edit_model(one, two, nodes, edges, check.MOST_COSTS)
            ready = listed(model)
            files.write(model, beside)
        self._write([head([], math.inf), LEAF])  # an earlier proof is not this problem's
        self._listed = ready

    def _in_time(self) -> AbstractContextManager[None]:
        """A result is never worse than `initial`, and a small problem is always taken."""
        left = self._deadline.left() if self._options.initial is None else None
        return Deadline(None if left is None else max(left, _LEAST_SECONDS)).enforced()

    def first_deadline(self) -> Deadline:
        """For the search that finds the matching. With no end in time, it gets the usual work."""
        left = self._deadline.left()
        if left is None or left == math.inf:
            return self._deadline.until(None)
        return self._deadline.until(self._deadline.elapsed() + _FIRST_SHARE * left)

    def prove(
        self, first: Found, error: BaseException | None
    ) -> tuple[Found, BaseException | None]:
        """Writes the file. Returns what it proves, and the exception that stopped either search."""
        began, status = self._deadline.elapsed(), first.status
        try:
            limits = Limits(self._options, self._deadline, first, error is not None)
            status = self._search(first, limits)
        except _core.Infeasible as infeasible:
            raise InfeasibleError(*infeasible.args) from None
        except (EndedError, OutOfTimeError) as ended:
            status = "stopped" if status == "stopped" else next(iter(ended.args), "time_limit")
        except BaseException as stop:
            status, error = "stopped", error or stop
        try:
            found, content = self._conclusion(first._replace(status=status))
            self._write(content)
        except (OSError, KeyboardInterrupt, MemoryError) as failure:
            return first, failure
        engines = {**found.stats.engines, _ENGINE: self._deadline.elapsed() - began}
        return found._replace(stats=replace(found.stats, engines=engines)), error

    def _write(self, content: list[bytes]) -> None:
        with replacing(self._path) as unfinished, unfinished.open("wb") as file:
            file.writelines(content)

    def _search(self, first: Found, limits: Limits) -> Status:
        """Returns the status for a bound that reaches neither the energy nor the cutoff."""
        if self._listed is None:
            raise OutOfTimeError
        (model, problem), options = self._listed, self._options
        if not all(map(len, problem.labels)):
            raise _core.Infeasible("infeasible: a node has no allowed label")
        # A time limit is used to the end. After any other stop, the first bound is enough.
        timed = self._deadline.left() is not None
        goes_on = timed and options.max_iterations is None and first.status.endswith("_limit")
        whole = goes_on or first.status == "optimal" or not math.isfinite(first.lower_bound)
        enough = math.inf if whole else first.lower_bound
        if options.cutoff is not None and first.status != "optimal":
            enough = min(enough, math.nextafter(options.cutoff, math.inf))
        with limits.enforced():
            relaxation = _core.Stepper(model, first.energy, options.tolerance)
            tree = Tree(problem, relaxation, options.tolerance)
            if first.energy < math.inf:
                tree.offer(turned(problem, first.labels))
            if enough < math.inf:
                tree.aim_at(enough)
            self._tree = limits.tree = tree
            tree.search(timed)
        if tree.energy == first.energy == enough == math.inf:
            raise _core.Infeasible("infeasible: infinite costs forbid every matching")
        return "stalled" if whole or first.status == "cutoff" else first.status

    def _conclusion(self, found: Found) -> tuple[Found, list[bytes]]:
        if (tree := self._tree) is None:
            known = self._listed if found.energy < math.inf else None
            energy = float(known[1].energy(found.labels)) if known else math.inf
            return found._replace(lower_bound=-math.inf), [head(found.labels, energy), LEAF]
        stats, status, cutoff = found.stats, found.status, self._options.cutoff
        if tree.labels is not None and (tree.labels != found.labels or found.energy == math.inf):
            found = found._replace(labels=tree.labels, energy=float(tree.energy))
            stats = replace(stats, matching_by=_ENGINE)
        total = int(min(tree.limit, least_bound(tree.root)))
        bound = tree.energy_at(total)
        if tree.closed_by(total):
            status = "optimal"
        elif cutoff is not None and bound > cutoff:
            status = "cutoff"
        subproblems, work = stats.subproblems + tree.subproblems, stats.work + tree.work
        stats = replace(
            stats, bound_by=_ENGINE, subproblems=subproblems, work=work, proof_seconds=None
        )
        content = [head(found.labels, float(tree.energy), bound, tree.grid)]
        content += members(tree.root, tree.total_for(bound))
        return Found(found.labels, found.energy, min(bound, found.energy), status, stats), content


def checked_path(given: object, source: object = None) -> Path:
    """`source` may name the problem's file."""
    if not isinstance(given, str | os.PathLike):
        raise ValueError(f"proof must be the name of a file, not {given!r}")
    path = Path(given).absolute()
    is_source = isinstance(source, str | os.PathLike) and path.resolve() == Path(source).resolve()
    if path.exists() and (is_source or files.format_suffix(path) in (".dd", ".dat", ".qap")):
        raise ValueError(f"the proof would replace the problem {given}; give it another name")
    check_writable(path)
    return path
