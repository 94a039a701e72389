"""Fetches and unpacks the public data sets."""

import http.client
import shutil
import tarfile
import urllib.request
import zipfile
import zlib
from pathlib import Path
from typing import IO, cast

from filelock import FileLock
from tqdm import tqdm

from ..io.files import replacing

_MIRROR = "https://huggingface.co/heatingma/pygmtools/resolve/main"
_WILLOW = "https://www.di.ens.fr/willow/research/graphlearning"
_BERKELEY = "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/shape/poselets"
_THINKMATCH = "Thinklab-SJTU/ThinkMatch/c68c26fbd1912237dafdcfdbb1c66e1ee13ed9ac"
# For each data set, its files and the addresses of the folders that have them.
SOURCES = {
    "willow": {"WILLOW-ObjectClass_dataset.zip": [_WILLOW, _MIRROR]},
    "cub": {"CUB_200_2011.tgz": [_MIRROR]},
    "voc": {
        "VOCtrainval_25-May-2011.tar": [_MIRROR, "http://host.robots.ox.ac.uk/pascal/VOC/voc2011"],
        "voc2011_keypoints_Feb2012.tgz": [_BERKELEY, _MIRROR],
        "voc2011_pairs.npz": [f"https://raw.githubusercontent.com/{_THINKMATCH}/data/PascalVOC"],
    },
    "spair": {"SPair-71k.tar.gz": [_MIRROR, "http://cvlab.postech.ac.kr/research/SPair-71k/data"]},
}


def fetch(files: dict[str, list[str]], folder: Path) -> None:
    """Leaves each archive unpacked in `folder`. One that is there already is not downloaded."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for name, places in files.items():
            path, done = folder / name, folder / f".{name}.done"
            if done.exists():
                continue
            if not path.exists():
                _download([f"{place}/{name}" for place in places], path)
            try:
                _unpack(path)
            except (
                ValueError,
                EOFError,
                tarfile.TarError,
                zipfile.BadZipFile,
                zlib.error,
            ) as error:
                raise ValueError(
                    f"{path} cannot be unpacked ({error}). Replace it with a good copy of {name}, "
                    "or delete it to have it downloaded."
                ) from None
            done.touch()


def _check(path: Path) -> None:
    if not (zipfile.is_zipfile(path) or tarfile.is_tarfile(path)):
        raise ValueError("it is not an archive; it may be a web page")


def _download(urls: list[str], path: Path) -> None:
    failures = []
    for url in urls:
        try:
            with urllib.request.urlopen(url, timeout=30) as reply, replacing(path) as partial:
                size = int(reply.headers.get("Content-Length", 0))
                with (
                    partial.open("wb") as file,
                    tqdm.wrapattr(reply, "read", size or None, desc=path.name) as source,
                ):
                    shutil.copyfileobj(source, file)
                if partial.stat().st_size < size:
                    raise ValueError("the download was cut short")
                _check(partial)
            return
        except (OSError, ValueError, EOFError, http.client.HTTPException) as error:
            failures.append(f"  {url}: {error}")
    advice = f"Get {path.name} some other way and put it in {path.parent}, or pass --data."
    raise ValueError("\n".join([f"cannot download {path.name}:", *failures, advice]))


def _unpack(path: Path) -> None:
    _check(path)
    if path.suffix == ".zip":
        shutil.unpack_archive(path, path.parent)
    elif path.suffix != ".npz":
        with tarfile.open(path) as archive:
            for member in archive:  # plain files only, and none outside the folder
                target = (path.parent / member.name).resolve()
                if member.isfile() and target.is_relative_to(path.parent.resolve()):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as file:
                        shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), file)
