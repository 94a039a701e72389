"""Optional libraries, which a command loads once it needs them."""

from importlib import import_module
from typing import Any


class MissingLibraryError(Exception):
    """Ends the command, as no other file would fare better."""


def need(module: str, purpose: str) -> Any:
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        message = f"{purpose} needs {package} ({error}): pip install {package}"
        raise MissingLibraryError(message) from None
