"""Checks a matching and the proof of a lower bound: python -m ugm_solver.check PROBLEM PROOF

This file stands alone, and trusts nothing in the proof. docs/proofs.md has the format, and says why
the bound holds. A cost is the double that the solver reads. All else is in fractions and integers.
"""

import gzip
import io
import itertools
import lzma
import re
import sys
import zlib
from collections.abc import Iterable
from fractions import Fraction
from math import ceil, fsum, inf, nextafter
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]
MOST_NODES, MOST_COSTS, MOST_BYTES = 100_000, 5_000_000, 1 << 29
HUGE = 1e290  # a higher cost forbids
# Commas and semicolons separate. What only Python would take for a blank or a digit is spoilt.
PLAIN = bytes.maketrans(b",;\t\v\f_", b"   ???")
FIELDS = {b"a": 4, b"e": 3, b"u": 2, b"full": 0}  # of the lines of a .dd file, and of its notes
NOTES = {b"e": 3, b"u": 2, b"full": 0, b"shift": 2, b"rest": 2, b"end": 0}
HEAD = rb"ugm-proof 1\nmatching(.*)\nenergy (\S+)\nbound (\S+)\nunit (\d+) (\d+) (\d+) (\d+)"


def require(condition: object, cause: str) -> None:
    if not condition:
        raise ValueError(cause)


class Problem:
    """Node i takes one of `labels[i]`, and pays that entry of `unary[i]`. No label is taken twice,
    and label m + i leaves node i unmatched. Nodes i < j also pay an entry of `tables[i, j]`."""

    def __init__(self, n: int, m: int, costs: Iterable[dict[int, float]], swapped: bool) -> None:
        require(max(n, m) <= MOST_NODES, f"a proof covers at most {MOST_NODES} nodes or labels")
        self.n, self.m, self.swapped = n, m, swapped  # swapped: the file's labels are the nodes
        self.labels, self.unary, self.size = [], [], 0
        self.tables: dict[tuple[int, int], Array] = {}
        for own in costs:
            require(all(cost >= -HUGE for cost in own.values()), "a cost is out of range")
            self.labels.append(np.array(kept := sorted(s for s in own if own[s] <= HUGE), int))
            self.unary.append(np.array([own[s] for s in kept], float))
            self.size += len(kept)
            require(self.size <= MOST_COSTS, f"a proof covers at most {MOST_COSTS} costs")

    def table(self, i: int, j: int) -> Array:
        if (i, j) not in self.tables:
            self.size += len(self.labels[i]) * len(self.labels[j])
            require(self.size <= MOST_COSTS, f"a proof covers at most {MOST_COSTS} costs")
            self.tables[i, j] = np.where(self.labels[i][:, None] == self.labels[j], inf, 0)
        return self.tables[i, j]

    def energy(self, matching: list[int]) -> Fraction:
        """Of a label or -1 for each of the file's nodes."""
        n, m = (self.m, self.n) if self.swapped else (self.n, self.m)
        require(len(matching) == n, f"the matching has {len(matching)} nodes, and the problem {n}")
        holder = {s: i for i, s in enumerate(matching) if 0 <= s < m}
        require(len(holder) == n - matching.count(-1), "a label is unknown, or is taken twice")
        own = [holder.get(s, -1) for s in range(m)] if self.swapped else matching
        at = [self.labels[i] == (self.m + i if s < 0 else s) for i, s in enumerate(own)]
        require(all(x.any() for x in at), "the matching has an assignment that the problem lacks")
        paid = [costs[x].item() for costs, x in zip(self.unary, at, strict=True)]
        paid += [table[at[i], at[j]].item() for (i, j), table in self.tables.items()]
        require(max(paid, default=0) <= HUGE, "the matching has a pair that the problem forbids")
        return sum(map(Fraction, paid), Fraction())


