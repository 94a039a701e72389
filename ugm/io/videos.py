"""The frames of a video, which FFmpeg decodes through PyAV, or of a stack of pictures."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from PIL import Image

from .images import frame_count, read_frames
from .shades import measured

VIDEO_SUFFIXES = frozenset(
    f".{name}"
    for name in "avi flv h264 m2ts m4v mj2 mjpeg mkv mov mp4 mpeg mpg mts ogv webm wmv".split()  # noqa: SIM905
)
_MISSING = 0.1  # the share of its stated length that a video may lack without a warning


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def natural_order(path: Path) -> list[list[str | int]]:
    """A key by which frame2.png comes before frame10.png."""
    parts = (re.split(r"([0-9]+)", part.casefold()) for part in path.parts)
    return [[int(piece) if k % 2 else piece for k, piece in enumerate(part)] for part in parts]


def length_of(path: Path) -> int | None:
    """How many frames a picture, a stack or a video has. A video may state it roughly, or not."""
    if not is_video(path):
        return frame_count(path)
    with _opened(path) as (container, stream):
        return stream.frames or round(_seconds(container, stream) * _rate(stream)) or None


def frames_of(path: Path, first: int = 0, step: int = 1) -> Iterator[Image.Image]:
    """One at a time, in the order and the orientation in which a player shows them."""
    if is_video(path):
        return map(_picture, islice(_decoded(path), first, None, step))
    return islice(read_frames(path, first), 0, None, step)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Only files are opened, whatever a name looks like or a playlist asks for."""
    try:
        with av.open(
            str(path.absolute()),
            container_options={"protocol_whitelist": "file"},
            metadata_errors="replace",
        ) as container:
            if not container.streams.video:
                raise ValueError(f"cannot read the video {path}: it has no pictures")
            yield container, container.streams.video[0]
    except av.FFmpegError as error:
        raise ValueError(f"cannot read the video {path}: {error.strerror}") from None


def _rate(stream: VideoStream) -> float:
    return float(stream.average_rate or stream.guessed_rate or 0)


def _seconds(container: InputContainer, stream: VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / av.time_base


def _decoded(path: Path) -> Iterator[VideoFrame]:
    with _opened(path) as (container, stream):
        count, end = 0, 0.0
        for frame in container.decode(stream):
            count, end = count + 1, frame.time or 0
            yield frame
        if not count:
            raise ValueError(f"cannot read the video {path}: it has no pictures")
        if rate := _rate(stream):
            stated = max(stream.frames, _seconds(container, stream) * rate)
            if max(count, end * rate) + 1 < (1 - _MISSING) * stated:
                cause = f"{path} ends after {count} of about {stated:.0f} frames"
                warnings.warn(f"{cause}; it may be cut short", stacklevel=2)


def _picture(frame: VideoFrame) -> Image.Image:
    """A camera's counts in 16 bits are scaled as those of a picture are."""
    if frame.format.name.startswith("gray16"):
        image = Image.fromarray(measured(frame.to_ndarray())).convert("RGB")
    else:
        image = Image.fromarray(frame.to_ndarray(format="rgb24"))
    return image.rotate(frame.rotation, expand=True) if frame.rotation else image
