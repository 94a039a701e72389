"""An index on disk: a NumPy .npz archive of plain arrays, which runs no code when it is read."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._graphs.kinds import Example, number
from .._io.archive import archive_of
from .._io.writing import replacing
from .packed import COSTS, Arrays, Packed, no_kinds

_VERSION = 1
_PLAIN = str, int, float, bool, type(None)
_CONTAINERS = {own.__name__: own for own in (list, tuple, set, frozenset)}


def write(path: str | os.PathLike[str], packed: Packed) -> None:
    kinds, arguments = packed.kinds, packed.arguments
    header = {
        "ugm_index": _VERSION,
        "directed": packed.directed,
        "functions": [name for name in COSTS if callable(arguments[name])],
        "arguments": {name: _argument(arguments[name]) for name in COSTS},
        "node": [_kind(own, kinds.node_rule.attributes is None) for own in kinds.nodes.examples],
        "edge": [_kind(own, kinds.edge_rule.attributes is None) for own in kinds.edges.examples],
        "bundles": list(kinds.bundles.numbers),
    }
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        np.savez_compressed(file, header=text, **packed.arrays._asdict())


def read(path: str | os.PathLike[str], functions: Mapping[str, Any]) -> Packed:
    with archive_of("an index of graphs", path) as archive:
        header = json.loads(archive["header"].tobytes())
        if (version := header["ugm_index"]) != _VERSION:
            raise ValueError(f"it has version {version}, and only {_VERSION} is known")
        needed = set(header["functions"])
        if needed == functions.keys():
            return _unpacked(header, archive, functions)
    if missing := sorted(needed - functions.keys()):
        again = ", ".join(f"{name}=..." for name in missing)
        raise ValueError(
            f"{path} was built with functions, which a file does not hold; "
            f"give them again: GraphIndex.load(path, {again})"
        )
    raise ValueError(
        f"{path} was not built with a function as {min(functions.keys() - needed)}; "
        "for other costs, build another index"
    )


def _unpacked(header: dict[str, Any], archive: Any, functions: Mapping[str, Any]) -> Packed:
    arguments = {name: header["arguments"][name] for name in COSTS} | dict(functions)
    kinds = no_kinds(arguments)
    for part, own in ("node", kinds.nodes), ("edge", kinds.edges):
        own.examples = [
            Example(part, _decoded(name), graph, _decoded(attributes))
            for name, graph, attributes in header[part]
        ]
    bundles = kinds.bundles.numbers = {tuple(own): k for k, own in enumerate(header["bundles"])}
    known = range(len(kinds.edges))
    if not all(own and all(kind in known for kind in own) for own in bundles):
        raise ValueError("its list 'bundles' is damaged")
    arrays = Arrays(*(archive[name].astype(np.int32, casting="equiv") for name in Arrays._fields))
    _check(arrays, len(kinds.nodes), len(bundles))
    return Packed(arguments, bool(header["directed"]), arrays, kinds)


def _check(arrays: Arrays, node_kinds: int, bundle_kinds: int) -> None:
    """The extension trusts them."""
    sizes, nodes, edges = arrays

    def need(name: str, sound: Any) -> None:
        if not sound:
            raise ValueError(f"its array {name!r} is damaged")

    need("sizes", sizes.shape[1:] == (2,) and (sizes >= 0).all())
    node_count, edge_count = sizes.sum(0, np.int64)
    need("nodes", nodes.shape == (node_count,) and ((nodes >= 0) & (nodes < node_kinds)).all())
    need("edges", edges.shape == (edge_count, 3) and (edges >= 0).all())
    need("edges", (edges[:, 2] < bundle_kinds).all())
    need("edges", (edges[:, :2] < np.repeat(sizes[:, :1], sizes[:, 1], 0)).all())


def _argument(value: Any) -> Any:
    if value is None or callable(value):
        return None
    return value if isinstance(value, str | list | tuple) else number(value)


def _kind(example: Example, for_functions: bool) -> list[Any]:
    try:
        name = _encoded(example.name, False)
    except TypeError:
        name = repr(example.name)  # only errors show it
    pairs = []
    for key, value in example.attributes.items():
        try:
            pairs.append([_encoded(key, for_functions), _encoded(value, for_functions)])
        except TypeError as error:
            raise ValueError(
                f"cannot save {key!r} of {example}: {error}; a file holds numbers, strings, "
                "NumPy arrays and Python's containers of them"
            ) from None
    return [name, example.graph, {"dict": pairs}]


def _encoded(value: Any, keep_type: bool) -> Any:
    """As JSON. A function may ask for the type, but a match by name asks only for equality."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind in _CONTAINERS.values():
        return {kind.__name__: [_encoded(item, keep_type) for item in value]}
    if kind is dict:
        return {"dict": [[_encoded(part, keep_type) for part in item] for item in value.items()]}
    if kind is bytes:
        return {"bytes": value.hex()}
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufU":
        shape = value.shape if kind is np.ndarray else None
        if value.dtype.kind != "f" or value.itemsize <= 8:
            return {"numpy": [value.ravel().tolist(), value.dtype.str, shape]}
    if not keep_type and isinstance(value, int | float | str):  # such as a member of an enum
        return json.loads(json.dumps(value))
    raise TypeError(f"it has the type {kind.__name__}")


def _decoded(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "dict":
        return {_decoded(key): _decoded(item) for key, item in content}
    if kind == "bytes":
        return bytes.fromhex(content)
    if kind == "numpy":
        items, dtype, shape = content
        return np.array(items, dtype)[0] if shape is None else np.array(items, dtype).reshape(shape)
    return _CONTAINERS[kind](map(_decoded, content))
