"""Brings pictures of any depth and range to 8 bits.

Files rarely state their camera's depth, so white is told from the values. Two things hold for the
frames of a film: a glint does not move white, and a small change of the light moves it little.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

_WHITES = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]  # the depths of cameras
_SAMPLE = 1 << 19  # about so many pixels are looked at
_HOT = 1e-4  # the share of values that may be faults of the sensor
_GLINT = 2.5e-3  # the share that a glint may take, beside its saturated part
_SATURATED = 0.1  # the share that the saturated part may take
_NOISE, _SCENE = 128, 384  # counts between dark and bright: of an empty field, and of a lit scene
_COUNTS = 8192  # that the range of floats is taken to have
_FAR = 1e300  # up to which differences cannot overflow

Bytes = NDArray[np.uint8]


class _Survey(NamedTuple):
    low: float  # these two are without faulty pixels and glints
    high: float
    values: Any  # in rising order, without saturated spots
    highest: float


def _unsaturated(pixels: Any) -> Any:
    """Without spots that have the highest value throughout, nor as much again around them."""
    spots = (pixels == pixels.max()).reshape(*pixels.shape[:2], -1).any(2)
    if spots.mean() > _SATURATED:
        return pixels
    radius = ndimage.distance_transform_cdt(spots, "taxicab").max() - 1
    halos = ndimage.maximum_filter(spots, 2 * radius + 1)
    return pixels[~(halos if halos.mean() < 0.5 else spots)]


def _survey(array: Any) -> _Survey:
    """A small bright spot in a lit scene is a glint. On an empty dark field, it is the subject."""
    step = math.ceil(math.sqrt(array.shape[0] * array.shape[1] / _SAMPLE))
    pixels = array[::step, ::step].astype(np.float64).clip(-_FAR, _FAR)
    values = np.sort(_unsaturated(pixels), axis=None)
    lit = values[min(np.searchsorted(values, values[0], "right"), len(values) - 1) :]  # no padding
    low, body, peak = _quantiles(values, _HOT, 1 - _GLINT, 1 - _HOT)
    dark, middle, bright = _quantiles(lit, _GLINT, 0.5, 0.99)
    span = body - dark - max(dark, 0)  # a camera's offset counts against it
    shadows = (middle - dark) - 1.5 * (bright - middle)  # of a bright field; noise has none
    count = (np.ptp(values) / _COUNTS or 1) if array.dtype.kind == "f" else 1
    high = np.interp(max(span, 4 * shadows) / count, [_NOISE, _SCENE], [peak, body])
    return _Survey(low, float(high), values, pixels.max())


def _quantiles(values: Any, *shares: float) -> list[float]:
    return [float(values[round(share * (len(values) - 1))]) for share in shares]


def _depth(high: float) -> float:
    """The white of a depth whose upper half is reached. Between two such, it rises steadily."""
    highs = [edge for white in _WHITES for edge in (white / 2, white)]
    return float(np.interp(high, highs, np.repeat(_WHITES, 2)))


def usual_white(array: Any) -> float | None:
    """None unless the values lie in a range that pictures usually have."""
    if array.dtype.kind == "b" or array.dtype == np.uint8:
        return 1 if array.dtype.kind == "b" else 255
    if not np.isfinite(array).all():
        return None
    low, high, values, _ = _survey(array)
    if array.dtype.kind == "f":  # resampling overshoots, but only next to bright pixels
        white = 1 if high < 2 else 255
        return white if low >= -0.3 * max(high, 1) and high <= 1.3 * white else None
    if low < 0 or high > _WHITES[-1]:
        return None
    widened = high > low and not (values % 257).any()  # from 8 bits, by an editor
    return min(_WHITES[-1] if widened else _depth(high), max(np.iinfo(array.dtype).max, 255))


def measured(array: Any) -> Bytes:
    """An instrument's file may have any range, and gaps. An unusual range is stretched."""
    if array.dtype.kind not in "buif" or not array.size:
        raise ValueError(f"it holds {array.dtype} of shape {array.shape}")
    known = np.isfinite(array)
    if not known.all():
        array = np.where(known, array, array[known].min() if known.any() else 0)
    if (white := usual_white(array)) and 255 * float(array.max()) >= white:  # or all is black
        return scaled(array, white)
    low, high, values, highest = _survey(array)
    tops = highest, values[-1]  # nothing is cut off, unless it stands out
    high = next((top for top in tops if high == low or top < 1.1 * high - 0.1 * low), high)
    return scaled(array.astype(np.float64).clip(low, high) - low, (high - low) or 1)


def scaled(array: Any, white: Any) -> Bytes:
    """`white` is a number, or one for each channel."""
    if array.dtype == np.uint8 and np.all(white == 255):
        return np.asarray(array)
    values = array.astype(np.float64 if array.dtype.itemsize > 4 else np.float32).clip(0, white)
    return np.asarray((values * np.asarray(255 / white, values.dtype)).round(), np.uint8)
