"""Places a trained run's keypoints in new pictures and videos."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.landmarks import Found, Landmarks
from ..data.writers import WRITERS
from ..progress import progress, say
from ..runs import Run
from ..tracks import Tracker, track_name
from .common import add_data_options, open_matcher, picture_path, positive_number
from .films import Films, files_in
from .output import Output

if TYPE_CHECKING:
    from ..matcher import Matcher

_UNSURE = 0.5  # an object with a placed keypoint below this is worth a look


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m ugm.locate", description=__doc__)
    add = parser.add_argument
    add("run", type=Path, metavar="RUN")
    add("pictures", type=Path, nargs="*", metavar="PICTURE_FOLDER_OR_VIDEO")
    add("--check", action="store_true", help="measure the error on the run's test pictures instead")
    add_data_options(parser)
    add("--out", type=Path, metavar="FILE", help=".csv, .json, .tps or .slp; default: print a CSV")
    add("--format", type=str.lower, choices=WRITERS, help="default: by the suffix of --out")
    add("--force", action="store_true", help="replace the file of --out, if there is one")
    add("--objects", type=positive_number, metavar="N", help="how many to expect; default: any")
    add("--sequence", action="store_true", help="a folder's pictures are the frames of one film")
    add("--every", type=positive_number, default=1, metavar="N", help="take every Nth frame")
    add("--scale", type=float, metavar="S", help="a pixel's length in your unit, as TPS's SCALE=")
    add("--individual", default="", metavar="NAME", help="the one animal's name")
    add("--plot", type=picture_path, metavar="OUT.png", help="draw the 30 least sure pictures")
    add("--class", dest="category", metavar="NAME", help="default: told from each picture")
    add("--upright", action="store_true", help="never look for a turned or mirrored object")
    add("--device", metavar="D")
    return parser


def _placed(matcher: "Matcher", films: Films, args: argparse.Namespace) -> Iterator[Landmarks]:
    """A picture without objects gets one without points, so that the file has every picture."""
    locate_all = partial(matcher.locate_all, category=args.category)
    category = args.category or matcher.classes[0]
    names = matcher.names(category)
    nothing = Found(np.full((len(names), 2), np.nan), names, np.zeros(len(names)), category)
    for film, frames in groupby(progress(films, "placing", films.total), lambda each: each.film):
        place = (
            Tracker(locate_all, args.objects) if film else partial(locate_all, objects=args.objects)
        )
        blank = replace(nothing, individual=track_name(1) if film else "")
        for image, path, number, _ in frames:
            for each in place(image) or [blank]:
                notes = {"individual": args.individual or each.individual, "scale": args.scale}
                yield replace(each, image=path, size=image.size, frame=number, **notes)


def _summary(objects: Sequence[Landmarks]) -> str:
    found = [each for each in objects if each.seen.any()]
    placed, count = sum(o.seen.sum() for o in found), sum(len(o.points) for o in found)
    unsure = sum(o.confidence is not None and any(o.confidence[o.seen] < _UNSURE) for o in found)
    pictures = "frames" if any(o.frame is not None for o in objects) else "pictures"
    tracks = {(o.individual, o.frame is not None and o.image) for o in found if o.individual}
    lines = [
        f"Found {len(found)} objects in {len({(o.image, o.frame) for o in objects})} {pictures}.",
        f"{pictures.capitalize()} without any: {len(objects) - len(found)}.",
        *([f"Tracks: {len(tracks)}."] if tracks else []),
        f"Placed {placed} of the objects' {count} keypoints, and left out {count - placed}.",
        f"Objects with a keypoint of confidence below {_UNSURE}: {unsure}.",
    ]
    return " ".join(lines)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    args = parser.parse_intermixed_args(arguments)
    if args.check and (args.pictures or args.out or args.plot):
        parser.error(
            "--check takes no pictures and writes no file; name other annotations by --data"
        )
    if not args.check and (not args.pictures or args.data or args.dataset):
        parser.error("give pictures or videos, or else --check, which alone takes --data")
    output = Output(args.out, args.format, args.force)
    for option, formats in (
        ("scale", ["csv", "tps", "tpsdig"]),
        ("individual", ["csv", "dlc", "sleap"]),
    ):
        if getattr(args, option) and output.format not in formats:
            parser.error(f"--{option} needs one of the formats {', '.join(formats)}")
    if args.individual:
        if (args.objects or 1) > 1:
            parser.error("--individual names one animal, so it takes no more --objects")
        args.objects = 1
    run, paths = Run.open(args.run), files_in(args.pictures, args.plot)
    matcher = open_matcher(run, args.device)
    matcher.any_pose = not args.upright
    if args.category is not None:
        matcher.names(args.category)  # refuses an unknown one
    if not (run.pictures().exists() or any(len(matcher.prior(n).errors) for n in matcher.classes)):
        say(
            f"{run.folder} has no detector and no measured errors, so it finds one object in a "
            "picture and guesses the radii. "
            f"To add them: python -m ugm.train --out {run.folder} --resume"
        )
    if args.check:
        from ..evaluation.placing import check

        return print(
            check(matcher, run.load_dataset(args.data, args.dataset), args.category, args.objects)
        )
    notes = {"scale": args.scale, "individual": args.individual}
    known = args.category is not None or len(matcher.classes) == 1
    films = Films(paths, args.sequence, args.every)
    output.rehearse(films, matcher.names(args.category) if known else [], notes)
    objects: list[Landmarks] = []
    try:
        for each in _placed(matcher, films, args):
            objects.append(each)
    finally:  # Ctrl-C loses nothing either
        if objects:
            output.write(objects)
            print(_summary(objects), file=sys.stderr)
    if args.plot and objects:
        from ..evaluation.drawing import draw_landmarks

        draw_landmarks(objects, args.plot)
    if films.skipped:
        raise ValueError(f"{len(films.skipped)} of {len(films.paths)} files were skipped")
