"""What the checks need to know of a picture, which is decoded once."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...io.images import read_image

_SIDE = 64  # of a thumbnail
_LOSSY = {".jpg", ".jpeg", ".jp2", ".webp", ".avif"}
_MEAN_CHANGE, _MOST_CHANGE = 3, 24  # grey levels by which saving again may alter a thumbnail


class Picture(NamedTuple):
    size: tuple[int, int]
    content: bytes | Path  # equal for equal pixels. One flat colour is no content: then the path.
    thumbnail: NDArray[np.uint8]
    lossy: bool

    def change(self, other: "Picture") -> NDArray[np.int16]:
        difference: NDArray[np.int16] = self.thumbnail.astype(np.int16) - other.thumbnail
        return np.abs(difference)

    def may_be_altered(self, other: "Picture") -> bool:
        """Whether saving one as the other would have changed its pixels."""
        return self.lossy or other.lossy or self.size != other.size

    def looks_like(self, other: "Picture") -> bool:
        if isinstance(self.content, Path) or isinstance(other.content, Path):
            return False
        change = self.change(other)
        return bool(change.mean() <= _MEAN_CHANGE and change.max() <= _MOST_CHANGE)


class Pictures(dict[Path, Picture]):
    def __missing__(self, path: Path) -> Picture:
        image = read_image(path)
        small = np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BOX))
        blank = not np.ptp(small) and not np.ptp(image.getextrema(), axis=1).any()
        content = hashlib.sha256(image.tobytes()).digest() + repr(image.size).encode()
        lossy = path.suffix.lower() in _LOSSY
        self[path] = Picture(image.size, path if blank else content, small, lossy)
        return self[path]
