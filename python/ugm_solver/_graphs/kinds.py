"""Nodes, or edges, with the same attributes are of one kind, and are priced once."""

import itertools
import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._input.convert import Reals
from .._input.pace import OutOfTimeError, time_check
from .graph import Attributes, Items

_PLAIN = frozenset({str, int, float, bool, type(None)})
_FLOATS = frozenset({float, bool, np.float64})  # need no check
_NOT_REAL = str, bytes, complex, np.complexfloating  # though float() may take them
_CHUNK = 10_000  # of a function's values, checked at once


class Example(NamedTuple):
    """The first node or edge of a kind."""

    part: str
    name: Any
    graph: str
    attributes: Attributes

    def __str__(self) -> str:
        return f"{self.part} {self.name!r} of {self.graph}"


class Kinds:
    """Numbers the kinds as they appear. They differ in the attributes `names`, or in any."""

    def __init__(self, part: str, names: tuple[str, ...] | None) -> None:
        self.examples: list[Example] = []
        self._part, self._names = part, names
        self._numbers: dict[Hashable, int] = {}
        self._simple = True  # all values so far are strings or integers, which need no check

    def __len__(self) -> int:
        return len(self.examples)

    def add(self, graph: str, items: Items) -> list[int]:
        """The kind of each item."""
        keys = self._keys(items)
        return _core.kinds_of(
            keys, self._numbers, self.examples, Example, self._part, graph, *items
        )

    def only(self, kind: int) -> "Kinds":
        """To price this one alone."""
        single = Kinds(self._part, self._names)
        single.examples.append(self.examples[kind])
        return single

    def _keys(self, items: Items) -> list[Hashable]:
        if self._names is None:
            return [
                tuple((name, type(value), _key(value)) for name, value in attributes.items())
                for attributes in items.attributes
            ]
        if (keys := _core.simple_keys(items.attributes, self._names)) is not None:
            return keys
        self._simple = False
        columns = [
            [_key(own.get(name, _Missing)) for own in items.attributes] for name in self._names
        ]
        return list(zip(*columns, strict=True))

    def values(self, argument: str, names: tuple[str, ...]) -> list[Hashable]:
        """Of the attributes `names`, for each kind."""
        if self._simple and names == self._names and len(self._numbers) == len(self.examples):
            return list(self._numbers)
        return [tuple(_value(argument, one, name) for name in names) for one in self.examples]


def evaluate(
    argument: str,
    function: Callable[..., Any],
    lowest: float,
    *sides: Kinds,
    out: Reals | None = None,
) -> Reals:
    """A user's function of each kind, or of each pair of kinds. It must give `lowest` or more."""
    table = np.empty([len(side) for side in sides]) if out is None else out
    cells = itertools.product(*([one.attributes for one in side.examples] for side in sides))
    check_time = time_check.get()  # before each call, as one may take long
    for start in range(0, table.size, _CHUNK):
        values = []
        try:
            for attributes in itertools.islice(cells, _CHUNK):
                if check_time:
                    check_time()
                values.append(function(*attributes))
        except (OutOfTimeError, MemoryError):
            raise
        except Exception as error:
            where = _describe(start + len(values), sides)
            raise ValueError(f"{argument} raised {error!r} for {where}") from error
        costs = table.reshape(-1)[start : start + _CHUNK]
        costs[:] = values if set(map(type, values)) <= _FLOATS else list(map(number, values))
        if not (valid := costs >= lowest).all():
            k = int(valid.argmin())
            raise ValueError(
                f"{argument} gave {values[k]!r} for {_describe(start + k, sides)}, "
                f"but must give a number from {lowest:g} up"
            )
    return table


def number(value: Any) -> float:
    """NaN for anything that is not a real number."""
    if isinstance(value, _NOT_REAL):
        return math.nan
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return math.nan


def _describe(cell: int, sides: tuple[Kinds, ...]) -> str:
    kinds = np.unravel_index(cell, [len(side) for side in sides])
    return " and ".join(str(side.examples[k]) for side, k in zip(sides, kinds, strict=True))


class _Missing:
    """Stands for an attribute that an item lacks."""


def _frozen(value: Any) -> Hashable:
    """Equal for equal values. Raises TypeError for a value that has no such stand-in."""
    if type(value) in _PLAIN:
        return value  # type: ignore[no-any-return]
    if hasattr(value, "tolist"):  # arrays, and tensors, which hash by their address
        return _frozen(value.tolist())
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if isinstance(value, Mapping):
        return frozenset((name, _frozen(item)) for name, item in value.items())
    if isinstance(value, set):
        return frozenset(value)
    hash(value)
    return value  # type: ignore[no-any-return]


def _key(value: Any) -> Hashable:
    try:
        return value if type(value) in _PLAIN else _frozen(value)
    except TypeError:
        return _key, id(value)  # a kind of its own


def _value(argument: str, example: Example, name: str) -> Hashable:
    if name not in example.attributes:
        others = ", ".join(map(repr, example.attributes)) or "none"
        raise ValueError(f"{argument}: {example} has no attribute {name!r}; it has {others}")
    try:
        value = _frozen(example.attributes[name])
    except TypeError as error:
        raise ValueError(
            f"{argument}: {name!r} of {example} cannot be compared ({error}); give a function"
        ) from None
    if _has_nan(value):
        raise ValueError(f"{argument}: {name!r} of {example} is NaN, which equals nothing")
    return value


def _has_nan(value: Hashable) -> bool:
    return any(map(_has_nan, value)) if isinstance(value, tuple) else value != value
