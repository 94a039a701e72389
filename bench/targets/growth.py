"""How the time of a proof changes with the number of threads, and with the problem's size."""

from collections.abc import Iterator
from statistics import median

from ugm_solver import Result, solve

from .. import generate
from ..solvers import ours
from ..tables import duration
from .row import Bench, Row

# One tree on each relaxation: the label factors', the sparse two-sided one, and the dense one.
_TREES = (
    ("worms-like", "worms-like7"),
    ("caltech-small", "caltech-small11"),
    ("qaplib-more", "nug18"),
)
_REPEATS = 3


def _answer(result: Result) -> tuple[object, ...]:
    return result.status, result.labels.tolist(), result.lower_bound, result.iterations


def two_threads(bench: Bench) -> Iterator[Row]:
    for family, name in _TREES:
        found = (source() for source in bench.collection.sample(family))
        problem = next(each for each in found if each.name == name).renumbered(seed=0)[0].problem()
        runs = [solve(problem, threads=k, time_limit=600) for k in (1, 2) * _REPEATS]
        one, two = (min(run.seconds for run in runs[k::2]) for k in (0, 1))
        same = all(_answer(run) == _answer(runs[0]) for run in runs)
        yield Row(
            f"{name}, two threads against one",
            "1.7x, with the same answer",
            f"{one / two:.2f}x: {duration(two)} against {duration(one)}; "
            + ("the same answer" if same else "another answer"),
            same and one >= 1.7 * two,
        )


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
