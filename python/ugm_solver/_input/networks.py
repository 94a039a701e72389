"""The costs of `Problem.from_qap` and `Problem.from_networks`."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from .. import _core
from .convert import Indices, Reals, as_array, builder, is_sparse, narrowed, prices, reals

# A name for messages, and all entries or the listed ones with their rows and columns.
Matrix: TypeAlias = tuple[str, Reals, Indices | None]
Score: TypeAlias = Literal["product", "difference", "overlap"]  # in the extension's order
SCORES: tuple[Score, ...] = get_args(Score)

_MAX_LAYERS = 1000


@dataclass(frozen=True)
class Edges:
    """A sparse matrix of our own making, which needs no scipy. Repeated entries add up."""

    shape: tuple[int, int]
    data: Reals
    row: Indices
    col: Indices
    ndim = 2

    @classmethod
    def of(cls, nodes: int, ends: Indices, weights: Reals, directed: bool) -> "Edges":
        """`ends` has a row for each edge."""
        if not directed:
            two_way = ends[:, 0] != ends[:, 1]
            ends, weights = np.r_[ends, ends[two_way, ::-1]], np.r_[weights, weights[two_way]]
        return cls((nodes, nodes), weights, ends[:, 0], ends[:, 1])

    @property
    def size(self) -> int:
        return len(self.data)


def model(
    sides: dict[str, Any], unary: Any, unmatched_cost: Any = None, score: Score | None = None
) -> _core.Model:
    """The two sides by their names. With a score they are weights, else flows and distances."""
    first, second = sides
    flows, distances = (_layers(*side) for side in sides.items())
    if len(flows) != len(distances):
        raise ValueError(f"{first} has {len(flows)} layer(s) and {second} has {len(distances)}")
    shape = _size(flows), _size(distances)
    costs = None
    if unary is not None:
        costs = builder("unary", unary, unmatched_cost)
        if costs.shape != shape:
            raise ValueError(f"unary must have shape {shape}, not {costs.shape}")
    own, other = ([_matrix(*layer) for layer in side.items()] for side in (flows, distances))
    sign, number = (1, 0) if score is None else (-1, SCORES.index(score))
    unmatched = None if costs else prices(unmatched_cost, shape[0])
    return _core.Model.networks(shape, costs, own, other, sign, number, unmatched)


def listed(name: str, values: Any, rows: Any, columns: Any) -> Matrix:
    return name, reals(name, values, ("k",)), np.array([rows, columns], np.int64)


def packed(layers: list[tuple[Reals, Indices, Indices]], size: int) -> list[tuple[Any, ...]]:
    """For a pickle: each layer as a matrix or as its entries, whichever is smaller."""

    def pack(values: Reals, rows: Indices, columns: Indices) -> tuple[Any, ...]:
        if 3 * len(values) < size * size:
            return narrowed(values, rows, columns)
        matrix = np.zeros((size, size))
        matrix[rows, columns] = values
        return narrowed(matrix)

    return [pack(*layer) for layer in layers]


def unpacked(layers: list[tuple[Any, ...]]) -> list[Matrix]:
    return [(_matrix if len(layer) == 1 else listed)("a layer", *layer) for layer in layers]


def _layers(name: str, value: Any) -> dict[str, Any]:
    """The matrices by their names, not yet copied."""
    if not (isinstance(value, list | tuple) and any(map(_is_matrix, value))):
        value = value if _is_listed(value) else as_array(name, value)
        if value.ndim != 3 or _is_listed(value):
            return {name: value.reshape(0, 0) if value.shape == (0,) else value}
    if not 0 < len(value) <= _MAX_LAYERS:
        raise ValueError(f"{name} has {len(value)} layers, but may have 1 to {_MAX_LAYERS}")
    named = ((f"{name}[{k}]", layer) for k, layer in enumerate(value))
    return {own: layer if _is_listed(layer) else as_array(own, layer) for own, layer in named}


def _is_listed(value: Any) -> bool:
    return isinstance(value, Edges) or is_sparse(value)


def _is_matrix(value: Any) -> bool:
    return getattr(value, "ndim", None) == 2


def _size(layers: dict[str, Any]) -> int:
    size = None
    for name, layer in layers.items():
        size = layer.shape[0] if size is None and layer.ndim == 2 else size
        if layer.shape != (size, size):
            wanted = "n" if size is None else size
            raise ValueError(f"{name} must have shape ({wanted}, {wanted}), not {layer.shape}")
    assert size is not None
    _core.check_size(size, size, sum(layer.size for layer in layers.values()))
    return int(size)


def _matrix(name: str, layer: Any) -> Matrix:
    if not _is_listed(layer):
        return name, reals(name, layer, layer.shape), None
    entries = layer if isinstance(layer, Edges) else layer.tocoo()
    own = listed(name, entries.data, entries.row, entries.col)
    assert own[2] is not None
    if own[2].size and not 0 <= own[2].min() <= own[2].max() < layer.shape[0]:
        raise ValueError(f"{name} stores an entry outside its shape {layer.shape}")
    return own
