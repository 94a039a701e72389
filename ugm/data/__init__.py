"""The data sets, each read in its own layout."""

from pathlib import Path

from ..io.files import cache_folder
from . import coco, cub, download, labs, pairs, spair, toy, voc, willow
from .samples import MAX_NODES, Dataset, Sample

LOADERS = {
    "toy": coco.load,
    "willow": willow.load,
    "cub": cub.load,
    "voc": voc.load,
    "spair": spair.load,
    "coco": coco.load,
    "pairs": pairs.load,
    "dlc": labs.load_dlc,
    "tps": labs.load_tps,
}


def load_dataset(name: str, data: str | Path | None = None) -> Dataset:
    """Without `data`, from the cache. Objects that have no keypoint are left out."""
    if data is None:
        if name != "toy" and name not in download.SOURCES:
            raise ValueError(f"--dataset {name} needs --data: the folder with your JSON and images")
        data = cache_folder() / "data" / name
        if name == "toy":
            toy.draw_into(data)
        else:
            download.fetch(download.SOURCES[name], data)
    elif not (data := Path(data)).exists():
        raise ValueError(f"there is no folder {data}")
    loaded = LOADERS[name](data)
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