def lines_of(path: str) -> list[bytes]:
    """In lower case. A small file that expands without end is refused."""
    with open(path, "rb") as file:
        raw = file.read(MOST_BYTES + 1)
    opener: Any = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}.get(raw[:2])
    most = min(MOST_BYTES, (16 << 20) + 200 * len(raw))
    text = opener(io.BytesIO(raw)).read(most + 1) if opener else raw
    require(len(text) <= most, f"it is too large: it holds more than {most} bytes of text")
    require(max(text.count(b"\n"), text.count(b"\r")) < 3 * MOST_COSTS, "it has too many lines")
    return text.removeprefix(b"\xef\xbb\xbf").lower().translate(PLAIN).splitlines()


def whole(number: float, end: float = 2**53) -> int:
    require(0 <= number < end and number % 1 == 0, f"{number:g} is no whole number below {end}")
    return int(number)


def added(a: float, b: float) -> float:
    """Repeated terms add up, and their sum is rounded down."""
    return nextafter(a + b, -inf) if a + b < inf and fsum((a, b, -(a + b))) < 0 else a + b


def read_dd(lines: list[bytes]) -> Problem:
    """Lines `a id node label cost`, `e id id cost` and `u node cost`, as docs/files.md has them."""
    first = next((k for k, line in enumerate(lines) if re.match(rb" *(p|a|e|gm) +\d", line)), -1)
    header = lines[first].partition(b" #")[0].split() if first >= 0 else []  # below any titles
    require(header[:1] == [b"p"] and len(header) == 5, "expected one problem, with a 'p' line")
    noted = re.fullmatch(rb"00\d+", header[4]) and not re.fullmatch(rb"0\d+", header[1])
    found: dict[bytes, list[Any]] = {kind: [] for kind in FIELDS | NOTES}
    n, m, assignments, pairs = (whole(float(field)) for field in header[1:])
    uncounted = 0
    for number, line in enumerate(lines[first + 1 :], first + 2):
        kind, *fields = line.partition(b" #")[0].split() or [b"c"]
        if note := noted and kind == b"c:":  # such comments count if the header has leading zeros
            kind, *fields = fields or [b""]
            uncounted += kind == b"e"
        if (NOTES if note else FIELDS).get(kind) == len(fields):
            found[kind].append(tuple(map(float, fields)))
        elif note or not re.match(rb"[c#]|[in][01]$", kind):
            raise ValueError(f"line {number}: this is not a line of unary or pair costs")
    listed, terms, full = found[b"a"], found[b"e"], bool(found[b"full"])
    counted = assignments in (0, len(listed)) and pairs in (0, len(terms) - uncounted)
    require(counted and (found[b"end"] or not noted), "it has other lines than its header declares")
    nodes = [row[1] for row in listed] + [row[0] for row in found[b"u"] + found[b"shift"]]
    n = whole(n or max(nodes, default=-1) + 1, MOST_NODES + 1)
    m = whole(m or max((row[2] for row in listed), default=-1) + 1, MOST_NODES + 1)
    require(all(i % 1 == 0 and 0 <= i < n for i in nodes), "a node is out of range")
    price, shift, rest = (dict(found[kind]) for kind in (b"u", b"shift", b"rest"))
    order = -1 if full and n > m else 1  # if every label must be taken, the sides are swapped
    where = {float(whole(key)): (whole(i, n), whole(s, m))[::order] for key, i, s, _ in listed}
    require(len(set(where.values())) == len(listed), "an id or an assignment is repeated")
    require(len(price) == len(found[b"u"]) * (not full), "a 'u' line is repeated, or is in vain")
    require(all(a in where and b in where and c >= -HUGE for a, b, c in terms), "a term is faulty")
    costs = [{} if full else {m + i: price.get(i, 0.0)} for i in range((n, m)[::order][0])]
    for key, i, _, cost in listed:
        costs[where[key][0]][where[key][1]] = cost + shift.get(i, 0) + rest.get(key, 0)
    for (i, s), cost in ((where[a], cost) for a, b, cost in terms if a == b):  # on one assignment
        costs[i][s] = added(costs[i][s], cost) if costs[i][s] <= HUGE else inf
    problem = Problem(len(costs), n + m - len(costs), costs, order < 0)
    place = {(i, s): x for i, own in enumerate(problem.labels) for x, s in enumerate(own.tolist())}
    placed = {key: (*pair, place[pair]) for key, pair in where.items() if pair in place}
    for a, b, cost in terms:
        if cost and a in placed and b in placed:
            (i, s, x), (j, t, y) = sorted((placed[a], placed[b]))
            if i != j and s != t:  # or no matching has both
                table = problem.table(i, j)
                table[x, y] = added(old, cost) if (old := table.item(x, y)) else cost
    return problem


