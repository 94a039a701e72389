"""Other people's solvers, each imported only when it is run."""

import math
import multiprocessing
import tempfile
import time
from pathlib import Path

import numpy as np
import scipy.optimize

from .answer import Answer
from .files import write_dd
from .instance import Indices, Instance, Qap

_DENSE_ENTRIES = 2 * 10**7  # larger instances are skipped by the peers that need dense arrays


def pylibmgm(instance: Instance | Qap, seconds: float) -> Answer | None:
    """Its default solve, which has its own stopping rule and reports no bound."""
    import pylibmgm

    if isinstance(instance, Qap):
        return None
    with tempfile.TemporaryDirectory() as folder:
        write_dd(instance, path := Path(folder, "instance.dd"))
        model = pylibmgm.io.parse_dd_file_gm(path)
    pylibmgm.QAPSolver.libmpopt_seed = 1
    start = time.perf_counter()
    solution = pylibmgm.QAPSolver(model).run()
    spent = time.perf_counter() - start
    return Answer(np.array(solution.labeling()), spent)


def toulbar2(instance: Instance | Qap, seconds: float) -> Answer | None:
    """In a process of its own, because it keeps global state and sets timers."""
    import pytoulbar2  # noqa: F401  (loaded once, where processes are forked)

    if isinstance(instance, Qap) or math.prod(instance.shape) ** 2 > 2 * _DENSE_ENTRIES:
        return None
    with multiprocessing.Pool(1) as pool:
        return pool.apply(_toulbar2, (instance, seconds))


def _toulbar2(instance: Instance, seconds: float) -> Answer:
    import pytoulbar2

    n, m = instance.shape  # value m stands for "unmatched"
    unary = np.c_[np.full((n, m), np.inf), np.zeros(n)]
    unary[tuple(instance.assignments.T)] = instance.costs
    pairs = instance.pairs
    i, s, j, t = np.where(pairs[:, :1] < pairs[:, 2:3], pairs, pairs[:, [2, 3, 0, 1]]).T
    keys, table = np.unique(i * n + j, return_inverse=True)
    tables = np.zeros((len(keys), m + 1, m + 1))
    np.add.at(tables, (table, s, t), instance.pair_costs)

    start = time.perf_counter()
    network = pytoulbar2.CFN(resolution=6)
    network.AddVariables(n, "x", 0, m)
    network.AddFunctions(np.arange(n), unary)
    network.AddFunctions(np.c_[keys // n, keys % n], tables)
    network.AddAllDifferent(list(range(n)), excepted=[m])
    try:
        found = network.Solve(timeLimit=math.ceil(seconds))
    except network.SolverOut:
        found, network.Limit = [network.CFN.solution()], True
    spent = time.perf_counter() - start
    values = np.array(found[0] if found else [])
    labels = np.where(values == m, -1, values) if len(values) else None
    return Answer(labels, spent, network.GetDDualBound(), not network.Limit and spent < seconds)


def rrwm(instance: Instance | Qap, seconds: float) -> Answer | None:
    """pygmtools' reweighted random walks, rounded by its Hungarian method."""
    import pygmtools

    if isinstance(instance, Qap) or math.prod(instance.shape) ** 2 > _DENSE_ENTRIES:
        return None
    n, m = instance.shape
    affinity = np.zeros((n * m, n * m))
    i, s, j, t = instance.pairs.T
    np.add.at(affinity, (s * n + i, t * n + j), -instance.pair_costs / 2)
    affinity += affinity.T
    allowed = instance.assignments[:, 1] * n + instance.assignments[:, 0]
    affinity[allowed, allowed] -= instance.costs
    # It needs affinities from 0 up. The shift adds the same to every full matching.
    affinity -= affinity.min(initial=0)

    start = time.perf_counter()
    matching = pygmtools.hungarian(pygmtools.rrwm(affinity, n, m))
    spent = time.perf_counter() - start
    labels = matching.argmax(1)
    kept = matching.any(1) & np.isin(labels * n + np.arange(n), allowed)
    return Answer(np.where(kept, labels, -1), spent)


def scipy_qap(instance: Instance | Qap, seconds: float, method: str) -> Answer | None:
    """`quadratic_assignment`, from random starts until the time is up. The last may overrun."""
    if not isinstance(instance, Qap):
        return None
    options: dict[str, object] = {"rng": np.random.default_rng(0)}
    if method == "faq":
        options["P0"] = "randomized"
    found: list[Indices] = []
    start = time.perf_counter()
    while not found or time.perf_counter() - start < seconds:
        result = scipy.optimize.quadratic_assignment(
            instance.flow, instance.distance, method, options
        )
        found.append(result.col_ind)
    spent = time.perf_counter() - start
    return Answer(min(found, key=instance.energy), spent)
