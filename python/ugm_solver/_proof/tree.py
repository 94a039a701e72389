"""Branch and bound in which the checker's own arithmetic decides every bound and every removal.

The relaxation only suggests multipliers. So whenever the search is stopped, its tree is a proof.
"""

import heapq
import math
from fractions import Fraction
from functools import cached_property
from itertools import count

import numpy as np

from .. import _core
from .._input.pace import heed
from ..check import HUGE, Array, Problem, Subproblem
from .costs import grid_for, turned
from .duals import KEEP_ALL, Dual, Duals
from .record import Node, Step

_FEW_STAY = 0.5  # share of the assignments; then the checker is asked to remove the others
_WORTH_REMOVING = 0.8  # share that may stay after a line of the proof
# Ascent goes on while one of the last few iterations has closed such a share of the gap.
_RISE_AT_ROOT, _PATIENCE_AT_ROOT = 0.02, 6
_RISE, _PATIENCE = 0.2, 2
# In case of a stop, the root's bound is recorded whenever its iterations have grown so many times.
_SPACING, _SPACING_IF_TIMED = 4.0, 1.3
_SPARE = 0.1  # share of the gap that rounding the multipliers may cost
# While the gap is over this share of the limit, the relaxation's own choice of a branch is poor.
_WIDE_GAP = 0.06
_WARM_BYTES = 1 << 28  # beyond this, waiting subproblems start from the root's multipliers
# The work of the checker's arithmetic, and the share of it that an entry takes if it is not alive.
_WORK_PER_DUAL, _WORK_PER_ENTRY, _SCAN = 300_000, 60, 0.1


