"""Places a trained run's keypoints in new pictures."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..data.formats import Landmarks
from ..data.samples import Sample
from ..data.writers import WRITERS, format_of, write_landmarks
from ..io.folders import files_below
from ..io.images import PICTURE_SUFFIXES, read_image
from ..runs import Run
from .common import add_data_options, open_matcher, picture_path

if TYPE_CHECKING:
    from ..matcher import Matcher

_UNSURE = 0.5  # a picture with a placed keypoint below this is worth a look


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m ugm.locate", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add("pictures", type=Path, nargs="*", metavar="IMAGE_OR_FOLDER")
    add("--check", action="store_true", help="measure the error on the run's test pictures instead")
    add_data_options(parser)
    add("--out", type=Path, metavar="FILE", help=".csv, .json (COCO) or .tps; default: print a CSV")
    add("--format", type=str.lower, choices=WRITERS, help="default: by the suffix of --out")
    add("--plot", type=picture_path, metavar="OUT.png", help="draw the 30 least sure pictures")
    add("--class", dest="category", metavar="NAME", help="default: told from each picture")
    add("--upright", action="store_true", help="never look for a turned or mirrored object")
    add("--device", metavar="D")
    return parser


def _pictures(places: Sequence[Path], plot: Path | None) -> list[Path]:
    """Each once, and without the contact sheet of an earlier time."""
    found: dict[str, Path] = {}
    for place in places:
        paths = [place]
        if place.is_dir():
            paths = [path for path in files_below(place) if path.suffix.lower() in PICTURE_SUFFIXES]
            paths = [path for path in paths if not plot or path.resolve() != plot.resolve()]
            if not paths:
                raise ValueError(f"there is no picture in {place}")
        found |= {os.path.abspath(path): path for path in paths}
    return list(found.values())


def _check_output(out: Path, format: str | None) -> None:
    format_of(out, format)
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise ValueError(f"cannot write {out}: --out must be a file in a folder that is writable")


def _place(matcher: "Matcher", path: Path, category: str | None) -> Landmarks:
    found = matcher.locate(image := read_image(path), category=category)
    return Landmarks(
        path, found.points, found.names, found.confidence, found.category, size=image.size
    )


def _report(objects: Sequence[Landmarks], out: Path | None, format: str | None) -> None:
    if out:
        write_landmarks(out, objects, format)
    else:
        sys.stdout.write(WRITERS[format or "csv"](objects, Path("landmarks")).lstrip("\ufeff"))
    placed, count = sum(o.seen.sum() for o in objects), sum(len(o.points) for o in objects)
    unsure = sum(o.confidence is not None and any(o.confidence[o.seen] < _UNSURE) for o in objects)
    print(
        f"Placed {placed} of {count} keypoints in {len(objects)} pictures. "
        f"Pictures with a confidence below {_UNSURE}: {unsure}.",
        file=sys.stderr,
    )


def _check(matcher: "Matcher", samples: Sequence[Sample], category: str | None) -> None:
    from ..evaluation.placing import misses, table

    if not (found := misses(matcher, [s for s in samples if category in (None, s.category)])):
        raise ValueError("the data has no test picture to check with; annotate five or more")
    print(table(found))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    args = parser.parse_intermixed_args(arguments)
    if args.check and (args.pictures or args.out or args.plot):
        parser.error("--check takes no pictures, --out or --plot; name other annotations by --data")
    if not args.check and (not args.pictures or args.data or args.dataset):
        parser.error("give IMAGE_OR_FOLDER, or else --check, which alone takes --data")
    if args.out:
        _check_output(args.out, args.format)
    run, paths = Run.open(args.run), _pictures(args.pictures, args.plot)
    matcher = open_matcher(run, args.device)
    matcher.any_pose = not args.upright
    if args.category is not None:
        matcher.names(args.category)  # refuses an unknown one
    if not matcher.heads[0].guides:
        print(
            f"{run.folder} has no names and templates, so its points are numbered and coarser, "
            "and objects must be upright. "
            f"To add them: python -m ugm.train --out {run.folder} --resume",
            file=sys.stderr,
        )
    if args.check:
        return _check(matcher, run.load_dataset(args.data, args.dataset).test, args.category)
    objects, failed = [], 0
    try:
        for path in tqdm(paths, "pictures", disable=None):
            try:
                objects.append(_place(matcher, path, args.category))
            except (ValueError, OSError) as error:
                tqdm.write(f"skipped {path}: {error}", sys.stderr)
                failed += 1
    finally:  # Ctrl-C loses nothing either
        if objects:
            _report(objects, args.out, args.format)
    if args.plot and objects:
        from ..evaluation.drawing import draw_landmarks

        draw_landmarks(objects, args.plot)
    if failed:
        raise ValueError(f"{failed} of {len(paths)} pictures could not be read")
