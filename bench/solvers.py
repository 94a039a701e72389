"""The solvers by name. Each returns None for an instance that it cannot take."""

import importlib.util
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ugm_solver

from . import peers
from .answer import Answer
from .instance import Instance, Qap


def ours(
    instance: Instance | Qap, seconds: float, threads: int | None = 1, **options: Any
) -> Answer:
    if isinstance(instance, Instance):
        _ = instance.unary  # the arrays are ready before the clock starts
    start = time.perf_counter()
    problem = instance.problem()
    built = time.perf_counter() - start
    result = ugm_solver.solve(
        problem, time_limit=max(0, seconds - built), threads=threads, **options
    )
    spent = time.perf_counter() - start
    history = result.history.copy()
    history[:, 0] += built
    return Answer(result.labels, spent, result.lower_bound, result.status == "optimal", history)


SOLVERS: dict[str, Callable[[Instance | Qap, float], Answer | None]] = {
    "ugm": ours,
    "amp": partial(ours, method="amp", branch=False),
    "amcf": partial(ours, method="amcf", branch=False),
    "gm": partial(ours, method="gm", branch=False),
    "pylibmgm": peers.pylibmgm,
    "pytoulbar2": peers.toulbar2,
    "pygmtools": peers.rrwm,
    "faq": partial(peers.scipy_qap, method="faq"),
    "2opt": partial(peers.scipy_qap, method="2opt"),
}
_PACKAGES = ("pylibmgm", "pytoulbar2", "pygmtools")


def installed(solver: str) -> bool:
    return solver not in _PACKAGES or importlib.util.find_spec(solver) is not None
