"""Images as users have them, turned into plain RGB."""

import os
from typing import Any

import numpy as np
from PIL import Image, ImageOps


def as_image(image: Any, name: str = "image") -> Image.Image:
    """From a path, a PIL image or an array; upright, as a viewer shows it."""
    if isinstance(image, str | os.PathLike):
        try:
            with Image.open(image) as file:
                return as_image(file, name)
        except FileNotFoundError:
            raise
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise ValueError(f"cannot read the image {image}: {error}") from None
    if isinstance(image, Image.Image):
        image = ImageOps.exif_transpose(image)
        if image.mode not in ("I", "F") and not image.mode.startswith("I;16"):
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
    if array.dtype != np.uint8:
        low, high = array.min(), array.max()
        if array.dtype.kind in "bf":  # resampling overshoots, but only next to bright pixels
            white, slack = 1 if high < 2 else 255, 0.3
        else:
            white, slack = 255 if high <= 255 else 65535, 0
        if not -slack * max(high, 1) <= low <= high <= (1 + slack) * white:
            raise ValueError(f"{name} must have values from 0 to 1 or 255, not {low} to {high}")
        array = (array * (255 / white)).round().clip(0, 255).astype(np.uint8)
    return Image.fromarray(array).convert("RGB")


def image_size(path: str | os.PathLike[str]) -> tuple[int, int]:
    """Width and height of the upright picture."""
    return as_image(path).size
