from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NoReturn, TypeAlias, TypeVar, type_check_only

import numpy as np
from numpy.typing import NDArray

_Key = TypeVar("_Key")
_Row = TypeVar("_Row")
_Reals: TypeAlias = NDArray[np.float64]
_Indices: TypeAlias = NDArray[np.int64]
_Hook: TypeAlias = Callable[[float, float, float, int, float | None], bool] | None
_Record: TypeAlias = dict[str, Any]  # a struct of cpp/bindings/records.hpp
_Answer: TypeAlias = tuple[_Record, BaseException | None]  # with what stopped the search
_Packed: TypeAlias = tuple[_Indices, _Reals, _Reals, _Indices, _Indices, _Reals | None]

class Infeasible(ValueError): ...
class BadSavedSearch(ValueError): ...

@type_check_only
class _Type(type): ...

@type_check_only
class _Object(metaclass=_Type):
    """pybind11's base class, which refuses to be constructed."""

    def __init__(self, *args: NoReturn, **kwargs: NoReturn) -> None: ...

class Model(_Object):
    @staticmethod
    def qap(flow: _Reals, distance: _Reals, /) -> Model: ...
    @staticmethod
    def networks(
        shape: tuple[int, int],
        unary: Builder | None,
        flows: Sequence[tuple[str, _Reals, _Indices | None]],
        distances: Sequence[tuple[str, _Reals, _Indices | None]],
        sign: float = 1,
        score: int = 0,
        unmatched: Sequence[float] | None = None,
        /,
    ) -> Model: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    @property
    def sizes(self) -> tuple[int, int, int]: ...
    @property
    def has_networks(self) -> bool: ...
    @property
    def score(self) -> int: ...
    @property
    def is_implicit(self) -> bool: ...
    def layers(self) -> tuple[list[tuple[_Reals, _Indices, _Indices]], ...]: ...
    def energy(self, labels: Sequence[int], /) -> float: ...
    def candidates(self) -> tuple[NDArray[np.int32], NDArray[np.int32], _Reals]: ...
    def unmatched(self) -> _Reals | None: ...
    def pairs(self) -> tuple[_Indices, _Reals]: ...
    def triples(self) -> tuple[_Indices, _Reals]: ...
    def matrices(self) -> tuple[_Reals, _Reals] | None: ...
    def expanded(self) -> Model: ...

class Builder(_Object):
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

class Graph(_Object):
    def __init__(
        self,
        kinds: Sequence[int],
        ends: Sequence[tuple[int, int]],
        edge_kinds: Sequence[int],
        directed: bool,
        /,
    ) -> None: ...

_Side: TypeAlias = tuple[Graph, Sequence[int]]  # with its fixed nodes

class EditCosts(_Object):
    def __init__(self, remove: _Reals, insert: _Reals, substitute: _Reals, /) -> None: ...

class Stepper(_Object):
    def __init__(self, model: Model, energy: float, tolerance: float, /) -> None: ...
    @property
    def span(self) -> float: ...
    @property
    def unit(self) -> float: ...
    @property
    def ordinary(self) -> float: ...
    @property
    def bytes(self) -> int: ...
    def clone(self) -> Stepper: ...
    def ascend(self) -> tuple[float, int]: ...
    def ban(self, assignments: _Indices, /) -> None: ...
    def reduced_costs(self) -> _Reals: ...
    def multipliers(self) -> tuple[_Indices, _Indices, _Reals]: ...
    def branching_assignment(self) -> int | None: ...
    def round(self, below: float, /) -> list[int] | None: ...

def listed_for_proof(model: Model, most: int, /) -> Model: ...
def edit_model(
    one: Graph, two: Graph, nodes: EditCosts, edges: EditCosts, most: int, /
) -> Model: ...

class PackedGraphs(_Object):
    def __init__(self, sizes: Any, nodes: Any, edges: Any, directed: bool, /) -> None: ...

