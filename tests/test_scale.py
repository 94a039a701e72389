"""Memory follows the terms, input past the limits is refused, and work spreads over processes."""

import gzip
import lzma
import pickle
import re
import subprocess
import sys

import joblib
import numpy as np
import pytest

from problems import sparse_terms
from ugm_solver import Problem, solve

CAP = """
import resource, numpy as np, scipy.sparse, scipy.spatial
from ugm_solver import Problem, read, solve
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + {megabytes} * 2**20,) * 2)
"""


def capped(code, megabytes):
    """The last line of output, from an interpreter that may allocate only so much more."""
    if sys.platform != "linux":
        pytest.skip("the cap on memory needs Linux")
    command = [sys.executable, "-c", CAP.format(megabytes=megabytes) + code]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return done.stdout.splitlines()[-1]


def test_ten_thousand_nodes_need_no_square():
    """One byte for each node and label would be 100 MB."""
    code = """
n, rng = 10_000, np.random.default_rng(0)
node = np.repeat(np.arange(n), 5)
label = (node + np.tile([0, 1, 7, 30, 400], n)) % n
unary = scipy.sparse.coo_array((rng.random(5 * n), (node, label)))
pairs = np.c_[node[:-5], label[:-5], node[5:], label[5:]]
problem = Problem.from_terms(unary, pairs, -rng.random(len(pairs)))
print([solve(problem, method=m, max_iterations=5).gap < np.inf for m in ("auto", "gm", "amcf")])
"""
    assert capped(code, 80) == "[True, True, True]"


@pytest.mark.parametrize("sign", [1, -1])
def test_one_term_for_every_pair_of_nodes_needs_no_tables(sign):
    """Two rows of messages for each pair would be 108 MB."""
    code = f"""
n, rng = 300, np.random.default_rng(0)
i, j = np.triu_indices(n, 1)
pairs = np.c_[i, rng.integers(n, size=len(i)), j, rng.integers(n, size=len(i))]
problem = Problem.from_terms(rng.random((n, n)), pairs, {sign} * rng.random(len(i)))
print(solve(problem, max_iterations=20, threads=1).gap < np.inf)
"""
    assert capped(code, 80) == "True"


@pytest.mark.parametrize(
    ("name", "start", "repeated", "cause"),
    [
        ("a.dd.gz", "p 2 2 2 200000000\na 0 0 0 1\na 1 1 1 1\n", "e 0 1 1\n", "it expands"),
        ("a.dd.xz", "p 3 3 3 0\n", "t 0 1 2 1\n", "it expands"),
        ("a.dd.xz", "p 1 1 1 0\n", "c\n", "more than 64 MB"),
        ("a.dd.gz", "", "0", "longer than 1 MB"),
        ("a.dat.xz", "5000\n", "1.00000 " * 100 + "\n", "it expands"),
        ("a.dd.gz", "p 2 2 4 1000000000000\n", "\n", "line 1: .* the limit is"),
        ("a.dd.gz", "p 9999 9999 200000000 200000000\n", "", "truncated"),
    ],
    ids=lambda value: value[:12],
)
def test_files_without_end(tmp_path, name, start, repeated, cause):
    compress = (gzip if name.endswith("gz") else lzma).compress
    block = compress(repeated.encode() * (2**20 // max(len(repeated), 1)))
    (tmp_path / name).write_bytes(compress(start.encode()) + block * 10_000)  # 10 GB of text
    assert re.match(f"ValueError: .*{cause}", capped(f"read({str(tmp_path / name)!r})", 200))


def test_pickles_are_compact():
    terms = sparse_terms(0, 100, 5, 6)
    count = len(terms.pairs) + np.isfinite(terms.unary).sum()
    assert len(pickle.dumps(terms.problem())) < 12 * count + 1000
    terms.pair_costs = terms.pair_costs.round()
    assert len(pickle.dumps(terms.problem())) < 7 * count
    qap = Problem.from_qap(*np.random.default_rng(0).integers(0, 100, (2, 50, 50)))
    assert len(pickle.dumps(qap)) < 2 * 2 * 50 * 50 + 1000
    assert pickle.loads(pickle.dumps(qap)).energy(range(50)) == qap.energy(range(50))


def test_other_processes_give_the_serial_answers():
    problems = [sparse_terms(seed, 15, 5, 6, ternary=2).problem() for seed in range(8)]
    spread = joblib.Parallel(2, backend="loky")(map(joblib.delayed(solve), problems))
    for ours, theirs in zip(map(solve, problems), spread, strict=True):
        assert ours.labels.tolist() == theirs.labels.tolist()
        assert (ours.lower_bound, ours.iterations) == (theirs.lower_bound, theirs.iterations)
