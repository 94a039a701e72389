"""Measures the targets of `solve_multi`, on one thread. Exits with 1 if one is missed.

On .dd files of several graphs it runs against pylibmgm. On 100 generated graphs it runs against
matching each graph to the first.
"""

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pylibmgm

from ugm_solver import Problem, read_multi, solve, solve_multi

from .instance import Indices
from .tables import duration, markdown
from .targets.row import Row
from .views import Problems, Views

SEEDS = range(10)
SPEED_UP, SECONDS, HURRY = 5, 5.0, 0.5
LATE = 1.1  # times the limit


def _peer(problems: Problems) -> "pylibmgm.MgmModel":
    """It reads only plain files."""
    with tempfile.TemporaryDirectory() as folder:
        blocks, path = [], Path(folder, "graphs.dd")
        for (i, j), problem in problems.items():
            problem.write(path)
            blocks.append(f"gm {i} {j}\n{path.read_text()}")
        path.write_text("".join(blocks))
        return pylibmgm.io.parse_dd_file(path)


def _agreed_energy(
    problems: Problems, matchings: dict[tuple[int, int], Indices], said: float
) -> float:
    energy = math.fsum(problem.energy(matchings[key]) for key, problem in problems.items())
    if not math.isclose(energy, said, rel_tol=1e-9):
        raise ValueError(f"the two programs read the file differently: {energy} against {said}")
    return energy


def _spread(runs: list[tuple[float, float]]) -> str:
    energies, seconds = zip(*runs, strict=True)
    return f"{min(energies):.4f} to {max(energies):.4f} in {duration(median(seconds))}"


def against_pylibmgm(path: Path) -> Row:
    problems = read_multi(path)
    model, ours, theirs = _peer(problems), [], []
    for seed in SEEDS:
        result = solve_multi(problems, seed=seed, threads=1)
        ours.append((result.energy, result.seconds))
        pylibmgm.QAPSolver.libmpopt_seed = seed + 1
        start = time.perf_counter()
        solution = pylibmgm.solver.solve_mgm(model, pylibmgm.solver.OptimizationLevel.EXHAUSTIVE)
        seconds = time.perf_counter() - start
        matchings = {key: np.array(labels) for key, labels in solution.labeling().items()}
        theirs.append((_agreed_energy(problems, matchings, solution.evaluate()), seconds))
    speed_up = median(run[1] for run in theirs) / median(run[1] for run in ours)
    worst, best = max(ours)[0], min(theirs)[0]
    return Row(
        path.name,
        f"{SPEED_UP}x pylibmgm's speed; no seed worse than its best",
        f"{speed_up:.1f}x: {_spread(ours)} against {_spread(theirs)}; "
        f"bound {result.lower_bound:.4f}, {result.status}",
        speed_up >= SPEED_UP and (worst <= best or math.isclose(worst, best, rel_tol=1e-9)),
    )


def _each_to_the_first(views: Views, problems: Problems) -> tuple[float, float]:
    """The energy and F1. Where a pair does not list a match, its nodes count as unmatched."""
    labels = [np.arange(views.size)]
    for graph in range(1, views.count):
        nodes, matches = solve(problems[0, graph], threads=1).pairs()
        labels.append(np.full(views.size, -1))
        labels[-1][matches] = nodes
    energy = 0.0
    for (i, j), problem in problems.items():
        first, listed, _ = problem._model.candidates()
        node = np.repeat(np.arange(views.size), np.diff(first))
        same = (labels[i][node] == labels[j][listed]) & (labels[i][node] >= 0)
        matching = np.full(views.size, -1)
        matching[node[same]] = listed[same]
        energy += problem.energy(matching)
    return energy, views.f1(labels)


def wrong_poses(views: Views, problems: Problems) -> Row:
    """One pair in twenty is laid on each other upside down."""
    rng, spoiled = np.random.default_rng(0), dict(problems)
    for i, j in problems:
        if rng.random() < 0.05:
            spoiled[i, j] = Problem.from_points(views.points[i], 1 - views.points[j], motion="none")
    free, strict = (
        views.f1(solve_multi(spoiled, threads=1, veto=veto).labels) for veto in (None, True)
    )
    measured = f"F1 {free:.3f}, against {strict:.3f} with veto=True"
    return Row("100 graphs, 5% of the poses wrong", "no veto", measured, free > strict)


def hundred_graphs() -> Iterator[Row]:
    views = Views(100, outliers=2, seed=1)
    by_points = views.by_points()
    yield wrong_poses(views, by_points)
    for kind, problems in ("from_points", by_points), ("Delaunay edges", views.by_edges()):
        work = f"100 graphs of 20 points, {kind}"
        energy, f1 = _each_to_the_first(views, problems)
        yield Row(work, "each to the first", f"{energy:.0f}, F1 {f1:.3f}", None)
        for limit in 0.1, HURRY, None:
            result = solve_multi(problems, time_limit=limit, threads=1)
            on_time = result.seconds <= (LATE * limit if limit else SECONDS)
            yield Row(
                work,
                f"as good, with time_limit={limit}" if limit else f"ends within {SECONDS:g} s",
                f"{result.energy:.0f}, F1 {views.f1(result.labels):.3f}, "
                f"bound {result.lower_bound:.0f}, in {duration(result.seconds)}",
                on_time and result.energy <= energy if limit in (HURRY, None) else None,
            )


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.multigraph", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--files-only", action="store_true", help="leave out the 100 graphs")
    args = parser.parse_args()
    pylibmgm.omp_set_num_threads(1)
    rows = [*map(against_pylibmgm, args.files), *([] if args.files_only else hundred_graphs())]
    verdict = {True: "yes", False: "no", None: ""}
    print(markdown(Row._fields, ([*row[:3], verdict[row.met]] for row in rows)))
    return int(any(row.met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