def nearest_graphs(
    query: Graph,
    graphs: PackedGraphs,
    nodes: EditCosts,
    edges: EditCosts,
    count: int,
    options: _Record,
    hooks: _Record,
    /,
) -> _Answer: ...
def graphs_containing(
    pattern: Graph,
    graphs: PackedGraphs,
    nodes: EditCosts,
    edges: EditCosts,
    induced: bool,
    options: _Record,
    hooks: _Record,
    /,
) -> _Answer: ...
def read_adjacency(
    nodes: Iterable[tuple[Any, Any]], adjacency: Iterable[tuple[Any, Any]], directed: bool, /
) -> tuple[list[Any], list[Any], list[Any], list[Any], dict[Any, int], dict[Any, Any]]: ...
def simple_keys(items: list[Any], names: tuple[str, ...], /) -> list[Hashable] | None: ...
def numbered(keys: list[_Key], numbers: dict[_Key, int], /) -> list[int]: ...
def kinds_of(
    keys: list[_Key],
    numbers: dict[_Key, int],
    examples: list[_Row],
    example: type[_Row],
    part: str,
    graph: str,
    names: list[Any],
    attributes: list[Any],
    /,
) -> list[int]: ...
def price_unlike(
    rows: list[_Key], columns: list[_Key], unlike: float, table: _Reals, /
) -> None: ...
def edits(
    edit: type[_Row],
    part: str,
    kept: Sequence[int],
    tables: tuple[_Reals, _Reals, _Reals],
    names1: list[Any],
    kinds1: Sequence[int],
    names2: list[Any],
    kinds2: Sequence[int],
    /,
) -> tuple[list[_Row], list[_Row], list[_Row]]: ...
def compare_two(
    one: _Side, two: _Side, nodes: EditCosts, edges: EditCosts, options: _Record, hooks: _Record, /
) -> _Answer: ...
def common_edges(
    one: _Side, two: _Side, nodes: EditCosts, edges: EditCosts, options: _Record, hooks: _Record, /
) -> _Answer: ...
def best_edits(
    one: _Side,
    two: _Side,
    nodes: EditCosts,
    edges: EditCosts,
    count: int,
    within: float,
    options: _Record,
    hooks: _Record,
    /,
) -> _Answer: ...
def compare_all(
    rows: Sequence[_Side],
    columns: Sequence[_Side],
    nodes: EditCosts,
    edges: EditCosts,
    options: _Record,
    hook: _Hook,
    report: Callable[[int], None] | None,
    main_thread: bool,
    triangle: bool,
    answers: _Reals,
    /,
) -> BaseException | None: ...
def subgraph_model(
    one: Graph,
    two: Graph,
    nodes: NDArray[np.bool_],
    edges: NDArray[np.bool_],
    embedding: bool,
    induced: bool,
    connected: bool,
    complete_rings: bool,
    /,
) -> Model: ...
def subgraph_arguments(model: Model, /) -> tuple[Any, ...] | None: ...
def kept_edges(model: Model, labels: Sequence[int], /) -> list[int]: ...
def list_embeddings(model: Model, limit: int, options: _Record, hooks: _Record, /) -> _Answer: ...

TAIL_POWER: int
FIT_CANDIDATES: int
MOST_FOUND: float
LEAST_NOISE: float
LEAST_EXACT_NOISE: float

class PointTree(_Object):
    def __init__(self, points: _Reals, /) -> None: ...
    def nearest(
        self, queries: _Reals, count: int, whiteners: _Reals | None, limit: float, /
    ) -> tuple[_Indices, _Reals]: ...

class PointFitter(_Object):
    def __init__(
        self,
        mean: _Reals,
        modes: _Reals,
        whiteners: _Reals,
        presence: _Reals,
        generators: _Reals,
        radius: float,
        learned: bool,
        exact: bool,
        /,
    ) -> None: ...
    def stepped(
        self,
        targets: PointTree,
        clutter: _Reals,
        linear: _Reals,
        shift: _Reals,
        blur: _Reals,
        heights: _Reals,
        bend: _Reals,
        found: float,
        /,
    ) -> tuple[_Reals, _Reals, _Reals, _Reals, _Reals, float, float, float]: ...

def match_probabilities(
    near: _Indices, weights: _Reals, targets: int, rounds: int, /
) -> _Reals: ...

class DdReader(_Object):
    def __init__(self) -> None: ...
    @property
    def shape(self) -> tuple[int, int]: ...
    def feed(self, piece: str, /) -> None: ...
    def finish(self) -> dict[tuple[int, int], Model]: ...

def check_size(nodes: int, labels: int, candidates: int, /) -> None: ...
def set_heed(heed: Callable[[], None], /) -> None: ...
def kernels() -> list[str]: ...
def chosen_kernels() -> str: ...
def check_saved_search(search: _Record, /) -> None: ...
def solve(model: Model, options: _Record, hooks: _Record, /) -> _Answer: ...
def best_matchings(
    model: Model, count: int, within: float, options: _Record, hooks: _Record, /
) -> _Answer: ...
def margins(
    model: Model, labels: Sequence[int] | None, count: int, options: _Record, hooks: _Record, /
) -> _Answer: ...
def small_reals(value: Any, shape: tuple[int | str, ...], /) -> _Reals | None: ...
def small_indices(value: Any, shape: tuple[int | str, ...], /) -> _Indices | None: ...
def assign(costs: Any, maximize: object, /) -> tuple[_Indices, _Indices] | None: ...

class Batch(_Object):
    def __init__(self) -> None: ...
    def __len__(self) -> int: ...
    def add(self, model: Model | None, reading: float, /) -> None: ...
    def take(self, items: Iterator[Any], problem: type, /) -> list[Any]: ...
    def add_packed(self, packed: _Packed, /) -> None: ...
    def model(self, index: int, /) -> Model: ...
    def shapes(self) -> dict[tuple[int, int], int]: ...
    def solve(
        self,
        options: _Record,
        hook: _Hook,
        report: Callable[[int], None] | None,
        threads: int,
        main_thread: bool,
        first: int,
        /,
    ) -> BaseException | None: ...
    def fill(self, results: list[Any], result: type, stats: type, /) -> None: ...
    def matchings(self) -> tuple[_Indices, _Reals]: ...

def paid(packed: _Packed, labels: _Indices, /) -> tuple[_Reals, _Reals, _Reals]: ...
def solve_multi(
    sizes: Sequence[int],
    pairs: Sequence[tuple[int, int, Model, bool]],
    options: _Record,
    main_thread: bool,
    /,
) -> tuple[tuple[_Indices, float, float, int, list[int]], BaseException | None]: ...
