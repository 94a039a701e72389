"""A model, ready to match keypoints or to place them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch_geometric.data import Data

from .data.formats.landmarks import numbered
from .data.frames import box_around, frame
from .data.points import as_points
from .data.samples import Ids, Points, as_box
from .devices import pick_device
from .io.images import as_image
from .model import untrained
from .model.assignment import Reals, compose
from .model.backbone import Backbone
from .model.head import Head, Labeling
from .model.landmarks.finder import Finder
from .model.landmarks.views import View
from .model.routing import Router
from .model.untrained import Marked
from .runs import Run
from .weights import read_heads

_GRAPHS = 8  # per batch
_NEEDS_A_RUN = "only a trained run knows keypoints: use python -m ugm.train, then ugm.load(RUN)"


@dataclass(frozen=True, eq=False)
class Match:
    labels: Ids
    """For each point of the first image, its index among the second's points, or -1."""
    universe1: Ids
    """The universe node of each point of the first image, or -1 for an outlier."""
    universe2: Ids
    energies1: Reals
    """The higher, the less a point looks like any keypoint."""
    energies2: Reals
    confidence: NDArray[np.float64]
    """For each of `labels`, from 0 to 1. It is 0 where there is no match."""
    names: Sequence[str] = ()
    """The keypoints' names, by universe node. There are none without a run."""

    @classmethod
    def between(cls, a: Labeling, b: Labeling, names: Sequence[str] = ()) -> "Match":
        labels = compose(a.nodes, b.nodes)
        confidence = a.sure * np.r_[b.sure, 0][labels]
        return cls(labels, a.nodes, b.nodes, a.image.energies, b.image.energies, confidence, names)


@dataclass(frozen=True, eq=False)
class Found:
    """One object's keypoints, in the order of the universe's nodes."""

    points: Points
    """x and y in pixels, or NaN for a keypoint that is not seen."""
    names: list[str]
    confidence: NDArray[np.float64]
    """For each, from 0 to 1."""
    category: str


class Matcher:
    """Points are (x, y) in pixels from the top left corner of the image as a viewer shows it."""

    def __init__(self, run: Run, device: torch.device, any_pose: bool = True) -> None:
        self.run, self.device, self.any_pose = run, device, any_pose
        self.heads = read_heads(run, device)  # the run's own, then one for each added class
        self.router, self.frame_size = Router(self.heads), self.heads[0].frame_size

    @property
    def classes(self) -> list[str]:
        """The kinds of object that it has been trained on."""
        return [name for head in self.heads for name in head.exemplars]

    def names(self, category: str | None = None) -> list[str]:
        """The keypoints' names, by universe node. The class matters only if classes differ."""
        if category is not None:
            return self._head_of(category).names(category)
        first, *others = (self.names(name) for name in self.classes)
        if any(names != first for names in others):
            raise ValueError(f"the classes differ; name one of {', '.join(self.classes)}")
        return first

    def locate(self, image: Any, box: Any = None, *, category: str | None = None) -> Found:
        """Places the keypoints of one object. Its class is told from the image, unless named."""
        image, _, box = _checked(image, [], box, "")
        picture = View.upright(image, box).show(image, self.frame_size)
        if category is None:
            head = self.router.choose(self.router.evidence([picture], 1))
            category = head.category(next(head.glance([picture])).whole)
        head = self._head_of(category)
        finder = Finder(head, head.guides.get(category), image, box)
        look = finder.corrected(finder.in_any_pose()) if self.any_pose else finder.upright()
        points, confidence = finder.place(look)
        return Found(points, head.names(category), confidence, category)

    def match(
        self,
        image1: Any,
        points1: Any,
        image2: Any,
        points2: Any,
        *,
        box1: Any = None,
        box2: Any = None,
    ) -> Match:
        """Matches two objects of one class. A box is (x, y, width, height) around the object."""
        objects = [(image1, points1, box1, "1"), (image2, points2, box2, "2")]
        (first, second), names = self._label(objects)
        return Match.between(first, second, names)

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """One universe labeling for each of several objects of one class."""
        objects = _objects(images, points, boxes)
        return [labeling.nodes for labeling in self._label(objects)[0]] if objects else []

    def _graph(self, head: Head, marked: Marked) -> Data:
        image, points, box = marked
        picture, positions = frame(*marked, self.frame_size)
        graph = head.graph(next(head.glance([picture])), positions)
        if head.settles(graph):
            return graph
        guide = head.guides.get(head.category(graph.whole)) if self.any_pose else None
        return Finder(head, guide, image, box).graph(points)

    def _head_of(self, category: str) -> Head:
        for head in self.heads:
            if category in head.exemplars:
                return head
        raise ValueError(f"the run has no class {category!r}, only {', '.join(self.classes)}")

    def _label(
        self, objects: Sequence[tuple[Any, Any, Any, str]]
    ) -> tuple[list[Labeling], list[str]]:
        """With the names of the nodes. Only a few images are in memory at a time."""

        def marked() -> Iterator[Marked]:
            for image, points, box in (_checked(*each) for each in objects):
                yield Marked(
                    image, points, box or (box_around(points, image) if self.run.cropped else None)
                )

        pictures = (frame(*each, self.frame_size)[0] for each in marked())
        head = self.router.choose(self.router.evidence(pictures, len(objects)))
        graphs = [self._graph(head, each) for each in marked()]
        whole = torch.cat([graph.whole for graph in graphs]).mean(0, keepdim=True)
        for graph in graphs:  # every batch then sees the class that all the images show
            graph.whole = whole
        batches = (graphs[k : k + _GRAPHS] for k in range(0, len(graphs), _GRAPHS))
        names = head.names(head.category(whole))
        names += numbered(head.network.size)[len(names) :]  # nodes of larger classes
        return [labeling for batch in batches for labeling in head.label(batch)], names


