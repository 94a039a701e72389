"""DeepLabCut and SLEAP do not turn a picture by its EXIF orientation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ...io.images import Stored, stored
from ..landmarks import Landmarks


def on_stored_pixels(objects: Iterable[Landmarks]) -> Iterator[Landmarks]:
    @lru_cache(1)
    def layout(image: Path) -> Stored | None:
        try:
            return stored(image)
        except (OSError, ValueError):  # without a picture, there is nothing to turn by
            return None

    for each in objects:
        own = layout(each.image) if each.image and each.seen.any() else None
        yield replace(each, points=own.unturned(each.points)) if own else each
