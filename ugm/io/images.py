"""Images as users have them, turned into plain RGB."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from . import tiff
from .shades import Bytes, measured, scaled, usual_white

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
READING = 2  # counts changes to how pixels are read; caches of them are named after it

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

    def unturned(self, points: Any) -> Any:
        """Where points on the upright picture lie on the stored pixels."""
        back = {6: 8, 8: 6}.get(self.orientation, self.orientation)
        return Stored(self.upright_size, back).upright(points)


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
def _opened(path: Name) -> Iterator[Any]:
    """A TIFF file as tifffile opens it, and any other as Pillow does."""
    with _decoding(path):
        with open(path, "rb") as stream:
            is_tiff = stream.read(2) in (b"II", b"MM")
        with tifffile.TiffFile(path) if is_tiff else Image.open(path) as file:
            yield file


def _orientation(value: Any) -> int:
    return int(value) if value in range(1, 9) else 1


def stored(path: Name) -> Stored:
    """A file that `read_image` would refuse is refused here too."""
    with _opened(path) as file:
        if isinstance(file, tifffile.TiffFile):
            _read_tiff(path, page := tiff.main_page(file))
            turned = _orientation(page.tags.valueof("Orientation"))
            return Stored((int(page.imagewidth), int(page.imagelength)), turned)
        size = file.size
        file.draft(None, (1, 1))
        file.load()  # at the smallest scale, which is enough to notice a file that is cut short
        return Stored(size, _orientation(file.getexif().get(ExifTags.Base.Orientation)))


def image_size(path: Name) -> tuple[int, int]:
    """Width and height of the upright picture."""
    return stored(path).upright_size


def frame_count(path: Name) -> int:
    """How many pictures a stack or an animation holds. A camera's previews do not count."""
    with _opened(path) as file:
        return len(_frames(file))


def _frames(file: Any) -> Sequence[Any]:
    if isinstance(file, tifffile.TiffFile):
        return tiff.frames(file)
    return range(1 if file.format == "MPO" else getattr(file, "n_frames", 1))


def read_frames(path: Name, first: int = 0) -> Iterator[Image.Image]:
    """Each picture of a file in turn, as `read_image` gives the first."""
    with _opened(path) as file:
        for frame in _frames(file)[first:]:
            if isinstance(file, tifffile.TiffFile):
                yield _read_tiff(path, frame)
            else:
                file.seek(frame)
                yield _read_other(path, file)


def read_image(path: Name) -> Image.Image:
    """Reads a picture, upright by its EXIF rotation. Of a stack, it reads the first frame.

    Grey, palette and CMYK pictures become RGB, and alpha is dropped. A TIFF may have any byte
    order, depth, compression and layout, and 0 may be its white. Three or four unnamed channels
    show their first three. To choose white yourself, convert to 8 bits. Otherwise it is:

    - The top of the depth, for 8 bits, a TIFF that states fewer than 16, CMYK, and colour in PPM,
      JPEG 2000 or AVIF.
    - For other whole numbers to 65,535, the top of 8, 10, 12, 14 or 16 bits, if the picture reaches
      the upper half of that depth. So 12-bit data in a 16-bit TIFF has its ordinary brightness.
      Between two depths white rises steadily, so that a film's brightness never jumps.
    - 1 or 255, for floats from 0 to that.
    - For any other range, the highest value; the lowest is black, and so is NaN. An array of such a
      range is refused, since it may be normalised for a network already.

    Glints do not count towards white. They are saturated spots of up to a tenth of the picture with
    their halos, and the brightest 0.25% of a lit scene. On an empty dark field a small bright spot
    is the subject, and only the brightest 0.01% is left out.

    Args:
        path: A picture of up to 178 million pixels.

    Returns:
        The picture in 8-bit RGB.

    Raises:
        ValueError: It is no picture, is cut short or too large, or is a TIFF with more unnamed
            channels, raw sensor data, deep Lab colour or inks other than CMYK.
        FileNotFoundError: There is no such file.
    """
    with _opened(path) as file:
        if isinstance(file, tifffile.TiffFile):
            return _read_tiff(path, tiff.main_page(file))
        return _read_other(path, file)


def _read_other(path: Name, file: Any) -> Image.Image:
    still = file.format == "PNG" and not file.is_animated
    if still and file.mode.startswith("RGB") and ";16" in str(file.tile):
        array = imagecodecs.png_decode(Path(path).read_bytes())  # Pillow keeps only 8 bits
        image = _from_bytes(measured(array[..., :3] if array.shape[2] > 2 else array[..., 0]))
        return _upright(image, file.getexif().get(ExifTags.Base.Orientation))
    image = ImageOps.exif_transpose(file)
    return _from_bytes(measured(np.asarray(image))) if _is_deep(image) else _in_rgb(image)


def _read_tiff(path: Name, page: Any) -> Image.Image:
    """Only its own tag turns a TIFF. Pillow would follow a note in its XMP too."""
    tiff.check(page)
    orientation = _orientation(page.tags.valueof("Orientation"))
    if not tiff.is_for_pillow(page):
        return _upright(tiff.picture(page), orientation)
    # Given a name, Pillow maps the file, and then scrambles a TIFF that lies on its side.
    with open(path, "rb") as stream, Image.open(stream) as file:
        file.seek(page.index)
        file.getexif()[ExifTags.Base.Orientation] = orientation
        return as_image(file)


def _upright(image: Image.Image, orientation: Any) -> Image.Image:
    image.getexif()[ExifTags.Base.Orientation] = _orientation(orientation)
    return ImageOps.exif_transpose(image)


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "RGB":  # copying a large picture takes as long as decoding it
        return image
    return (image.convert("RGBA") if image.mode == "P" else image).convert("RGB")


def _is_deep(image: Image.Image) -> bool:
    return image.mode in ("I", "F") or image.mode.startswith("I;16")


def as_image(image: Any, name: str = "image") -> Image.Image:
    """From a path, a PIL image or an array; upright, as a viewer shows it."""
    if isinstance(image, str | os.PathLike):
        return read_image(image)
    if isinstance(image, Image.Image):
        image = ImageOps.exif_transpose(image)
        if not _is_deep(image):
            return _in_rgb(image)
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
    if (white := usual_white(array)) is None:
        low, high = array.min(), array.max()
        raise ValueError(f"{name} must have values from 0 to 1 or 255, not {low} to {high}")
    return _from_bytes(scaled(array, white))


def _from_bytes(array: Bytes) -> Image.Image:
    return Image.fromarray(array).convert("RGB")
