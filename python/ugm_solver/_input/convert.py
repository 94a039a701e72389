"""Turns whatever users pass into the arrays that the extension takes."""

import math
import operator
import sys
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .pace import PIECE, pieces

Reals: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Shape: TypeAlias = tuple[int | str, ...]  # a name stands for any length

MAX_ENTRIES = 1_000_000_000
MAX_COSTS = 200_000_000  # the extension's limit on assignments, and on terms


def is_sparse(value: object) -> bool:
    """Whether this is a scipy sparse matrix. If it is, scipy has been imported already."""
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(value))


def as_array(name: str, value: Any) -> NDArray[Any]:
    """An array of real numbers, not copied if it is one already."""
    if type(value) is np.ndarray and value.size <= PIECE and value.dtype.kind in "biuf":
        return value
    _check_before_copy(name, value)
    if isinstance(value, list | tuple) and "torch" in sys.modules:
        value = _without_tensors(value)
    elif _is_tensor(value):
        value = _from_tensor(value)
    elif is_sparse(value):
        raise ValueError(f"{name} must be a dense array; only unary costs may be sparse")
    try:
        array = _from_rows(value) if isinstance(value, list | tuple) else np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name}: rows differ in length") from error
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill them, with inf to forbid")
    if array is not value:
        _check_before_copy(name, array)
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind in "OV":  # fractions, decimals, huge integers, bfloat16 from ml_dtypes
        try:
            return converted(array, np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"{name} must hold real numbers: {error}") from error
    raise ValueError(f"{name} must hold real numbers, not {array.dtype}")


def _from_rows(rows: list[Any] | tuple[Any, ...]) -> NDArray[Any]:
    width, row = 8, rows[0] if rows else None  # a Python number takes as long as 8 entries
    while isinstance(row, list | tuple) and row and width <= MAX_ENTRIES:
        width, row = width * len(row), row[0]
    width *= row.size if isinstance(row, np.ndarray) else 1
    if len(rows) * width <= PIECE:
        return np.asarray(rows)
    parts = [np.asarray(rows[piece]) for piece in pieces(len(rows), width)]
    if len({part.shape[1:] for part in parts}) > 1:
        raise ValueError
    array = np.empty((len(rows), *parts[0].shape[1:]), np.result_type(*{p.dtype for p in parts}))
    for piece, part in zip(pieces(len(rows), width), parts, strict=True):
        array[piece] = part
    return array


