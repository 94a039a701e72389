"""TIFF files. tifffile decodes their samples, and the tags say which colours these stand for."""

import math
from typing import Any

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from .shades import Bytes, measured, scaled, usual_white

_MAX_PIXELS = 178_956_970  # of the largest picture that Pillow opens
_MAX_VALUES = 4 * _MAX_PIXELS
_COLOURS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_ALPHAS = EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA
_FAX = COMPRESSION.CCITTRLE, COMPRESSION.CCITT_T4, COMPRESSION.CCITT_T6
_PLAIN = COMPRESSION.NONE, COMPRESSION.JPEG  # with others, Pillow undoes a subsampling of colours
_MODES = {PHOTOMETRIC.SEPARATED: "CMYK", PHOTOMETRIC.YCBCR: "YCbCr", PHOTOMETRIC.CIELAB: "LAB"}


def main_page(tiff: Any) -> Any:
    """The first that is no preview."""
    pages = (page.aspage() for page in tiff.pages)
    if (page := next((page for page in pages if not page.is_reduced), None)) is not None:
        return page
    if tiff.pages.first.subifds:
        raise ValueError("it has only a preview of a camera's raw picture; export the picture")
    return tiff.pages.first


def frames(tiff: Any) -> list[Any]:
    """The pages of a stack: not masks, previews or a pyramid's levels."""
    first = main_page(tiff)
    later = (page.aspage() for page in tiff.pages[first.index + 1 :])
    pages = [first, *(page for page in later if not (page.is_mask or _is_preview(page, first)))]
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise ValueError(f"it is a stack that is cut short or damaged after frame {len(pages)}")
    count = first.imagedepth
    if len(pages) == 1 and not tiff.is_ome and (stack := tiff.series[0]).is_truncated:
        count = stack.size // stack.keyframe.size
    if count > 1:
        advice = "save it with a page for each, in files below 4 GB"
        raise ValueError(f"it is a stack of {count} frames on one page; {advice}")
    return pages


def _is_preview(page: Any, of: Any) -> bool:
    """Not all programs mark one. It has the picture's proportions, and at most half its sides."""
    across, down = page.imagewidth / of.imagewidth, page.imagelength / of.imagelength
    return bool(page.is_reduced or (across < 0.51 and math.isclose(across, down, rel_tol=0.15)))


def check(page: Any) -> None:
    """Refuses a page that is too large, or not all there."""
    if (pixels := page.imagewidth * page.imagelength) > _MAX_PIXELS:
        raise ValueError(f"it has {pixels} pixels; the limit is {_MAX_PIXELS}")
    if page.size > _MAX_VALUES:
        raise ValueError(f"it has {page.size} values; the limit is {_MAX_VALUES}")
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
    if page.compression != COMPRESSION.NONE and max(ends) > page.parent.filehandle.size:
        raise ValueError("the file is cut short")


def is_for_pillow(page: Any) -> bool:
    """Whether it has a coding that only Pillow undoes in full."""
    return bool(np.max(page.bitspersample) <= 8) and (
        page.compression in (*_FAX, COMPRESSION.OJPEG)
        or (page.photometric == PHOTOMETRIC.YCBCR and page.compression not in _PLAIN)
    )


def picture(page: Any) -> Image.Image:
    """In RGB, as it is stored."""
    kind = page.photometric if "PhotometricInterpretation" in page.tags else PHOTOMETRIC.MINISBLACK
    count = _colour_count(page, kind)
    array = page.asarray(squeeze=False, maxworkers=1)[:, 0]  # planes, rows, columns, samples
    array = np.moveaxis(array, 0, -1).reshape(*array.shape[1:3], -1)
    if kind == PHOTOMETRIC.PALETTE:
        return Image.fromarray(_palette(page)[array[..., 0].astype(np.uint16)])
    colours = _bytes(page, kind, array[..., :count])
    if kind == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG:
        kind = PHOTOMETRIC.RGB  # as the decoder gives it
    if mode := _MODES.get(kind):
        return _image(mode, colours)
    colours = np.broadcast_to(colours, (*colours.shape[:2], 3))
    if tuple(page.extrasamples[:1]) == (EXTRASAMPLE.ASSOCALPHA,):  # colours times opacity
        alpha = scaled(array[..., count], _full(page))
        return _image("RGBa", np.dstack([colours, alpha]))
    return _image("RGB", colours)


def _colour_count(page: Any, kind: Any) -> int:
    """How many of a pixel's samples make its colour."""
    name = getattr(kind, "name", kind)
    if kind not in _COLOURS or (kind == PHOTOMETRIC.CIELAB and page.dtype != np.uint8):
        raise ValueError(f"its colours are {name} of {page.bitspersample} bits; save it as RGB")
    count = _COLOURS[kind]
    channels = page.samplesperpixel - sum(extra in _ALPHAS for extra in page.extrasamples)
    if page.samplesperpixel < count or page.tags.valueof("InkSet", 1) != 1:
        raise ValueError(f"its {channels} channels are not those of {name}; save it as RGB")
    if kind != PHOTOMETRIC.MINISBLACK or channels < 3:
        return count
    if channels > 4:
        raise ValueError(f"it has {channels} channels, and no colours for them; save it as RGB")
    return 3


def _full(page: Any) -> Any:
    """The highest value that a sample can have, or one for each sample."""
    if page.dtype.kind == "f":
        return 1
    return 2 ** (np.asarray(page.bitspersample, float) - (page.dtype.kind == "i")) - 1


def _bytes(page: Any, kind: Any, samples: Any) -> Bytes:
    """Only a camera's counts in 16 bits or more, and signed numbers, leave white open."""
    inverted = kind == PHOTOMETRIC.MINISWHITE
    if inverted and page.dtype == np.uint16 and (usual_white(samples) or 0) > 2**14:
        samples, inverted = int(_full(page)) - samples, False  # it uses all its bits
    stated = kind in _MODES or (page.dtype.kind in "bu" and np.max(page.bitspersample) < 16)
    shades = scaled(samples, _full(page)) if stated else measured(samples)
    return np.invert(shades) if inverted else shades


def _palette(page: Any) -> Bytes:
    if page.colormap is None:
        raise ValueError("its palette is missing")
    colours = page.colormap.T
    return np.asarray(colours >> 8 if colours.max() > 255 else colours, np.uint8)


def _image(mode: str, array: Bytes) -> Image.Image:
    image = Image.frombytes(mode, (array.shape[1], array.shape[0]), array.tobytes())
    return (image.convert("RGBA") if mode == "RGBa" else image).convert("RGB")
