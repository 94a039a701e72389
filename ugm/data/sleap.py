"""SLEAP projects, read by sleap-io. The labelled frames of videos are kept in the cache."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..io.files import cache_folder, replacing
from ..io.folders import as_path, files_below
from ..io.images import as_image
from .collecting import Collection
from .formats.landmarks import Landmarks
from .formats.source import Source
from .samples import Dataset, reading


@contextmanager
def _library() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # HDF5, JSON and video decoders each fail in their own ways
        raise ValueError(f"sleap-io cannot read it: {error}") from None


def _projects(data: Path) -> list[Path]:
    """The last version of each. Those in deeper folders are models' copies and predictions."""
    paths = [data] if data.is_file() else files_below(data, ".slp")
    depth = min((len(path.parts) for path in paths), default=0)
    latest = {p.with_name(re.sub(r"\.v\d+", "", p.name)): p for p in paths if len(p.parts) == depth}
    return list(latest.values())


def _picture(source: Source, video: Any, index: int) -> Path:
    """Only files are opened: a video that has an address is looked for here, by its name."""
    if isinstance(video.filename, list):
        if "crop" in video.backend_metadata:
            raise ValueError("its pictures are cropped; export a labels package from SLEAP")
        return source.folder.find(as_path(video.filename[index]), source.path)
    file = source.folder.find(as_path(video.filename), source.path)
    notes = [video.backend_metadata.get(key) for key in ("dataset", "crop")]
    key = hashlib.sha256(repr([file, file.stat().st_mtime_ns, *notes]).encode()).hexdigest()[:16]
    path = cache_folder() / "frames" / f"{file.stem}-{key}" / f"{index:06}.png"
    if not path.exists():
        with _library():
            if not video.is_open:
                video.open(file.as_posix())
            pixels = video[index]
        with replacing(path) as partial:
            as_image(pixels).save(partial, "PNG", compress_level=1)
    return path


def load(data: Path) -> Dataset:
    """The instances that a user has placed or confirmed. Each skeleton is a class."""
    try:
        import sleap_io
    except ImportError:
        raise ValueError('SLEAP projects need sleap-io: pip install "ugm[sleap]"') from None
    objects = Collection(data)
    for path in _projects(data):
        with reading(path), _library():
            labels = sleap_io.load_slp(path.absolute(), open_videos=False)
        source, found = objects.source(path), []
        for frame in labels.labeled_frames:
            for instance in frame.user_instances:
                with source.entry(place := f"frame {frame.frame_idx}"):
                    image = _picture(source, frame.video, int(frame.frame_idx))
                    points, skeleton = np.array(instance.numpy(), float), instance.skeleton
                    names, category = (
                        tuple(map(str, skeleton.node_names)),
                        str(skeleton.name or "object"),
                    )
                    found.append(Landmarks(image, points, names, None, category, place=place))
        for video in labels.videos:
            video.close()
        objects.add(source, found)
    return objects.dataset("SLEAP file with a user's instances")
