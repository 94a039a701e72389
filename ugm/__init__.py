"""Matches keypoints between images, despite occlusion and wrong annotations."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .data.landmarks import Found
    from .data.points import read_points
    from .io.images import read_image
    from .layer import MatchingLayer
    from .matcher import Matcher, load
    from .pairing import Match
    from .untrained import UntrainedMatcher

__all__ = [
    "Found",
    "Match",
    "Matcher",
    "MatchingLayer",
    "UntrainedMatcher",
    "load",
    "read_image",
    "read_points",
]
_MODULES = {
    "Found": ".data.landmarks",
    "MatchingLayer": ".layer",
    "read_image": ".io.images",
    "read_points": ".data.points",
}


def __getattr__(name: str) -> object:
    """The matcher's libraries take seconds to import, and the layer needs only torch."""
    if name == "data":
        return import_module(".data", __name__)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, ".matcher"), __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
