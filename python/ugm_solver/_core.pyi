from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._result import Status

_Reals: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.int64]
_Hook: TypeAlias = Callable[[float, float, float, int], bool] | None
# labels, energy, lower bound, status, iterations, seconds, history
_Fields: TypeAlias = tuple[_Indices, float, float, Status, int, float, _Reals]

class Infeasible(ValueError): ...

class Model:
    @staticmethod
    def koopmans(flow: _Reals, distance: _Reals, /) -> Model: ...
    @staticmethod
    def networks(
        shape: tuple[int, int],
        unary: Builder | None,
        flows: Sequence[tuple[str, _Reals, _Indices | None]],
        distances: Sequence[tuple[str, _Reals, _Indices | None]],
        /,
    ) -> Model: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def sizes(self) -> tuple[int, int, int]: ...
    @property
    def is_koopmans(self) -> bool: ...
    @property
    def is_open(self) -> bool: ...
    def layers(self) -> tuple[list[tuple[_Reals, _Indices, _Indices]], ...]: ...
    def energy(self, labels: Sequence[int], /) -> float: ...
    def candidates(self) -> tuple[NDArray[np.int32], NDArray[np.int32], _Reals]: ...
    def unmatched(self) -> _Reals | None: ...
    def pairs(self) -> tuple[_Indices, _Reals]: ...
    def triples(self) -> tuple[_Indices, _Reals]: ...
    def matrices(self) -> tuple[_Reals, _Reals] | None: ...
    def expanded(self) -> Model: ...

class Builder:
    @staticmethod
    def dense(name: str, cost: _Reals, unmatched: Sequence[float] | None, /) -> Builder: ...
    @staticmethod
    def sparse(
        name: str,
        first: _Indices,
        label: _Indices,
        cost: _Reals,
        labels: int,
        unmatched: Sequence[float] | None,
        /,
    ) -> Builder: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def add_tables(self, edges: _Indices, tables: _Reals, /) -> None: ...
    def add_pairs(self, rows: _Indices, costs: _Reals, /) -> None: ...
    def add_triples(self, rows: _Indices, costs: _Reals, /) -> None: ...
    def add_edge_costs(self, edges1: _Indices, edges2: _Indices, costs: _Reals, /) -> None: ...
    def add_tensor(self, name: str, tensor: _Reals, /) -> None: ...
    def finish(self) -> Model: ...

class Graph:
    def __init__(
        self,
        kinds: Sequence[int],
        ends: Sequence[tuple[int, int]],
        edge_kinds: Sequence[int],
        directed: bool,
        /,
    ) -> None: ...

_Side: TypeAlias = tuple[Graph, Sequence[int]]  # with its fixed nodes

class EditCosts:
    def __init__(self, remove: _Reals, insert: _Reals, substitute: _Reals, /) -> None: ...

def compare_two(
    one: _Side,
    two: _Side,
    nodes: EditCosts,
    edges: EditCosts,
    options: Options,
    hook: _Hook,
    main_thread: bool,
    /,
) -> tuple[tuple[list[int], float, float, int, float], BaseException | None]: ...
def compare_all(
    rows: Sequence[_Side],
    columns: Sequence[_Side],
    nodes: EditCosts,
    edges: EditCosts,
    options: Options,
    hook: _Hook,
    report: Callable[[int], None] | None,
    main_thread: bool,
    triangle: bool,
    answers: _Reals,
    /,
) -> BaseException | None: ...

TAIL_POWER: int

class PointTree:
    def __init__(self, points: _Reals, /) -> None: ...
    def nearest(
        self, queries: _Reals, count: int, whiteners: _Reals | None, limit: float, /
    ) -> tuple[_Indices, _Reals]: ...
    def soft_match(
        self, centres: _Reals, whiteners: _Reals, odds: _Reals, clutter: _Reals, count: int, /
    ) -> tuple[_Reals, _Reals, _Reals, _Reals, float]: ...

def match_probabilities(
    near: _Indices, weights: _Reals, targets: int, rounds: int, /
) -> _Reals: ...

class DdReader:
    @property
    def shape(self) -> tuple[int, int]: ...
    def feed(self, piece: str, /) -> None: ...
    def finish(self) -> dict[tuple[int, int], Model]: ...

class Options:
    def __init__(
        self,
        method: int,
        tighten: bool,
        branch: bool,
        time_limit: float | None,
        max_iterations: int | None,
        tolerance: float,
        initial: Sequence[int] | None,
        fixed: Sequence[tuple[int, int]],
        seed: int,
        kernels: str,
        threads: int,
        cutoff: float,
        /,
    ) -> None: ...

def check_size(nodes: int, labels: int, candidates: int, /) -> None: ...
def set_heed(heed: Callable[[], None], /) -> None: ...
def kernels() -> list[str]: ...
def solve(
    model: Model, options: Options, hook: _Hook, main_thread: bool, /
) -> tuple[_Fields, BaseException | None]: ...
def solve_many(
    models: Sequence[tuple[Model, int, float]],
    options: Options,
    hook: _Hook,
    report: Callable[[int], None] | None,
    threads: int,
    main_thread: bool,
    answers: list[_Fields | None],
    /,
) -> BaseException | None: ...
def solve_multi(
    sizes: Sequence[int],
    pairs: Sequence[tuple[int, int, Model, bool]],
    options: Options,
    main_thread: bool,
    /,
) -> tuple[tuple[_Indices, float, float, int, list[int]], BaseException | None]: ...
