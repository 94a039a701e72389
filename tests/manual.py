"""Follows a page of the manual as a reader would.

`python tests/manual.py TUTORIAL...` does so to draw its picture in docs/figures again.
"""

import os
import re
import shlex
import sys
from contextlib import redirect_stdout
from importlib import import_module
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).absolute().parents[1] / "docs"
_EXAMPLE = r"(?s)```(python|console)\n(.*?)```(?:\n```text\n(.*?)```)?"
_WIDTH = 1100  # of a picture, at most


def command(words):
    module, *arguments = words
    assert not import_module(module if "." in module else f"{module}.__main__").main(arguments)


def follow(page, run=command):
    """Its examples build on each other, and print what it shows; "..." stands for any text."""
    examples, names = re.findall(_EXAMPLE, page.read_text("utf-8")), {}
    assert examples
    for language, code, shown in examples:
        with redirect_stdout(StringIO()) as printed:
            if language == "python":
                exec(code, names)
            else:
                line, shown = code.removeprefix("$ python -m ").split("\n", 1)
                run(shlex.split(line))
        pattern = ".*".join(map(re.escape, shown.strip().split("...")))
        assert re.fullmatch(pattern, printed.getvalue().strip(), re.DOTALL), printed.getvalue()


def picture_of(tutorial):
    (name,) = re.findall(r"\(\.\./figures/(.*)\)", tutorial.read_text("utf-8"))
    return name


def shrink(name):
    from PIL import Image

    with Image.open(name) as made:
        picture = made.convert("RGB")
    picture.thumbnail((_WIDTH, _WIDTH), Image.Resampling.LANCZOS)
    picture = picture.quantize(128, Image.Quantize.FASTOCTREE) if name.endswith("png") else picture
    picture.save(DOCS / "figures" / name, optimize=True, quality=85)


if __name__ == "__main__":
    for tutorial in [Path(name).absolute() for name in sys.argv[1:]]:
        with TemporaryDirectory() as folder:
            os.chdir(folder)
            follow(tutorial)
            shrink(picture_of(tutorial))
            os.chdir(DOCS)
