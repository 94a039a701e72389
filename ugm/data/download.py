"""Fetches and unpacks the public data sets."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple, cast

from filelock import FileLock


class Archive(NamedTuple):
    name: str
    places: Sequence[str]  # the addresses of folders that have it
    checksum: str | None = None  # if one is known


_MIRROR = "https://huggingface.co/heatingma/pygmtools/resolve/main"
_WILLOW = "https://www.di.ens.fr/willow/research/graphlearning"
_BERKELEY = "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/shape/poselets"
_THINKMATCH = "Thinklab-SJTU/ThinkMatch/c68c26fbd1912237dafdcfdbb1c66e1ee13ed9ac"
_CALTECH = "https://data.caltech.edu/records/65de6-vp158/files"
_OXFORD = "http://host.robots.ox.ac.uk/pascal/VOC/voc2011"
_POSTECH = "http://cvlab.postech.ac.kr/research/SPair-71k/data"
SOURCES = {
    "willow": [Archive("WILLOW-ObjectClass_dataset.zip", [_WILLOW, _MIRROR])],
    "cub": [
        Archive("CUB_200_2011.tgz", [_CALTECH, _MIRROR], "md5:97eceeb196236b17998738112f37df78")
    ],
    "voc": [
        Archive(
            "VOCtrainval_25-May-2011.tar",
            [_MIRROR, _OXFORD],
            "md5:6c3384ef61512963050cb5d687e5bf1e",
        ),
        Archive("voc2011_keypoints_Feb2012.tgz", [_BERKELEY, _MIRROR]),
        Archive(
            "voc2011_pairs.npz",
            [f"https://raw.githubusercontent.com/{_THINKMATCH}/data/PascalVOC"],
            "sha256:ef2f8767c15a13db9694268e6a00fd8ddaf06687b733d4d50d9acf4f87469179",
        ),
    ],
    "spair": [Archive("SPair-71k.tar.gz", [_MIRROR, _POSTECH])],
}


def fetch(archives: Sequence[Archive], folder: Path) -> None:
    """Leaves each unpacked in `folder`. One that is there already is not downloaded."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for archive in archives:
            path, done = folder / archive.name, folder / f".{archive.name}.done"
            if done.exists():
                continue
            if not path.exists():
                _download(archive, folder)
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
                    f"{path} cannot be unpacked ({error}). Replace it with a good copy, "
                    "or delete it to have it downloaded."
                ) from None
            done.touch()


def _check(path: Path) -> None:
    if not (zipfile.is_zipfile(path) or tarfile.is_tarfile(path)):
        raise ValueError("it is not an archive; it may be a web page")


def _download(archive: Archive, folder: Path) -> None:
    import pooch  # which no other command needs to wait for

    name, failures = archive.name, []
    for url in (f"{place}/{name}" for place in archive.places):
        try:
            pooch.retrieve(url, archive.checksum, name, folder, progressbar=True)
            _check(folder / name)
            return
        except (OSError, ValueError, EOFError) as error:
            (folder / name).unlink(missing_ok=True)
            failures.append(f"  {url}: {error}")
    advice = f"Get {name} some other way and put it in {folder}, or pass --data."
    raise ValueError("\n".join([f"cannot download {name}:", *failures, advice]))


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