class UntrainedMatcher(Matcher):
    """Matches the points of any object. It has no run, and so knows no class and no keypoint.

    The first image's points are its universe, and any point without a partner gets a new node.
    """

    def __init__(self, backbone: str, device: torch.device) -> None:
        self.device, self.heads, self.frame_size = device, [], untrained.SIZE
        self.model = untrained.Untrained(Backbone(backbone, 1, untrained.SIZE).to(device))

    def names(self, category: str | None = None) -> list[str]:
        raise ValueError(_NEEDS_A_RUN)

    def locate(self, image: Any, box: Any = None, *, category: str | None = None) -> Found:
        raise ValueError(_NEEDS_A_RUN)

    def match(
        self,
        image1: Any,
        points1: Any,
        image2: Any,
        points2: Any,
        *,
        box1: Any = None,
        box2: Any = None,
    ) -> Match:
        return self._pair(
            _checked(image1, points1, box1, "1"), _checked(image2, points2, box2, "2")
        )

    def match_many(
        self, images: Sequence[Any], points: Sequence[Any], *, boxes: Sequence[Any] | None = None
    ) -> list[Ids]:
        """For each point, which of the first image's points it matches, or -1."""
        if not (objects := _objects(images, points, boxes)):
            return []
        first = _checked(*objects[0])
        others = (self._pair(_checked(*each), first).labels for each in objects[1:])
        return [np.arange(len(first.points)), *others]

    def _pair(self, first: Marked, second: Marked) -> Match:
        labels, confidence, energies = self.model.match(first, second)
        nodes, matched = np.full(len(second.points), -1), np.flatnonzero(labels >= 0)
        nodes[labels[matched]] = matched
        nodes[nodes < 0] = len(labels) + np.arange(len(nodes) - len(matched))
        return Match(labels, np.arange(len(labels)), nodes, *energies, confidence)


def _objects(
    images: Sequence[Any], points: Sequence[Any], boxes: Sequence[Any] | None
) -> list[tuple[Any, Any, Any, str]]:
    boxes = [None] * len(images) if boxes is None else boxes
    if not len(images) == len(points) == len(boxes):
        raise ValueError(
            f"got {len(images)} images, {len(points)} sets of points and {len(boxes)} boxes"
        )
    return [(images[k], points[k], boxes[k], f"[{k}]") for k in range(len(images))]


def _checked(image: Any, points: Any, box: Any, which: str) -> Marked:
    given, image = image, as_image(image, f"image{which}")
    points = as_points(points, f"points{which}", given)  # a file's may depend on its rotation
    size = np.array(image.size)
    if (far := (abs(points - size / 2) > size).any(1)).any():
        raise ValueError(
            f"points{which} has {points[far][0]}, far outside its image of "
            f"{size[0]} x {size[1]}; expected x and y in pixels"
        )
    if len(points) > 2 and points.max() <= 1 < min(size) and np.ptp(points) > 0:
        raise ValueError(f"points{which} are all between 0 and 1; expected x and y in pixels")
    try:
        return Marked(image, points, None if box is None else as_box(box))
    except (TypeError, ValueError):
        raise ValueError(f"box{which} must be (x, y, width, height), not {box!r}") from None


def load(
    run: str | os.PathLike[str] | None = None,
    device: str | torch.device | None = None,
    *,
    backbone: str | os.PathLike[str] | None = None,
    any_pose: bool = True,
) -> Matcher:
    """Opens a run folder, on a CUDA device if there is one and no other is named.

    Without a run it gives a matcher that needs no training, on DINOv2 or another `backbone`.
    Without `any_pose`, a run never looks for a turned or mirrored object.
    """
    if run is None:
        return UntrainedMatcher(str(backbone or untrained.BACKBONE), pick_device(device))
    if backbone is not None:
        raise ValueError("a run has its own backbone; give either a run or a backbone")
    return Matcher(Run.open(Path(run)), pick_device(device), any_pose)
