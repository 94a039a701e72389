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
"""The reader of each layout, by the name that `load_dataset` and `--dataset` take."""


def load_dataset(layout: str, folder: str | Path | None = None) -> Dataset:
    """Reads and checks annotated pictures. Objects that fail are left out, with a warning.

    These are the layouts of users' folders. A split *by file name* means that a file tests if its
    path has a word such as `val`, `validation`, `test` or `testing`. Unless there are objects of
    both kinds, every fifth picture tests.

    - **dlc**: the tables of the scorer, videos and body parts that `config.yaml` names. Its `Task`
      is the class. If no video in `video_sets` has labels, all folders in `labeled-data` count, and
      without `config.yaml` every `CollectedData_*.csv` does. Each individual is an object, and its
      rows for one frame are joined. Unique body parts are left out, and `.h5` files are not read.
    - **tps**: each `.tps` file, as one class, split by file name. The picture is in `IMAGE=`, or
      else in `ID=`, or else it is named like the file. The numbers must be pixels: `SCALE=` is not
      applied. `-1 -1` and `NA NA` are missing. Curves, outlines and specimens of zeros are left
      out.
    - **yolo**: the YAML file that has `kpt_shape`, with its `names` and `kpt_names`. `val`,
      `validation` and `test` list what tests, even if it is in `train` too, unless `val` repeats
      all of that. A relative `path` may start at the file's folder, the one above, its `datasets`
      or the working folder, and is refused if two fit. One that is nowhere stands for the file's
      folder. A keypoint counts if its visibility is above 0 or, without visibilities, if it is
      neither negative nor `0 0`.
    - **sleap**: the last version of each `.slp` or `.pkg.slp`, split by file name, with skeletons
      as classes. Predictions do not count. A project is read instead of its package, unless its
      videos are missing. Files below a project are skipped if they have its videos, or lie in
      `models` or `predictions`. Labelled frames of videos are copied to the cache.
    - **coco**: each JSON file with keypoints, split by file name. A keypoint counts if its
      visibility is above 0, and crowds are skipped. If the stated size only has the picture's
      proportions, the keypoints are scaled. If it is the size before the EXIF rotation, they are
      turned. With any other, the object is left out.
    - **pairs**: pictures and `pairs.json`. Objects with `"test": true` test.

    These are the public sets, which stay as their protocols define them:

    - **toy**: four classes of 5 to 10 keypoints, drawn into the cache. Of each, 16 pictures train
      and 10 test.
    - **willow**: `<Class>/<name>.png` and `.mat`. The first 20 names of each class train, and the
      one face with 8 points is left out.
    - **cub**: `images.txt`, `images/`, `parts/` and the other lists, with the official split,
      cropped to the box. Each species is a class.
    - **voc**: `VOC2011/`, the Berkeley `annotations/`, and ThinkMatch's `voc2011_pairs.npz` for the
      split. Truncated, occluded and difficult objects are left out, and so are persons from after
      2008.
    - **spair**: `Layout/`, `ImageAnnotation/` and `JPEGImages/`, with the pictures of the large
      layout's `trn` and `test` pairs. Pairs are drawn anew, so scores are not those of its list.

    Args:
        layout: One of the above.
        folder: It is searched at any depth and through links, or may be one annotation file.
            Without it, a public set is downloaded to the cache.

    Returns:
        The objects that train and those that test, and what was left out.

    Raises:
        ValueError: A file cannot be parsed, no object remains, or a limit is passed: 160 keypoints
            in a class, 2 GB in a COCO file, and 256 MB in another.
    """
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
