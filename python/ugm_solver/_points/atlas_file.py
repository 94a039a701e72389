"""An atlas on disk: a NumPy .npz archive of plain arrays, which runs no code when it is read."""

import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from .._files import replacing
from .learning import Knowledge
from .template import Template

_VERSION = 1
_TEMPLATE = ("mean", "fields", "mixing", "noise", "presence")


def write(path: str | os.PathLike[str], names: tuple[str | int, ...], known: Knowledge) -> None:
    header = json.dumps({"ugm_atlas": _VERSION, "names": names, "mirrored": known.mirrored})
    arrays = {name: getattr(known.template, name) for name in _TEMPLATE}
    arrays |= {"header": np.array(header), "edges": known.edges, "edge_noise": known.edge_noise}
    with replacing(path) as unfinished, unfinished.open("wb") as file:
        np.savez(file, **arrays)


def read(path: str | os.PathLike[str]) -> tuple[list[Any], Knowledge]:
    with open(path, "rb") as file:
        if not zipfile.is_zipfile(file):
            raise ValueError(f"{path} is not an atlas, or is cut short")
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                return _checked(archive)
        except (
            KeyError,
            TypeError,
            ValueError,
            EOFError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise ValueError(f"{path} cannot be read as an atlas: {error}") from None


def _checked(archive: Any) -> tuple[list[Any], Knowledge]:
    header = json.loads(str(archive["header"]))
    if header["ugm_atlas"] != _VERSION:
        raise ValueError(f"it has version {header['ugm_atlas']}, and only {_VERSION} is known")
    arrays = {name: archive[name].astype(np.float64) for name in (*_TEMPLATE, "edge_noise")}
    edges = archive["edges"].astype(np.int64)
    k, (q, d, modes) = len(header["names"]), arrays["mixing"].shape
    shapes = (k, d), (k, q), (q, d, modes), (k, d, d), (k,), (len(edges), d, d)
    for (name, array), shape in zip(arrays.items(), shapes, strict=True):
        if array.shape != shape or d not in (2, 3) or not np.isfinite(array).all():
            raise ValueError(f"its array {name!r} is damaged")
    if edges.shape[1:] != (2,) or not ((edges >= 0) & (edges < k)).all():
        raise ValueError("its array 'edges' is damaged")
    np.linalg.cholesky(np.r_[arrays["noise"], arrays["edge_noise"]])  # raises a ValueError
    if not k or arrays["presence"].min() <= 0:
        raise ValueError("its array 'presence' is damaged")
    edge_noise = arrays.pop("edge_noise")
    template = Template(**arrays, learned=True)
    return header["names"], Knowledge(template, edges, edge_noise, bool(header["mirrored"]))