def read_qaplib(lines: list[bytes]) -> Problem:
    """Titles are skipped, and so are known costs beside the size or alone on the last line."""
    rows = [row for line in lines if (row := line.partition(b"#")[0].split())]
    rows = [*itertools.dropwhile(lambda row: not re.match(rb"[-+]?\.?\d", row[0]), rows)]
    require(rows, "it has no size")
    n, numbers = whole(float(rows[0][0]), MOST_NODES), [float(x) for row in rows for x in row][1:]
    numbers = numbers[len(rows[0]) - 1 if len(numbers) != 2 * n * n and len(rows[0]) <= 3 else 0 :]
    require(0 <= len(numbers) - 2 * n * n <= (len(rows[-1]) == 1), "it lacks or has extra entries")
    flow, distance = both = np.array(numbers[: 2 * n * n]).reshape(2, n, n)
    require((abs(both) <= 1e140).all(), "a number is out of range")
    problem = Problem(n, n, (dict(enumerate(f * np.diag(distance))) for f in np.diag(flow)), False)
    for i, j in np.argwhere(np.triu((flow != 0) | (flow.T != 0), 1)).tolist():
        problem.table(i, j)[:] += flow[i, j] * distance + flow[j, i] * distance.T
    return problem


def read_problem(path: str) -> Problem:
    lines = lines_of(path)
    named = re.search(r"\.(dat|qap)(\.gz|\.xz)?$", path.lower())
    return read_qaplib(lines) if named and b"".join(lines[:1])[:2] != b"p " else read_dd(lines)


def minima(keys: Array, values: Array, size: int) -> Array:
    """The least value of each key, or 0 if it has none."""
    least = np.zeros(size, np.int64)
    least[keys] = values
    np.minimum.at(least, keys, values)
    return least


def joined(arrays: Iterable[Array]) -> Array:
    return np.concatenate([np.zeros(0, np.int64), *arrays], axis=None)


class Subproblem(NamedTuple):
    alive: Array  # it has the matchings whose assignments are all alive
    bound: float  # an integer or inf; none of its matchings has a lower total


