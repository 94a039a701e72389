"""The data sets, each read in its own layout."""

from collections.abc import Callable
from pathlib import Path

from ..io.files import cache_folder
from . import cub, dlc, download, labs, pairs, sleap, spair, toy, voc, willow, yolo
from .checks import Annotations, checked
from .formats import read_landmarks
from .landmarks import Landmarks
from .samples import MAX_NODES, Dataset, Sample
from .writers import write_landmarks

__all__ = [
    "LOADERS",
    "Dataset",
    "Landmarks",
    "Sample",
    "load_dataset",
    "read_landmarks",
    "write_landmarks",
]

# A published benchmark is a `Dataset` as its protocol defines it. Users' files are checked first.
LOADERS: dict[str, Callable[[Path], Dataset | Annotations]] = {
    "toy": labs.load_coco,
    "willow": willow.load,
    "cub": cub.load,
    "voc": voc.load,
    "spair": spair.load,
    "coco": labs.load_coco,
    "pairs": pairs.load,
    "dlc": dlc.load,
    "tps": labs.load_tps,
    "yolo": yolo.load,
    "sleap": sleap.load,
}


def load_dataset(layout: str, folder: str | Path | None = None) -> Dataset:
    """Without `folder`, from the cache. Objects that have no keypoint are left out."""
    if (layout := layout.lower()) not in LOADERS:
        raise ValueError(f"the layout must be one of {', '.join(LOADERS)}, not {layout!r}")
    if folder is None:
        if layout != "toy" and layout not in download.SOURCES:
            raise ValueError(
                f"--dataset {layout} needs --data: the folder with your annotations and images"
            )
        data = cache_folder() / "data" / layout
        if layout == "toy":
            toy.draw_into(data)
        else:
            download.fetch(download.SOURCES[layout], data)
    elif not (data := Path(folder)).exists():
        raise ValueError(f"there is no folder {data}")
    loaded = LOADERS[layout](data)
    if isinstance(loaded, Annotations):
        dataset = checked(loaded)
    else:
        dataset = Dataset(_usable(loaded.train), _usable(loaded.test))
    if not dataset.train + dataset.test:
        raise ValueError(f"{data} holds no object with a keypoint")
    if dataset.nodes > MAX_NODES:
        raise ValueError(f"a class has {dataset.nodes} keypoints; the limit is {MAX_NODES}")
    return dataset


def _usable(samples: list[Sample]) -> list[Sample]:
    samples = [sample for sample in samples if len(sample.ids)]
    if missing := [sample.image for sample in samples if not sample.image.is_file()]:
        raise ValueError(f"{len(missing)} annotated images are missing, among them {missing[0]}")
    return samples
