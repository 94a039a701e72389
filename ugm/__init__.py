"""Matches keypoints between images, despite occlusion and wrong annotations."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .layer import MatchingLayer
    from .matcher import Match, Matcher, load

__all__ = ["Match", "Matcher", "MatchingLayer", "load"]


def __getattr__(name: str) -> object:
    """The matcher's libraries take seconds to import, and the layer needs only torch."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(".layer" if name == "MatchingLayer" else ".matcher", __name__), name
    )


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
