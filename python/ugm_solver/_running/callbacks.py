"""How a running solve reaches Python."""

import threading
from collections.abc import Callable

from .._result import Progress
from .display import ProgressLine

Callback = Callable[[Progress], object]


def hook_for(
    callback: Callback | None, line: ProgressLine | None, before: float = 0.0
) -> Callable[..., bool] | None:
    """`before` is how many seconds of the call went by before the search."""
    if callback is not None and not callable(callback):
        raise ValueError(f"callback must be callable, not {callback!r}")
    if callback is None and line is None:
        return None

    def hook(
        seconds: float,
        lower_bound: float,
        energy: float,
        iterations: int,
        proof_seconds: float | None,
    ) -> bool:
        progress = Progress(before + seconds, lower_bound, energy, iterations)
        if line:
            line(progress, proof_seconds)
        return callback is not None and bool(callback(progress))

    return hook


def hooks(
    callback: object = None, save: object = None, workers: object = None
) -> dict[str, object]:
    """The Python objects that one of the extension's searches calls."""
    return {"callback": callback, "save": save, "workers": workers, "main_thread": on_main_thread()}


def on_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident
