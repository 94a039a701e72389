"""What the commands have in common."""

import argparse
import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ..data import LOADERS
from ..io.plots import may_be_plotted_over
from ..runs import Run

if TYPE_CHECKING:
    from ..matcher import Matcher


def open_matcher(run: Run, device: str | None) -> "Matcher":
    from ..devices import pick_device

    chosen = pick_device(device)
    from ..matcher import Matcher

    return Matcher(run, chosen)


def add_data_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="default: the folder that the run was trained on")
    add("--dataset", type=str.lower, choices=LOADERS, help="its layout (default: the run's)")


def picture_path(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text} must end in .png, .jpg, .svg or .pdf")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    if not may_be_plotted_over(path):
        raise argparse.ArgumentTypeError(f"{text} exists, and is no plot; choose another name")
    return path


def natural_number(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^32")
    return int(text)


def positive_number(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**32):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 2^32")
    return int(text)


def setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, value if name == "backbone" else json.loads(value.lower())
    except ValueError:
        raise argparse.ArgumentTypeError(f"{value!r} is not a number, true or false") from None


def run_command(main: Callable[[], None]) -> NoReturn:
    """Faults of the input end in one message, without a traceback."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        main()
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt as interrupt:
        print("\nStopped.", *interrupt.args, file=sys.stderr)
        sys.exit(130)
    sys.exit(0)
