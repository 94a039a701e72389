"""The problem as an integer program, in CPLEX's LP format.

The binary x_i_s says that node i takes label s, and u_i that it takes none. y_k and z_k stand for
the k-th pair term and ternary term, and the rows make them the products of their assignments.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import TypeAlias

from .. import _core
from .._input.pace import pieces
from .listing import LINE, Listing

Term: TypeAlias = tuple[int, list[int], float]  # its number, assignments and cost

_LARGEST = 1e20  # CPLEX, Gurobi, HiGHS and SCIP take costs from about here on for infinite
_PER_LINE = 6  # some readers allow only 255 characters


def text(model: _core.Model) -> Iterator[str]:
    problem = Listing(model)
    if (largest := problem.largest_cost()) >= _LARGEST:
        raise ValueError(
            f"a cost of size {largest:g} does not fit a .lp file, because MIP solvers take 1e20 "
            "for infinite; scale the costs, or forbid with inf"
        )
    return _Program(problem).text()


class _Program:
    def __init__(self, problem: Listing) -> None:
        self._problem = problem
        self._first, self._prices = problem.first.tolist(), problem.prices.tolist()
        self._nodes: list[int] = []
        self._labels: list[int] = []
        for piece in pieces(len(problem.cost), 4):
            self._nodes += problem.node[piece].tolist()
            self._labels += problem.label[piece].tolist()

    def text(self) -> Iterator[str]:
        yield "\\ x_i_s is 1 if node i takes label s, and u_i is 1 if it takes none.\nMinimize\n"
        yield from _row(chain(["energy:"], self._costs()), "")
        yield "Subject To\n"
        yield from self._matching_rows()
        for _, group in groupby(self._terms(2), lambda term: [self._nodes[a] for a in term[1]]):
            yield from self._pair_rows(list(group))
        for term in self._terms(3):
            yield from self._triple_rows(*term)
        yield " zero = 0\nBinary\n"
        yield from _row(map(self._x, range(len(self._nodes))), "")
        yield "End\n"

    def _x(self, assignment: int) -> str:
        return f"x_{self._nodes[assignment]}_{self._labels[assignment]}"

    def _terms(self, order: int) -> Iterator[Term]:
        done = 0
        for ids, costs in self._problem.terms(order):
            yield from zip(range(done, done + len(ids)), ids.tolist(), costs.tolist(), strict=True)
            done += len(ids)

    def _costs(self) -> Iterator[str]:
        yield "0 zero"  # a variable that is 0, since the format has no empty sums
        for piece in pieces(len(self._nodes), LINE):
            for a, cost in enumerate(self._problem.cost[piece].tolist(), piece.start):
                yield f"{cost:+} {self._x(a)}"
        yield from (f"{cost:+} u_{i}" for i, cost in enumerate(self._prices) if cost < math.inf)
        for name, order in ("y", 2), ("z", 3):
            terms = self._terms(order)
            yield from (f"{cost:+} {name}_{k}" for k, _, cost in terms if cost < math.inf)

    def _matching_rows(self) -> Iterator[str]:
        takers: list[list[int]] = [[] for _ in range(self._problem.shape[1])]
        for i, price in enumerate(self._prices):
            own = range(self._first[i], self._first[i + 1])
            for a in own:
                takers[self._labels[a]].append(a)
            parts = [f"+ {self._x(a)}" for a in own] + [f"+ u_{i}"] * (price < math.inf)
            yield from _row([f"node_{i}:", *(parts or ["zero"])], " = 1")
        taken = " = 1" if self._problem.takes_all_labels else " <= 1"
        for s, users in enumerate(takers):
            parts = [f"+ {self._x(a)}" for a in users]
            yield from _row([f"label_{s}:", *(parts or ["zero"])], taken)

    def _pair_rows(self, group: list[Term]) -> Iterator[str]:
        """Of the terms between two nodes that share an assignment, at most one is paid."""
        for side in 0, 1:
            shared: dict[int, list[Term]] = {}
            for term in group:
                shared.setdefault(term[1][side], []).append(term)
            j = self._nodes[group[0][1][1 - side]]
            options = set(self._labels[self._first[j] : self._first[j + 1]])
            for a, terms in shared.items():
                paid = [f"+ y_{k}" for k, _, cost in terms if cost < math.inf]
                parts = [*paid, f"- {self._x(a)}"]
                possible = len(options) - (self._labels[a] in options)
                if len(terms) == possible and self._prices[j] == math.inf:  # j cannot avoid them
                    yield from _row(parts, " = 0")
                    continue
                if paid:
                    yield from _row(parts, " <= 0")
                if any(cost > 0 for *_, cost in terms):
                    others = [f"- {self._x(ids[1 - side])}" for _, ids, _ in terms]
                    yield from _row(parts + others, " >= -1")

    def _triple_rows(self, k: int, ids: list[int], cost: float) -> Iterator[str]:
        if cost < 0:
            yield from (f" z_{k} - {self._x(a)} <= 0\n" for a in ids)
        else:
            chosen = " + ".join(map(self._x, ids))
            yield f" {chosen} - z_{k} <= 2\n" if cost < math.inf else f" {chosen} <= 2\n"


def _row(parts: Iterable[str], end: str) -> Iterator[str]:
    rest, start = iter(parts), " "
    while line := " ".join(islice(rest, _PER_LINE)):
        yield start + line
        start = "\n "
    yield end + "\n"
