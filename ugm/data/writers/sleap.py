"""Writes SLEAP's predictions, through sleap-io."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..landmarks import Landmarks
from .unturning import on_stored_pixels


def write(objects: Sequence[Landmarks], path: Path) -> bytes:
    """Each class is a skeleton, and each individual a track."""
    if not find_spec("sleap_io"):
        raise ValueError("a .slp file needs sleap-io: pip install sleap-io")
    import sleap_io

    @cache
    def skeleton(category: str, *names: str) -> Any:
        if len(set(names)) < len(names):
            raise ValueError("SLEAP needs a name of its own for each keypoint")
        return sleap_io.Skeleton(list(names), name=category)

    track = cache(sleap_io.Track)
    films: dict[str, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    pictures: dict[str, list[Any]] = defaultdict(list)
    for each in on_stored_pixels(objects):
        name, nodes = os.path.abspath(each.image or ""), skeleton(each.category, *each.labels)
        instances = pictures[name] if each.frame is None else films[name][each.frame]
        if each.seen.any():
            scores = np.ones(len(each.points)) if each.confidence is None else each.confidence
            instance = sleap_io.PredictedInstance.from_numpy(
                each.points,
                skeleton=nodes,
                point_scores=scores,
                score=float(scores[each.seen].mean()),
                track=track(each.individual) if each.individual else None,
            )
            instances.append(instance)
    unopened = partial(sleap_io.Video, open_backend=False)
    videos = [(unopened(name), frames) for name, frames in films.items()]
    if names := list(pictures):  # which SLEAP takes for the frames of one video
        notes = {"filename": names[0], "filenames": names}
        videos.append((unopened(names, backend_metadata=notes), dict(enumerate(pictures.values()))))
    labels = sleap_io.Labels(
        [
            sleap_io.LabeledFrame(video, number, instances)
            for video, frames in videos
            for number, instances in frames.items()
        ]
    )
    with TemporaryDirectory() as folder:
        sleap_io.save_slp(labels, str(file := Path(folder, "labels.slp")), verbose=False)
        return file.read_bytes()