def _parts(array: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """Indices that cut an array into pieces."""
    if array.size <= PIECE:
        yield (...,)
        return
    for piece in pieces(len(array), array.size // len(array)):
        if piece.stop - piece.start > 1 or array.ndim == 1:
            yield (piece,)
        else:
            yield from ((piece.start, *part) for part in _parts(array[piece.start]))


def converted(array: NDArray[Any], dtype: type[Any], factor: float = 1) -> NDArray[Any]:
    """The array times the factor, by rows and in this type. It is copied only if it must be."""
    if array.dtype == dtype and array.flags.c_contiguous and factor == 1:
        return array
    copy = np.empty(array.shape, dtype)
    for part in _parts(array):
        copy[part] = array[part]
        if factor != 1:
            copy[part] *= factor
    return copy


def extremes(array: NDArray[Any]) -> tuple[float, float]:
    """The least and the greatest of 0 and the entries. Both are NaN if an entry is."""
    if array.size > PIECE:
        array = np.array([extremes(array[part]) for part in _parts(array)])
    return float(array.min(initial=0)), float(array.max(initial=0))


def gathered(table: NDArray[Any], rows: Any, columns: Any) -> Reals:
    """`table[np.ix_(rows, columns)]`."""
    rows, columns = np.asarray(rows, np.intp), np.asarray(columns, np.intp)
    found = np.empty((len(rows), len(columns)))
    for piece in pieces(len(rows), 4 * len(columns)):
        found[piece] = table[rows[piece, None], columns]
    return found


def _check_before_copy(name: str, value: Any) -> None:
    """Refuses a huge array, or list of arrays. A view that repeats entries takes no memory until it
    is copied, so it may stand for no larger a matrix than a problem has costs."""
    if isinstance(value, list | tuple):
        arrays = value if value and _is_array(value[0]) else ()
    else:
        arrays = [value] if _is_array(value) else ()
    total = 0
    for array in filter(_is_array, arrays):
        shape = tuple(array.shape)
        total += math.prod(shape)
        if math.prod(shape[len(shape) == 3 :]) > MAX_COSTS and _repeats(array):
            raise ValueError(
                f"{name} is a view of shape {shape}, which is too large: the limit is "
                f"{MAX_COSTS} entries"
            )
    if total > MAX_ENTRIES:
        raise ValueError(f"{name} has {total} entries: the limit is {MAX_ENTRIES}")


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or _is_tensor(value)


def _repeats(array: Any) -> bool:
    if isinstance(array, np.ndarray):
        strides = array.strides
    elif array.layout == sys.modules["torch"].strided:
        strides = array.stride()
    else:
        return True
    return any(step == 0 and length > 1 for step, length in zip(strides, array.shape, strict=True))


def check_terms(name: str, array: NDArray[Any]) -> None:
    """Refuses more costs than a problem may have, without a copy."""
    if (
        array.size > MAX_COSTS
        and sum(np.count_nonzero(array[p]) for p in _parts(array)) > MAX_COSTS
    ):
        raise ValueError(f"{name} has too many terms: the limit is {MAX_COSTS}")


def _is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _from_tensor(tensor: Any) -> Any:
    tensor = tensor.detach().cpu().to_dense()
    narrow = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy lacks most of those
    return (tensor.float() if narrow else tensor).numpy(force=True)


def unstacked(batch: Any) -> Any:
    """A tensor's items come far sooner as those of an array."""
    return _from_tensor(batch) if _is_tensor(batch) and not _repeats(batch) else batch


def _without_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_without_tensors(item) for item in value]
    return _from_tensor(value) if _is_tensor(value) else value


def _shaped(name: str, value: Any, shape: Shape) -> NDArray[Any]:
    array = as_array(name, value)
    if array.shape == (0,):  # a bare [] has lost its other axes
        empty = tuple(0 if isinstance(length, str) else length for length in shape)
        array = array.reshape(empty) if 0 in empty else array
    fits = array.ndim == len(shape)
    for wanted, length in zip(shape, array.shape, strict=False):
        fits = fits and (wanted == length or type(wanted) is str)
    if not fits:
        lengths = ", ".join(map(str, shape)) + "," * (len(shape) == 1)
        raise ValueError(f"{name} must have shape ({lengths}), not {array.shape}")
    return array


def reals(name: str, value: Any, shape: Shape) -> Reals:
    if (small := _core.small_reals(value, shape)) is not None:
        return small
    array = _shaped(name, value, shape)
    check_terms(name, array)
    return converted(array, np.float64)


def indices(name: str, value: Any, shape: Shape) -> Indices:
    if (small := _core.small_indices(value, shape)) is not None:
        return small
    array = _shaped(name, value, shape)
    if array.dtype.kind == "f" or array.dtype == np.uint64:
        _check_whole(name, array)
    return converted(array, np.int64)


def _check_whole(name: str, array: NDArray[Any]) -> None:
    for piece in pieces(len(array), array.size // max(len(array), 1)):
        part = array[piece]
        for where in np.argwhere((part != np.floor(part)) | (abs(part) > np.float64(2**53)))[:1]:
            where[0] += piece.start
            entry = array[tuple(where)]
            raise ValueError(f"{name}{where.tolist()} is {entry}, which is not an index")


def whole(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be an integer, not {value!r}") from None


def not_negative(name: str, value: Any) -> float:
    try:
        if value >= 0:
            return float(value)
    except TypeError:
        pass
    raise ValueError(f"{name} must be a number from 0 up, not {value!r}")


def labeling(name: str, value: Any, shape: tuple[int, int]) -> list[int]:
    labels = indices(name, value, (shape[0],))
    for node in np.flatnonzero((labels < -1) | (labels >= shape[1]))[:1]:
        raise ValueError(
            f"label index out of range: {name}[{node}] is {labels[node]}, "
            f"but there are {shape[1]} labels and -1 means unmatched"
        )
    return labels.tolist()  # type: ignore[no-any-return]


def prices(unmatched_cost: Any, nodes: int) -> list[float] | None:
    if unmatched_cost is None:
        return None
    if type(unmatched_cost) is float or (type(unmatched_cost) is int and unmatched_cost == 0):
        return [unmatched_cost] * nodes
    array = as_array("unmatched_cost", unmatched_cost)
    if array.ndim == 0:
        return [float(array)] * nodes
    return reals("unmatched_cost", array, (nodes,)).tolist()  # type: ignore[no-any-return]


def builder(name: str, unary: Any, unmatched_cost: Any) -> _core.Builder:
    """A builder that holds the candidates: a dense matrix's finite entries, a sparse one's all."""
    if (small := _core.small_reals(unary, ("n", "m"))) is not None and small.size:
        return _core.Builder.dense(name, small, prices(unmatched_cost, len(small)))
    if not is_sparse(unary):
        n, m = (unary := _shaped(name, unary, ("n", "m"))).shape
        _core.check_size(n, m, n * m)
        unmatched = prices(unmatched_cost, n)
        return _core.Builder.dense(name, converted(unary, np.float64), unmatched)
    if len(shape := unary.shape) != 2:
        raise ValueError(f"{name} must have shape (n, m), not {shape}")
    _core.check_size(shape[0], shape[1], unary.nnz)
    unmatched = prices(unmatched_cost, shape[0])
    listed = unary.tocoo()
    listed = type(listed)((reals(name, listed.data, ("k",)), (listed.row, listed.col)), shape)
    rows = listed.tocsr()  # adds up repeats, now in double precision, and keeps zeros
    rows.sort_indices()
    first, label = converted(rows.indptr, np.int64), converted(rows.indices, np.int64)
    return _core.Builder.sparse(name, first, label, rows.data, shape[1], unmatched)


def narrowed(*arrays: NDArray[Any] | None) -> tuple[NDArray[Any] | None, ...]:
    """Indices and costs, each in the smallest type that holds it exactly."""

    def narrow(array: NDArray[Any]) -> NDArray[Any]:
        if array.dtype.kind == "i":
            return array.astype(np.min_scalar_type(array.max(initial=0)))
        with np.errstate(over="ignore", under="ignore"):
            copies = (array.astype(kind) for kind in (np.float16, np.float32))
            return next((copy for copy in copies if (copy == array).all()), array)

    return tuple(None if array is None else narrow(array) for array in arrays)
