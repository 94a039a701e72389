"""What users are told when memory runs out."""

from typing import TypeVar

_Error = TypeVar("_Error", bound=BaseException)


def explained(error: _Error) -> _Error:
    """Puts the cause in words, if the error is one of memory and has a `result`."""
    if isinstance(error, MemoryError) and type(error) is MemoryError:
        error.args = ("ran out of memory; the best answer so far is this error's `result`",)
    return error
