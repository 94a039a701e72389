"""What edits cost, from NetworkX's arguments to tables by kind."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._input.convert import Reals
from .._input.pace import pieces
from .bundles import Bundles, assignment, bundle_table
from .graph import Attributes, default_matches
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
        self._match = None if callable(substitute) else _checked_match(part, match)
        unlike = 0.0 if self._match is None else 1.0
        self._substitute = unlike if substitute is None else _checked(part, "subst", substitute)
        self._remove = 1.0 if remove is None else _checked(part, "del", remove)
        self._insert = 1.0 if insert is None else _checked(part, "ins", insert)
        costs: tuple[Any, ...] = self._substitute, self._remove, self._insert
        constant = not any(map(callable, costs))
        self.attributes = (self._match or ()) if constant and not callable(self._match) else None
        """Those that the costs depend on, or None if they may depend on any."""
        self.never_negative = constant and min(costs) >= 0
        """Whether that is known without a call."""
        self.always_substitutes = constant and costs[0] < costs[1] + costs[2] and min(costs[1:]) > 0
        """Likewise, whether that is cheaper than a deletion and an insertion."""

    def kinds(self) -> Kinds:
        """An empty set of kinds, as coarse as these costs allow."""
        return Kinds(self.part, self.attributes)

    def blank_tables(self, side1: Kinds, side2: Kinds) -> Tables:
        """The costs of deleting and inserting. Those of substituting are yet to be filled in."""
        remove = self._by_kind("del", self._remove, side1)
        insert = self._by_kind("ins", self._insert, side2)
        return Tables(remove, insert, np.empty((len(remove), len(insert))))

    def fill(self, tables: Tables, side1: Kinds, side2: Kinds) -> None:
        substitute, unlike = tables.substitute, self._substitute
        if callable(unlike):
            self._evaluated("subst", unlike, side1, side2, out=substitute)
            return
        if self._match is None:
            return substitute.fill(unlike)
        argument = f"{self.part}_match"
        if callable(self._match):
            evaluate(argument, self._match, 0, side1, side2, out=substitute)
            for rows in pieces(*substitute.shape):
                substitute[rows] = np.where(substitute[rows] != 0, 0, unlike)
            return
        values1, values2 = side1.values(argument, self._match), side2.values(argument, self._match)
        _core.price_unlike(values1, values2, unlike, substitute)

    def fill_cells(
        self, tables: Tables, side1: Kinds, side2: Kinds, cells: Iterable[tuple[int, int]]
    ) -> None:
        for a, b in set(cells):
            cell = tables._replace(substitute=tables.substitute[a : a + 1, b : b + 1])
            self.fill(cell, side1.only(a), side2.only(b))

    def _by_kind(self, edit: str, cost: Callable[..., float] | float, side: Kinds) -> Reals:
        if callable(cost):
            return self._evaluated(edit, cost, side)
        table = np.empty(len(side.examples))
        table.fill(cost)  # which takes a third of np.full's time on a small one
        return table

    def _evaluated(
        self, edit: str, cost: Callable[..., float], *sides: Kinds, out: Reals | None = None
    ) -> Reals:
        table = evaluate(f"{self.part}_{edit}_cost", cost, -_MAX_COST, *sides, out=out)
        for rows in pieces(*table.shape):
            table[rows][table[rows] > _MAX_COST] = np.inf
        return table


def _checked_match(part: str, match: Match) -> Callable[..., Any] | tuple[str, ...] | None:
    if match is None or callable(match):
        return match
    if isinstance(match, str):
        return (match,)
    if isinstance(match, list | tuple) and all(isinstance(name, str) for name in match):
        return tuple(match)
    raise ValueError(
        f"{part}_match must be a function, an attribute's name or a list of names, not {match!r}"
    )


def _checked(part: str, edit: str, cost: Any) -> Callable[..., float] | float:
    if type(cost) in (int, float) and -_MAX_COST <= cost <= _MAX_COST:
        return float(cost)
    if callable(cost):
        return cost  # type: ignore[no-any-return]
    if not (value := number(cost)) >= -_MAX_COST:
        raise ValueError(
            f"{part}_{edit}_cost must be a function or a number from {-_MAX_COST:g} up, "
            f"not {cost!r}"
        )
    return value if value <= _MAX_COST else math.inf


def rules(graphs: Iterable[Any], nodes: Sequence[Any], edges: Sequence[Any]) -> tuple[Rule, Rule]:
    """From the four arguments of each, with the default matches of these graphs."""
    node_match, edge_match = default_matches(graphs, nodes[0], edges[0])
    return Rule("node", node_match, *nodes[1:]), Rule("edge", edge_match, *edges[1:])
