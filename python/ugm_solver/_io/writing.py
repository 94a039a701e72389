"""The one way in which files are written."""

import errno
import os
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PARTIAL_FILES = ".*.partial"  # what a writer leaves if it is killed
_STREAM_FOLDERS = "/dev", "/dev/fd", "/proc/self/fd"  # /dev/stdout may be a link to a log


@contextmanager
def replacing(given: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a name to write to. The given file gets the whole of it, or stays as it was.

    A file keeps its permissions, and a link its place. A pipe or a device is written into.
    """
    path = Path(given)
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with (_pouring if _is_stream(path) else _renaming)(path) as partial:
            yield partial
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


def check_writable(path: Path) -> None:
    """Raises what `replacing` would, but leaves the file as it is."""

    class TriedError(Exception):
        pass

    with suppress(TriedError), replacing(path) as partial:
        partial.touch()
        raise TriedError


def _is_stream(path: Path) -> bool:
    return path.exists() and (not path.is_file() or str(path.absolute().parent) in _STREAM_FOLDERS)


@contextmanager
def _pouring(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield (partial := Path(folder, "partial"))
        with partial.open("rb") as source, path.open("ab") as stream:
            shutil.copyfileobj(source, stream)


@contextmanager
def _renaming(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:40]}.{uuid.uuid4().hex[:8]}.partial")
    try:
        if target.exists():
            partial.touch(0o600)  # private until it has the old file's permissions
        yield partial
        if target.exists():
            _copy_permissions(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _copy_permissions(source: Path, copy: Path) -> None:
    old = source.stat()
    if hasattr(os, "chown"):
        for owner, group in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):  # only root may give a file away
                os.chown(copy, owner, group)
    with suppress(PermissionError):  # some file systems, such as FAT, have none to set
        shutil.copystat(source, copy)  # with access control lists, and the times
        os.utime(copy)
        if copy.stat().st_gid != old.st_gid:  # another group must not gain access
            copy.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)