class Grid:
    """The costs as whole units: a matching's energy is at least `base + unit * total`.

    Arrays count parts of a unit. No cost or multiplier exceeds `most`. If an assignment has at most
    w multipliers, no number in an array exceeds 16 (w + 1) times that. So 64 bits never overflow.
    """

    def __init__(self, problem: Problem, unit: Fraction, parts: int, most: int) -> None:
        n, m, labels = self.n, self.m, _ = problem.n, problem.m, problem.labels
        self.unit, self.parts, self.most = unit, parts, most
        self.base, self.rows = Fraction(), 2 * n + m
        require(0 < parts <= most <= 2**58, "the unit's parts are out of range")
        tables = {(i, j): table for (i, j), table in sorted(problem.tables.items())
                  if table[labels[i][:, None] != labels[j]].any()}  # fmt: skip
        self.unary = joined(map(self.rounded, problem.unary))
        self.pair = joined(map(self.rounded, tables.values()))
        self.node, self.label = joined(np.full(len(labels[i]), i) for i in range(n)), joined(labels)
        own = np.split(np.arange(len(self.node)), np.cumsum([len(each) for each in labels]))
        a = joined(np.repeat(own[i], len(own[j])) for i, j in tables)
        b = joined(np.tile(own[j], len(own[i])) for i, j in tables)
        # Each end of an entry has a multiplier for the other's node, and one for the other's label.
        sides = self.node, n + self.label
        keys = joined(x * self.rows + row[y] for row in sides for x, y in ((a, b), (b, a)))
        self.keys = (ascending := np.sort(keys))[np.diff(ascending, prepend=-1) > 0]
        self.slots = self.keys.searchsorted(keys).reshape(4, len(a))
        self.ends, self.owner = (a, b), self.keys // self.rows
        require(np.bincount(self.owner).max(initial=0) < 2**58 // most, "its numbers are too large")
        self.signed = joined([self.keys % self.rows < n, np.zeros(m + n, bool)])  # prices are last
        self.root = self.within(Subproblem(self.node >= 0, 0), True)

    def rounded(self, costs: Array) -> Array:
        """Counts units from the lowest cost. What all have beyond their units goes to `base`."""
        values, where = np.unique(costs.ravel(), return_inverse=True)
        ratios = [value.as_integer_ratio() for value in values[values <= HUGE].tolist()]
        scale = max((q for _, q in ratios), default=1) * self.unit.denominator
        exact, unit = [p * (scale // q) for p, q in ratios], int(self.unit * scale)
        top = self.most // self.parts
        units = [min(top, (x - exact[0] + unit // 2) // unit) for x in exact]
        beyond = min((x - k * unit for x, k in zip(exact, units, strict=True)), default=0)
        self.base += Fraction(beyond, scale)
        return np.array([self.parts * k for k in [*units, top]], np.int64).take(where, mode="clip")

    def within(self, sub: Subproblem, kept: Array | bool) -> Subproblem:
        """Keeps only some assignments. Then a node that has but one takes its label from others."""
        alive = sub.alive & kept
        while (count := np.bincount(self.node[alive], minlength=self.n)).all():
            only = alive & (count[self.node] == 1)
            takers = np.bincount(self.label[only], minlength=self.m + self.n)[self.label]
            if not (alive & (takers > only)).any():
                return Subproblem(alive, sub.bound)
            alive = alive & (takers == only)
        return Subproblem(alive & False, inf)

    def branches(self, sub: Subproblem, a: int) -> tuple[Subproblem, Subproblem]:
        """The matchings without an assignment, and those with it."""
        others = np.arange(len(self.node)) != a
        rivals = others & (self.node == self.node[a])
        require(sub.alive[a] and sub.alive[rivals].any(), "this branch divides nothing")
        return self.within(sub, others), self.within(sub, ~rivals)

    def bounded(self, sub: Subproblem, multipliers: Array, limit: int) -> Subproblem:
        """Raises the bound, and removes each assignment with which all totals reach the limit."""
        require(((multipliers >= 0) | self.signed).all(), "a label's multiplier is negative")
        entries = np.flatnonzero(sub.alive[self.ends[0]] & sub.alive[self.ends[1]])
        slots, size = [slot[entries] for slot in self.slots], len(self.keys)
        slack = self.pair[entries] + sum(multipliers[slot] for slot in slots)
        gained, prices = -multipliers[:size], multipliers[size:]
        for slot in slots[:2]:  # a table gives up its rows' minima, and then its columns'
            gained += (least := minima(slot, slack, size))
            slack -= least[slot]
        np.add.at(cost := self.unary + prices[self.label], self.owner, gained)
        lowest = minima(self.node[sub.alive], cost[sub.alive], self.n)
        bound = sum(lowest.tolist()) - sum(prices.tolist())
        reduced = np.clip(cost - lowest[self.node], 0, self.most)
        a, b = (slack + reduced[end[entries]] for end in self.ends)
        np.add.at(reduced, self.owner, minima(slots[0], b, size) + minima(slots[1], a, size))
        kept = reduced <= min(max((limit - 1) * self.parts - bound, -1), 2**62)
        return self.within(sub._replace(bound=max(sub.bound, -(-bound // self.parts))), kept)


def follow(grid: Grid, sub: Subproblem, line: bytes, needed: float) -> tuple[Subproblem, ...]:
    """What a line leaves of a subproblem: at least its matchings whose total is below `needed`."""
    if line == b"leaf":
        require(sub.bound >= needed, "this leaf falls short of the bound")
        return ()
    if line.startswith(b"branch "):
        return grid.branches(sub, whole(float(line[7:]), len(grid.node)))
    require(line.startswith(b"dual ") and len(line) < 99 + 40 * len(grid.signed), "it is damaged")
    limit, step, *numbers = map(int, line[5:].split())
    gaps, values, multipliers = numbers[::2], numbers[1::2], np.zeros(len(grid.signed), np.int64)
    require(len(gaps) == len(values) and limit >= needed, "it is cut, or its limit is too low")
    require(min(gaps, default=1) > 0 and sum(gaps) <= len(multipliers), "a multiplier is unknown")
    require(0 < step * max([1, *map(abs, values)]) <= grid.most, "a multiplier is out of range")
    multipliers[np.array(gaps, np.int64).cumsum() - 1] = step * np.array(values, np.int64)
    left = grid.bounded(sub, multipliers, limit)
    require(left.bound > sub.bound or (left.alive != sub.alive).any(), "this line proves nothing")
    return (left,)


def verify(problem: Problem, lines: list[bytes]) -> tuple[float, float]:
    """The energy and the bound that the proof states, if both hold."""
    lines = list(filter(None, map(bytes.strip, lines)))
    if not (head := re.fullmatch(HEAD, b"\n".join(lines[:5]))):
        raise ValueError("it does not start as a proof of version 1 does")
    leaves = lines.count(b"leaf") - sum(line.startswith(b"branch") for line in lines)
    require(leaves == 1, "it is incomplete: each branch must end in one leaf")
    energy, bound, labels = float(head[2]), float(head[3]), head[1].split(maxsplit=MOST_NODES)
    exact = inf if labels == [b"none"] else problem.energy(list(map(int, labels)))
    require(energy == float(exact), f"the matching's energy is {float(exact)!r}, not {energy!r}")
    require(bound <= exact and bound < inf, "the bound is above the energy")
    top, bottom, parts, most = map(int, head.groups()[3:])
    require(0 < top < 2**1200 and 0 < bottom < 2**1200, "the unit is out of range")
    grid = Grid(problem, Fraction(top, bottom), parts, most)
    needed = bound if bound == -inf else ceil((Fraction(bound) - grid.base) / grid.unit)
    stack = [grid.root]
    for number, line in enumerate(lines[5:], 6):
        try:
            require(stack and len(stack) * len(grid.node) < 2**31, "the tree is over, or too deep")
            stack += follow(grid, stack.pop(), line, needed)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    require(not stack, "it is incomplete: a branch has no leaf")
    return energy, bound


def main(paths: list[str]) -> int:
    if len(paths) != 2:
        print("usage: python -m ugm_solver.check PROBLEM PROOF\n\nExits with 0 if the proof holds.")
        return 0 if paths in (["-h"], ["--help"]) else 2
    try:
        lines, problem = lines_of(blamed := paths[1]), read_problem(blamed := paths[0])
        blamed = paths[1]
        energy, bound = verify(problem, lines)
    except (OSError, ValueError, EOFError, lzma.LZMAError, zlib.error) as error:
        print(f"refused: {blamed}: {str(error)[:200]}", file=sys.stderr)
        return 1
    print(f"verified: energy {energy!r}, lower bound {bound!r}, gap {energy - bound:.3g}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
