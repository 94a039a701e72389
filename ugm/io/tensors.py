"""Files of named tensors, with notes in JSON."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from .files import replacing

Tensors = dict[str, Tensor]


def write_tensors(path: Path, tensors: Tensors, notes: Any = None) -> None:
    tensors = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    with replacing(path) as partial:  # `save_file` ignores the umask, and raises no OSError
        partial.write_bytes(save(tensors, {"notes": json.dumps(notes)}))


@contextmanager
def opened(path: Path) -> Iterator[tuple[Tensors, Any]]:
    """The tensors and notes in a file. If they do not fit their use, the error names the file."""
    try:
        with safe_open(path, "pt") as file:
            names, notes = file.keys(), json.loads(file.metadata()["notes"])
            tensors = {name: file.get_tensor(name).clone() for name in names}
        yield tensors, notes
    except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def cached(path: Path, make: Callable[[], Tensors]) -> Tensors:
    """The file's tensors. If it is missing or damaged, it is made first."""
    try:
        return load_file(path)
    except (FileNotFoundError, SafetensorError):
        write_tensors(path, make())
        return load_file(path)
