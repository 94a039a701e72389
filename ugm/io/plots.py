"""Saves plots so that they are known again: only a plot is replaced by another."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from .files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAKER = "Matplotlib"  # which it notes in a PNG file by itself


def save_plot(figure: "Figure", path: Path, dpi: int) -> None:
    kind, notes = path.suffix[1:].lower(), dict[str, Any]()
    if kind in ("jpg", "jpeg"):
        notes["pil_kwargs"] = {"comment": _MAKER}
    with replacing(path) as partial:
        figure.savefig(partial, format=kind, dpi=dpi, **notes)


def may_be_plotted_over(path: Path) -> bool:
    """Whether there is no file, or nothing but an earlier plot."""
    if not path.is_file() or not path.stat().st_size:
        return True
    if path.suffix.lower() in (".svg", ".pdf"):
        return _MAKER.encode() in path.read_bytes()
    try:
        with Image.open(path) as image:
            return _MAKER in str([image.info.get(key) for key in ("Software", "comment")])
    except (OSError, Image.DecompressionBombError):
        return False
