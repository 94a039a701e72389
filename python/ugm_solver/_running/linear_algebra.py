"""scipy's BLAS and LAPACK, for the semidefinite bound. The extension imports this when needed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from scipy import LowLevelCallable
from scipy.linalg import cython_blas, cython_lapack
from threadpoolctl import threadpool_limits

_lock = threading.Lock()
_limits = ExitStack()
_borrowers = 0
_keeper: ThreadPoolExecutor | None = None  # only the thread that has set a limit can lift it


def routine(name: str) -> object:
    """The capsule with its address."""
    module = cython_lapack if name.startswith(("spo", "ssyev")) else cython_blas
    found = LowLevelCallable.from_cython(module, name)
    if ", int *" not in found.signature:
        raise ImportError(f"scipy's {name} does not take 32-bit integers: {found.signature}")
    return found.function


def borrow() -> None:
    """The search has threads of its own, so the library gets none until the last search ends."""
    global _borrowers, _keeper
    with _lock:
        if _keeper is None:
            _keeper = ThreadPoolExecutor(1)
            _keeper.submit(lambda: _limits.enter_context(threadpool_limits(1, "blas"))).result()
        _borrowers += 1


def give_back() -> None:
    global _borrowers, _keeper
    with _lock:
        _borrowers -= 1
        if _borrowers == 0 and _keeper is not None:
            with _keeper as last:
                _keeper = None
                last.submit(_limits.close)
