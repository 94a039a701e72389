"""Places a trained run's keypoints in new pictures."""

import argparse
import mimetypes
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from ..data.landmarks import Landmarks
from ..data.writers import WRITERS
from ..io.folders import files_below
from ..io.images import PICTURE_SUFFIXES, frame_count, read_frames
from ..runs import Run
from .common import add_data_options, open_matcher, picture_path
from .output import Output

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
    add("--force", action="store_true", help="replace the file of --out, if there is one")
    add("--scale", type=float, metavar="S", help="a pixel's length in your unit, as TPS's SCALE=")
    add("--individual", default="", metavar="NAME", help="the animal's name, for DeepLabCut")
    add("--plot", type=picture_path, metavar="OUT.png", help="draw the 30 least sure pictures")
    add("--class", dest="category", metavar="NAME", help="default: told from each picture")
    add("--upright", action="store_true", help="never look for a turned or mirrored object")
    add("--device", metavar="D")
    return parser


def _is_unreadable_picture(path: Path) -> bool:
    """A video, or a picture of a kind that is not read."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    return kind.startswith(("image/", "video/")) and path.suffix.lower() not in PICTURE_SUFFIXES


def _pictures(places: Sequence[Path], plot: Path | None) -> list[Path]:
    """Each once, and without the contact sheet of an earlier time."""
    found: dict[str, Path] = {}
    for place in places:
        paths = [place]
        if place.is_dir():
            files = [p for p in files_below(place) if not plot or p.resolve() != plot.resolve()]
            paths = [path for path in files if path.suffix.lower() in PICTURE_SUFFIXES]
            if others := [path for path in files if _is_unreadable_picture(path)]:
                kinds = ", ".join(sorted({path.suffix for path in others}))
                print(f"left out {len(others)} files in {place}: {kinds}", file=sys.stderr)
            if not paths:
                raise ValueError(f"there is no picture in {place}")
        elif plot and place.resolve() == plot.resolve():
            raise ValueError(f"--plot would replace the picture {place}")
        found |= {os.path.abspath(path): path for path in paths}
    return list(found.values())


def _place(matcher: "Matcher", path: Path, category: str | None) -> Iterator[Landmarks]:
    """In each frame, if it is a stack."""
    stack = frame_count(path) > 1
    for k, image in enumerate(read_frames(path)):
        found = matcher.locate(image, category=category)
        yield replace(found, image=path, size=image.size, frame=k if stack else None)


def _summary(objects: Sequence[Landmarks]) -> str:
    placed, count = sum(o.seen.sum() for o in objects), sum(len(o.points) for o in objects)
    unsure = sum(o.confidence is not None and any(o.confidence[o.seen] < _UNSURE) for o in objects)
    pictures = "pictures and frames of stacks" if any(o.frame for o in objects) else "pictures"
    return (
        f"Placed {placed} of {count} keypoints in {len(objects)} {pictures}. "
        f"Pictures with a confidence below {_UNSURE}: {unsure}."
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    args = parser.parse_intermixed_args(arguments)
    if args.check and (args.pictures or args.out or args.plot):
        parser.error("--check takes no pictures, --out or --plot; name other annotations by --data")
    if not args.check and (not args.pictures or args.data or args.dataset):
        parser.error("give IMAGE_OR_FOLDER, or else --check, which alone takes --data")
    output = Output(args.out, args.format, args.force)
    for option, formats in ("scale", ["csv", "tps", "tpsdig"]), ("individual", ["csv", "dlc"]):
        if getattr(args, option) and output.format not in formats:
            parser.error(f"--{option} needs one of the formats {', '.join(formats)}")
    run, paths = Run.open(args.run), _pictures(args.pictures, args.plot)
    matcher = open_matcher(run, args.device)
    matcher.any_pose = not args.upright
    if args.category is not None:
        matcher.names(args.category)  # refuses an unknown one
    if args.check:
        from ..evaluation.placing import check

        return print(check(matcher, run.load_dataset(args.data, args.dataset), args.category))
    notes = {"scale": args.scale, "individual": args.individual}
    known = args.category is not None or len(matcher.classes) == 1
    output.rehearse(paths, matcher.names(args.category) if known else [], notes)
    objects, failed = [], 0
    try:
        for path in tqdm(paths, "pictures", disable=None):
            try:
                for each in _place(matcher, path, args.category):
                    objects.append(replace(each, **notes))
            except (ValueError, OSError) as error:
                tqdm.write(f"skipped {path}: {error}", sys.stderr)
                failed += 1
    finally:  # Ctrl-C loses nothing either
        if objects:
            output.write(objects)
            print(_summary(objects), file=sys.stderr)
    if args.plot and objects:
        from ..evaluation.drawing import draw_landmarks

        draw_landmarks(objects, args.plot)
    if failed:
        raise ValueError(f"{failed} of {len(paths)} pictures were skipped")
