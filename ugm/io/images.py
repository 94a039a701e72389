"""Images as users have them, turned into plain RGB."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

PICTURE_SUFFIXES = frozenset(
    [
        ".avif",
        ".bmp",
        ".gif",
        ".jp2",
        ".jpeg",
        ".jpg",
        ".pgm",
        ".png",
        ".ppm",
        ".tif",
        ".tiff",
        ".webp",
    ]
)
_MAX_VALUES = 540_000_000  # three for each pixel of the largest picture that Pillow opens
_WHITES = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]  # the depths of cameras
_HOT_PIXELS = 1e-4  # the share of values that may lie above white

Name = str | os.PathLike[str]


class Stored(NamedTuple):
    """How a picture lies in its file."""

    size: tuple[int, int]
    orientation: int  # EXIF's, from 1 to 8

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.size[::-1] if self.orientation > 4 else self.size

    def upright(self, points: Any) -> Any:
        """Where points on the stored pixels lie once the picture is upright."""
        points = points[:, ::-1] if self.orientation > 4 else points
        flipped = [self.orientation in (2, 3, 6, 7), self.orientation in (3, 4, 7, 8)]
        return np.where(flipped, self.upright_size - points, points)


@contextmanager
def _decoding(path: Name) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, Warning):
        raise
    except UnidentifiedImageError:
        raise ValueError(f"cannot read the image {path}: it is of no known kind") from None
    except Exception as error:  # each decoder fails in ways of its own
        raise ValueError(f"cannot read the image {path}: {error}") from None


@contextmanager
def _tiff_page(path: Name) -> Iterator[Any]:
    """The first page of a TIFF file, or None for another kind of file."""
    with open(path, "rb") as file:
        if file.read(2) not in (b"II", b"MM"):
            yield None
            return
    with tifffile.TiffFile(path) as tiff:
        yield tiff.pages.first


def _orientation(value: Any) -> int:
    return int(value) if value in range(1, 9) else 1


def stored(path: Name) -> Stored:
    with _decoding(path):
        with _tiff_page(path) as page:
            if page is not None:
                turned = _orientation(page.tags.valueof("Orientation"))
                return Stored((int(page.imagewidth), int(page.imagelength)), turned)
        with Image.open(path) as file:
            size = file.size
            file.draft(None, (1, 1))
            file.load()  # at the smallest scale, which is enough to notice a file that is cut short
            return Stored(size, _orientation(file.getexif().get(ExifTags.Base.Orientation)))


def image_size(path: Name) -> tuple[int, int]:
    """Width and height of the upright picture."""
    return stored(path).upright_size


def read_image(path: Name) -> Image.Image:
    """The picture in 8-bit RGB; upright, as a viewer shows it. Of a stack, the first."""
    with _decoding(path):
        with _tiff_page(path) as page:
            if page is not None and np.max(page.bitspersample) > 8:
                with suppress(_NoCodec):
                    return _deep_tiff(page)
        # Given a name, Pillow maps the file, and then scrambles a TIFF that lies on its side.
        with open(path, "rb") as stream, Image.open(stream) as file:
            cut = file.mode.startswith("RGB") and ";16" in str(file.tile)
            image = ImageOps.exif_transpose(file)
        if _is_deep(image):
            return _from_measurements(np.asarray(image))
        if not cut:
            return as_image(image)
        high_bytes = np.asarray(image)[..., :3]  # all that Pillow keeps of deep colour
        if high_bytes.max() < 64:
            advice = "save it as an uncompressed TIFF to keep them"
            warnings.warn(f"{path} loses its finer shades; {advice}", stacklevel=2)
        return _from_measurements(high_bytes.astype(np.uint16) * 257)


class _NoCodec(Exception):
    """Without the imagecodecs package, tifffile lacks some that Pillow has, such as LZW."""


def _deep_tiff(page: Any) -> Image.Image:
    if page.size > _MAX_VALUES:
        raise ValueError(f"it has {page.size} values; the limit is {_MAX_VALUES}")
    try:
        array = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # planes, rows, columns, samples
    except (ValueError, NotImplementedError, ImportError) as error:
        raise _NoCodec if "imagecodecs" in str(error) else error from None
    array = np.moveaxis(array, 0, -1).reshape(*array.shape[1:3], -1)
    image = _from_measurements(array[..., :3] if array.shape[2] > 2 else array[..., 0])
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
        image = ImageOps.invert(image)
    image.getexif()[ExifTags.Base.Orientation] = _orientation(page.tags.valueof("Orientation"))
    return ImageOps.exif_transpose(image)


def _is_deep(image: Image.Image) -> bool:
    return image.mode in ("I", "F") or image.mode.startswith("I;16")


def as_image(image: Any, name: str = "image") -> Image.Image:
    """From a path, a PIL image or an array; upright, as a viewer shows it."""
    if isinstance(image, str | os.PathLike):
        return read_image(image)
    if isinstance(image, Image.Image):
        image = ImageOps.exif_transpose(image)
        if not _is_deep(image):
            return (image.convert("RGBA") if image.mode == "P" else image).convert("RGB")  # type: ignore[no-any-return]
    if hasattr(image, "detach"):
        image = image.detach().cpu()
        image = image.float() if image.is_floating_point() else image
    return _from_array(np.asarray(image), name)


def _from_array(array: Any, name: str) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise ValueError(
            f"{name} must be a path, a PIL image, or numbers of shape (height, width) or "
            f"(height, width, 1, 3 or 4), not {array.dtype} of shape {array.shape}"
        )
    array = array[..., :3] if array.ndim == 3 else array
    if (white := _usual_white(array)) is None:
        low, high = array.min(), array.max()
        raise ValueError(f"{name} must have values from 0 to 1 or 255, not {low} to {high}")
    return _scaled(array, white)


def _usual_white(array: Any) -> int | None:
    """None unless the values lie in a range that pictures usually have."""
    low, high = float(array.min()), float(array.max())
    if array.dtype.kind in "bf":  # resampling overshoots, but only next to bright pixels
        white = 1 if high < 2 else 255
        return white if -0.3 * max(high, 1) <= low <= high <= 1.3 * white else None
    if not 0 <= low <= high <= _WHITES[-1]:
        return None
    return next(w for w in _WHITES if w >= high or (array > w).mean() <= _HOT_PIXELS)


def _from_measurements(array: Any) -> Image.Image:
    """An instrument's file may have any range, and gaps. An unusual range is stretched."""
    if array.dtype.kind not in "buif" or not array.size:
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}")
    known = np.isfinite(array)
    if not known.all():
        array = np.where(known, array, array[known].min() if known.any() else 0)
    if white := _usual_white(array):
        return _scaled(array, white)
    halves = array / np.float64(2)  # whose differences cannot overflow
    return _scaled((halves - halves.min()) / (np.ptp(halves) or 1), 1)


def _scaled(array: Any, white: int) -> Image.Image:
    if array.dtype != np.uint8:
        array = (array.astype(np.float32) * (255 / white)).round().clip(0, 255).astype(np.uint8)
    return Image.fromarray(array).convert("RGB")
