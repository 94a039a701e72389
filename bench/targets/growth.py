"""How the time of a proof changes with the number of threads, and with the problem's size."""

from collections.abc import Iterator
from statistics import median

import numpy as np

from ugm_solver import Problem, Result, solve

from .. import files, generate
from ..solvers import ours
from ..tables import duration
from .row import Bench, Row

# A tree on each two-sided relaxation, and a proof by clusters.
_TREES = ("caltech-small", "caltech-small11"), ("qaplib-more", "nug18")
_CLUSTERS = "worms-like", "worms-like7"
_REPEATS = 2


def _answer(result: Result) -> tuple[object, ...]:
    return result.status, result.labels.tolist(), result.lower_bound, result.iterations


def _named(bench: Bench, family: str, name: str) -> Problem:
    (path,) = (path for path in bench.collection.paths[family] if path.name.startswith(f"{name}."))
    return files.load(path).renumbered(seed=0)[0].problem()


def _speed_up(work: str, problem: Problem, method: str = "auto") -> Row:
    runs = [solve(problem, method=method, threads=k, time_limit=600) for k in (1, 2) * _REPEATS]
    one, two = (min(run.seconds for run in runs[k::2]) for k in (0, 1))
    same = all(_answer(run) == _answer(runs[0]) for run in runs)
    return Row(
        f"{work}, two threads against one",
        "1.7x, with the same answer",
        f"{one / two:.2f}x: {duration(two)} against {duration(one)}; "
        + ("the same answer" if same else "another answer"),
        same and one >= 1.7 * two,
    )


def two_threads(bench: Bench) -> Iterator[Row]:
    rng, edges = np.random.default_rng(0), np.column_stack(np.triu_indices(14, 1))
    dense = Problem(rng.random((14, 14)), edges, rng.random((len(edges), 14, 14)))
    yield _speed_up("random tables on 14 nodes, with label factors", dense, "amp")
    for family, name in _TREES:
        yield _speed_up(name, _named(bench, family, name))
    row = _speed_up(f"{_CLUSTERS[1]}, by clusters", _named(bench, *_CLUSTERS))
    yield row._replace(target="none", met=None)


def tenfold(bench: Bench) -> Iterator[Row]:
    answers = [
        [ours(generate.cells(seed, nodes, 36), 60) for nodes in (558, 5580)] for seed in range(5)
    ]
    small, large = (median(pair[k].seconds for pair in answers) for k in (0, 1))
    proven = sum(answer.proven for pair in answers for answer in pair)
    yield Row(
        "generated, from 1x to 10x worms-like's size: median time of a proof",
        "grows at most 30x",
        f"{large / small:.1f}x: {duration(small)} to {duration(large)}; {proven} of 10 proven",
        proven == 10 and large <= 30 * small,
    )
