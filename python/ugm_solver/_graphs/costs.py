"""What edits cost, from NetworkX's arguments to tables by kind."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._input.convert import Reals
from .._input.pace import pieces
from .bundles import Bundles, assignment, bundle_table
from .graph import Attributes
from .kinds import Kinds, evaluate, number

Match: TypeAlias = Callable[[Attributes, Attributes], Any] | str | Sequence[str] | None
PairCost: TypeAlias = Callable[[Attributes, Attributes], float] | float | None
ItemCost: TypeAlias = Callable[[Attributes], float] | float | None

# Larger costs forbid, like inf. The price that stands for them must stay below the solver's limit.
_MAX_COST = 1e250


class Tables(NamedTuple):
    """The costs of deleting each kind of one side, inserting each of the other, and each pair."""

    remove: Reals
    insert: Reals
    substitute: Reals

    def mirrors(self, other: "Tables") -> bool:
        """Whether these are the other's costs with the sides exchanged."""
        return (
            np.array_equal(self.remove, other.insert)
            and np.array_equal(self.insert, other.remove)
            and all(
                np.array_equal(self.substitute[rows], other.substitute.T[rows])
                for rows in pieces(*self.substitute.shape)
            )
        )

    def substitutes(self, a: int, b: int) -> bool:
        """Whether that is as cheap as deleting the one edge and inserting the other."""
        cost: float = self.substitute.item(a, b)
        return cost < math.inf and cost <= self.remove.item(a) + self.insert.item(b)

    def pair_up(self, kinds1: Sequence[int], kinds2: Sequence[int]) -> list[tuple[int, int]]:
        """Which of two nodes' parallel edges the cheapest edits substitute for each other."""
        if len(kinds1) == len(kinds2) == 1:
            return [(0, 0)] if self.substitutes(kinds1[0], kinds2[0]) else []
        n, m = len(kinds1), len(kinds2)
        costs = np.full((n + m, m + n), np.inf)  # with a column for each deletion, a row to insert
        costs[:n, :m], costs[n:, m:] = self.substitute[np.ix_(kinds1, kinds2)], 0
        np.fill_diagonal(costs[:n, m:], self.remove[list(kinds1)])
        np.fill_diagonal(costs[n:, :m], self.insert[list(kinds2)])
        return [(a, b) for a, b in assignment(costs) if a < n and b < m]

    def of_bundles(self, side1: Bundles, side2: Bundles) -> "Tables":
        """The same for bundles of parallel edges."""
        if not (side1.parallel() or side2.parallel()):
            return self
        remove = np.array([math.fsum(self.remove[list(own)]) for own in side1.numbers])
        insert = np.array([math.fsum(self.insert[list(own)]) for own in side2.numbers])
        return Tables(
            remove, insert, bundle_table(self.substitute, side1, side2, self._bundle_cost)
        )

    def _bundle_cost(self, kinds1: Sequence[int], kinds2: Sequence[int]) -> float:
        costs1, costs2 = self.remove[list(kinds1)], self.insert[list(kinds2)]
        for a, b in self.pair_up(kinds1, kinds2):
            costs1[a], costs2[b] = self.substitute[kinds1[a], kinds2[b]], 0
        return math.fsum([*costs1, *costs2])


class Rule:
    """The four arguments that price nodes, or edges."""

    def __init__(
        self, part: str, match: Match, substitute: PairCost, remove: ItemCost, insert: ItemCost
    ) -> None:
        self.part = part
        self._match = None if callable(substitute) else _checked_match(f"{part}_match", match)
        unlike = 0 if self._match is None else 1
        self._substitute = _checked_cost(f"{part}_subst_cost", substitute, unlike)
        self._remove = _checked_cost(f"{part}_del_cost", remove, 1)
        self._insert = _checked_cost(f"{part}_ins_cost", insert, 1)

    @property
    def attributes(self) -> tuple[str, ...] | None:
        """Those that the costs depend on, or None if they may depend on any."""
        if any(map(callable, (self._match, self._substitute, self._remove, self._insert))):
            return None
        return self._match if isinstance(self._match, tuple) else ()

    def kinds(self) -> Kinds:
        """An empty set of kinds, as coarse as these costs allow."""
        return Kinds(self.part, self.attributes)

    @property
    def never_negative(self) -> bool:
        """Whether that is known without a call."""
        costs = self._substitute, self._remove, self._insert
        return not any(callable(cost) or cost < 0 for cost in costs)

    def blank_tables(self, side1: Kinds, side2: Kinds) -> Tables:
        """The costs of deleting and inserting. Those of substituting are yet to be filled in."""
        remove = self._table("del", self._remove, side1)
        insert = self._table("ins", self._insert, side2)
        return Tables(remove, insert, np.empty((len(side1), len(side2))))

    def fill(self, tables: Tables, side1: Kinds, side2: Kinds) -> None:
        substitute = tables.substitute
        if callable(self._substitute):
            self._table("subst", self._substitute, side1, side2, out=substitute)
            return
        argument, unlike = f"{self.part}_match", _allowed(self._substitute)
        if self._match is None:
            return substitute.fill(unlike)
        if callable(self._match):
            evaluate(argument, self._match, 0, side1, side2, out=substitute)
        else:
            codes: dict[Hashable, int] = {}
            codes1, codes2 = (
                np.array(
                    [codes.setdefault(v, len(codes)) for v in side.values(argument, self._match)]
                )
                for side in (side1, side2)
            )
        for rows in pieces(*substitute.shape):
            alike = substitute[rows] != 0 if callable(self._match) else codes1[rows, None] == codes2
            substitute[rows] = np.where(alike, 0, unlike)

    def fill_cells(
        self, tables: Tables, side1: Kinds, side2: Kinds, cells: Iterable[tuple[int, int]]
    ) -> None:
        for a, b in set(cells):
            cell = tables._replace(substitute=tables.substitute[a : a + 1, b : b + 1])
            self.fill(cell, side1.only(a), side2.only(b))

    def _table(
        self, edit: str, cost: Callable[..., float] | float, *sides: Kinds, out: Reals | None = None
    ) -> Reals:
        if not callable(cost):
            table = np.empty([len(side.examples) for side in sides])
            table.fill(_allowed(cost))  # which takes a third of np.full's time on a small one
            return table
        table = evaluate(f"{self.part}_{edit}_cost", cost, -_MAX_COST, *sides, out=out)
        for rows in pieces(*table.shape):
            table[rows][table[rows] > _MAX_COST] = np.inf
        return table


def _allowed(cost: float) -> float:
    return cost if cost <= _MAX_COST else math.inf


def _checked_match(argument: str, match: Match) -> Callable[..., Any] | tuple[str, ...] | None:
    if match is None or callable(match):
        return match
    names = [match] if isinstance(match, str) else match
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return tuple(names)
    raise ValueError(
        f"{argument} must be a function, an attribute's name or a list of names, not {match!r}"
    )


def _checked_cost(argument: str, cost: Any, default: float) -> Callable[..., float] | float:
    if callable(cost):
        return cost  # type: ignore[no-any-return]
    if not (value := number(default if cost is None else cost)) >= -_MAX_COST:
        raise ValueError(
            f"{argument} must be a function or a number from {-_MAX_COST:g} up, not {cost!r}"
        )
    return value
