"""Checks a solve's options and hands them to the extension."""

import math
import os
from collections.abc import Mapping
from typing import Any

from .. import _core
from .convert import labeling, not_negative, whole

METHODS = ("auto", "gm", "amcf", "amp", "two-sided")  # in the extension's order


def options_for(
    shape: tuple[int, int],
    *,
    method: str = "auto",
    tighten: bool = True,
    branch: bool = True,
    time_limit: float | None = None,
    max_iterations: int | None = None,
    tolerance: float = 1e-6,
    initial: Any = None,
    fixed: Mapping[int, int] | None = None,
    seed: int = 0,
    threads: int | None = 1,
    cutoff: float = math.inf,
) -> _core.Options:
    if not isinstance(method, str) or method.lower() not in METHODS:
        raise ValueError(f"method must be one of {', '.join(map(repr, METHODS))}, not {method!r}")
    if max_iterations is not None:
        max_iterations = min(whole("max_iterations", max_iterations), 2**62)
        not_negative("max_iterations", max_iterations)
    if not (tolerance := not_negative("tolerance", tolerance)) <= 1:
        raise ValueError(f"tolerance is relative, so it must be at most 1, not {tolerance}")
    return _core.Options(
        METHODS.index(method.lower()),
        bool(tighten),
        bool(branch),
        None if time_limit is None else not_negative("time_limit", time_limit),
        max_iterations,
        tolerance,
        None if initial is None else labeling("initial", initial, shape),
        [] if fixed is None else fixed_pairs(fixed, shape),
        whole("seed", seed) % 2**64,
        os.environ.get("UGM_SOLVER_KERNELS", ""),
        thread_count(threads),
        cutoff,
    )


def thread_count(threads: int | None) -> int:
    """None is every core that the process may run on."""
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not hasattr(threads, "__index__") or threads < 1:
        raise ValueError(f"threads must be an integer from 1 up, not {threads!r}")
    return min(int(threads), 2**16)


def fixed_pairs(fixed: Mapping[int, int], shape: tuple[int, int]) -> list[tuple[int, int]]:
    if not isinstance(fixed, Mapping):
        raise ValueError("fixed must map nodes to labels, such as {0: 3, 2: -1}")
    pairs = {whole("a node in fixed", i): whole(f"fixed[{i}]", s) for i, s in fixed.items()}
    for node, label in pairs.items():
        if not 0 <= node < shape[0]:
            raise ValueError(f"node index out of range: fixed names node {node} of {shape[0]}")
        if not -1 <= label < shape[1]:
            raise ValueError(f"label index out of range: fixed[{node}] is {label} of {shape[1]}")
    return sorted(pairs.items())
