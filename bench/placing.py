"""Placing in whole pictures that are turned, shrunk, enlarged or empty."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.stats import mannwhitneyu

import ugm
from ugm.data.samples import Sample
from ugm.evaluation.placing import Check
from ugm.model.landmarks.shapes import Pose, places_of, points_of

POSES = {"upright": 1, "turned": 1, "quarter": 0.25, "twice": 2, "empty": 1}  # with their sizes


def _posed(image: Image.Image, name: str, rank: int, count: int) -> tuple[Image.Image, Pose]:
    """Turned pictures go all round the circle, every second mirrored, with black corners. A quarter
    lies off the middle of a picture of the first size and of the colour of its edge."""
    size, centre = POSES[name], complex(*image.size) / 2
    if name == "turned":
        degrees, mirrored = (rank + 0.5) * 360 / count, rank % 2 == 1
        turned = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if mirrored else image
        turned = turned.rotate(-degrees, Image.Resampling.BICUBIC, expand=True)
        pose = Pose(np.exp(1j * np.radians(degrees)), complex(*turned.size) / 2, mirrored)
        return turned, pose.after(Pose(1, -centre))
    width, height = int(image.width * size), int(image.height * size)
    sized = image.resize(
        (width, height), Image.Resampling.LANCZOS, (0, 0, width / size, height / size)
    )
    if name not in ("quarter", "empty"):
        return sized, Pose(size)
    edge = np.median(np.asarray(image)[[0, -1]], (0, 1)).astype(int)
    canvas, corner = Image.new("RGB", image.size, tuple(edge)), (width, 2 * height)
    if name == "quarter":
        canvas.paste(sized, corner)
    else:  # a camera's noise, which is new for each picture
        noise = np.random.default_rng(rank).normal(np.asarray(canvas), 3)
        canvas = Image.fromarray(noise.clip(0, 255).astype(np.uint8))
    return canvas, Pose(size, complex(*corner))


def _moved(sample: Sample, pose: Pose) -> Sample:
    ids = np.array(sample.mirror)[sample.ids] if pose.mirrored and sample.mirror else sample.ids
    return replace(sample, points=points_of(pose(places_of(sample.points))), subset=ids, box=None)


def figures(check: Check, size: float = 1) -> str:
    """Errors are in proportion. The AUC is the radii's, for the worst tenth of them."""
    annotated, _, errors, radii, _ = np.array([own[1:] for own in check.outcomes], float).T
    text = f"{check.objects - check.missed} of {check.objects} found, {check.invented} invented"
    radii, errors = radii[placed := np.isfinite(errors)] / size, errors[placed] / size
    if not placed.any():
        return text
    worst = errors >= np.quantile(errors, 0.9)
    auc = mannwhitneyu(radii[worst], radii[~worst]).statistic / worst.sum() / (~worst).sum()
    return (
        f"{text}; {placed.sum()} of {annotated.sum():.0f} keypoints placed, and "
        f"{check.hidden_placed} of {check.hidden} hidden ones; mean {errors.mean():.2f} px, "
        f"median {np.median(errors):.2f}, worst {errors.max():.1f}; "
        f"radii hold {(errors <= radii).mean():.1%}, AUC {auc:.2f}"
    )


def placing_rows(
    matcher: ugm.Matcher, samples: Sequence[Sample], poses: Sequence[str], count: int | None
) -> Iterator[tuple[str, str]]:
    paths = list(dict.fromkeys(sample.image for sample in samples))[:count]
    for name in poses:
        check, seconds, objects = Check(), 0.0, 0
        for rank, path in enumerate(paths):
            image, pose = _posed(ugm.read_image(path), name, rank, len(paths))
            start = time.process_time()
            found = matcher.locate_all(image)
            seconds, objects = seconds + time.process_time() - start, objects + len(found)
            check.add(matcher, [_moved(s, pose) for s in samples if s.image == path], found)
        text = f"{objects} objects" if name == "empty" else figures(check, POSES[name])
        yield name, f"{text}; {seconds / len(paths):.2f} s of CPU per picture"
