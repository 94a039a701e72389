"""`solve_multi` on one thread. Times are on the clock, and making the problems does not count."""

import math
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from ugm_solver import read_multi, solve, solve_multi

from ..views import Problems, Views
from .measuring import Bench, Figure, against, require, share

_SEEDS = range(10)


def _for_pylibmgm(problems: Problems) -> Any:
    """It reads only plain files."""
    import pylibmgm

    with tempfile.TemporaryDirectory() as folder:
        blocks, path = [], Path(folder, "graphs.dd")
        for (i, j), problem in problems.items():
            problem.write(path)
            blocks.append(f"gm {i} {j}\n{path.read_text()}")
        path.write_text("".join(blocks))
        return pylibmgm.io.parse_dd_file(path)


def _pylibmgm(problems: Problems, model: Any, seed: int) -> tuple[float, float]:
    """Its energy and seconds."""
    import pylibmgm

    pylibmgm.omp_set_num_threads(1)
    pylibmgm.QAPSolver.libmpopt_seed = seed + 1
    start = time.perf_counter()
    solution = pylibmgm.solver.solve_mgm(model, pylibmgm.solver.OptimizationLevel.EXHAUSTIVE)
    seconds, labels = time.perf_counter() - start, solution.labeling()
    energy = math.fsum(problem.energy(labels[key]) for key, problem in problems.items())
    require(math.isclose(energy, solution.evaluate()), "pylibmgm reads the file in another way")
    return energy, seconds


def several_graphs(bench: Bench) -> Iterator[Figure]:
    """The files of pylibmgm's tests beside its exhaustive level, with ten seeds for each."""
    for path in sorted(bench.path("instances/multigraph").glob("*.dd*")):
        problems, name = read_multi(path), path.name.partition("_instance")[0]
        model = _for_pylibmgm(problems)
        own = [solve_multi(problems, seed=seed, threads=1) for seed in _SEEDS]
        energies, seconds = zip(*(_pylibmgm(problems, model, seed) for seed in _SEEDS), strict=True)
        ours = median(result.seconds for result in own)
        yield from against(f"{name}, median", ours, "pylibmgm", median(seconds))
        yield Figure(f"{name}: our worst energy", max(result.energy for result in own))
        yield Figure(f"{name}: our lower bound", own[0].lower_bound)
        yield Figure(f"{name}: pylibmgm's best energy", min(energies))
        yield Figure(f"{name}: pylibmgm's worst energy", max(energies))


def _each_to_the_first(views: Views, problems: Problems) -> float:
    labels = [np.arange(views.size)]
    for graph in range(1, views.count):
        nodes, matches = solve(problems[0, graph], threads=1).pairs()
        labels.append(np.full(views.size, -1))
        labels[-1][matches] = nodes
    return views.f1(labels)


def hundred_graphs(bench: Bench) -> Iterator[Figure]:
    """100 generated views of 20 points, beside matching each to the first."""
    views = Views(100, outliers=2, seed=1)
    for kind, problems in ("from_points", views.by_points()), ("Delaunay", views.by_edges()):
        yield share(f"{kind}, each to the first: F1", _each_to_the_first(views, problems))
        for name, limit in (f"{kind}, 0.5 s", 0.5), (f"{kind}, no limit", None):
            result = solve_multi(problems, time_limit=limit, threads=1)
            yield share(f"{name}: F1", views.f1(result.labels))
            yield Figure(f"{name}: energy", result.energy)
            yield Figure(f"{name}: lower bound", result.lower_bound)
            yield Figure(f"{name}: time", result.seconds, "s")


MEASUREMENTS = several_graphs, hundred_graphs
