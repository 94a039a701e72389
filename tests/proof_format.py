"""A second checker, which does just what docs/proofs.md says, slowly and without arrays."""

import itertools
import math
from fractions import Fraction


def accepts(terms, lines):
    """Whether the tree proves the bound. The problem has no repeated terms."""
    (n, m), pairs = terms.unary.shape, terms.pairs.tolist()
    own = {(i, s): terms.unary[i, s] for i in range(n) for s in range(m)}
    paid = {((i, s), (j, t)): c for (i, s, j, t), c in zip(pairs, terms.pair_costs, strict=True)}
    if terms.unmatched is not None:
        own |= {(i, m + i): terms.unmatched[i] for i in range(n)}
    elif n > m:
        n, m, own = m, n, {a[::-1]: cost for a, cost in own.items()}
        paid = {(a[::-1], b[::-1]): cost for (a, b), cost in paid.items()}
    paid |= {(b, a): cost for (a, b), cost in paid.items()}
    every = sorted(a for a in own if own[a] < math.inf)
    of = [[a for a in every if a[0] == i] for i in range(n)]
    factors, tables = [{a: own[a] for a in of[i]} for i in range(n)], []
    for i, j in itertools.combinations(range(n), 2):
        both = list(itertools.product(of[i], of[j]))
        if any(paid.get((a, b)) for a, b in both if a[1] != b[1]):
            factors.append(
                {(a, b): paid.get((a, b), 0) if a[1] != b[1] else math.inf for a, b in both}
            )
            tables.append((i, j))

    p, q, parts, most = map(int, lines[4].split()[1:])
    unit, base, grid = Fraction(p, q), 0, {}
    for factor in factors:
        finite = {key: Fraction(cost) for key, cost in factor.items() if cost < math.inf}
        units, least = dict.fromkeys(factor, most // parts), min(finite.values())
        for key, cost in finite.items():
            units[key] = min(units[key], math.floor((cost - least) / unit + Fraction(1, 2)))
        base += min(cost - unit * units[key] for key, cost in finite.items())
        grid |= {key: parts * count for key, count in units.items()}
    needed = math.ceil((Fraction(float(lines[3].split()[1])) - base) / unit)

    names = []
    for a in every:
        met = sorted(sum(table) - a[0] for table in tables if a[0] in table)
        names += [("u", a, j) for j in met]
        names += [("v", a, t) for t in sorted({b[1] for j in met for b in of[j]})]
    names += [("price", None, t) for t in range(m + n)]

    def settled(alive, bound):
        while all(left := [alive.intersection(each) for each in of]):
            only = [a for each in left if len(each) == 1 for a in each]
            if not (dead := {b for a in only for b in alive if b[1] == a[1] and b != a}):
                return alive, bound
            alive = alive - dead
        return set(), math.inf

    def after_dual(alive, bound, limit, step, *numbers):
        x = dict.fromkeys(names, 0)
        for place, value in zip(itertools.accumulate(numbers[::2]), numbers[1::2], strict=True):
            x[names[place - 1]] = step * value
        cost = {a: grid[a] + x["price", None, a[1]] for a in alive}
        for (_, a, _), value in x.items():
            if a in alive:
                cost[a] -= value
        slack, left = {}, [alive.intersection(each) for each in of]
        for i, j in tables:
            for a, b in itertools.product(left[i], left[j]):
                added = x["u", a, j] + x["u", b, i] + x["v", a, b[1]] + x["v", b, a[1]]
                slack[a, b] = slack[b, a] = grid[a, b] + added
            for one, other in (i, j), (j, i):
                for a in left[one]:
                    cost[a] += (least := min(slack[a, b] for b in left[other]))
                    for b in left[other]:
                        slack[a, b] = slack[b, a] = slack[a, b] - least
        lowest = [min(map(cost.get, each)) for each in left]
        low = sum(lowest) - sum(x["price", None, t] for t in range(m + n))
        reduced = {a: min(most, cost[a] - lowest[a[0]]) for a in alive}
        excess = dict(reduced)
        for one, other in tables + [table[::-1] for table in tables]:
            for a in left[one]:
                excess[a] += min(slack[a, b] + reduced[b] for b in left[other])
        kept = {a for a in alive if low + excess[a] <= (limit - 1) * parts}
        return settled(kept, max(bound, math.ceil(Fraction(low, parts))))

    stack = [settled(set(every), 0)]
    for kind, *fields in map(bytes.split, lines[5:]):
        (alive, bound), numbers = stack.pop(), list(map(int, fields))
        if kind == b"branch":
            a = every[numbers[0]]
            stack += settled(alive - {a}, bound), settled(alive - (set(of[a[0]]) - {a}), bound)
        elif (bound if kind == b"leaf" else numbers[0]) < needed:
            return False
        elif kind == b"dual":
            stack.append(after_dual(alive, bound, *numbers))
    return not stack
