"""The checker against proofs and problems that are false, damaged or oversized."""

import ast
import gzip
import lzma
import math
import os
import re
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from problems import random_terms, sparse_terms
from proof_format import accepts
from ugm_solver import Problem, check, read, solve
from ugm_solver._proof import tree
from ugm_solver._proof.costs import listed

SEEDS = int(os.environ.get("UGM_SEEDS", 1))
NUMBER = re.compile(rb"(?<= )-?\d[\d.e+-]*")


def as_checked(problem, folder):
    problem.write(folder / "x.dd")
    return check.read_problem(str(folder / "x.dd"))


@pytest.fixture
def proofs(tmp_path, monkeypatch):
    """Problems with their proofs' lines. So little ascent makes even small ones branch."""
    monkeypatch.setattr(tree, "_PATIENCE", 0)
    monkeypatch.setattr(tree, "_PATIENCE_AT_ROOT", 0)

    def each(count):
        for seed in range(count * SEEDS):
            terms = random_terms(seed, n=5, m=4 + seed % 3, ternary=False)
            if seed % 2:
                terms = sparse_terms(seed, 5, 5, 8, partial=seed % 4 == 1)
                terms.pair_costs = (1024 * terms.pair_costs).round() / 1024  # repeats add exactly
            monkeypatch.setattr(tree, "_WORTH_REMOVING", 0.0 if seed % 3 else 0.5)
            if terms.optimum()[0] < math.inf:
                solve(terms.problem(), proof=tmp_path / "x.proof")
                yield terms, check.lines_of(str(tmp_path / "x.proof")), np.random.default_rng(seed)

    return each


def holds(problem, lines, terms, optimum):
    """Whether the checker accepts. If it does, enumeration must agree."""
    try:
        energy, bound = check.verify(problem, lines)
    except ValueError:
        return False
    assert bound <= optimum
    labels = lines[1].split()[1:]
    assert energy == (math.inf if labels == [b"none"] else float(terms.energy([*map(int, labels)])))
    return True


def with_a_number_changed(lines, rng):
    k = rng.choice([k for k, line in enumerate(lines) if NUMBER.search(line)])
    found = list(NUMBER.finditer(lines[k]))
    at = found[rng.integers(min(len(found), rng.choice([3, 10**6])))]
    old = int(at[0]) if at[0].lstrip(b"-").isdigit() else float(at[0])
    new = [old + 1, old - 1, -old, 0, 2 * old, 1000 * old, 2**62, -(2**63)][rng.integers(8)]
    return [
        *lines[:k],
        lines[k][: at.start()] + b"%r" % new + lines[k][at.end() :],
        *lines[k + 1 :],
    ]


def claiming(lines, bound):
    """Without a matching, nothing but the tree stands in the way of a false bound."""
    return [lines[0], b"matching none", b"energy inf", b"bound %r" % bound, *lines[4:]]


def just_above(optimum):
    return math.nextafter(float(optimum), math.inf)


def test_the_page_on_the_format_is_enough_for_another_checker(tmp_path):
    for seed in range(24 * SEEDS):
        terms = random_terms(seed, ternary=False)
        if (optimum := terms.optimum()[0]) < math.inf:
            solve(terms.problem(), proof=tmp_path / "x.proof")
            assert accepts(terms, lines := check.lines_of(str(tmp_path / "x.proof")))
            assert not accepts(terms, claiming(lines, just_above(optimum)))


def test_no_changed_number_proves_a_false_claim(proofs, tmp_path):
    outcomes = []
    for terms, lines, rng in proofs(10):
        problem, optimum = as_checked(terms.problem(), tmp_path), terms.optimum()[0]
        assert holds(problem, lines, terms, optimum)
        # Limits this high remove nothing, so that they are not what gives a false bound away.
        lax = [re.sub(rb"^dual \d+", b"dual %d" % 2**64, line) for line in lines]
        for start in (
            lines,
            claiming(lines, just_above(optimum)),
            claiming(lax, just_above(optimum)),
        ):
            for _ in range(15):
                outcomes.append(holds(problem, with_a_number_changed(start, rng), terms, optimum))
    assert 0 < sum(outcomes) < len(outcomes) / 3


def test_no_changed_cost_keeps_a_bound_that_it_makes_false(proofs, tmp_path):
    false = 0
    for terms, lines, rng in proofs(10):
        bound = float(lines[3].split()[1])
        for _ in range(6):
            changed = terms.changed()
            kinds = [changed.unary, changed.pair_costs, changed.unmatched]
            kinds = [costs for costs in kinds if costs is not None and costs.size]
            costs = kinds[rng.integers(len(kinds))]
            at = rng.integers(costs.size)
            costs.flat[at] = min(costs.flat[at], 5) - rng.choice([2**-30, 1, 5, 30])
            problem, optimum = as_checked(changed.problem(), tmp_path), changed.optimum()[0]
            holds(problem, lines, changed, optimum)
            holds(problem, claiming(lines, bound), changed, optimum)
            false += optimum < bound
    assert false > 5


