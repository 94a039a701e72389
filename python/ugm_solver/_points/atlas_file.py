"""An atlas on disk: a NumPy .npz archive of plain arrays, which runs no code when it is read."""

import json
import os
from typing import Any

import numpy as np

from .._io.archive import archive_of
from .._io.writing import replacing
from .learning import Knowledge
from .springs import Springs
from .template import Template

_VERSION = 1
_TEMPLATE = ("mean", "fields", "mixing", "noise", "presence")
_POSITIVE = ("presence", "spreads", "weights")


def write(path: str | os.PathLike[str], names: tuple[str | int, ...], known: Knowledge) -> None:
    header = json.dumps({"ugm_atlas": _VERSION, "names": names, "mirrored": known.mirrored})
    arrays = {name: getattr(known.template, name) for name in _TEMPLATE}
    arrays |= {"header": np.array(header), **known.springs._asdict()}
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        np.savez(file, **arrays)


def read(path: str | os.PathLike[str]) -> tuple[list[Any], Knowledge]:
    with archive_of("an atlas", path) as archive:
        return _checked(archive)


def _checked(archive: Any) -> tuple[list[Any], Knowledge]:
    header = json.loads(str(archive["header"]))
    if header["ugm_atlas"] != _VERSION:
        raise ValueError(f"it has version {header['ugm_atlas']}, and only {_VERSION} is known")
    arrays = {name: archive[name].astype(np.float64) for name in _TEMPLATE + Springs._fields}
    k, e, (q, d, modes) = len(header["names"]), len(arrays["edges"]), arrays["mixing"].shape
    shapes: list[tuple[int, ...]] = [(k, d), (k, q), (q, d, modes), (k, d, d), (k,)]
    shapes += [(e, 2), (e, d, d), (e, d), (e, 2, d), (e,)]
    for (name, array), shape in zip(arrays.items(), shapes, strict=True):
        sound = array.shape == shape and array.size and d in (2, 3) and np.isfinite(array).all()
        if not sound or (name in _POSITIVE and array.min() <= 0):
            raise ValueError(f"its array {name!r} is damaged")
    if not 0 <= arrays["edges"].min() <= arrays["edges"].max() < k:
        raise ValueError("its array 'edges' is damaged")
    np.linalg.cholesky(arrays["noise"])  # raises a ValueError
    template = Template(**{name: arrays.pop(name) for name in _TEMPLATE}, learned=True)
    springs = Springs(arrays.pop("edges").astype(np.int64), *arrays.values())
    return header["names"], Knowledge(template, springs, bool(header["mirrored"]))
