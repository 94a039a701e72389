"""SLEAP projects, read by sleap-io. The labelled frames of videos are kept in the cache."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..io.files import cache_folder, replacing
from ..io.folders import Claim, as_path, files_below
from ..io.images import READING, as_image
from .checks import Annotations
from .collecting import Collection
from .formats.axes import Axes, Written
from .formats.source import Source
from .landmarks import Landmarks
from .samples import reading

_OUTPUTS = {"models", "predictions"}  # the folders that SLEAP fills beside a project


@contextmanager
def _library() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # HDF5, JSON and video decoders each fail in their own ways
        raise ValueError(f"sleap-io cannot read it: {error}") from None


def _version(path: Path) -> tuple[list[int], bool]:
    """Of one version, the project comes after the package that was exported from it."""
    return list(map(int, re.findall(r"\.v(\d+)", path.name))), ".pkg." not in path.name.lower()


def _projects(data: Path) -> list[list[Path]]:
    """The files of each, the newest first. Projects nearer the top come first."""
    paths = [data] if data.is_file() else files_below(data, ".slp")
    paths.sort(key=lambda path: len(path.parts))
    projects = defaultdict(list)
    for path in paths:
        if len(path.parts) > len(paths[0].parts) and _OUTPUTS & set(path.relative_to(data).parts):
            continue
        projects[path.with_name(re.sub(r"\.v\d+|\.pkg(?=\.)", "", path.name.lower()))].append(path)
    return [sorted(files, key=_version, reverse=True) for files in projects.values()]


def _origin(video: Any, index: int) -> tuple[str, int]:
    """The name of a frame's first video, and its number there. A package remembers them."""
    name = (video.original_video or video).filename
    if isinstance(name, list):
        return (as_path(name[index]).name, 0) if index < len(name) else ("", index)
    return as_path(name).name, index


def _picture(source: Source, video: Any, index: int) -> tuple[Path, Claim]:
    """Only files are opened: a video that has an address is looked for here, by its name."""
    if isinstance(video.filename, list):
        if "crop" in video.backend_metadata:
            raise ValueError("its pictures are cropped; export a labels package from SLEAP")
        claim = source.folder.find(as_path(video.filename[index]), source.path)
        return claim.file, claim
    file = (claim := source.folder.find(as_path(video.filename), source.path)).file
    notes = [video.backend_metadata.get(key) for key in ("dataset", "crop")]
    key = hashlib.sha256(repr([file, file.stat().st_mtime_ns, *notes]).encode()).hexdigest()[:16]
    path = cache_folder() / "frames" / str(READING) / f"{file.stem}-{key}" / f"{index:06}.png"
    if not path.exists():
        with _library():
            if not video.is_open:
                video.open(file.as_posix())
            pixels = video[index]
        with replacing(path) as partial:
            as_image(pixels).save(partial, "PNG", compress_level=1)
    return path, claim


def _opened(path: Path) -> Any:
    import sleap_io

    with reading(path), _library():
        return sleap_io.load_slp(path.absolute(), open_videos=False)


def _lacks_videos(source: Source, labels: Any) -> bool:
    try:
        for frame in (frame for frame in labels.labeled_frames if frame.user_instances):
            name = frame.video.filename
            name = name[frame.frame_idx] if isinstance(name, list) else name
            source.folder.find(as_path(name), source.path)
    except (ValueError, IndexError):
        return True
    return False


def _newest(objects: Collection, files: list[Path]) -> tuple[Source, Any]:
    """A project whose videos are not here gives way to the package of the same version."""
    path, labels = files[0], _opened(files[0])
    packages = [other for other in files[1:] if _version(other)[0] == _version(path)[0]]
    if packages and _lacks_videos(objects.source(path), labels):
        path, labels = packages[0], _opened(packages[0])
    for other in (other for other in files if other != path):
        objects.report.note("other versions of a project", f"{other}: {path.name} is read")
    return objects.source(path), labels


def _is_derived(labels: Any, depth: int, depths: dict[str, int]) -> bool:
    """A backup or an export lies below its project, and has its videos. `depths` records them."""
    files = [(video.original_video or video).filename for video in labels.videos]
    names = [name for own in files for name in (own if isinstance(own, list) else [own])]
    if any(depths.get(name, depth) < depth for name in names):
        return True
    depths |= dict.fromkeys(names, depth)
    return False


def load(data: Path) -> Annotations:
    """The instances that a user has placed or confirmed. Skeletons of other nodes are classes."""
    if not find_spec("sleap_io"):
        raise ValueError("SLEAP projects need sleap-io: pip install sleap-io")
    objects, depths = Collection(data), dict[str, int]()
    for files in _projects(data):
        source, labels = _newest(objects, files)
        if _is_derived(labels, len(source.path.parts), depths):
            objects.report.note("files below a project, of the same videos", source.path)
            continue
        for frame in labels.labeled_frames:
            for instance in frame.user_instances:
                with source.entry(place := f"frame {(index := int(frame.frame_idx))}"):
                    image, claim = _picture(source, frame.video, index)
                    points, skeleton = np.array(instance.numpy(), float), instance.skeleton
                    names, category = tuple(map(str, skeleton.node_names)), skeleton.name
                    each = Landmarks(
                        image, points, names, None, str(category or "object"), place=place
                    )
                    written, origin = (
                        Written(each, Axes(unturned=True)),
                        _origin(frame.video, index),
                    )
                    objects.add(source, written, None, claim, sized=True, frame=origin)
        if count := sum(len(frame.predicted_instances) for frame in labels.labeled_frames):
            objects.report.note("files' predicted instances", f"{source.path}: {count}")
        for video in labels.videos:
            video.close()
    return objects.annotations("SLEAP file with a user's instances", by_names=True)