def test_no_branch_can_be_dropped(proofs, tmp_path):
    branches = 0
    for terms, lines, _ in proofs(10):
        problem, optimum = as_checked(terms.problem(), tmp_path), terms.optimum()[0]
        for k in range(5, len(lines)):
            holds(problem, lines[:k] + lines[k + 1 :], terms, optimum)
            assert not holds(problem, lines[:k], terms, optimum)
            if not lines[k].startswith(b"branch"):
                continue
            depth = np.cumsum([x.startswith(b"branch") - (x == b"leaf") for x in lines[k:]])
            middle, end = (k + 1 + np.argmax(depth == level) for level in (0, -1))
            assert not holds(problem, [*lines[:k], b"leaf", *lines[end:]], terms, optimum)
            for side in lines[k + 1 : middle], lines[middle:end]:
                for start in lines, claiming(lines, just_above(optimum)):
                    holds(problem, start[:k] + side + start[end:], terms, optimum)
            branches += 1
    assert branches > 5


@pytest.mark.parametrize("size", [3, 2**20, None])
def test_any_multipliers_give_a_true_bound_and_remove_no_matching_below_the_limit(size):
    """None is the largest that is allowed, where a sum would overflow if any could."""
    for seed in range(40 * SEEDS):
        terms = random_terms(seed, n=3 + seed % 2, m=4, ternary=False, whole=True)
        rng, problem = np.random.default_rng(seed), listed(terms.problem()._model)[1]
        grid, x = check.Grid(problem, Fraction(1), 4, 2**58 // 11), terms.matchings()
        energies = terms.paid(x).sum(1)
        x, totals = x[energies < math.inf], energies[energies < math.inf] - float(grid.base)
        values = (rng.integers(-4, 5, len(grid.signed)) * ((size or grid.most) // 3) * 3) // 4
        limit = int(np.median(totals)) if len(totals) else 0
        left = grid.bounded(grid.root, np.where(grid.signed, values, abs(values)), limit)
        assert min(left.bound, limit) <= totals.min(initial=math.inf)
        for labels in x[totals < limit]:
            own = np.where(labels < 0, grid.m + np.arange(grid.n), labels)
            assert left.alive[own[grid.node] == grid.label].sum() == grid.n


def same(ours, theirs):
    def arrays(problem):
        grid = check.Grid(problem, Fraction(1, 2**40), 1, 2**50)
        tables = (np.where(table < 1e290, table, 0) for _, table in sorted(problem.tables.items()))
        paying = [table for table in tables if table.any()]
        return [grid.base, grid.keys, grid.pair, *problem.labels, *problem.unary, *paying]

    pairs = zip(arrays(ours), arrays(theirs), strict=True)
    return ours.swapped == theirs.swapped and all(np.array_equal(a, b) for a, b in pairs)


def test_a_file_means_what_it_means_to_the_solver(tmp_path):
    """With repeated terms, terms on one assignment or on rivals, odd ids, and damaged lines."""
    accepted = 0
    for seed in range(300 * SEEDS):
        rng = np.random.default_rng(seed)
        n, m = rng.integers(1, 5, 2).tolist()
        cost = lambda: rng.choice([rng.normal(), rng.normal(), 0, 1e295, math.inf])  # noqa: B023, E731
        cells = rng.permutation(n * m)[: rng.integers(1, n * m + 1)].tolist()
        lines = [f"a {3 * k} {k // m} {k % m} {cost()}" for k in cells]
        lines += [f"e {3 * a} {3 * b} {cost()}" for a, b in rng.choice(cells, (12, 2))]
        lines += ["full"] if seed % 3 == 0 else [f"u {i} {cost()}" for i in range(seed % 2, n)]
        lines += [f"c: shift 0 {rng.normal()}", f"c: rest {3 * cells[0]} 1e-17", "c: end", "n0 1 2"]
        header = f"p {n} {m} {len(cells)} {'00' * rng.integers(2)}12"
        text = "\n".join(["A title", "u 0 5", header, *rng.permutation(lines), ""])
        if seed % 2:
            at = rng.integers(len(text))
            text = (
                text[:at] + rng.choice([*"01-.e_#c:,; \t\n\r\f\xa0"]) + text[at + seed % 4 // 2 :]
            )
        (file := tmp_path / "x.dd").write_bytes(text.encode())
        try:
            ours = listed(read(file)._model)[1]
        except ValueError:
            continue
        with suppress(*[ValueError] * (seed % 2)):
            assert same(ours, check.read_problem(str(file)))
            accepted += 1
    assert accepted > 170


@pytest.mark.parametrize(
    "text",
    [
        "2\n\n1 2\n3 4\n\n5 6.1\n7 0\n",
        "\ufeffTitle\r\n# note\r\n2 99 98\r\n1,2\r\n3;4\r\n5\t6.1 # x\r\n7 0\r\n",
        "2 1 2 3 4 5 6.1 7 0\n",
        "2\n1 2\n3 4\n5 6.1\n7 0\n\n99\n",
    ],
)
def test_qaplib_files_too(tmp_path, text):
    (file := tmp_path / "x.DAT").write_bytes(text.encode())
    expected = Problem.from_qap([[1, 2], [3, 4]], [[5, 6.1], [7, 0]])
    for problem in expected, read(file):
        assert same(listed(problem._model)[1], check.read_problem(str(file)))


PROBLEM = b"p 2 2 4 1\na 0 0 0 -1\na 1 0 1 -2\na 2 1 0 -2\na 3 1 1 -1\ne 1 2 3\n"
HEAD = b"ugm-proof 1\nmatching 0 1\nenergy -2\nbound -2\nunit 1 1 1 99\n"
PROOF = HEAD + b"branch 1\ndual 2 1\nleaf\nbranch 0\ndual 2 1\nleaf\ndual 2 1\nleaf\n"


def run(tmp_path, problem, proof):
    (tmp_path / "x.dd").write_bytes(problem)
    (tmp_path / "x.proof").write_bytes(proof)
    return check.main([str(tmp_path / "x.dd"), str(tmp_path / "x.proof")])


def test_a_proof_by_hand(tmp_path, capsys):
    assert run(tmp_path, PROBLEM, PROOF) == 0
    assert capsys.readouterr().out == "verified: energy -2.0, lower bound -2.0, gap 0\n"


FAULTS = {
    "version 1": (PROBLEM, PROOF.replace(b"proof 1", b"proof 2")),
    "does not start": (PROBLEM, b""),
    "incomplete": (PROBLEM, PROOF[:-5]),
    "the tree is over": (PROBLEM, PROOF + b"dual 2 1\n"),
    "energy is -2.0, not -3.0": (PROBLEM, PROOF.replace(b"energy -2", b"energy -3")),
    "above the energy": (PROBLEM, PROOF.replace(b"bound -2", b"bound nan")),
    "taken twice": (PROBLEM, PROOF.replace(b"matching 0 1", b"matching 1 1")),
    "has 3 nodes": (PROBLEM, PROOF.replace(b"matching 0 1", b"matching 0 1 -1")),
    "line 6: this leaf falls short": (PROBLEM, HEAD + b"leaf\n"),
    "unit is out of range": (PROBLEM, PROOF.replace(b"unit 1 1", b"unit 1 0")),
    "numbers are too large": (PROBLEM, PROOF.replace(b" 99", b" %d" % 2**57)),
    "multiplier is unknown": (PROBLEM, HEAD + b"dual 2 1 999 1\nleaf\n"),
    "multiplier is out of range": (PROBLEM, HEAD + b"dual 2 1 1 %d\nleaf\n" % 2**63),
    "multiplier is negative": (PROBLEM, HEAD + b"dual 2 1 2 -1\nleaf\n"),
    "limit is too low": (PROBLEM, HEAD + b"dual 0 1\nleaf\n"),
    "proves nothing": (PROBLEM, HEAD + b"dual 9 1\n" * 10**5 + b"leaf\n"),
    "divides nothing": (PROBLEM, HEAD + b"branch 0\n" * 10**5 + b"leaf\n" * (10**5 + 1)),
    "it is damaged": (PROBLEM, HEAD + b"dual 2 1" + b" 1" * 10**5 + b"\nleaf\n"),
    "ended before": (PROBLEM, gzip.compress(PROOF)[:-9]),
    "CRC": (PROBLEM, gzip.compress(PROOF)[:-8] + bytes(8)),
    "too large": (PROBLEM, gzip.compress(bytes(1 << 20)) * 100),
    "x.dd: it is too large": (lzma.compress(bytes(1 << 20), preset=0) * 100, PROOF),
    "line 7: this is not a line": (PROBLEM + b"t 0 1 2 3\n", PROOF),
    "other lines than": (PROBLEM[:-8], PROOF),
    "one problem": (b"gm 0 1\n" + PROBLEM, PROOF),
    "no whole number below": (PROBLEM.replace(b"p 2", b"p 9999999"), PROOF),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_refusal_names_its_cause(tmp_path, capsys, cause):
    assert run(tmp_path, *FAULTS[cause]) == 1
    said = capsys.readouterr()
    assert cause in said.err
    assert not said.out


def test_it_is_short_and_imports_nothing_of_the_solver():
    source = Path(check.__file__).read_text()
    imports = [x for x in ast.walk(ast.parse(source)) if isinstance(x, ast.Import | ast.ImportFrom)]
    assert not any(re.search(r"from \.|ugm", ast.unparse(line)) for line in imports)
    assert source.count("\n") <= 330
