"""A solve's options: their one declaration, their checks, and their form for the extension."""

import difflib
import functools
import inspect
import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .. import _core
from .._result import InfeasibleError, Progress
from .convert import as_array, indices, labeling, not_negative, whole

METHODS = ("auto", "gm", "amcf", "amp", "two-sided", "semidefinite")

_P = ParamSpec("_P")
_R = TypeVar("_R")


@dataclass(kw_only=True)
class Options:
    """`solve` says what each means."""

    method: str = "auto"
    tighten: bool = True
    branch: bool = True
    time_limit: float | None = None
    max_iterations: int | None = None
    tolerance: float = 1e-6
    initial: Any = None
    fixed: Mapping[int, int] | None = None
    forbidden: Any = None
    matches: int | tuple[int, int] | None = None
    cutoff: float | None = None
    seed: int = 0
    callback: Callable[[Progress], object] | None = None
    verbose: bool = False
    threads: int | None = None
    checkpoint: str | os.PathLike[str] | None = None
    executor: Executor | None = None
    proof: str | os.PathLike[str] | None = None

    def for_core(self, shape: tuple[int, int]) -> dict[str, Any]:
        """Checks those that the extension takes as data, for a problem of this shape."""
        method, limit, iterations = self.method, self.time_limit, self.max_iterations
        if not isinstance(method, str) or method.lower() not in METHODS:
            names = ", ".join(map(repr, METHODS))
            raise ValueError(f"method must be one of {names}, not {method!r}")
        if iterations is not None:
            iterations = min(whole("max_iterations", iterations), 2**61)
            not_negative("max_iterations", iterations)
        if not (tolerance := not_negative("tolerance", self.tolerance)) <= 1:
            raise ValueError(f"tolerance is relative, so it must be at most 1, not {tolerance}")
        shared = self.threads is None and self.executor is not None
        return {
            "method": method.lower(),
            "tighten": bool(self.tighten),
            "branch": bool(self.branch),
            "time_limit": None if limit is None else not_negative("time_limit", limit),
            "max_iterations": iterations,
            "tolerance": tolerance,
            "initial": None if self.initial is None else labeling("initial", self.initial, shape),
            "fixed": [] if self.fixed is None else fixed_pairs(self.fixed, shape),
            "forbidden": [] if self.forbidden is None else _forbidden(self.forbidden, shape),
            "matches": None if self.matches is None else match_range(self.matches, shape),
            "cutoff": math.inf if self.cutoff is None else _cutoff(self.cutoff),
            "seed": whole("seed", self.seed) % 2**64,
            "kernels": _core.chosen_kernels(),
            "threads": 1 if shared else thread_count(self.threads),
            "resume": None,
            "turn": 0,
        }


# Those that a function takes unless it says otherwise.
NAMES = frozenset(field.name for field in fields(Options)) - {"proof"}
_NO_PROOF = (
    "writes no proof: a proof is about one best matching of one problem. Give `proof` to solve, "
    "graph_edit_distance or common_subgraph"
)


def options_for(shape: tuple[int, int], **options: Any) -> dict[str, Any]:
    """For one of many solves, which gets one thread unless it is given more."""
    return Options(**{"threads": 1, **options}).for_core(shape)


def takes_options(
    *, also: Collection[str] = (), but: Collection[str] = ()
) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """For a function whose further keywords are options. Another is refused in its name."""

    def decorate(function: Callable[_P, _R]) -> Callable[_P, _R]:
        parameters = inspect.signature(function).parameters.values()
        own = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
        known = NAMES.difference(but).union(own, also)

        @functools.wraps(function)
        def checked(*arguments: _P.args, **keywords: _P.kwargs) -> _R:
            if not known.issuperset(keywords):
                if "proof" in keywords.keys() - known:
                    if keywords.pop("proof") is not None:
                        raise TypeError(f"{function.__qualname__}() {_NO_PROOF}")
                    return checked(*arguments, **keywords)
                raise _unknown(function.__qualname__, min(keywords.keys() - known), known)
            return function(*arguments, **keywords)

        return checked

    return decorate


def _unknown(function: str, name: str, known: Iterable[str]) -> TypeError:
    message = f"{function}() got an unexpected keyword argument {name!r}"
    if nearest := difflib.get_close_matches(name.lower(), sorted(known), 1, 0.5):
        message += f". Did you mean {nearest[0]!r}?"
    return TypeError(message)


def thread_count(threads: int | None) -> int:
    """None is every core that the process may run on."""
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not hasattr(threads, "__index__") or threads < 1:
        raise ValueError(f"threads must be an integer from 1 up, not {threads!r}")
    return min(int(threads), 2**16)


def check_executor(executor: object) -> None:
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise ValueError(
            "executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor() or "
            f"a Dask client's get_executor(), not {executor!r}"
        )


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


def as_pairs(forbidden: Any) -> Any:
    """A mapping's items, an array as it is, or what else can be iterated as a list."""
    if isinstance(forbidden, Mapping):
        return list(forbidden.items())
    if isinstance(forbidden, str) or not isinstance(forbidden, Iterable):
        raise ValueError(f"forbidden must list pairs (node, label), not {forbidden!r}")
    return forbidden if hasattr(forbidden, "shape") else list(forbidden)


def _forbidden(forbidden: Any, shape: tuple[int, int]) -> list[list[int]]:
    array = as_array("forbidden", as_pairs(forbidden))
    if array.dtype == bool:
        raise ValueError(
            "forbidden must list pairs (node, label); for a mask, give np.argwhere(it)"
        )
    pairs = indices("forbidden", array, ("K", 2))
    for column, (part, least) in enumerate([("node", 0), ("label", -1)]):
        if len(wrong := pairs[(pairs[:, column] < least) | (pairs[:, column] >= shape[column])]):
            raise ValueError(
                f"{part} index out of range: forbidden has {tuple(wrong[0].tolist())}, "
                f"but there are {shape[column]} {part}s"
            )
    return list(pairs.tolist())


def match_range(matches: Any, shape: tuple[int, int]) -> tuple[int, int]:
    ends = matches if isinstance(matches, tuple | list) or np.ndim(matches) > 0 else [matches] * 2
    if len(ends) != 2 or any(isinstance(end, bool) for end in ends):
        raise ValueError(f"matches must be a number, or the least and the most, not {matches!r}")
    least = 0 if ends[0] is None else whole("matches", ends[0])
    most = max(least, min(shape)) if ends[1] in (None, math.inf) else whole("matches", ends[1])
    if not 0 <= least <= most:
        raise ValueError(f"matches must be from 0 up, and the least comes first: not {matches!r}")
    if least > min(shape):
        raise InfeasibleError(
            f"infeasible: matches asks for {least} matches, "
            f"but there are {shape[0]} nodes and {shape[1]} labels"
        )
    return least, min(most, *shape)


def _cutoff(cutoff: Any) -> float:
    if isinstance(cutoff, str | bytes) or not hasattr(cutoff, "__float__") or math.isnan(cutoff):
        raise ValueError(f"cutoff must be a number, not {cutoff!r}")
    return float(cutoff)