class Tree:
    """Bounds and limits are totals on the grid. `labels` is the best matching, if one is known."""

    def __init__(self, problem: Problem, relaxation: _core.Stepper, tolerance: float) -> None:
        self._problem, self._start = problem, relaxation
        self.grid = grid = grid_for(problem, relaxation)
        self._duals, self._unit = Duals(grid, len(problem.tables)), float(grid.unit)
        self._has_unit = grid.unit == relaxation.unit
        self._allowed_gap = Fraction(0 if relaxation.unit else tolerance * relaxation.ordinary)
        self.labels: list[int] | None = None
        self.energy: Fraction | float = math.inf
        self._total: float = math.inf
        self.limit = grid.most // grid.parts // 4  # above all that is of interest
        self.root = self._node = Node(grid.root.bound)
        self._open: list[tuple[float, int, Node, Array, _core.Stepper | None]] = []
        self._order, self._warm_bytes, self._spacing = count(0, -1), 0, _SPACING
        self.work = self.characters = self.iterations = self.subproblems = 0

    def offer(self, labels: list[int]) -> None:
        """Takes a label or -1 for each of the checker's nodes."""
        grid, own = self.grid, np.array(labels, np.int64)
        taken = np.where(own < 0, grid.m + np.arange(grid.n), own)[grid.node] == grid.label
        total = self._duals.nothing(grid.within(grid.root, taken)).after.bound
        if total < self.limit:
            self.limit = int(total)
            labels = turned(self._problem, labels, back=True)
            if (energy := self._problem.energy(labels)) < self.energy:
                self.labels, self.energy, self._total = labels, energy, total
                self.aim_at(energy - self._allowed_gap / 2)

    def aim_at(self, bound: Fraction | float) -> None:
        """No higher bound is sought."""
        self.limit = min(self.limit, self.total_for(max(bound, self.grid.base)))

    def total_for(self, bound: Fraction | float) -> int:
        """The least that proves a bound."""
        return math.ceil((Fraction(bound) - self.grid.base) / self.grid.unit)

    def energy_at(self, total: int) -> float:
        """The bound that a total proves, rounded down."""
        exact = min(self.energy, self.grid.base + total * self.grid.unit)
        return float(exact) if float(exact) <= exact else math.nextafter(float(exact), -math.inf)

    def closed_by(self, total: int) -> bool:
        """Whether this bound makes the matching optimal, in the solver's sense."""
        if self._has_unit or self.labels is None:
            return total >= self._total
        return self.energy - self.grid.base - total * self.grid.unit <= self._allowed_gap

    def lowest_open(self) -> int:
        return int(min(self.limit, self._node.bound, *(item[0] for item in self._open[:1])))

    def search(self, timed: bool) -> None:
        """The lowest bound goes first. `heed` may end it by an exception."""
        self._spacing = _SPACING_IF_TIMED if timed else _SPACING
        self._explore(self.grid.root, self._start)
        while self._open and self._open[0][0] < self.limit:
            bound, _, self._node, packed, relaxation = heapq.heappop(self._open)
            alive = np.unpackbits(packed, count=len(self.grid.node)).view(bool)
            self._warm_bytes -= relaxation.bytes if relaxation else 0
            relaxation = (relaxation or self._start).clone()
            relaxation.ban(np.flatnonzero(~alive))
            self._explore(Subproblem(alive, bound), relaxation)

    def _explore(self, sub: Subproblem, relaxation: _core.Stepper) -> None:
        """Ascends, with a line of the proof wherever that removes much, and then branches."""
        at_root = self._node is self.root
        rise, patience = (_RISE_AT_ROOT, _PATIENCE_AT_ROOT) if at_root else (_RISE, _PATIENCE)
        best, idle, few, due = -math.inf, 0, _FEW_STAY, 1 if at_root else math.inf
        while sub.bound < self.limit:
            heed()
            if (alive := np.count_nonzero(sub.alive)) == self.grid.n:
                return self._settle(sub)
            cost, work = relaxation.ascend()
            self.work, self.iterations = self.work + work, self.iterations + 1
            if cost == math.inf:
                sub = self._keep(sub, self._duals.crowding(sub, self.limit))
                return self._branch(sub, relaxation)
            bound = cost / self._unit
            idle = 0 if bound - best > rise * abs(self.limit - 1 - bound) else idle + 1
            best, last = max(best, bound), idle >= patience
            if last and (labels := relaxation.round((self.limit - 0.5) * self._unit)) is not None:
                self.offer(labels)
            gap = self.limit - 1 - bound
            staying = np.count_nonzero(relaxation.reduced_costs() <= gap * self._unit)
            if not (last or staying <= few * alive or self.iterations >= due):
                continue
            due = max(due, self._spacing * self.iterations)
            dual = self._dual(sub, relaxation, gap)
            left = np.count_nonzero(dual.after.alive)
            if left <= _WORTH_REMOVING * alive:
                relaxation.ban(np.flatnonzero(sub.alive & ~dual.after.alive))
                sub, few, idle = self._keep(sub, dual), _FEW_STAY, min(idle, patience - 1)
                continue
            # The line is kept for its bound alone, so that a finished proof can do without it.
            after = sub._replace(bound=dual.after.bound)
            sub = self._keep(sub, dual._replace(limit=KEEP_ALL, after=after))
            few = min(few, _WORTH_REMOVING * staying / alive)
            if last:
                return self._branch(sub, relaxation)
        return None

    def _dual(self, sub: Subproblem, relaxation: _core.Stepper, gap: float) -> Dual:
        """Where the relaxation has closed the gap, the coarsest one that still does."""
        entries = len(self.grid.pair) * (_SCAN + sub.alive.mean() ** 2)
        spare = -gap if gap < 0 else _SPARE * gap
        for dual in self._duals.roundings(sub, relaxation, spare, self.limit):
            self.work += _WORK_PER_DUAL + int(_WORK_PER_ENTRY * entries)
            if gap >= 0 or dual.after.bound >= self.limit:
                break
        return dual

    def _keep(self, sub: Subproblem, dual: Dual) -> Subproblem:
        removes = not np.array_equal(sub.alive, dual.after.alive)
        if removes or dual.after.bound > sub.bound:
            self.characters += len(line := dual.line())
            self._node.steps.append(Step.of(line, dual.after.bound, removes))
        return dual.after

    def _settle(self, sub: Subproblem) -> None:
        """Of a subproblem with one matching."""
        if self._keep(sub, self._duals.nothing(sub)).bound < self.limit:
            labels = self.grid.label[sub.alive]
            self.offer(np.where(labels < self.grid.m, labels, -1).tolist())

    def _branch(self, sub: Subproblem, relaxation: _core.Stepper) -> None:
        grid = self.grid
        if sub.bound >= self.limit:
            return
        if not (undecided := np.bincount(grid.node[sub.alive]) > 1).any():
            return self._settle(sub)
        wide = self.limit - sub.bound > _WIDE_GAP * self.limit
        chosen = None if wide else relaxation.branching_assignment()
        if chosen is None or not (sub.alive[chosen] and undecided[grid.node[chosen]]):
            own = np.flatnonzero(sub.alive & (grid.node == self._weightiest(undecided)))
            chosen = int(own[relaxation.reduced_costs()[own].argmin()])
        ban, take = grid.branches(sub, chosen)
        children = Node(take.bound), Node(ban.bound)
        self._node.branch = chosen, *children
        self.subproblems += 2
        for node, child in (children[1], ban), (children[0], take):
            warm = relaxation if self._warm_bytes < _WARM_BYTES else None
            self._warm_bytes += warm.bytes if warm else 0
            alive = np.packbits(child.alive)
            heapq.heappush(self._open, (child.bound, next(self._order), node, alive, warm))
        return None

    def _weightiest(self, undecided: Array) -> int:
        """The undecided node whose tables with other such nodes vary most."""
        ends, spreads = self._spreads
        weights = np.repeat(spreads * undecided[ends].all(1), 2)
        return int(
            np.where(undecided, np.bincount(ends.ravel(), weights, self.grid.n), -1).argmax()
        )

    @cached_property
    def _spreads(self) -> tuple[Array, Array]:
        """Each table's nodes, and how far its costs lie from their mean."""
        tables = self._problem.tables
        finite = (table[table <= HUGE] for table in tables.values())
        spreads = [abs(costs - costs.mean()).mean() for costs in finite]
        return np.array([*tables], np.int64).reshape(-1, 2), np.array(spreads)
