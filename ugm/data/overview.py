"""Shows what was read, so that a user can stop before training on a mistake."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from ..io.files import replacing
from ..io.images import read_image
from .frames import clipped
from .samples import Dataset, Sample, as_box, by_category

_LISTED = 8  # classes that get a line of their own
_COLUMNS, _PANELS = 4, 12
_SIDE, _TITLE = 400, 18  # pixels of a panel, and of the line above it
_NAMED = 40  # keypoints, above which their names would hide the picture


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def amount(samples: Sequence[Sample]) -> str:
    pictures = len({sample.image for sample in samples})
    return f"{_counted(len(samples), 'object')} in {_counted(pictures, 'picture')}"


def summary(dataset: Dataset, whole: bool = False) -> str:
    """Pictures, objects, landmarks and what was left out: all of that if `whole`, else examples."""
    samples, most = dataset.train + dataset.test, None if whole else _LISTED
    lines = [
        f"Read {amount(samples)}.",
        f"  To train: {amount(dataset.train)}. To test: {amount(dataset.test)}.",
    ]
    classes = list(by_category(samples).items())
    for name, own in classes[:most]:
        names = own[0].names
        count = len(names) or 1 + max(int(sample.ids.max()) for sample in own)
        listed = ", ".join([*names[:most], *["..."] * (names[:most] != names)])
        missing = count * len(own) - sum(len(sample.ids) for sample in own)
        lines.append(
            f"  {name}: {_counted(len(own), 'object')}, {_counted(count, 'landmark')}"
            + f" ({listed})" * bool(names)
            + f", {_counted(missing, 'point')} missing" * bool(missing)
        )
    if more := len(classes) - len(classes[:most]):
        lines.append(f"  and {_counted(more, 'more class')}")
    lines.append("Left out:" if dataset.left_out else "Nothing was left out.")
    for kind, causes in dataset.left_out.items():
        lines.append(f"  {kind}: {len(causes)}")
        lines += [f"    {cause}" for cause in (causes if whole else causes[:1])]
    return "\n".join(lines)


def _panel(sample: Sample) -> Image.Image:
    """The whole picture, or the surroundings of the object's box."""
    image = read_image(sample.image)
    around = None
    if sample.box:
        x, y, width, height = sample.box
        room = max(width, height) / 4
        around = as_box([x - room, y - room, width + 2 * room, height + 2 * room])
    x, y, width, height = clipped(around, image.size)
    scale = _SIDE / max(width, height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    corners = x, y, min(x + width, image.width), min(y + height, image.height)
    panel = Image.new("RGB", (_SIDE, _SIDE + _TITLE), "white")
    panel.paste(image.resize(size, Image.Resampling.BILINEAR, corners), (0, _TITLE))
    pen = ImageDraw.Draw(panel)

    def write(left: float, top: float, text: str) -> None:
        text = " ".join(text.encode("latin-1", "replace").decode("latin-1").split())  # the font's
        left = min(left, _SIDE - pen.textlength(text))
        pen.rectangle(pen.textbbox((left, top), text), "white")
        pen.text((left, top), text, "black")

    write(2, 2, f"{sample.category[:20]}: {Path(*sample.image.parts[-2:]).as_posix()[-42:]}")
    spots = ((sample.points - [x, y]) * scale + [0, _TITLE]).tolist()
    for (left, top), k in zip(spots, sample.ids, strict=True) if len(spots) <= _NAMED else ():
        write(left + 5, top + 2, sample.names[k][:16] if sample.names else str(k + 1))
    for left, top in spots:
        pen.ellipse([left - 3, top - 3, left + 3, top + 3], "#ff1744", "white")
    return panel


def draw_sheet(samples: Sequence[Sample], path: Path) -> None:
    """A few objects with their points, from all over the set and so from all of its files."""
    picked = np.linspace(0, len(samples) - 1, min(_PANELS, len(samples))).round().astype(int)
    columns, width, height = min(_COLUMNS, len(picked)), _SIDE + 6, _SIDE + _TITLE + 6
    sheet = Image.new("RGB", (columns * width, -(-len(picked) // columns) * height), "white")
    for k, index in enumerate(picked):
        sheet.paste(_panel(samples[index]), (k % columns * width + 3, k // columns * height + 3))
    with replacing(path) as partial:
        sheet.save(partial, "PNG", compress_level=1)


def show(dataset: Dataset, stem: Path, drawn: Sequence[Sample] = ()) -> None:
    """Prints the summary, and writes all of it and the sheet to `stem` as .txt and .png.
    The sheet picks from those to be `drawn`, or else from all."""
    sheet, text = stem.with_suffix(".png"), stem.with_suffix(".txt")
    print(summary(dataset), flush=True)
    with replacing(text) as partial:
        partial.write_text(summary(dataset, whole=True) + "\n", "utf-8", "replace")
    draw_sheet(drawn or dataset.train + dataset.test, sheet)
    print(f"Check that the points lie right in {sheet}. The full list is {text}.", flush=True)
