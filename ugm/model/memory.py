"""Keeps what was computed from the latest images, so that matching one again is cheap."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Generic, TypeVar

from PIL.Image import Image

T = TypeVar("T")
_BATCH = 8  # images
_KEPT = 64  # images, at a megabyte or two each


class Memory(Generic[T]):
    """It knows images by their pixels, so a changed file or array is a new image."""

    def __init__(self) -> None:
        self._known: dict[bytes, T] = {}  # the latest used comes last

    def map(
        self, compute: Callable[[list[Image]], Iterable[T]], images: Iterable[Image]
    ) -> Iterator[T]:
        """`compute` gets the unknown images, a few at a time."""
        rest = iter(images)
        while batch := list(islice(rest, _BATCH)):
            keys = [hashlib.sha256(image.tobytes()).digest() for image in batch]
            known = dict(self._known)  # a copy, since other threads may be matching too
            new = {key: image for key, image in zip(keys, batch, strict=True) if key not in known}
            if new:
                known.update(zip(new, compute(list(new.values())), strict=True))
            for key in keys:
                known[key] = known.pop(key)
            self._known = dict(list(known.items())[-_KEPT:])
            yield from (known[key] for key in keys)
